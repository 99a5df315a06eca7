//! The size of a box, in cells or as lengths.

use std::fmt;
use std::str::FromStr;

use gridmill_io::{Length, VoxelPlace};

use crate::{Error, Result};

/// A depth, a height and a width.
///
/// ```
/// use gridmill::batch::BoxSize;
///
/// assert_eq!("8x64x64".parse::<BoxSize>()?, BoxSize::Cells([8, 64, 64]));
/// assert_eq!("5x20x20mm".parse::<BoxSize>()?, BoxSize::Metres([0.005, 0.02, 0.02]));
/// assert_eq!("8".parse::<BoxSize>()?, BoxSize::Cells([8; 3]));
/// # Ok::<(), gridmill::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BoxSize {
    /// Slices, rows and columns.
    Cells([usize; 3]),
    /// Lengths, which are rounded up to whole cells. A volume whose file has no unit gets an error
    /// row.
    Metres([f64; 3]),
}

impl BoxSize {
    pub(in crate::job) fn sides(self) -> [f64; 3] {
        match self {
            Self::Cells(sides) => sides.map(|side| side as f64),
            Self::Metres(sides) => sides,
        }
    }

    pub(in crate::job) fn in_cells(self, place: Option<&VoxelPlace>) -> Result<[usize; 3]> {
        match self {
            Self::Cells(sides) => Ok(sides),
            Self::Metres(sides) => VoxelPlace::cells_in(place, sides),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let parts: Vec<_> = text.split(['x', '×']).map(Length::split_unit).collect();
        let parts @ [.., (_, unit)]: [_; 3] =
            if let [only] = parts[..] { [only; 3] } else { parts.try_into().ok()? };
        let Some(unit) = unit else {
            let [depth, height, width] =
                parts.map(|(side, own)| side.parse().ok().filter(|_| own.is_none()));
            return Some(Self::Cells([depth?, height?, width?]));
        };
        let [depth, height, width] =
            parts.map(|(side, own)| Some(side.parse::<f64>().ok()? * own.unwrap_or(unit)));
        let sides = [depth?, height?, width?];
        sides.iter().all(|side| (0.0..f64::INFINITY).contains(side)).then_some(Self::Metres(sides))
    }
}

impl FromStr for BoxSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text).ok_or_else(|| {
            Error::usage(format!(
                "a box's size is three whole numbers of cells, such as 8x64x64, or lengths, such \
                 as 5x20x20mm, not {text:?}"
            ))
        })
    }
}

impl fmt::Display for BoxSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cells([depth, height, width]) => write!(f, "{depth}x{height}x{width}"),
            Self::Metres([depth, height, width]) => write!(f, "{depth}x{height}x{width}m"),
        }
    }
}
