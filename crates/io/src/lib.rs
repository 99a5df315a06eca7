//! Files to grids, games and rows, and back. Use it through the `gridmill` crate.

pub mod bytes;
mod chosen_cells;
pub mod columns;
pub mod cut;
mod feature_record;
pub mod find;
pub mod format;
pub mod games;
pub mod grids;
pub mod guard;
mod inputs;
mod kind;
mod open_file;
mod option_values;
pub mod options;
pub mod os;
pub mod outlines;
pub mod output;
mod record;
pub mod save;
pub mod save_games;
pub mod select;
pub mod support;
pub mod table;
#[cfg(test)]
mod tests;
pub mod text;
mod volume_record;

use gridmill_core::{Error, ErrorKind, Result};

pub use bytes::Io;
pub use feature_record::FeatureRecord;
pub use find::Inputs;
pub use format::no_item;
pub use games::{GameOptions, TextEncoding};
pub use grids::{CellBox, Georef, GridOptions, Length, MapBox, Point, Raw, VoxelPlace};
pub use kind::{FileFormat, ItemKind};
pub use open_file::{GameFile, GridFile, OpenFile, OutlineFile};
pub use record::{GameRecord, GridRecord};
pub use volume_record::VolumeRecord;
