//! GeoTIFF keys, and the coordinate system that they describe.

mod datum;
mod projection;
mod system;
mod values;

pub use values::GeoKeys;
