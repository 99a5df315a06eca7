//! The solvers: pure functions of a grid or of a game's moves, each with a plain reference.

pub mod chess;
pub mod circle;
pub mod fit;
pub mod forced;
mod forest;
pub mod prepare;
pub mod rect;
pub mod referee;
pub mod regions;
pub mod square;
pub mod trim;
pub mod volume;
