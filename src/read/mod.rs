//! Paths to grids and games.

pub(crate) mod bytes;
pub(crate) mod find;
pub(crate) mod format;
pub(crate) mod games;
pub(crate) mod grids;
pub(crate) mod text;

pub use games::GameOptions;
pub use grids::GridOptions;
