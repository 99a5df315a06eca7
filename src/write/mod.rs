//! What leaves gridmill: tables, grids, games and pictures, in files that are complete or absent.

#[cfg(feature = "cli")]
pub(crate) mod convert;
#[cfg(feature = "cli")]
pub(crate) mod grids;
pub(crate) mod guard;
pub(crate) mod output;
#[cfg(feature = "cli")]
pub(crate) mod picture;
pub(crate) mod table;
