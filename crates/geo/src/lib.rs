//! Coordinate systems, and where a grid lies on the map. Use it through the `gridmill` crate.
//!
//! A file's statement of its system, as text or as GeoTIFF keys, is parsed once into a
//! [`CoordinateSystem`], which keeps that statement for writing. A [`Georef`] adds the affine map
//! from cells. [`Ground`] and [`Plane`] measure in true metres.

mod definition;
mod epsg;
mod georef;
pub mod geotiff;
mod ground;
mod keys;
mod plane;
mod projection;
mod system;
pub mod tag;
mod terms;
#[cfg(test)]
mod tests;
mod text;
mod wgs84;
mod wkt;

pub use definition::Unit;
pub use georef::Georef;
pub use ground::{CELL_TOLERANCE, Ground, Sides};
pub use keys::GeoKeys;
pub use plane::Plane;
pub use system::{CoordinateSystem, LOCAL_METRES};
pub use text::CRS84;
pub use wgs84::Wgs84;
