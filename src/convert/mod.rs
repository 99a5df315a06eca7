//! Files of one format to a file of another.

pub(crate) mod games;
pub(crate) mod grids;
