//! A grid that is clear outside one area, and is not read there.

use std::ops::Range;
use std::sync::Arc;

use super::set_runs::runs_within;
use super::{Area, Grid, LabelRuns, SetRuns, Slab, Source, paint};

struct Clipped<'a, F> {
    grid: Grid<'a>,
    area: Area,
    /// The columns of a row that are kept, as far as they lie in the area.
    cols_of: F,
}

impl<'a> Grid<'a> {
    /// The same shape and labels, with every cell outside `area` clear.
    #[doc(hidden)]
    pub fn clipped(&self, area: &Area) -> Self {
        let upright = |grid: &Self, area: Area| grid.clipped_by_row(&area, |_| 0..usize::MAX);
        let turned = Area { rows: area.cols.clone(), cols: area.rows.clone() };
        let columns = self.stored_columns().map(|columns| upright(&columns, turned).source);
        Self { columns, ..upright(self, area.clone()) }
    }

    /// The same, where each row of the area keeps only the columns that `cols_of` gives for it.
    #[doc(hidden)]
    pub fn clipped_by_row(
        &self,
        area: &Area,
        cols_of: impl Fn(usize) -> Range<usize> + Send + Sync + 'a,
    ) -> Self {
        let whole = Area { rows: 0..self.rows, cols: 0..self.cols };
        let area = whole.overlap(area).unwrap_or(Area { rows: 0..0, cols: 0..0 });
        let source = Arc::new(Clipped { grid: self.clone(), area, cols_of });
        Self { source, columns: None, layers: None, ..self.clone() }
    }
}

/// The part of `range` that lies in `bounds`. It lies in `range` even if it is empty.
fn shared(range: &Range<usize>, bounds: &Range<usize>) -> Range<usize> {
    let start = bounds.start.clamp(range.start, range.end);
    start..bounds.end.clamp(start, range.end)
}

impl<F: Fn(usize) -> Range<usize>> Clipped<'_, F> {
    fn kept_cols(&self, row: usize) -> Range<usize> {
        shared(&self.area.cols, &(self.cols_of)(row))
    }
}

impl<F: Fn(usize) -> Range<usize> + Send + Sync> Source for Clipped<'_, F> {
    fn lend(&self, rows: Range<usize>, bytes: Range<usize>) -> Option<Slab<'_>> {
        let cols = 8 * bytes.start..self.grid.cols.min(8 * bytes.end);
        let is_kept =
            |row| self.area.rows.contains(&row) && shared(&cols, &self.kept_cols(row)) == cols;
        if cols.is_empty() || !rows.clone().all(is_kept) {
            return None;
        }
        self.grid.source.lend(rows, bytes)
    }

    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        let width = bytes.len();
        out[..rows.len() * width].fill(0);
        let inner_rows = shared(&rows, &self.area.rows);
        let inner_bytes =
            shared(&bytes, &(self.area.cols.start / 8..self.area.cols.end.div_ceil(8)));
        if inner_rows.is_empty() || inner_bytes.is_empty() {
            return;
        }
        let inner_cols = 8 * inner_bytes.start..8 * inner_bytes.end;
        let mut buffer = Vec::new();
        let slab = self.grid.slab(inner_rows.clone(), inner_bytes.clone(), &mut buffer);
        for (row, cells) in inner_rows.zip(slab.iter()) {
            let start = (row - rows.start) * width + inner_bytes.start - bytes.start;
            let out = &mut out[start..start + cells.len()];
            out.copy_from_slice(cells);
            let kept = shared(&inner_cols, &self.kept_cols(row));
            paint(out, 0..kept.start - inner_cols.start, false);
            paint(out, kept.end - inner_cols.start..inner_cols.len(), false);
        }
    }

    fn set_runs(&self, rows: Range<usize>, out: &mut SetRuns) -> bool {
        let inner = shared(&rows, &self.area.rows);
        let mut all = SetRuns::default();
        if !inner.is_empty() && !self.grid.source.set_runs(inner.clone(), &mut all) {
            return false;
        }
        for row in rows {
            if inner.contains(&row) {
                let Range { start, end } = self.kept_cols(row);
                for [start, end] in
                    runs_within(all.row(row - inner.start), start as u32..end as u32)
                {
                    out.push(start, end);
                }
            }
            out.end_row();
        }
        true
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        let inner = shared(&rows, &self.area.rows);
        let mut all = LabelRuns::default();
        if !self.grid.source.label_runs(inner.clone(), &mut all) {
            return false;
        }
        for row in rows {
            if inner.contains(&row) {
                let Range { start, end } = self.kept_cols(row);
                for run in all.row_within(row - inner.start, start as u32..end as u32) {
                    out.push(run.start, run.end, run.label);
                }
            }
            out.end_row();
        }
        true
    }

    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        self.grid.source.rows_per_fill(row_bytes)
    }

    fn stopped(&self) -> bool {
        self.grid.stopped()
    }
}
