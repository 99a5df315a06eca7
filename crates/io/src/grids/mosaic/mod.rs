//! One image that is made of others: the files of `--mosaic`, or the sources of a VRT.

mod files;
mod separate;
mod tiles;
mod vrt;

pub(super) use files::of_files;
pub(super) use vrt::{codec as vrt_codec, open as open_vrt};
