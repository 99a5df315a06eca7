//! `gridmill._native`: the library's calls, taking what the Python layer has already checked.
//!
//! Whatever may call rayon runs inside [`interruptible`], so that its global pool never starts.

mod arrays;
mod arrow;
mod errors;
mod games;
mod interruptible;
mod keywords;
mod outlines;
mod read;
mod tables;
mod view;
mod volumes;
mod write;

use std::ffi::OsString;

use pyo3::prelude::*;

#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| gridmill::cli::main(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::arrays::{
        bounding_boxes, chessboard_swaps, circles, count_places, places, rectangles, squares,
    };
    #[pymodule_export]
    use super::games::{forced_win, move_string, parse_moves, replay};
    #[pymodule_export]
    use super::keywords::{jobs, keywords};
    #[pymodule_export]
    use super::main;
    #[pymodule_export]
    use super::outlines::{in_cells, in_polygons};
    #[pymodule_export]
    use super::read::{GameReader, read_grid};
    #[pymodule_export]
    use super::tables::{RunningBatch, files};
    #[pymodule_export]
    use super::volumes::{box_places, boxes, count_box_places};
    #[pymodule_export]
    use super::write::write_games;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const DEFAULT_DEPTH: usize = gridmill::forced::DEFAULT_DEPTH;
    #[pymodule_export]
    const DEFAULT_NODES: u64 = gridmill::forced::DEFAULT_NODES;
}
