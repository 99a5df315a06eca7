//! Reading and writing a grid one row of runs at a time. Without labels, every run has the label 0.

use std::ops::Range;

use super::{RowStore, check_running};
use crate::grid::{Grid, LabelRun, LabelRuns, SetRuns};
use crate::{Error, Result};

/// A writer hands on its rows when it has this many runs and rows together.
const SLAB_ENTRIES: usize = 32 << 10;

pub(super) struct RowReader<'a> {
    grid: &'a Grid<'a>,
    by_label: bool,
    unread: Range<usize>,
    loaded: Range<usize>,
    set: SetRuns,
    labelled: LabelRuns,
}

impl<'a> RowReader<'a> {
    /// A reader of these rows, which may pass the last.
    pub(super) fn new(grid: &'a Grid<'a>, by_label: bool, rows: Range<usize>) -> Self {
        let (loaded, set, labelled) = Default::default();
        Self { grid, by_label, unread: rows, loaded, set, labelled }
    }

    /// Calls `visit` with each run of the next row, from the left. A row past the last has none.
    #[inline(always)]
    pub(super) fn next(&mut self, mut visit: impl FnMut(LabelRun)) -> Result<()> {
        let Some(row) = self.unread.next().filter(|&row| row < self.grid.rows()) else {
            return Ok(());
        };
        if row >= self.loaded.end {
            self.load(row)?;
        }
        let index = row - self.loaded.start;
        if self.by_label {
            self.labelled.row(index).iter().copied().for_each(visit);
        } else {
            self.set
                .row(index)
                .iter()
                .for_each(|&[start, end]| visit(LabelRun { start, end, label: 0 }));
        }
        Ok(())
    }

    fn load(&mut self, top: usize) -> Result<()> {
        let Self { grid, .. } = *self;
        check_running(grid)?;
        self.loaded = top..self.unread.end.min(grid.rows()).min(top + grid.slab_rows());
        self.set.clear();
        self.labelled.clear();
        if !self.by_label {
            grid.read_runs(self.loaded.clone(), &mut self.set);
        } else if !grid.source().label_runs(self.loaded.clone(), &mut self.labelled) {
            grid.source().check_labels(self.loaded.clone())?;
            return Err(Error::usage("this grid has no labels: only set and clear cells are kept"));
        }
        Ok(())
    }
}

/// Adds rows to a store, from the top down.
pub(super) struct RowWriter<'a> {
    store: &'a dyn RowStore,
    /// The row of the grid at which `rows` start.
    top: usize,
    rows: LabelRuns,
    runs: usize,
}

impl<'a> RowWriter<'a> {
    pub(super) fn new(store: &'a dyn RowStore, top: usize) -> Self {
        Self { store, top, rows: LabelRuns::default(), runs: 0 }
    }

    /// The runs are in order, and do not overlap.
    pub(super) fn push_row(&mut self, runs: impl Iterator<Item = LabelRun>) -> Result<()> {
        for run in runs {
            self.rows.push(run.start, run.end, run.label);
            self.runs += 1;
        }
        self.rows.end_row();
        if self.runs + self.rows.rows() >= SLAB_ENTRIES { self.flush() } else { Ok(()) }
    }

    /// Leaves the rows before this one clear.
    pub(super) fn skip_to(&mut self, row: usize) -> Result<()> {
        (self.top + self.rows.rows()..row).try_for_each(|_| self.push_row(std::iter::empty()))
    }

    /// It must follow the last row.
    pub(super) fn flush(&mut self) -> Result<()> {
        if std::mem::take(&mut self.runs) > 0 {
            self.store.add(self.top, &self.rows)?;
        }
        self.top += self.rows.rows();
        self.rows.clear();
        Ok(())
    }
}
