//! From arguments to the files that are read.

mod accepted;
mod archive;
mod discover;
mod entry;
mod listing;
mod maps;
mod member;
mod own_tables;
mod polygons;
mod side_files;
mod unreadable;
mod walk;

pub use accepted::Accepted;
pub use discover::Inputs;
pub use entry::{Entry, Origin, is_item_file};
pub use listing::{Listing, Skipped};
pub(crate) use own_tables::is_own_table;
