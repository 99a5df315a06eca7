//! Bytes to grids, and back. Each layer imports only those above it in this list:
//!
//! 1. `canvas`, `runs`, `codecs` and the like: plumbing for decoders.
//! 2. `image`, `encoder` and `codec`: what a format gives, takes and declares.
//! 3. `formats`: a module for each. It knows its own file, and no other.
//! 4. `sides`, `ros` and `mosaic`: the files that say more about an image, or that it is made of.
//! 5. `registry`: a line for each format.
//! 6. `classify`, `volumes`, `read` and `write`: from a file to its cells, and from cells to a file.

mod animation;
mod axes;
mod bands;
mod bits;
mod canvas;
mod cautions;
mod choose;
mod classify;
mod codec;
mod codecs;
mod declared;
mod decoders;
mod encoder;
mod formats;
mod grey_labels;
mod image;
mod item;
mod layout;
mod length;
mod lines;
mod mosaic;
mod options;
mod others;
mod places;
mod raster;
mod read;
mod recent;
mod registry;
mod ros;
mod row_store;
pub mod runs;
mod samples;
mod scanline;
mod sides;
mod spelling;
#[cfg(test)]
mod tests;
mod text_values;
mod tones;
mod transpose;
mod volumes;
pub mod write;
mod xml;

pub use axes::{Patch, VoxelPlace};
pub(crate) use choose::{chosen, common_files};
pub use formats::npy::ArrayForm;
pub use gridmill_geo::Georef;
pub use image::{Image, Images, SampleOrigin};
pub use item::{GridItem, GridItems, PendingGrid};
pub use layout::Raw;
pub use length::Length;
pub use options::{CELLS, GridOptions};
pub(crate) use others::Other;
pub use others::cells_meeting;
pub use places::{CellBox, MapBox, Point};
pub use registry::{FORMATS, GridFormat};
pub(crate) use registry::{RAW, best_guess, detect, may_be_picture};
pub use ros::{UNEXPLORED, yaml_for_part};
pub(crate) use ros::{has_yaml_name, images_named_by};
pub use samples::ImageSamples;
pub use tones::Tones;
pub(crate) use volumes::pending as pending_volumes;
pub use volumes::{PendingVolume, PendingVolumes, VolumeItem, VolumeSlices};
