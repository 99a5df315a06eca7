//! Preparing a mask: filling its small holes, and keeping a margin from its clear cells.
//!
//! Both work on runs of cells and on the current rayon pool.
//!
//! ```
//! # use gridmill_core as gridmill;
//! use gridmill::grid::Bitmap;
//! use gridmill::prepare::Preparer;
//!
//! let speckled = Bitmap::from_fn(5, 8, |row, col| (row, col) != (2, 3));
//! let filled = Preparer::of_cells().fill_holes(&speckled.grid(), 1)?;
//! assert_eq!(filled.count_set(), 5 * 8);
//! assert_eq!(Preparer::of_cells().keep_margin(&filled, 1, 2)?.count_set(), 3 * 4);
//! # Ok::<(), gridmill::Error>(())
//! ```

mod gaps;
mod holes;
mod layers;
mod margin;
pub mod reference;
mod rows;
mod store;
#[cfg(test)]
mod tests;

use crate::grid::Grid;
use crate::{Error, ErrorKind, Result};
use rows::RowWriter;
#[doc(hidden)]
pub use store::{NewStore, RowStore};

/// The cells of a stripe, which one task reads.
const STRIPE_CELLS: usize = 4 << 20;

/// Prepares all the set cells of a grid as one mask, or each label as a mask of its own.
#[derive(Clone, Copy)]
pub struct Preparer<'s> {
    by_label: bool,
    new_store: NewStore<'s>,
    stripe_cells: usize,
}

impl<'s> Preparer<'s> {
    /// For the set cells together. The results have no labels.
    pub fn of_cells() -> Self {
        Self { by_label: false, new_store: &store::in_memory, stripe_cells: STRIPE_CELLS }
    }

    /// For each label alone, to which the cells of the others are clear. A hole that is filled
    /// over another label takes nothing from that one, so [`regions`](crate::regions) then finds
    /// parts that overlap.
    pub fn of_labels() -> Self {
        Self { by_label: true, ..Self::of_cells() }
    }

    /// Keeps the results in these stores, and not in memory.
    #[doc(hidden)]
    pub fn storing_in(self, new_store: NewStore<'s>) -> Self {
        Self { new_store, ..self }
    }

    /// The grid with each hole of at most `most_cells` set. A hole is an area of clear cells, joined
    /// through their sides, that does not touch the grid's border.
    ///
    /// Fails if it goes by label and the grid has none, or if the grid is stopped.
    pub fn fill_holes<'a>(self, grid: &Grid<'a>, most_cells: u64) -> Result<Grid<'a>> {
        if self.by_label {
            let mut all = Vec::new();
            for layer in grid.layers() {
                all.extend(layers::filled(self, &layer, most_cells)?);
            }
            return Ok(grid.of_layers(all));
        }
        let store = (self.new_store)(grid.cols(), false);
        holes::find(self, grid, most_cells, &mut |gaps| {
            let Some(first) = gaps.first() else { return Ok(()) };
            let mut out = RowWriter::new(&*store, first.row as usize);
            for row in gaps.chunk_by(|gap, next| gap.row == next.row) {
                out.skip_to(row[0].row as usize)?;
                out.push_row(row.iter().map(|gap| gap.run))?;
            }
            out.flush()
        })?;
        Ok(grid.or(store.finish(grid.rows())?))
    }

    /// The cells that have no clear cell, and nothing outside the grid, within `rows` rows and
    /// `cols` columns of them.
    ///
    /// Fails as [`Self::fill_holes`] does.
    pub fn keep_margin<'a>(self, grid: &Grid<'a>, rows: usize, cols: usize) -> Result<Grid<'a>> {
        let shrunk =
            |layer: &Grid<'a>| -> Result<Grid<'a>> { margin::shrunk(self, layer, rows, cols) };
        if self.by_label {
            grid.map_layers(&shrunk)
        } else {
            Ok(grid.of_layers(vec![shrunk(grid)?]))
        }
    }

    fn stripe_rows(self, grid: &Grid<'_>) -> usize {
        let rows = (self.stripe_cells / grid.cols().max(64)).max(2);
        rows.max(grid.source().rows_per_fill(grid.row_bytes()))
    }
}

impl std::fmt::Debug for Preparer<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Preparer").field("by_label", &self.by_label).finish_non_exhaustive()
    }
}

fn check_running(grid: &Grid<'_>) -> Result<()> {
    if grid.stopped() { Err(Error::new(ErrorKind::Interrupted, "interrupted")) } else { Ok(()) }
}
