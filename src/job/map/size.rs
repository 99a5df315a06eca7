//! Sizes in cells or metres.

use std::fmt;
use std::str::FromStr;

use gridmill_geo::{CELL_TOLERANCE, Sides};
use gridmill_io::grids::{GridItem, Length};

use super::BoxSize;
use super::Scale;
use super::scale::SMALLER_PART;
use crate::{Error, Result};

/// A length that passes a whole number of cells by only this fraction is not rounded up.
const FORGIVEN: f64 = 1e-9;

/// A height and a width.
///
/// ```
/// use gridmill::batch::Size;
///
/// assert_eq!("48x64".parse::<Size>()?, Size::Cells(48, 64));
/// assert_eq!("0.6x0.9m".parse::<Size>()?, Size::Metres(0.6, 0.9));
/// assert_eq!("8".parse::<Size>()?, Size::Cells(8, 8));
/// # Ok::<(), gridmill::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Size {
    /// Rows and columns.
    Cells(usize, usize),
    /// Metres on the ground, which on a grid are rounded up to whole cells. A grid without map
    /// coordinates gets an error row. It is written with `m`, `km` or `ft`.
    Metres(f64, f64),
    /// Numbers with fractions and no unit, which only polygons take.
    Units(f64, f64),
    /// Three sides, with which `fit` looks in volumes.
    Box(BoxSize),
}

impl Size {
    pub(in crate::job) fn is_in_metres(self) -> bool {
        matches!(self, Self::Metres(..))
    }

    pub(in crate::job) fn turned(self) -> Self {
        match self {
            Self::Cells(height, width) => Self::Cells(width, height),
            Self::Metres(height, width) => Self::Metres(width, height),
            Self::Units(height, width) => Self::Units(width, height),
            Self::Box(_) => self,
        }
    }

    pub(in crate::job) fn sides(self) -> [f64; 2] {
        match self {
            Self::Cells(height, width) => [height as f64, width as f64],
            Self::Metres(height, width) | Self::Units(height, width) => [height, width],
            Self::Box(size) => [size.sides()[1], size.sides()[2]],
        }
    }

    pub(in crate::job) fn check(self) -> Result<()> {
        if let Self::Box(_) = self {
            return Err(Error::usage(format!("{self} has three sides, and two are needed")));
        }
        if !self.sides().iter().all(|side| (0.0..f64::INFINITY).contains(side)) {
            return Err(Error::usage(format!("{self} is not a size")));
        }
        Ok(())
    }

    pub(in crate::job) fn check_positive(self, flag: &str) -> Result<()> {
        if self.sides().contains(&0.0) {
            return Err(Error::usage(format!("{flag} needs sides of more than 0, not {self}")));
        }
        self.check()
    }

    /// This size as a box. One number stands for all three sides.
    pub(in crate::job) fn for_volume(self, flag: &str) -> Result<BoxSize> {
        let size = match self {
            Self::Box(size) => size,
            Self::Cells(height, width) if height == width => BoxSize::Cells([height; 3]),
            Self::Metres(height, width) if height == width => BoxSize::Metres([height; 3]),
            _ => {
                return Err(Error::usage(format!(
                    "{flag} needs one side or three in a volume, not {self}"
                )));
            }
        };
        if !size.sides().iter().all(|side| *side > 0.0) {
            return Err(Error::usage(format!("{flag} needs sides of more than 0, not {self}")));
        }
        Ok(size)
    }

    /// Its rows and columns in this grid.
    pub(in crate::job) fn in_cells(self, stored: &GridItem) -> Result<(usize, usize)> {
        let refuse = |why: &str| Error::usage(format!("{self} is in metres, but {why}"));
        let scale = match self {
            Self::Cells(rows, cols) => return Ok((rows, cols)),
            Self::Units(..) | Self::Box(_) => {
                return Err(Error::usage(format!(
                    "{self} is not in whole cells: add m for metres"
                )));
            }
            Self::Metres(..) => Scale::of(stored).map_err(refuse)?,
        };
        // Sizes are converted with the mean of the smallest and the largest cell, which must be
        // within the tolerance of both.
        let are_alike = |[least, most]: [Sides; 2]| {
            let allowed = 1.0 + 2.0 * CELL_TOLERANCE;
            most.height <= least.height * allowed && most.width <= least.width * allowed
        };
        let [least, most] = scale.extremes(&stored.grid, are_alike)?;
        if !are_alike([least, most]) {
            return Err(refuse(&format!("its cells differ too much in size: {SMALLER_PART}")));
        }
        // The cap is longer than any grid, and keeps the number within a table's integers.
        let cells = |metres: f64, side: f64| (metres / side * (1.0 - FORGIVEN)).ceil().min(1e18);
        let [height, width] = self.sides();
        Ok((
            cells(height, least.height.midpoint(most.height)) as usize,
            cells(width, least.width.midpoint(most.width)) as usize,
        ))
    }

    fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let (height, width) = text.split_once(['x', '×', ':']).unwrap_or((&text, &text));
        let [(height, own_unit), (width, unit)] = [height, width].map(Length::split_unit);
        if let (Ok(rows), Ok(cols), None) = (height.parse(), width.parse(), own_unit.or(unit)) {
            return Some(Self::Cells(rows, cols));
        }
        let (height, width): (f64, f64) = (height.parse().ok()?, width.parse().ok()?);
        match unit {
            Some(unit) => Some(Self::Metres(height * own_unit.unwrap_or(unit), width * unit)),
            None => own_unit.is_none().then_some(Self::Units(height, width)),
        }
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.split(['x', 'X', '×']).count() == 3 {
            return text.parse().map(Self::Box);
        }
        Self::parse(text).filter(|size| size.check().is_ok()).ok_or_else(|| {
            Error::usage(format!(
                "a size is two numbers, such as 3x4 in cells, or 0.6x0.9m, 2x3km or 20x30ft, \
                 not {text:?}"
            ))
        })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cells(height, width) => write!(f, "{height}x{width}"),
            Self::Units(height, width) => write!(f, "{height}x{width}"),
            Self::Metres(height, width) => write!(f, "{height}x{width}m"),
            Self::Box(size) => write!(f, "{size}"),
        }
    }
}
