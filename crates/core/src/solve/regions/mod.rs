//! The parts of a grid: its labels, and its regions of set cells joined through their sides.
//!
//! Time and memory follow the number of runs of set cells, however many parts there are.
//!
//! ```
//! # use gridmill_core as gridmill;
//! use gridmill::grid::Bitmap;
//! use gridmill::regions::{self, Each};
//!
//! // A wall in column 2 leaves two rooms.
//! let bitmap = Bitmap::from_fn(4, 6, |_, col| col != 2);
//! let parts = regions::parts(&bitmap.grid(), Each::Region)?;
//! assert_eq!(parts.iter().map(|part| part.extent().cells).collect::<Vec<_>>(), [8, 12]);
//!
//! let square = parts.get(1).squares().next().unwrap();
//! assert_eq!((square.side, square.top, square.left), (3, 0, 3));
//! assert_eq!(regions::at(&bitmap.grid(), 3, 1).count_set(), 8);
//! # Ok::<(), gridmill::Error>(())
//! ```

mod cells;
mod cover;
mod forest;
mod numbering;
mod part;
pub mod reference;
mod staircase;
mod stripe;
#[cfg(test)]
#[doc(hidden)]
pub mod testing;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::Result;
use crate::grid::{Area, Grid};
use cells::RowRun;
pub(crate) use cover::Tier;
use numbering::Numbering;
pub use part::Part;
use stripe::{Keep, Tally};

/// What makes a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Each {
    /// The set cells of one stored value. Parts come in the order of their values.
    Label,
    /// Set cells joined through their sides. Parts come in row-major order of their first cells.
    Region,
    /// Set cells of one value, joined through their sides. Parts come by label, then as regions do.
    LabelRegion,
}

impl std::str::FromStr for Each {
    type Err = crate::Error;

    /// Takes `label`, `region` and `label,region`.
    fn from_str(text: &str) -> crate::Result<Self> {
        match text.replace(' ', "").to_ascii_lowercase().as_str() {
            "label" => Ok(Self::Label),
            "region" => Ok(Self::Region),
            "label,region" | "region,label" => Ok(Self::LabelRegion),
            _ => Err(crate::Error::usage(format!(
                "parts go by label, region or label,region, not {text:?}"
            ))),
        }
    }
}

impl std::fmt::Display for Each {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Label => "label",
            Self::Region => "region",
            Self::LabelRegion => "label,region",
        })
    }
}

/// The name, size and bounding box of a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extent {
    /// The stored value of its cells, if parts go by label.
    pub label: Option<i64>,
    /// Its number from 1, within its label if it has one, if parts go by region.
    pub region: Option<u64>,
    /// The number of its cells.
    pub cells: u64,
    /// The number of rows of its box.
    pub height: usize,
    /// The number of columns of its box.
    pub width: usize,
    /// Its first row.
    pub top: usize,
    /// Its first column.
    pub left: usize,
}

impl Extent {
    #[doc(hidden)]
    pub fn bounds(&self) -> Area {
        Area { rows: self.top..self.top + self.height, cols: self.left..self.left + self.width }
    }
}

/// The extent of every part of a grid, in order.
#[derive(Clone, Debug)]
pub struct Extents {
    each: Each,
    tallies: Vec<Tally>,
    /// The label of each part, or nothing if parts do not go by label.
    labels: Vec<i64>,
}

impl Extents {
    /// The number of parts.
    pub fn len(&self) -> usize {
        self.tallies.len()
    }

    /// Whether no cell is set.
    pub fn is_empty(&self) -> bool {
        self.tallies.is_empty()
    }

    /// The extent of a part, counted from 0. Panics past the last.
    pub fn get(&self, index: usize) -> Extent {
        let tally = self.tallies[index];
        let label = self.labels.get(index).copied();
        let first_of_label = || self.labels.partition_point(|&other| Some(other) < label);
        Extent {
            label,
            region: (self.each != Each::Label).then(|| (index - first_of_label() + 1) as u64),
            cells: tally.cells,
            height: (tally.bottom - tally.top) as usize,
            width: (tally.right - tally.left) as usize,
            top: tally.top as usize,
            left: tally.left as usize,
        }
    }

    /// Every extent in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Extent> {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// Every part of a grid with its cells, in order. Any thread may take any part.
#[derive(Clone)]
pub struct Parts<'a>(Arc<Store<'a>>);

struct Store<'a> {
    whole: Grid<'a>,
    extents: Extents,
    /// The runs of one part after another, each part's in row-major order.
    runs: Vec<RowRun>,
    /// Where each part starts in `runs`, and where the last ends.
    starts: Vec<usize>,
}

impl<'a> Parts<'a> {
    /// The number of parts.
    pub fn len(&self) -> usize {
        self.extents().len()
    }

    /// Whether no cell is set.
    pub fn is_empty(&self) -> bool {
        self.extents().is_empty()
    }

    /// A part, counted from 0. Panics past the last.
    pub fn get(&self, index: usize) -> Part<'a> {
        assert!(index < self.len(), "no such part");
        Part { store: Arc::clone(&self.0), index }
    }

    /// Every part in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Part<'a>> + use<'a> {
        let parts = self.clone();
        (0..self.len()).map(move |index| parts.get(index))
    }

    /// The extents of the parts.
    pub fn extents(&self) -> &Extents {
        &self.0.extents
    }
}

impl std::fmt::Debug for Parts<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Parts({} of {:?})", self.len(), self.0.whole)
    }
}

/// The size and box of each part, which cost less than [`parts`] as no cells are kept. Runs on the
/// current rayon pool.
///
/// Fails if parts go by label and the grid has not kept the values of its cells.
pub fn extents(grid: &Grid<'_>, each: Each) -> Result<Extents> {
    Ok(Numbering::of(grid, each, Keep::Seams, stripe::height(grid))?.extents)
}

/// The parts of a grid, each ready to be solved alone. Runs on the current rayon pool.
///
/// Fails if parts go by label and the grid has not kept the values of its cells.
pub fn parts<'a>(grid: &Grid<'a>, each: Each) -> Result<Parts<'a>> {
    Ok(Numbering::of(grid, each, Keep::All, stripe::height(grid))?.into_parts(grid))
}

/// The same grid with only the region that holds this cell set, and with its labels. Nothing is
/// set if the cell is clear or outside the grid.
pub fn at<'a>(grid: &Grid<'a>, row: usize, col: usize) -> Grid<'a> {
    let is_set = row < grid.rows() && col < grid.cols() && grid.get(row, col);
    let runs = if is_set {
        Numbering::of(grid, Each::Region, Keep::All, stripe::height(grid))
            .expect("regions need no labels")
            .runs_joined_to(row, col)
    } else {
        Vec::new()
    };
    cells::only(grid, runs)
}
