//! Small tools that every stage may use. They know no grid, game or format.

#[cfg(feature = "batch")]
pub(crate) mod control;
#[cfg(feature = "batch")]
pub(crate) mod escape;
#[cfg(feature = "batch")]
pub(crate) mod fuzzable;
pub(crate) mod limits;
pub(crate) mod parallel;
pub(crate) mod random;
#[cfg(feature = "batch")]
pub(crate) mod seen;
pub mod simd;
pub(crate) mod storage;
