//! File formats: bytes to grids and games, and back.

pub(crate) mod games;
pub(crate) mod grids;
