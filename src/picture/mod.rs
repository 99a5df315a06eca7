//! Pictures of answers.

mod font;
pub(crate) mod game;
mod game_svg;
mod game_text;
pub(crate) mod grid;
mod grid_captions;
pub(crate) mod grid_chess;
mod grid_image;
mod grid_legend;
mod grid_shape;
mod grid_survey;
pub(crate) mod grid_text;
mod grid_turned;
mod grid_view;
pub(crate) mod volume;
