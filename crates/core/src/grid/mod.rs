//! Binary grids: views that solvers pull slabs of rows from.

mod area;
mod bands;
mod bitmap;
mod cell_rule;
mod clipped;
mod flipped;
mod label_runs;
mod masked;
mod packed;
mod pieces;
mod relabelled;
mod rgb;
pub(crate) mod row_cells;
#[doc(hidden)]
pub mod run_length;
#[doc(hidden)]
pub mod samples;
mod set_runs;
mod slab;
#[doc(hidden)]
pub mod testing;
mod tiled;
mod union;
mod window;
pub(crate) mod words;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

#[doc(hidden)]
pub use area::Area;
pub(crate) use bands::{Band, Bands};
pub use bitmap::Bitmap;
pub use cell_rule::{CellRule, CellTest, Number};
#[doc(hidden)]
pub use label_runs::{LabelRun, LabelRuns};
#[doc(hidden)]
pub use packed::Packed;
#[doc(hidden)]
pub use pieces::Pieces;
pub use rgb::Rgb;
pub use samples::{Layout, Sample};
#[doc(hidden)]
pub use set_runs::SetRuns;
pub(crate) use set_runs::runs_within;
pub(crate) use slab::Slab;
#[doc(hidden)]
pub use tiled::Tile;

use crate::support::limits::check_shape;
use crate::support::storage::sized;
use crate::{Error, Result};

/// Where cells come from. `bytes` counts packed bytes of a row, so `2..3` is columns 16 to 23.
///
/// Cells are packed most significant bit first. Bits past the last column may hold anything.
///
/// No method may call rayon. Solvers call them while other workers wait for the result, and a
/// thread that waits inside rayon can steal one of those workers' tasks and wait for itself.
#[doc(hidden)]
pub trait Source: Send + Sync {
    /// The cells in place, if they are stored packed.
    fn lend(&self, _rows: Range<usize>, _bytes: Range<usize>) -> Option<Slab<'_>> {
        None
    }

    /// Packs the cells into `out`, which has `bytes.len()` bytes for each row.
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]);

    /// Appends these rows to `out`, if the cells are stored as runs. Else it returns false and
    /// leaves `out` alone.
    fn set_runs(&self, _rows: Range<usize>, _out: &mut SetRuns) -> bool {
        false
    }

    /// Appends these rows to `out`, if the cells have kept their values. Else it returns false and
    /// leaves `out` alone.
    fn label_runs(&self, _rows: Range<usize>, _out: &mut LabelRuns) -> bool {
        false
    }

    /// Says why `label_runs` would refuse these rows, if it is for one of their values.
    fn check_labels(&self, _rows: Range<usize>) -> Result<()> {
        Ok(())
    }

    /// The fewest rows that are worth one call of `fill`, when each is `row_bytes` long.
    fn rows_per_fill(&self, _row_bytes: usize) -> usize {
        1
    }

    /// Whether the storage has failed, so that solving on is pointless.
    fn stopped(&self) -> bool;
}

/// A read-only grid of set and clear cells. It views cells that are stored elsewhere, so cloning
/// is cheap.
///
/// ```
/// # use gridmill_core as gridmill;
/// use gridmill::grid::Grid;
///
/// let grid = Grid::from_bits(&[0b1100_0000, 0b0110_0000], 2, 3)?;
/// assert_eq!(grid.count_set(), 4);
/// # Ok::<(), gridmill::Error>(())
/// ```
#[derive(Clone)]
pub struct Grid<'a> {
    rows: usize,
    cols: usize,
    source: Arc<dyn Source + 'a>,
    /// The columns as rows, if that is how the cells are stored.
    columns: Option<Arc<dyn Source + 'a>>,
    /// Its labels in layers, if some overlap. See [`Grid::of_layers`].
    layers: Option<Arc<[Self]>>,
    stop: Option<Arc<dyn Fn() -> bool + Send + Sync + 'a>>,
}

impl<'a> Grid<'a> {
    #[doc(hidden)]
    pub fn new(rows: usize, cols: usize, source: impl Source + 'a) -> Self {
        Self { rows, cols, source: Arc::new(source), columns: None, layers: None, stop: None }
    }

    /// Views packed rows as in a binary PBM: the first cell in the top bit, and each row padded to
    /// a whole byte. Fails if `bits` has another length than the shape needs.
    pub fn from_bits(bits: &'a [u8], rows: usize, cols: usize) -> Result<Self> {
        check_shape(rows as u64, cols as u64)?;
        let needed = rows * cols.div_ceil(8);
        if bits.len() != needed {
            let found = bits.len();
            return Err(Error::usage(format!(
                "{rows}x{cols} bits take {needed} bytes, not {found}"
            )));
        }
        Ok(Packed::grid(Arc::new(bits), 0, rows, cols))
    }

    /// Makes solvers return early once `flag` is set. What they return then is meaningless.
    pub fn stop_on(self, flag: &'a AtomicBool) -> Self {
        self.stop_when(|| flag.load(Ordering::Relaxed))
    }

    #[doc(hidden)]
    pub fn stop_when(self, is_due: impl Fn() -> bool + Send + Sync + 'a) -> Self {
        Self { stop: Some(Arc::new(is_due)), ..self }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Whether a cell is set. Panics outside the grid. For many cells, copy them first with
    /// [`Grid::to_bools`] or [`Bitmap::from`].
    pub fn get(&self, row: usize, col: usize) -> bool {
        assert!(row < self.rows && col < self.cols, "cell outside the grid");
        bit(self.slab(row..row + 1, col / 8..col / 8 + 1, &mut Vec::new()).row(0), col % 8)
    }

    /// Every cell, row after row, in a byte each.
    pub fn to_bools(&self) -> Vec<bool> {
        let mut cells = vec![false; self.rows * self.cols];
        let (height, cols) = (self.slab_rows(), self.cols.max(1));
        let unpack = |buffer: &mut Vec<u8>, (index, out): (usize, &mut [bool])| {
            let rows = index * height..self.rows.min((index + 1) * height);
            let slab = self.slab(rows, 0..self.row_bytes(), buffer);
            for (row, out) in slab.iter().zip(out.chunks_mut(cols)) {
                out.iter_mut().enumerate().for_each(|(col, cell)| *cell = bit(row, col));
            }
        };
        cells.par_chunks_mut(height * cols).enumerate().for_each_init(Vec::new, unpack);
        cells
    }

    /// The number of set cells.
    pub fn count_set(&self) -> u64 {
        if let Some(columns) = self.stored_columns() {
            return columns.count_set();
        }
        let count = |buffer: &mut Vec<u8>, (rows, bytes): (Range<usize>, Range<usize>)| {
            let padding = if bytes.end == self.row_bytes() { !self.last_byte_mask() } else { 0 };
            let slab = self.slab(rows, bytes, buffer);
            let ones = |row: &[u8]| {
                let (words, rest) = row.as_chunks::<8>();
                let whole: u32 = words.iter().map(|&w| u64::from_ne_bytes(w).count_ones()).sum();
                let rest: u32 = rest.iter().map(|byte| byte.count_ones()).sum();
                u64::from(whole + rest - (row[row.len() - 1] & padding).count_ones())
            };
            slab.iter().map(ones).sum::<u64>()
        };
        self.pieces(256 << 10).par_iter().map_init(Vec::new, count).sum()
    }

    #[doc(hidden)]
    pub fn has_labels(&self) -> bool {
        self.source.label_runs(0..0, &mut LabelRuns::default())
    }

    /// The top-left part of at most this shape.
    #[doc(hidden)]
    pub fn corner(&self, rows: usize, cols: usize) -> Self {
        self.window(0..rows, 0..cols)
    }

    /// The transposed grid, if the cells are stored column by column and so cost less that way.
    #[doc(hidden)]
    pub fn stored_columns(&self) -> Option<Self> {
        let source = self.columns.clone()?;
        Some(Self {
            rows: self.cols,
            cols: self.rows,
            source,
            columns: None,
            layers: None,
            stop: self.stop.clone(),
        })
    }

    #[doc(hidden)]
    pub fn row_bytes(&self) -> usize {
        self.cols.div_ceil(8)
    }

    /// The bits of a row's last byte that are cells.
    #[doc(hidden)]
    pub fn last_byte_mask(&self) -> u8 {
        0xff << (self.row_bytes() * 8 - self.cols)
    }

    #[doc(hidden)]
    pub fn stopped(&self) -> bool {
        self.source.stopped() || self.stop.as_ref().is_some_and(|is_due| is_due())
    }

    #[doc(hidden)]
    pub fn source(&self) -> &(dyn Source + 'a) {
        &*self.source
    }

    /// The given rows and packed bytes, in place or packed into `buffer`.
    #[doc(hidden)]
    pub fn slab<'b>(
        &'b self,
        rows: Range<usize>,
        bytes: Range<usize>,
        buffer: &'b mut Vec<u8>,
    ) -> Slab<'b> {
        let lent = self.source.lend(rows.clone(), bytes.clone());
        lent.unwrap_or_else(|| self.filled(rows, bytes, buffer))
    }

    fn filled<'b>(
        &self,
        rows: Range<usize>,
        bytes: Range<usize>,
        buffer: &'b mut Vec<u8>,
    ) -> Slab<'b> {
        let out = sized(buffer, rows.len() * bytes.len());
        self.source.fill(rows.clone(), bytes.clone(), out);
        Slab::new(out, rows.len(), bytes.len(), bytes.len())
    }

    /// As [`Self::slab`], with nothing between the rows, for a reader of [`Slab::data`].
    #[doc(hidden)]
    pub fn gapless_slab<'b>(
        &'b self,
        rows: Range<usize>,
        bytes: Range<usize>,
        buffer: &'b mut Vec<u8>,
    ) -> Slab<'b> {
        let lent = self.source.lend(rows.clone(), bytes.clone());
        let lent = lent.filter(|slab| slab.stride() == bytes.len());
        lent.unwrap_or_else(|| self.filled(rows, bytes, buffer))
    }

    /// Cuts the grid into pieces of about `size` packed bytes.
    #[doc(hidden)]
    pub fn pieces(&self, size: usize) -> Pieces {
        Pieces::new(self.rows, self.row_bytes(), size, self.source.rows_per_fill(self.row_bytes()))
    }

    /// How many whole rows to take at a time in a pass down the grid.
    #[doc(hidden)]
    pub fn slab_rows(&self) -> usize {
        ((64 << 10) / self.row_bytes().max(1)).max(self.source.rows_per_fill(self.row_bytes()))
    }

    /// Calls `visit` with each packed row from the top. For references and small grids.
    #[doc(hidden)]
    pub fn for_each_row(&self, mut visit: impl FnMut(usize, &[u8])) {
        let (row_bytes, height) = (self.row_bytes(), self.slab_rows());
        let mut buffer = Vec::new();
        for top in (0..self.rows).step_by(height) {
            let slab = self.slab(top..self.rows.min(top + height), 0..row_bytes, &mut buffer);
            slab.iter().enumerate().for_each(|(index, row)| visit(top + index, row));
        }
    }
}

impl fmt::Debug for Grid<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({}x{})", self.rows, self.cols)
    }
}

/// The cell at `col` of a packed row.
#[inline(always)]
#[doc(hidden)]
pub fn bit(row: &[u8], col: usize) -> bool {
    row[col / 8] & (0x80 >> (col % 8)) != 0
}

/// Sets or clears the columns `cols` of a packed row.
#[doc(hidden)]
pub fn paint(row: &mut [u8], cols: Range<usize>, set: bool) {
    if cols.is_empty() {
        return;
    }
    let (first, last) = (cols.start / 8, (cols.end - 1) / 8);
    let (head, tail) = (0xff >> (cols.start % 8), 0xff << (7 - (cols.end - 1) % 8));
    let apply = |byte: &mut u8, mask: u8| *byte = if set { *byte | mask } else { *byte & !mask };
    if first == last {
        return apply(&mut row[first], head & tail);
    }
    apply(&mut row[first], head);
    row[first + 1..last].fill(if set { 0xff } else { 0 });
    apply(&mut row[last], tail);
}
