//! From arguments to the files that are read.

mod archive;
mod discover;
mod entry;
mod listing;
mod own_tables;
mod side_files;
mod wanted;

pub use entry::{Entry, Origin};
pub use listing::Listing;
pub(crate) use listing::Skipped;
pub(crate) use own_tables::is_own_table;
pub use wanted::{Wanted, is_item_file};
