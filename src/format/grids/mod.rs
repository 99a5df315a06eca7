//! Grid formats: one file each, and the table that lists them.

mod georef;
mod item;
mod netpbm;
mod raw;

use std::path::{Path, PathBuf};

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
    pub(crate) name: &'static str,
    extensions: &'static [&'static str],
    /// Whether a file that opens with these bytes is of this format.
    recognises: fn(&[u8]) -> bool,
    pub(crate) read: fn(&Input, &GridOptions) -> Result<GridItems>,
    /// Checks what the start of a long stream declares against the limits.
    vet: fn(&Input) -> Result<()>,
}

/// Every format that is known by its content, in the order in which they are tried.
pub(crate) static FORMATS: &[&GridFormat] = &[&netpbm::FORMAT];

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
    (detect(input, options).ok_or_else(unknown)?.read)(input, options)
}

/// Refuses a long stream by its start, before the rest is spooled.
pub(crate) fn vet(start: &Input, options: &GridOptions) -> Result<()> {
    (detect(start, options).ok_or_else(unknown)?.vet)(start)
}

/// The image that the ROS map at `path` names.
pub(crate) fn companion(_path: &Path) -> Option<PathBuf> {
    None
}

fn unknown() -> Error {
    Error::malformed("byte 0: not a known grid format")
}
