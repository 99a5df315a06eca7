//! What the user says of how cells lie in a file that does not tell.

use std::fmt;
use std::str::FromStr;

use gridmill_core::support::limits::check_shape;

use crate::{Error, Result};

/// The options that formats take.
#[derive(Clone, Debug, Default)]
pub struct FileLayout {
    pub raw: Option<Raw>,
    /// The only array of an archive to read.
    pub array: Option<String>,
    pub short_axis: ShortAxis,
    /// Whether the images must say how they make volumes, which may take more reading.
    pub needs_stacking: bool,
    /// Whether only the cells of each slice are read, so that the slices of a stack may differ in
    /// size. Thousands of tiny images then share one test of value.
    pub allows_mixed_sizes: bool,
}

/// What an axis means that could be the bands of one image, or part of a stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShortAxis {
    #[default]
    Unstated,
    /// Bands if the shape leaves doubt, because the user has chosen one.
    HasChosenBand,
    Bands,
    Stack,
}

/// The shape of headerless binary grids, written `ROWSxCOLS[:bit|u8]`.
///
/// Bits are packed as in the body of a binary PBM. Without a suffix, the file's size tells which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Raw {
    pub(super) rows: usize,
    pub(super) cols: usize,
    pub(super) packed: Option<bool>,
}

impl FromStr for Raw {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong = || Error::usage("expected ROWSxCOLS[:bit|u8], such as 480x640:u8");
        let (shape, packed) = match text.split_once(':') {
            None => (text, None),
            Some((shape, "bit")) => (shape, Some(true)),
            Some((shape, "u8")) => (shape, Some(false)),
            Some(_) => return Err(wrong()),
        };
        let (rows, cols) = shape.split_once(['x', 'X']).ok_or_else(wrong)?;
        let side = |text: &str| text.parse().ok().filter(|&side| side > 0).ok_or_else(wrong);
        let (rows, cols) = check_shape(side(rows)?, side(cols)?)?;
        Ok(Self { rows, cols, packed })
    }
}

impl fmt::Display for Raw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = self.packed.map_or("", |packed| if packed { ":bit" } else { ":u8" });
        write!(f, "{}x{}{suffix}", self.rows, self.cols)
    }
}
