//! The `gridmill` binary, run as its users run it.

mod answers;
mod compressed;
mod game_records;
mod games;
mod games_written;
mod grid_formats;
mod grid_formats_limits;
mod grid_formats_pitfalls;
mod inputs;
mod outputs;
mod rasters;
mod resume;
mod support;
mod tools;
