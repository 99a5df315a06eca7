//! The coordinate system that GeoTIFF keys describe.
//!
//! A wrong system misplaces an answer in silence, so whatever cannot be expressed gives `None`.
//! `tests/fixtures/make_rasters.py` checks the texts against where GDAL itself puts points.

use super::datum::{self, GEOGRAPHIC_CRS};
use super::projection;
use super::values::{
    GeoKeys, MODEL_TYPE, PROJECTED_CITATION, PROJECTED_CRS, PROJECTED_MODEL, USER_DEFINED,
    WKT_CITATION,
};
use crate::definition::{Definition, Stated, Unit};
use crate::{epsg, terms, text};

const CITATION: u16 = 1026;
const PROJECTION: u16 = 3074;
const LINEAR_UNITS: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;

const GEOGRAPHIC_MODEL: u16 = 2;
const METRE: u16 = 9001;
const WEB_MERCATOR: u16 = 3857;

impl GeoKeys {
    pub(crate) fn system(&self) -> Option<Stated> {
        let cited = || text::parse(self.text(PROJECTED_CITATION)?.split_once(WKT_CITATION)?.1);
        match (self.short(MODEL_TYPE), self.code(PROJECTED_CRS)) {
            (Some(GEOGRAPHIC_MODEL), _) => geographic(self),
            (Some(PROJECTED_MODEL), _) | (_, Some(_)) => projected(self).or_else(cited),
            _ => cited(),
        }
    }
}

fn geographic(keys: &GeoKeys) -> Option<Stated> {
    if let Some(code) = keys.code(GEOGRAPHIC_CRS) {
        return Some(Stated::registered("EPSG", code.into()));
    }
    let is_degrees = datum::unit_degrees(keys)? == 1.0;
    Some(datum::describe(keys).filter(|_| is_degrees)?.with(None))
}

fn projected(keys: &GeoKeys) -> Option<Stated> {
    if let Some(code) = keys.code(PROJECTED_CRS) {
        return registered(keys, code.into());
    }
    if is_web_mercator(keys) {
        return registered(keys, WEB_MERCATOR.into());
    }
    let metres = unit_metres(keys)?;
    let projection = match keys.code(PROJECTION) {
        Some(code @ 16001..=16060) => format!("utm +zone={}", code % 100),
        Some(code @ 16101..=16160) => format!("utm +zone={} +south", code % 100),
        Some(code) if keys.code(projection::METHOD).is_none() => return combined(keys, code),
        _ => projection::describe(keys, datum::unit_degrees(keys)?, metres)?,
    };
    Some(datum::describe(keys)?.with(Some((&projection, metres))))
}

/// A system with an EPSG code, whose unit a key may override.
fn registered(keys: &GeoKeys, code: u32) -> Option<Stated> {
    let system = Stated::registered("EPSG", code);
    if keys.short(LINEAR_UNITS).is_none_or(|unit| unit == 0) {
        return Some(system);
    }
    let metres = unit_metres(keys)?;
    let own = if let Unit::Metres(own) = system.definition.unit { own } else { 1.0 };
    if terms::is_same_unit(metres, own) {
        return Some(system);
    }
    let restated = || Stated::of_terms(&format!("+init=epsg:{code} {}", terms::of_unit(metres)));
    epsg::survives_as_proj_string(code).then(restated)
}

/// A projection with an EPSG code, on a geographic system with another.
fn combined(keys: &GeoKeys, projection: u16) -> Option<Stated> {
    let base = keys.code(GEOGRAPHIC_CRS)?;
    let unit = keys.short(LINEAR_UNITS).unwrap_or(METRE).into();
    let (axes, _) = text::AXES.iter().find(|(_, its_unit)| *its_unit == unit)?;
    let text = format!(
        "urn:ogc:def:crs,crs:EPSG::{base},cs:EPSG::{axes},coordinateOperation:EPSG::{projection}"
    );
    Some(Stated { text, definition: Definition::with_unit(Unit::Metres(epsg::length(unit)?)) })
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
        Some(USER_DEFINED) => keys.number(&[LINEAR_UNIT_SIZE]).filter(|&size| size > 0.0),
        Some(unit) => epsg::length(unit.into()),
    }
}
