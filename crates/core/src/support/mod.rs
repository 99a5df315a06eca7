//! Small tools that every stage may use. They know no grid, game or format.

pub mod choice;
pub mod limits;
pub(crate) mod memory;
pub mod parallel;
pub mod random;
pub mod simd;
pub mod storage;

pub use crate::error::label;
