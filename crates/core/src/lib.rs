//! Grids, games and their solvers, without I/O. Use it through the `gridmill` crate.
//!
//! What is `#[doc(hidden)]` serves gridmill's other crates, and may change in any release.

mod error;
pub mod game;
pub mod grid;
pub mod outline;
pub mod solve;
pub mod support;

pub use error::{Error, ErrorKind, Place, Result};
pub use solve::{
    chess, circle, fit, forced, prepare, rect, referee as omok, regions, square, trim, volume,
};
pub use support::simd;
