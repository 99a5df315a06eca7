//! The grid formats, and how a file's is told.

mod bmp;
mod drivers;
mod esri;
mod foreign;
mod gif;
mod images;
mod jpeg;
mod movingai;
mod netpbm;
mod npy;
mod npz;
mod png;
mod raw;
mod ros;
mod text;
mod tiff;
mod webp;

pub(crate) use raw::FORMAT as RAW;
pub use raw::Raw;
pub(super) use tiff::MaskFile;

use super::{GridItems, GridOptions};
use crate::bytes::Input;
use crate::format::About;
use crate::{Error, Result};

/// Every signature lies within so many bytes.
const SIGNATURE_BYTES: usize = 32;

/// One way to store grids.
pub struct GridFormat {
    pub about: About,
    /// Whether a file that opens with these bytes is of this format.
    recognises: fn(&[u8]) -> bool,
    /// It may be given any bytes, since `--from` overrules `recognises`.
    pub read: fn(&Input, &GridOptions) -> Result<GridItems>,
    /// Checks what the start of a long stream declares against the limits.
    pub vet: fn(&Input) -> Result<()>,
}

impl GridFormat {
    /// For a format with a signature: fails, naming the format, unless the file has it.
    fn expect(&self, input: &Input) -> Result<()> {
        if (self.recognises)(&input.bytes(0..SIGNATURE_BYTES)) {
            Ok(())
        } else {
            Err(self.mismatch())
        }
    }

    fn mismatch(&self) -> Error {
        Error::malformed(format!("the file is not in the format {}", self.about.name)).at_byte(0)
    }
}

/// Every format that is known by its content, in the order in which they are tried. Text is last.
pub static FORMATS: &[&GridFormat] = &[
    &netpbm::FORMAT,
    &npy::FORMAT,
    &npz::FORMAT,
    &images::PNG,
    &images::TIFF,
    &images::JPEG,
    &images::BMP,
    &images::GIF,
    &images::WEBP,
    &esri::FORMAT,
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
    let head = input.head();
    let (text, others) = FORMATS.split_last().expect("text is the last format");
    if let Some(format) = others.iter().find(|format| (format.recognises)(&head)) {
        return Ok(format);
    }
    if let Some(error) = foreign::refusal(&head) {
        return Err(error);
    }
    if text::is_binary_data(&head) {
        let unknown = "not a known grid format; headerless binary needs --raw";
        return Err(Error::malformed(unknown).at_byte(0));
    }
    Ok(text)
}
