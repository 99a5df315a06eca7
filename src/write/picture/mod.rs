//! Pictures of answers.

pub(crate) mod board;
pub(crate) mod game;
mod game_svg;
mod game_text;
pub(crate) mod grid;
mod grid_chess;
mod grid_image;
