//! The `gridmill` binary, run as its users run it.

mod games;
mod grid_formats;
mod grid_formats_limits;
mod grid_formats_pitfalls;
mod support;
