//! Collecting slabs of rows, from any thread and in any order, into a grid.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use gridmill_core::grid::run_length::{Form, RunLength, StoredSlab};
use gridmill_core::grid::{Grid, LabelRuns};

use super::Draft;
use crate::Result;
use crate::bytes::Input;
use crate::grids::canvas::Canvas;
use crate::support::fuzzable;

/// A slab is full at this many cells, rows or runs.
const SLAB_CELLS: usize = 8 * fuzzable::piece(256 << 10);
const SLAB_ROWS: usize = 32 << 10;
const SLAB_RUNS: usize = fuzzable::piece(64 << 10);

/// Rows that are never added are clear, and take no room.
pub(crate) struct GridBuilder {
    cols: usize,
    keeps_labels: bool,
    /// The slabs, one after another as they came.
    canvas: Canvas,
    len: AtomicUsize,
    slabs: Mutex<Vec<StoredSlab>>,
}

impl GridBuilder {
    pub fn new(cols: usize, keeps_labels: bool) -> Self {
        let (canvas, len, slabs) = Default::default();
        Self { cols, keeps_labels, canvas, len, slabs }
    }

    /// Adds rows one after another from `top`.
    pub(crate) fn rows_from(&self, top: usize) -> SlabWriter<'_> {
        SlabWriter { builder: self, top, draft: Draft::new(self.cols, self.keeps_labels) }
    }

    /// Makes room for a slab, and returns its offset.
    fn reserve(&self, top: usize, rows: usize, form: Form, len: usize) -> usize {
        let offset = self.len.fetch_add(len, Relaxed);
        let slab = StoredSlab { rows: top..top + rows, offset, form };
        self.slabs.lock().expect("no writer panics").push(slab);
        offset
    }

    /// Adds a slab of bits that is too large to draft. The function that is returned writes packed
    /// cells at a row of the slab and a byte of that row.
    pub(crate) fn packed_slab(
        &self,
        top: usize,
        rows: usize,
    ) -> impl Fn(usize, usize, &[u8]) -> Result<()> {
        let row_bytes = self.cols.div_ceil(8);
        let offset = self.reserve(top, rows, Form::Bits, rows * row_bytes);
        move |row, byte, cells| self.canvas.write(offset + row * row_bytes + byte, cells)
    }

    pub(super) fn stored_bytes(&self) -> usize {
        self.len.load(Relaxed)
    }

    pub fn finish(self, input: &Input, rows: usize) -> Result<Grid<'static>> {
        let len = self.stored_bytes();
        let storage = self.canvas.finish(input, len)?;
        let slabs = self.slabs.into_inner().expect("no writer panics");
        Ok(RunLength::grid(storage, slabs, [rows, self.cols], self.keeps_labels))
    }
}

/// The cells and labels of a grid, in storage of their own.
pub(crate) fn copy_labels(input: &Input, grid: &Grid) -> Result<Grid<'static>> {
    let (builder, mut runs) = (GridBuilder::new(grid.cols(), true), LabelRuns::default());
    let mut writer = builder.rows_from(0);
    for row in 0..grid.rows() {
        input.check()?;
        runs.clear();
        if !grid.source().label_runs(row..row + 1, &mut runs) {
            grid.source().check_labels(row..row + 1)?;
            runs.end_row();
        }
        let draft = writer.draft()?;
        runs.row(0).iter().for_each(|run| draft.push(run.start, run.end, run.label));
        draft.end_row();
    }
    writer.flush()?;
    builder.finish(input, grid.rows())
}

/// Drafts consecutive rows, and stores them a slab at a time.
pub(crate) struct SlabWriter<'a> {
    builder: &'a GridBuilder,
    /// The row of the grid that the draft starts at.
    top: usize,
    draft: Draft,
}

impl SlabWriter<'_> {
    /// The draft to add the next rows to.
    #[inline]
    pub(crate) fn draft(&mut self) -> Result<&mut Draft> {
        let rows = self.draft.rows();
        if rows * self.builder.cols >= SLAB_CELLS
            || rows >= SLAB_ROWS
            || self.draft.run_count() >= SLAB_RUNS
        {
            self.flush()?;
        }
        Ok(&mut self.draft)
    }

    /// Passes over rows that are clear, or are added in another way.
    pub fn skip(&mut self, rows: usize) -> Result<()> {
        self.flush()?;
        self.top += rows;
        Ok(())
    }

    /// Stores the drafted rows. It must follow the last row.
    pub fn flush(&mut self) -> Result<()> {
        let rows = self.draft.rows();
        if rows == 0 {
            return Ok(());
        }
        let (form, parts) = self.draft.settle();
        let len = parts.iter().map(|part| part.len()).sum();
        let mut offset = self.builder.reserve(self.top, rows, form, len);
        for part in parts {
            self.builder.canvas.write(offset, part)?;
            offset += part.len();
        }
        self.top += rows;
        self.draft.restart(self.builder.cols);
        Ok(())
    }
}
