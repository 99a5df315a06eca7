//! The geographic system that GeoTIFF keys describe, on which any projection rests.

use super::keys::GeoKeys;
use super::register;

pub(super) const GEOGRAPHIC_CRS: u64 = 2048;
const DATUM: u64 = 2050;
const PRIME_MERIDIAN: u64 = 2051;
const ANGULAR_UNITS: u64 = 2054;
const ELLIPSOID: u64 = 2056;
const SEMI_MAJOR_AXIS: u64 = 2057;
const SEMI_MINOR_AXIS: u64 = 2058;
const INVERSE_FLATTENING: u64 = 2059;
const PRIME_MERIDIAN_LONGITUDE: u64 = 2061;
const SHIFT_TO_WGS84: u64 = 2062;

/// The degrees in the keys' unit of angle.
pub(super) fn unit_degrees(keys: &GeoKeys) -> Option<f64> {
    match keys.short(ANGULAR_UNITS) {
        None if keys.code(GEOGRAPHIC_CRS).is_some_and(register::is_in_grads) => Some(0.9),
        None | Some(9102 | 9122) => Some(1.0),
        Some(9105) => Some(0.9),
        Some(_) => None,
    }
}

pub(super) enum Datum {
    /// Parameters of a PROJ string.
    Parameters(String),
    /// A `GEOGCS` of WKT, for a datum that only its EPSG code can name.
    Wkt(String),
}

pub(super) fn describe(keys: &GeoKeys) -> Option<Datum> {
    let system = keys.code(GEOGRAPHIC_CRS);
    let datum = match system {
        Some(system) => Some(register::datum_of(system)?),
        None => keys.code(DATUM),
    };
    let registered = match datum {
        Some(datum) => Some(register::datum(datum)?),
        None => None,
    };
    let [major, inverse] = ellipsoid(keys).or(registered.map(|[a, rf, _]| [a, rf]))?;
    let meridian = match (keys.code(PRIME_MERIDIAN), keys.number(&[PRIME_MERIDIAN_LONGITUDE])) {
        (Some(code), _) => register::meridian(code)?,
        (None, Some(longitude)) if system.is_none() => longitude * unit_degrees(keys)?,
        _ => registered.map_or(0.0, |[_, _, meridian]| meridian),
    };
    // Keys that contradict the code win, and then the code's datum no longer applies.
    let agrees = registered.is_some_and(|[a, rf, pm]| {
        (a - major).abs() < 1e-3 && (rf - inverse).abs() < 1e-5 && (pm - meridian).abs() < 1e-7
    });
    let shift = keys.numbers(SHIFT_TO_WGS84).filter(|shift| matches!(shift.len(), 3 | 7));
    if let Some(datum) = datum
        && agrees
        && (system.is_some() || shift.is_none())
    {
        return Some(registered_datum(datum, [major, inverse, meridian]));
    }
    let mut text = match inverse {
        0.0 => format!("+a={major} +b={major}"),
        _ => format!("+a={major} +rf={inverse}"),
    };
    if meridian != 0.0 {
        text += &format!(" +pm={meridian}");
    }
    if let Some(shift) = shift {
        let terms: Vec<_> = shift.iter().map(f64::to_string).collect();
        text += &format!(" +towgs84={}", terms.join(","));
    }
    Some(Datum::Parameters(text))
}

/// The semi-major axis and the inverse flattening, if the keys give them.
fn ellipsoid(keys: &GeoKeys) -> Option<[f64; 2]> {
    let Some(major) = keys.number(&[SEMI_MAJOR_AXIS]).filter(|&major| major > 0.0) else {
        return register::ellipsoid(keys.code(ELLIPSOID)?);
    };
    let inverse = match (keys.number(&[INVERSE_FLATTENING]), keys.number(&[SEMI_MINOR_AXIS])) {
        (Some(inverse), _) => inverse,
        (None, Some(minor)) if minor >= major => 0.0,
        (None, Some(minor)) => major / (major - minor),
        (None, None) => return None,
    };
    Some([major, inverse])
}

fn registered_datum(code: u64, [major, inverse, meridian]: [f64; 3]) -> Datum {
    let named = [(6326, "WGS84"), (6269, "NAD83"), (6267, "NAD27")];
    if let Some((_, name)) = named.iter().find(|(known, _)| *known == code) {
        return Datum::Parameters(format!("+datum={name}"));
    }
    // PROJ finds the shift to other systems by the datum's code, whatever the names are.
    let ellipsoid = format!(r#"SPHEROID["unknown",{major},{inverse}]"#);
    let datum = format!(r#"DATUM["unknown",{ellipsoid},AUTHORITY["EPSG","{code}"]]"#);
    let axes = format!(r#"PRIMEM["unknown",{meridian}],UNIT["degree",0.0174532925199433]"#);
    Datum::Wkt(format!(r#"GEOGCS["unknown",{datum},{axes}]"#))
}
