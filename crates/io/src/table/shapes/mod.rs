//! The formats in which each row is a feature: the polygon of an answer's corners, or the point at
//! its centre.

mod geojson;
mod geometry;
mod geopackage;
mod in_degrees;
mod rings;

pub(super) use geojson::GeoJson;
pub(super) use geometry::Geometries;
pub use geometry::{Centre, Corners};
pub(super) use geopackage::GeoPackage;
pub(super) use in_degrees::InDegrees;
