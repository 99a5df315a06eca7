//! Sizes in cells or metres.

use std::fmt;
use std::str::FromStr;

use gridmill_io::grids::GridItem;

use super::Scale;
use crate::{Error, Result};

/// The share of a length by which it may pass a whole number of cells and not take another.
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
    /// Metres of the map, which are rounded up to whole cells. A grid without map coordinates, or
    /// in degrees, gets an error row.
    Metres(f64, f64),
}

impl Size {
    pub(in crate::job) fn is_in_metres(self) -> bool {
        matches!(self, Self::Metres(..))
    }

    pub(in crate::job) fn turned(self) -> Self {
        match self {
            Self::Cells(height, width) => Self::Cells(width, height),
            Self::Metres(height, width) => Self::Metres(width, height),
        }
    }

    fn sides(self) -> [f64; 2] {
        match self {
            Self::Cells(height, width) => [height as f64, width as f64],
            Self::Metres(height, width) => [height, width],
        }
    }

    pub(in crate::job) fn check(self) -> Result<()> {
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

    /// Its rows and columns in this grid.
    pub(in crate::job) fn in_cells(self, stored: &GridItem) -> Result<(usize, usize)> {
        if let Self::Cells(rows, cols) = self {
            return Ok((rows, cols));
        }
        let refuse = |why| Error::usage(format!("{self} is in metres, but {why}"));
        let georef = stored.georef.as_ref().ok_or_else(|| refuse("it has no map coordinates"))?;
        let Scale(cell) = Scale::of(georef).ok_or_else(|| refuse("its map is in degrees"))?;
        if cell.height == 0.0 || cell.width == 0.0 {
            return Err(refuse("its cells have no size on the map"));
        }
        // No grid is as long as the cap, which keeps the number fit for a table.
        let cells = |metres: f64, side: f64| (metres / side * (1.0 - FORGIVEN)).ceil().min(1e18);
        let [height, width] = self.sides();
        Ok((cells(height, cell.height) as usize, cells(width, cell.width) as usize))
    }

    fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let (height, width) = text.split_once(['x', '×', ':']).unwrap_or((&text, &text));
        let (height, width) = (height.trim(), width.trim());
        let Some(width) = width.strip_suffix('m') else {
            return Some(Self::Cells(height.parse().ok()?, width.parse().ok()?));
        };
        let height = height.strip_suffix('m').unwrap_or(height);
        Some(Self::Metres(height.trim_end().parse().ok()?, width.trim_end().parse().ok()?))
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text).filter(|size| size.check().is_ok()).ok_or_else(|| {
            Error::usage(format!(
                "a size is two whole numbers of cells, such as 3x4, or metres, such as 0.6x0.9m, \
                 not {text:?}"
            ))
        })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cells(height, width) => write!(f, "{height}x{width}"),
            Self::Metres(height, width) => write!(f, "{height}x{width}m"),
        }
    }
}
