//! The grid formats, and how a file's is told.

mod images;
mod movingai;
mod netpbm;
mod npy;
mod npz;
#[cfg(feature = "images")]
mod png;
mod raw;
#[cfg(feature = "images")]
mod ros;
mod text;
#[cfg(feature = "images")]
mod tiff;

pub(crate) use raw::FORMAT as RAW;
pub use raw::Raw;

use super::{GridItems, GridOptions};
use crate::read::bytes::Input;
use crate::read::format::About;
use crate::{Error, Result};

/// One way to store grids.
pub(crate) struct GridFormat {
    pub(crate) about: About,
    /// Whether a file that opens with these bytes is of this format.
    recognises: fn(&[u8]) -> bool,
    /// It may be given any bytes, since `--from` overrules `recognises`.
    pub(crate) read: fn(&Input, &GridOptions) -> Result<GridItems>,
    /// Checks what the start of a long stream declares against the limits.
    pub(crate) vet: fn(&Input) -> Result<()>,
}

/// Every format that is known by its content, in the order in which they are tried. Text is last.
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

/// The format that the file's opening fits.
pub(crate) fn detect(input: &Input) -> Option<&'static GridFormat> {
    let head = input.head();
    FORMATS.iter().copied().find(|format| (format.recognises)(&head))
}

/// The format of a file that is meant to hold grids. Any text is tried as a text grid, whose
/// reader then says what is wrong with it.
pub(crate) fn best_guess(input: &Input) -> Result<&'static GridFormat> {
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
        None => {
            Error::malformed("not a known grid format; headerless binary needs --raw").at_byte(0)
        }
    })
}
