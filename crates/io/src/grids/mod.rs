//! Bytes to grids. `formats/` has a module for each format, and the rest is what they share.

mod bits;
mod canvas;
mod cautions;
mod choose;
mod codecs;
mod formats;
mod item;
mod lines;
mod options;
mod reading;
pub mod runs;
mod scanline;
mod sides;
mod spelling;
mod stored;
#[cfg(test)]
mod tests;
mod tones;
mod transpose;
pub mod write;

pub(crate) use canvas::MAX_ROW_BYTES;
pub use choose::chosen;
pub use choose::{CellBox, Length, MapBox, Point};
pub use formats::FORMATS;
pub use formats::Raw;
pub(crate) use formats::{GridFormat, RAW, best_guess, detect};
pub use gridmill_geo::Georef;
pub use item::{GridItem, GridItems, PendingGrid};
pub use options::{CELLS, GridOptions};
