//! Grid formats: one file each, and the table that lists them.

mod bits;
mod canvas;
mod encoding;
mod georef;
mod images;
mod item;
mod lines;
mod movingai;
mod netpbm;
mod npy;
mod npz;
#[cfg(feature = "images")]
mod png;
mod raw;
mod reading;
#[cfg(feature = "images")]
mod ros;
#[cfg(feature = "images")]
mod scanline;
#[cfg(test)]
mod tests;
mod text;
#[cfg(feature = "images")]
mod tiff;
mod transpose;

use std::path::{Path, PathBuf};

pub(crate) use encoding::GridEncoding;
pub(crate) use georef::Georef;
pub(crate) use item::{GridItem, GridItems, PendingGrid};
pub use raw::Raw;

use crate::grid::CellRule;
use crate::input::Input;
use crate::{Error, Result};

/// How files become grids.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GridOptions {
    /// Which stored values make a set cell.
    pub cells: CellRule,
    /// Take every file as headerless binary of this shape.
    pub raw: Option<Raw>,
}

/// One way to store grids.
pub(crate) struct GridFormat {
    #[allow(dead_code, reason = "only the fuzz targets choose a format by name")]
    pub(crate) name: &'static str,
    extensions: &'static [&'static str],
    /// Whether a file that opens with these bytes is of this format.
    recognises: fn(&[u8]) -> bool,
    pub(crate) read: fn(&Input, &GridOptions) -> Result<GridItems>,
    /// Checks what the start of a long stream declares against the limits.
    vet: fn(&Input) -> Result<()>,
}

/// Every format that is known by its content, in the order in which they are tried.
pub(crate) static FORMATS: &[&GridFormat] = &[
    &netpbm::FORMAT,
    &npy::FORMAT,
    &npz::FORMAT,
    &images::PNG,
    &images::TIFF,
    &movingai::FORMAT,
    &images::ROS,
    &text::FORMAT,
];

/// The extensions that a directory walk takes, in lower case.
pub(crate) fn extensions() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().flat_map(|format| format.extensions).copied()
}

/// The format that the file's opening fits.
pub(crate) fn detect(input: &Input, options: &GridOptions) -> Option<&'static GridFormat> {
    if options.raw.is_some() {
        return Some(&raw::FORMAT);
    }
    let head = input.head();
    FORMATS.iter().copied().find(|format| (format.recognises)(&head))
}

/// The grids of a file.
pub(crate) fn read(input: &Input, options: &GridOptions) -> Result<GridItems> {
    (format_to_try(input, options)?.read)(input, options)
}

/// Refuses a long stream by its start, before the rest is spooled.
pub(crate) fn vet(start: &Input, options: &GridOptions) -> Result<()> {
    (format_to_try(start, options)?.vet)(start)
}

/// The image that the ROS map at `path` names.
#[cfg(feature = "images")]
pub(crate) fn companion(path: &Path) -> Option<PathBuf> {
    ros::companion(path)
}

#[cfg(not(feature = "images"))]
pub(crate) fn companion(_: &Path) -> Option<PathBuf> {
    None
}

/// Any text is tried as a text grid, whose reader then says what is wrong with it.
fn format_to_try(input: &Input, options: &GridOptions) -> Result<&'static GridFormat> {
    const OTHERS: [(&[u8], &str); 8] = [
        (b"\xff\xd8\xff", "JPEG"),
        (b"GIF8", "GIF"),
        (b"BM", "BMP"),
        (b"RIFF", "WebP"),
        (b"\x89HDF", "HDF5"),
        (b"CDF", "NetCDF"),
        (b"PK", "zip or spreadsheet"),
        (b"\xfd7zXZ", "xz"),
    ];
    if options.raw.is_some() {
        return Ok(&raw::FORMAT);
    }
    let head = input.head();
    let (text, others) = FORMATS.split_last().expect("text is the last format");
    if let Some(format) = others.iter().find(|format| (format.recognises)(&head)) {
        return Ok(format);
    }
    if !head.iter().take(512).any(|&byte| byte < b'\t') {
        return Ok(text);
    }
    Err(match OTHERS.iter().find(|(magic, _)| head.starts_with(magic)) {
        Some((_, name)) => Error::unsupported(format!("{name} files are not supported as grids")),
        None => Error::malformed("byte 0: not a known grid format; headerless binary needs --raw"),
    })
}
