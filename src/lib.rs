//! Exact answers about binary grids and five-in-a-row games, at the speed of reading them.

pub mod chess;
mod error;
pub mod grid;
mod limits;
mod parallel;
mod random;
pub mod rect;
pub mod simd;
pub mod square;
mod storage;

pub mod game;
pub mod omok;

#[cfg(feature = "batch")]
pub mod batch;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "batch")]
mod convert;
#[cfg(feature = "batch")]
mod format;
#[cfg(feature = "batch")]
mod generate;
#[cfg(feature = "batch")]
mod input;
#[cfg(feature = "batch")]
mod output;
#[cfg(feature = "images")]
mod picture;
#[cfg(feature = "batch")]
mod table;

pub use error::{Error, ErrorKind, Result};
