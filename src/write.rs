//! Grids and games to files.
//!
//! To write windows of an image, run a job with [`CutOptions`](crate::batch::CutOptions).

pub use gridmill_io::grids::write::GridEncoding;
pub use gridmill_io::save::grid;
pub use gridmill_io::save_games::{WriteGamesOptions, WrittenGames, games};
