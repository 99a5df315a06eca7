//! The `gridmill` binary, run as its users run it.

mod answers;
mod games;
mod games_written;
mod grid_formats;
mod grid_formats_limits;
mod grid_formats_pitfalls;
mod inputs;
mod outputs;
mod resume;
mod support;
mod tools;
