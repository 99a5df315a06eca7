//! The geographic system that GeoTIFF keys describe, on which any projection rests.

use super::values::GeoKeys;
use crate::definition::{Datum, Definition, Stated, Unit};
use crate::{epsg, terms};

pub(super) const GEOGRAPHIC_CRS: u16 = 2048;
const DATUM: u16 = 2050;
const PRIME_MERIDIAN: u16 = 2051;
const ANGULAR_UNITS: u16 = 2054;
const ELLIPSOID: u16 = 2056;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PRIME_MERIDIAN_LONGITUDE: u16 = 2061;
const SHIFT_TO_WGS84: u16 = 2062;

/// The degrees in the keys' unit of angle.
pub(super) fn unit_degrees(keys: &GeoKeys) -> Option<f64> {
    let is_in_grads = |system: u16| epsg::unit_of(system.into()) == Some("grad");
    match keys.short(ANGULAR_UNITS) {
        None if keys.code(GEOGRAPHIC_CRS).is_some_and(is_in_grads) => Some(0.9),
        None | Some(9102 | 9122) => Some(1.0),
        Some(9105) => Some(0.9),
        Some(_) => None,
    }
}

/// A geographic system in degrees.
pub(super) struct Geographic {
    /// The semi-major axis, the inverse flattening and the prime meridian.
    frame: [f64; 3],
    datum: Datum,
}

pub(super) fn describe(keys: &GeoKeys) -> Option<Geographic> {
    let system = keys.code(GEOGRAPHIC_CRS);
    let datum = match system {
        Some(system) => Some(epsg::datum_of(system.into())?),
        None => keys.code(DATUM).map(u32::from),
    };
    let registered = match datum {
        Some(datum) => Some(epsg::frame(datum)?),
        None => None,
    };
    let [major, inverse] = ellipsoid(keys).or(registered.map(|[a, rf, _]| [a, rf]))?;
    let meridian = match (keys.code(PRIME_MERIDIAN), keys.number(&[PRIME_MERIDIAN_LONGITUDE])) {
        (Some(code), _) => epsg::meridian(code.into())?,
        (None, Some(longitude)) if system.is_none() => longitude * unit_degrees(keys)?,
        _ => registered.map_or(0.0, |[_, _, meridian]| meridian),
    };
    // Keys that contradict the code win, and then the code's datum no longer applies.
    let agrees = registered.is_some_and(|[a, rf, pm]| {
        (a - major).abs() < 1e-3 && (rf - inverse).abs() < 1e-5 && (pm - meridian).abs() < 1e-7
    });
    let shift = keys.numbers(SHIFT_TO_WGS84).filter(|shift| matches!(shift.len(), 3 | 7));
    let datum = match (datum, shift) {
        (Some(datum), _) if agrees && (system.is_some() || shift.is_none()) => {
            Datum::Registered(datum)
        }
        (_, Some(shift)) => {
            Datum::Shifted(shift.iter().map(f64::to_string).collect::<Vec<_>>().join(","))
        }
        _ => Datum::Unnamed,
    };
    Some(Geographic { frame: [major, inverse, meridian], datum })
}

/// The semi-major axis and the inverse flattening, if the keys give them.
fn ellipsoid(keys: &GeoKeys) -> Option<[f64; 2]> {
    let Some(major) = keys.number(&[SEMI_MAJOR_AXIS]).filter(|&major| major > 0.0) else {
        return epsg::ellipsoid(keys.code(ELLIPSOID)?.into());
    };
    let inverse = match (keys.number(&[INVERSE_FLATTENING]), keys.number(&[SEMI_MINOR_AXIS])) {
        (Some(inverse), _) => inverse,
        (None, Some(minor)) if minor >= major => 0.0,
        (None, Some(minor)) => major / (major - minor),
        (None, None) => return None,
    };
    Some([major, inverse])
}

impl Geographic {
    /// The system itself, or a projection of it: what follows `+proj=`, and the metres in its unit.
    pub(super) fn with(self, projection: Option<(&str, f64)>) -> Stated {
        let method = match projection {
            Some((method, metres)) => format!("+proj={method} {}", terms::of_unit(metres)),
            None => "+proj=longlat".to_owned(),
        };
        let terms = format!("{method} {}", terms::of_frame(self.frame));
        let prefix = Stated::PROJ_PREFIX;
        let text = match &self.datum {
            Datum::Registered(6326) => format!("{prefix}{method} +datum=WGS84"),
            Datum::Registered(6269) => format!("{prefix}{method} +datum=NAD83"),
            Datum::Registered(6267) => format!("{prefix}{method} +datum=NAD27"),
            Datum::Registered(code) => self.wkt(*code, projection),
            Datum::Shifted(shift) => format!("{prefix}{terms} +towgs84={shift}"),
            _ => format!("{prefix}{terms}"),
        };
        let unit = projection.map_or(Unit::Degrees(1.0), |(_, metres)| Unit::Metres(metres));
        let definition = Definition { code: None, unit, terms: Some(terms), datum: self.datum };
        Stated { text, definition }
    }

    /// A PROJ string can name few datums. In WKT, PROJ finds any by its code, whatever the names
    /// are, and it takes its own terms as the name of a method.
    fn wkt(&self, datum: u32, projection: Option<(&str, f64)>) -> String {
        let [major, inverse, meridian] = self.frame;
        let ellipsoid = format!(r#"SPHEROID["unknown",{major},{inverse}]"#);
        let datum = format!(r#"DATUM["unknown",{ellipsoid},AUTHORITY["EPSG","{datum}"]]"#);
        let axes = format!(r#"PRIMEM["unknown",{meridian}],UNIT["degree",0.0174532925199433]"#);
        let system = format!(r#"GEOGCS["unknown",{datum},{axes}]"#);
        let Some((method, metres)) = projection else { return system };
        let method = format!(r#"PROJECTION["PROJ {}"]"#, method.replace('+', ""));
        format!(r#"PROJCS["unknown",{system},{method},UNIT["unknown",{metres}]]"#)
    }
}
