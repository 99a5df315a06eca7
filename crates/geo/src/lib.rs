//! Coordinate systems, and where a grid lies on the map. Use it through the `gridmill` crate.
