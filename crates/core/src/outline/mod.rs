//! Polygons, and shapes at any angle.

mod polygon;
mod shapes;

pub use polygon::{Point, Polygon, Ring};
pub use shapes::{Disc, TurnedRect};
