//! Exact answers about huge binary grids and millions of five-in-a-row games.
//!
//! | Module | Question |
//! |---|---|
//! | [`square`], [`rect`], [`circle`] | Where is the largest such shape of set cells? |
//! | [`outline`] | And at any angle, in a polygon or a grid? |
//! | [`fit`] | Where does a window fit, and which windows pack or cover the set cells? |
//! | [`trim`] | Which box holds all set cells? |
//! | [`prepare`] | What is the mask with its holes filled, or less a margin? |
//! | [`volume`] | Where is the largest box in a volume, and where does a box fit? |
//! | [`regions`] | What are the labels and connected regions? |
//! | [`chess`] | How few row and column swaps make this board a chessboard? |
//! | [`omok`] | On which move was this game decided, for whom, and why? |
//! | [`forced`] | Who had a forced win? |
//!
//! Solvers are functions of a [`grid::Grid`], which views your own memory, or of a list of
//! [`game::Move`]s. They run on the current rayon pool, and each has a plain `reference` beside it.
//!
//! ```
//! use gridmill::grid::{CellRule, Grid};
//!
//! let cells: [u8; 8] = [0, 1, 1, 1, 0, 1, 1, 1];
//! let grid = Grid::from_samples(&cells, 2, 4, &CellRule::default())?;
//! assert_eq!(gridmill::square::largest(&grid).map(|square| square.side), Some(2));
//! assert_eq!(gridmill::rect::largest(&grid).map(|rect| rect.area()), Some(6));
//! # Ok::<(), gridmill::Error>(())
//! ```
//!
//! # Features
//!
//! With `default-features = false` the crate is the solvers alone. All of these are on by default:
//!
//! - `batch`: the `read` module, which turns paths into grids and games, and the `batch` module,
//!   which turns them into tables. They take every format but Parquet.
//! - `images`: the same as `batch`.
//! - `parquet`: Parquet tables.
//! - `cli`: the `gridmill` command.

#![warn(missing_docs)]

#[cfg(feature = "batch")]
pub mod read;
#[cfg(feature = "batch")]
pub mod write;

#[cfg(feature = "batch")]
pub mod batch;
#[cfg(feature = "batch")]
mod figure;
#[cfg(feature = "batch")]
mod job;
#[cfg(feature = "batch")]
#[doc(hidden)]
pub mod options;

#[cfg(feature = "cli")]
mod bench;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "cli")]
mod convert;
#[cfg(feature = "cli")]
mod generate;
#[cfg(feature = "cli")]
mod picture;

#[cfg(all(feature = "batch", any(test, fuzzing)))]
#[doc(hidden)]
pub mod fuzz;

pub use gridmill_core::{Error, ErrorKind, Place, Result};
pub use gridmill_core::{
    chess, circle, fit, forced, game, grid, omok, outline, prepare, rect, regions, simd, square,
    trim, volume,
};
