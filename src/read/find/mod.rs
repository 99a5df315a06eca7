//! From arguments to the files that are read.

mod archive;
pub(crate) mod discover;
pub(crate) mod entry;
pub(crate) mod guard;
pub(crate) mod sources;
mod takes;

pub(crate) use takes::Takes;
