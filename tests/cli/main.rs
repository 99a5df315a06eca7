//! The `gridmill` binary, run as its users run it.

mod answers;
mod archive;
mod benching;
mod checking;
mod choosing;
mod compressed;
mod game_records;
mod games;
mod games_written;
mod generating;
mod grid_formats;
mod grid_formats_limits;
mod grid_formats_pitfalls;
mod guidance;
mod inputs;
mod manual;
mod outputs;
mod pictures;
mod questions;
mod rasters;
mod replacing;
mod resume;
mod safe_outputs;
mod shards;
mod support;
mod tools;
