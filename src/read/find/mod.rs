//! From arguments to the files that are read.

mod archive;
mod discover;
mod entry;
mod listing;
mod own_tables;
mod side_files;
mod wanted;

pub(crate) use entry::{Entry, Origin};
pub(crate) use listing::{Listing, Skipped};
pub(crate) use own_tables::is_own_table;
pub(crate) use wanted::{Wanted, is_item_file};
