//! Pictures of answers.

pub(crate) mod grid;
pub(crate) mod grid_chess;
mod grid_image;
