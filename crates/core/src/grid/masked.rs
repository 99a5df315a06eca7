//! A grid with only those cells left that another grid sets, or does not set.

use std::ops::Range;
use std::sync::Arc;

use super::set_runs::runs_within;
use super::{Grid, LabelRuns, SetRuns, Source};
use crate::{Error, Result};

struct Masked<'a> {
    grid: Grid<'a>,
    mask: Grid<'a>,
    /// Whether it is the mask's set cells that are left.
    keeps_set: bool,
}

impl<'a> Grid<'a> {
    /// The cells that are also set in `other`, with the labels that they have here. Nothing is
    /// copied. Fails if the shapes differ.
    ///
    /// ```
    /// # use gridmill_core as gridmill;
    /// use gridmill::grid::Bitmap;
    ///
    /// let top = Bitmap::from_fn(4, 6, |row, _| row < 2);
    /// let left = Bitmap::from_fn(4, 6, |_, col| col < 1);
    /// assert_eq!(top.grid().within(&left.grid())?.count_set(), 2);
    /// assert_eq!(top.grid().exclude(&left.grid())?.count_set(), 10);
    /// # Ok::<(), gridmill::Error>(())
    /// ```
    pub fn within(&self, other: &Self) -> Result<Self> {
        self.masked(other, true)
    }

    /// The cells that are not set in `other`, and else as [`Grid::within`].
    pub fn exclude(&self, other: &Self) -> Result<Self> {
        self.masked(other, false)
    }

    fn masked(&self, mask: &Self, keeps_set: bool) -> Result<Self> {
        if [mask.rows, mask.cols] != [self.rows, self.cols] {
            return Err(Error::usage(format!(
                "its shape is {}x{}, but the grid's is {}x{}",
                mask.rows, mask.cols, self.rows, self.cols
            )));
        }
        if self.has_layers() {
            return self.map_layers(&|layer| layer.masked(mask, keeps_set));
        }
        let of =
            |(grid, mask)| -> Arc<dyn Source + 'a> { Arc::new(Masked { grid, mask, keeps_set }) };
        Ok(Self {
            source: of((self.clone(), mask.clone())),
            columns: self.stored_columns().zip(mask.stored_columns()).map(of),
            ..self.clone()
        })
    }
}

impl Masked<'_> {
    /// The columns of each row that the mask leaves.
    fn kept(&self, rows: Range<usize>) -> SetRuns {
        let mut runs = SetRuns::default();
        self.mask.read_runs(rows, &mut runs);
        if self.keeps_set { runs } else { runs.gaps(self.mask.cols) }
    }
}

impl Source for Masked<'_> {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        self.grid.source.fill(rows.clone(), bytes.clone(), out);
        let flip = if self.keeps_set { 0 } else { 0xff };
        let width = bytes.len().max(1);
        let mut buffer = Vec::new();
        let mask = self.mask.slab(rows, bytes, &mut buffer);
        for (out, mask) in out.chunks_mut(width).zip(mask.iter()) {
            out.iter_mut().zip(mask).for_each(|(out, mask)| *out &= mask ^ flip);
        }
    }

    fn set_runs(&self, rows: Range<usize>, out: &mut SetRuns) -> bool {
        let mut all = SetRuns::default();
        if !self.grid.source.set_runs(rows.clone(), &mut all) {
            return false;
        }
        let kept = self.kept(rows.clone());
        for index in 0..rows.len() {
            for &[start, end] in all.row(index) {
                for [start, end] in runs_within(kept.row(index), start..end) {
                    out.push(start, end);
                }
            }
            out.end_row();
        }
        true
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        let mut all = LabelRuns::default();
        if !self.grid.source.label_runs(rows.clone(), &mut all) {
            return false;
        }
        let kept = self.kept(rows.clone());
        for index in 0..rows.len() {
            for run in all.row(index) {
                for [start, end] in runs_within(kept.row(index), run.start..run.end) {
                    out.push(start, end, run.label);
                }
            }
            out.end_row();
        }
        true
    }

    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        self.grid.source.rows_per_fill(row_bytes).max(self.mask.source.rows_per_fill(row_bytes))
    }

    fn stopped(&self) -> bool {
        self.grid.stopped() || self.mask.stopped()
    }
}
