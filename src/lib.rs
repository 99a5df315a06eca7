//! Exact answers about binary grids and five-in-a-row games, at the speed of reading them.

mod error;
pub mod grid;
mod limits;
mod random;
pub mod simd;
mod storage;

pub mod game;
pub mod omok;

#[cfg(feature = "batch")]
mod format;
#[cfg(feature = "batch")]
mod input;

pub use error::{Error, ErrorKind, Result};
