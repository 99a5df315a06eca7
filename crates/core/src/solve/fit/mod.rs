//! Where a window fits among the set cells.
//!
//! ```
//! # use gridmill_core as gridmill;
//! use gridmill::fit::{Finder, Query};
//! use gridmill::grid::Bitmap;
//!
//! let bitmap = Bitmap::from_fn(3, 5, |row, col| (row, col) != (0, 1));
//! let finder = Finder::new(&bitmap.grid(), Query::new(2, 3)?);
//! let places: Vec<_> = finder.places().flatten().map(|place| (place.top, place.left)).collect();
//! assert_eq!(places, [(0, 2), (1, 0), (1, 1), (1, 2)]);
//! assert_eq!(finder.nearest(0, 0).map(|place| (place.top, place.left)), Some((1, 0)));
//! assert_eq!(finder.sample(2, 7).flatten().count(), 2);
//!
//! let mostly = Query::new(2, 3)?.share("0.8".parse()?);
//! assert_eq!(Finder::new(&bitmap.grid(), mostly).count(), 6);
//! # Ok::<(), gridmill::Error>(())
//! ```

mod block;
mod cover;
mod nearest;
mod pack;
mod plan;
pub mod reference;
mod sample;
mod scan;
mod share;
mod slider;
mod solid;
mod stream;
mod sums;
#[cfg(test)]
mod tests;
mod tiers;
mod tiling;

use std::fmt;
use std::sync::Arc;

use crate::grid::Grid;
use crate::solve::regions::Part;
use crate::{Error, Result};
pub use block::{PlacementBlock, Placements};
use plan::{Budget, Plan};
pub use share::Share;
pub use stream::PlacementStream;
pub use tiling::Tiling;

/// A place where the window fits. Places come in row-major order, and at one position the window
/// of fewer rows comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// The number of the window's rows.
    pub height: usize,
    /// The number of its columns.
    pub width: usize,
    /// Its first row.
    pub top: usize,
    /// Its first column.
    pub left: usize,
    /// The number of its cells that are set.
    pub set: u64,
}

/// The window, and which of its places count. By default all do where it is wholly set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Query {
    size: (usize, usize),
    turned: Option<(usize, usize)>,
    stride: (usize, usize),
    share: Share,
}

impl Query {
    /// A window of this many rows and columns. Fails if either is 0.
    pub fn new(height: usize, width: usize) -> Result<Self> {
        let size = positive("window", height, width)?;
        Ok(Self { size, turned: None, stride: (1, 1), share: Share::WHOLE })
    }

    /// Only tops that are multiples of `down`, and lefts of `across`. Fails if either is 0.
    pub fn stride(self, down: usize, across: usize) -> Result<Self> {
        Ok(Self { stride: positive("stride", down, across)?, ..self })
    }

    /// Places where at least this much of the window is set. The window stays inside the grid.
    pub fn share(self, share: Share) -> Self {
        Self { share, ..self }
    }

    /// The window turned by a right angle too, if that differs.
    pub fn either_way(self) -> Self {
        Self { turned: Some((self.size.1, self.size.0)), ..self }
    }

    /// As [`Self::either_way`], where cells are not square and so the turned size is another.
    #[doc(hidden)]
    pub fn turned(self, height: usize, width: usize) -> Result<Self> {
        Ok(Self { turned: Some(positive("window", height, width)?), ..self })
    }

    /// The different heights and widths, in the order of places.
    fn sizes(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let other = self.turned.unwrap_or(self.size);
        let count = if other == self.size { 1 } else { 2 };
        [self.size.min(other), self.size.max(other)].into_iter().take(count)
    }
}

fn positive(what: &str, rows: usize, cols: usize) -> Result<(usize, usize)> {
    if rows == 0 || cols == 0 {
        return Err(Error::usage(format!("a {what} is at least 1x1, not {rows}x{cols}")));
    }
    Ok((rows, cols))
}

/// The places of a window in one grid. Each question reads the grid anew, on the current rayon
/// pool, in memory that does not grow with the number of places. Cloning is cheap.
#[derive(Clone)]
pub struct Finder<'a>(Arc<Plan<'a>>);

impl<'a> Finder<'a> {
    /// Looks in a whole grid. A window larger than the grid has no place.
    pub fn new(grid: &Grid<'a>, query: Query) -> Self {
        Self(Arc::new(Plan::of_grid(grid, query, Budget::default())))
    }

    /// Looks in a grid as if only this part of it were set, at a cost that follows the part.
    /// Positions and strides are those of the whole grid.
    pub fn in_part(part: &Part<'a>, query: Query) -> Self {
        Self(Arc::new(Plan::of_part(part, query, Budget::default())))
    }

    /// The number of places.
    pub fn count(&self) -> u64 {
        self.0.count_each(&self.0.tiers_in_any_order()).iter().sum()
    }

    /// Every place in order, a block at a time. Flatten it for single places.
    pub fn places(&self) -> PlacementStream<'a> {
        let tiers = self.0.tiers_in_order().into_iter().map(|tier| (tier, None));
        PlacementStream::new(Arc::clone(&self.0), tiers.collect())
    }

    /// `count` different places in order, or all if there are fewer. Every choice is equally
    /// likely, and one seed gives one choice on any number of threads. Each part of a grid has a
    /// choice of its own. It takes 16 bytes a place
    /// chosen, and no place is listed that is not.
    pub fn sample(&self, count: u64, seed: u64) -> PlacementStream<'a> {
        PlacementStream::new(Arc::clone(&self.0), sample::choose(&self.0, count, seed))
    }

    /// The place whose centre is nearest to that of a cell, and of several the first.
    pub fn nearest(&self, row: usize, col: usize) -> Option<Placement> {
        nearest::nearest(&self.0, row as i128, col as i128)
    }

    /// The same for a cell that may lie above the grid or to the left of it.
    pub fn nearest_signed(&self, row: i64, col: i64) -> Option<Placement> {
        nearest::nearest(&self.0, row.into(), col.into())
    }

    /// The places in order, less each that overlaps one already taken.
    pub fn pack(&self) -> Tiling<'a> {
        Tiling::packing(Arc::clone(&self.0))
    }

    /// Windows inside the grid that between them hold every set cell. They are laid band by band
    /// from the top, and in each band from the left. Only the size of the query counts.
    ///
    /// Fails if the window is larger than the grid.
    pub fn cover(&self) -> Result<Tiling<'a>> {
        let ((height, width), grid) = (self.0.size, &self.0.grid);
        if height > grid.rows() || width > grid.cols() {
            let (rows, cols) = (grid.rows(), grid.cols());
            return Err(Error::usage(format!(
                "--cover: a window of {height}x{width} is larger than the grid of {rows}x{cols}"
            )));
        }
        Ok(Tiling::covering(self.0.for_cover()))
    }
}

impl fmt::Debug for Finder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Finder({:?})", self.0.grid)
    }
}
