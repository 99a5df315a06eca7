//! The coordinate system that GeoTIFF keys describe, as text that pyproj and GDAL accept.
//!
//! A wrong system misplaces an answer in silence, so whatever cannot be expressed gives `None`.
//! `tests/fixtures/make_rasters.py` checks the texts against where GDAL itself puts points.

mod datum;
mod keys;
mod projection;
mod register;

pub(super) use keys::GeoKeys;

use crate::grids::sides::system_of;
use datum::{Datum, GEOGRAPHIC_CRS};

const MODEL_TYPE: u64 = 1024;
const CITATION: u64 = 1026;
const PROJECTED_CRS: u64 = 3072;
const PROJECTED_CITATION: u64 = 3073;
const PROJECTION: u64 = 3074;
const LINEAR_UNITS: u64 = 3076;
const LINEAR_UNIT_SIZE: u64 = 3077;

const PROJECTED_MODEL: u64 = 1;
const GEOGRAPHIC_MODEL: u64 = 2;
const METRE: u64 = 9001;
const WEB_MERCATOR: u64 = 3857;

/// Starts a PROJ string, whose own plus sign would be guarded as a formula in CSV.
const PROJ_PREFIX: &str = "type=crs";

pub(super) fn name(keys: &GeoKeys) -> Option<String> {
    match keys.short(MODEL_TYPE) {
        Some(GEOGRAPHIC_MODEL) => geographic(keys),
        Some(PROJECTED_MODEL) => projected(keys).or_else(|| esri_text(keys)),
        _ if keys.code(PROJECTED_CRS).is_some() => projected(keys).or_else(|| esri_text(keys)),
        _ => esri_text(keys),
    }
}

fn urn(code: u64) -> String {
    format!("urn:ogc:def:crs:EPSG::{code}")
}

/// ArcGIS and GDAL keep the WKT of a system that the keys cannot express in a citation.
fn esri_text(keys: &GeoKeys) -> Option<String> {
    system_of(keys.text(PROJECTED_CITATION)?.split_once("ESRI PE String = ")?.1)
}

fn geographic(keys: &GeoKeys) -> Option<String> {
    if let Some(code) = keys.code(GEOGRAPHIC_CRS) {
        return Some(urn(code));
    }
    if datum::unit_degrees(keys)? != 1.0 {
        return None;
    }
    Some(match datum::describe(keys)? {
        Datum::Parameters(datum) => format!("{PROJ_PREFIX} +proj=longlat {datum}"),
        Datum::Wkt(system) => system,
    })
}

fn projected(keys: &GeoKeys) -> Option<String> {
    if let Some(code) = keys.code(PROJECTED_CRS) {
        return registered(keys, code);
    }
    if is_web_mercator(keys) {
        return registered(keys, WEB_MERCATOR);
    }
    let metres = unit_metres(keys)?;
    let projection = match keys.code(PROJECTION) {
        Some(code @ 16001..=16060) => format!("utm +zone={}", code % 100),
        Some(code @ 16101..=16160) => format!("utm +zone={} +south", code % 100),
        Some(code) if keys.code(projection::METHOD).is_none() => return combined(keys, code),
        _ => projection::describe(keys, datum::unit_degrees(keys)?, metres)?,
    };
    Some(match datum::describe(keys)? {
        Datum::Parameters(datum) => {
            format!("{PROJ_PREFIX} +proj={projection} {} {datum}", unit_parameter(metres))
        }
        // PROJ takes its own terms as the name of a method.
        Datum::Wkt(system) => {
            let method = format!(r#"PROJECTION["PROJ {}"]"#, projection.replace('+', ""));
            format!(r#"PROJCS["unknown",{system},{method},UNIT["unknown",{metres}]]"#)
        }
    })
}

/// A system with an EPSG code, whose unit a key may override.
fn registered(keys: &GeoKeys, code: u64) -> Option<String> {
    if keys.short(LINEAR_UNITS).is_none_or(|unit| unit == 0) {
        return Some(urn(code));
    }
    let metres = unit_metres(keys)?;
    if is_same_unit(metres, register::system_metres(code)) {
        return Some(urn(code));
    }
    register::survives_as_proj_string(code)
        .then(|| format!("{PROJ_PREFIX} +init=epsg:{code} {}", unit_parameter(metres)))
}

/// A projection with an EPSG code, on a geographic system with another.
fn combined(keys: &GeoKeys, projection: u64) -> Option<String> {
    let base = keys.code(GEOGRAPHIC_CRS)?;
    // The codes of eastings and northings in metres, feet and US survey feet.
    let axes = match keys.short(LINEAR_UNITS).unwrap_or(METRE) {
        METRE => 4400,
        9002 => 4495,
        9003 => 4497,
        _ => return None,
    };
    Some(format!(
        "urn:ogc:def:crs,crs:EPSG::{base},cs:EPSG::{axes},coordinateOperation:EPSG::{projection}"
    ))
}

/// The keys of Web Mercator are those of an ellipsoidal one, which lies up to 43 km from it. Only
/// the name tells them apart.
fn is_web_mercator(keys: &GeoKeys) -> bool {
    const NAMES: [&str; 3] = ["Web_Mercator", "Pseudo-Mercator", "Pseudo_Mercator"];
    let mut citations = [CITATION, PROJECTED_CITATION].into_iter().filter_map(|id| keys.text(id));
    matches!(keys.code(projection::METHOD), None | Some(projection::MERCATOR))
        && citations.any(|citation| NAMES.iter().any(|name| citation.contains(name)))
}

fn unit_metres(keys: &GeoKeys) -> Option<f64> {
    match keys.short(LINEAR_UNITS) {
        None | Some(METRE) => Some(1.0),
        Some(keys::USER_DEFINED) => keys.number(&[LINEAR_UNIT_SIZE]).filter(|&size| size > 0.0),
        Some(unit) => register::unit_metres(unit),
    }
}

/// Close enough to tell apart the feet of different surveys, which differ in the seventh digit.
fn is_same_unit(metres: f64, other: f64) -> bool {
    (metres / other - 1.0).abs() < 1e-9
}

fn unit_parameter(metres: f64) -> String {
    let named = [("m", 1.0), ("ft", 0.3048), ("us-ft", 1200.0 / 3937.0)];
    match named.iter().find(|(_, size)| is_same_unit(metres, *size)) {
        Some((name, _)) => format!("+units={name}"),
        None => format!("+to_meter={metres}"),
    }
}
