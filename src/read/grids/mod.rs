//! Bytes to grids. `formats/` has a module for each format, and the rest is what they share.

mod bits;
mod canvas;
mod cautions;
mod choose;
#[cfg(feature = "images")]
mod codecs;
mod formats;
mod georef;
mod item;
mod lines;
mod options;
mod reading;
#[cfg(feature = "images")]
pub(crate) mod runs;
#[cfg(feature = "images")]
mod scanline;
#[cfg_attr(not(feature = "images"), allow(dead_code, unused_imports))]
mod sides;
mod spelling;
mod stored;
#[cfg(test)]
mod tests;
mod tones;
mod transpose;

pub(crate) use canvas::MAX_ROW_BYTES;
pub(crate) use choose::chosen;
pub use choose::{CellBox, MapBox, Point};
pub use formats::Raw;
pub(crate) use formats::{FORMATS, GridFormat, RAW, best_guess, detect};
pub(crate) use georef::GeoKeyTags;
pub use georef::Georef;
pub(crate) use item::{GridItem, GridItems, PendingGrid};
pub use options::GridOptions;
