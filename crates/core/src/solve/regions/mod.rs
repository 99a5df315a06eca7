//! The parts of a grid: its labels, and its regions of set cells joined through their sides.
//!
//! Time follows the number of runs of set cells, however many parts there are. A part is held as
//! runs or as bits, whichever is smaller, and the parts of one grid may take 4 GiB.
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

mod allowance;
mod cells;
mod cover;
mod extent;
mod flood;
mod fragment;
mod labelling;
mod numbering;
mod part;
mod ranks;
pub mod reference;
mod selection;
mod small;
mod staircase;
mod stripe;
mod survey;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod touching;

use crate::Result;
use crate::grid::Grid;
pub(crate) use cover::Tier;
pub use extent::{Each, Extent};
pub use part::{Part, Parts};
#[doc(hidden)]
pub use selection::select;
pub use selection::{at, try_at};
use stripe::{Keep, Reading};
pub use survey::Extents;

/// The size and box of each part, which cost less than [`parts`] as no cells are kept. Runs on the
/// current rayon pool.
///
/// Fails if parts go by label and the grid has not kept the values of its cells, or if the parts
/// take too much memory.
pub fn extents(grid: &Grid<'_>, each: Each) -> Result<Extents> {
    extents_of_at_least(grid, each, 0)
}

/// The same for only the parts of at least `min_cells`. The others take no memory, and regions
/// keep the numbers that they have among all.
pub fn extents_of_at_least(grid: &Grid<'_>, each: Each, min_cells: u64) -> Result<Extents> {
    Extents::of(&Reading::new(grid, each, Keep::Extents, &|part| part.cells >= min_cells))
}

/// The parts of a grid, each ready to be solved alone. Runs on the current rayon pool.
///
/// Fails as [`extents`] does.
pub fn parts<'a>(grid: &Grid<'a>, each: Each) -> Result<Parts<'a>> {
    parts_of_at_least(grid, each, 0)
}

/// The same for only the parts of at least `min_cells`. The others take no memory, and regions
/// keep the numbers that they have among all.
pub fn parts_of_at_least<'a>(grid: &Grid<'a>, each: Each, min_cells: u64) -> Result<Parts<'a>> {
    Parts::of(grid, &Reading::new(grid, each, Keep::Cells, &|part| part.cells >= min_cells))
}
