//! A list of runs, seen as a grid.

use std::ops::Range;

use crate::grid::{Area, Grid, LabelRuns, SetRuns, Source, paint};

/// Columns `start..end` of a row of the whole grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Zeroable)]
pub(super) struct RowRun {
    pub(super) row: u32,
    pub(super) start: u32,
    pub(super) end: u32,
}

impl RowRun {
    pub(super) fn cols(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Those of some runs in row-major order that lie in `rows`.
pub(super) fn in_rows(runs: &[RowRun], rows: Range<usize>) -> &[RowRun] {
    let first_of = |row: usize| runs.partition_point(|run| (run.row as usize) < row);
    &runs[first_of(rows.start)..first_of(rows.end)]
}

/// Set cells of a grid, as runs in row-major order that never touch.
pub(super) trait Selection: Send + Sync {
    fn whole(&self) -> &Grid<'_>;

    fn runs(&self) -> &[RowRun];
}

impl Selection for (Grid<'_>, Vec<RowRun>) {
    fn whole(&self) -> &Grid<'_> {
        &self.0
    }

    fn runs(&self) -> &[RowRun] {
        &self.1
    }
}

/// The whole grid with only these of its runs set.
pub(super) fn only<'a>(whole: &Grid<'a>, runs: Vec<RowRun>) -> Grid<'a> {
    view((whole.clone(), runs), Area { rows: 0..whole.rows(), cols: 0..whole.cols() })
}

/// An area of the whole grid, with only the selected cells set.
pub(super) fn view<'a>(selection: impl Selection + 'a, area: Area) -> Grid<'a> {
    Grid::new(area.rows.len(), area.cols.len(), Selected { selection, area })
}

struct Selected<S> {
    selection: S,
    area: Area,
}

impl<S: Selection> Selected<S> {
    fn rows_of_whole(&self, rows: Range<usize>) -> Range<usize> {
        self.area.rows.start + rows.start..self.area.rows.start + rows.end
    }

    /// The runs of each row, cut to `cols` and counted from there. Runs beside them cost nothing.
    fn cut(
        &self,
        rows: Range<usize>,
        cols: Range<usize>,
    ) -> impl Iterator<Item = impl Iterator<Item = Range<usize>>> {
        let left = self.area.cols.start + cols.start;
        let right = self.area.cols.start + cols.end;
        let rows = self.rows_of_whole(rows);
        let mut rest = in_rows(self.selection.runs(), rows.clone());
        rows.map(move |row| {
            // Galloping finds the end of a row of few runs in few steps.
            let mut reach = 1;
            while rest.get(reach).is_some_and(|run| run.row as usize == row) {
                reach *= 2;
            }
            let near = &rest[..reach.min(rest.len())];
            let own = &near[..near.partition_point(|run| run.row as usize == row)];
            rest = &rest[own.len()..];
            own[own.partition_point(|run| run.end as usize <= left)..]
                .iter()
                .map(|run| run.cols())
                .take_while(move |run| run.start < right)
                .map(move |run| run.start.max(left) - left..run.end.min(right) - left)
        })
    }
}

impl<S: Selection> Source for Selected<S> {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        out.fill(0);
        let runs = self.cut(rows, 8 * bytes.start..8 * bytes.end);
        for (runs, out) in runs.zip(out.chunks_mut(bytes.len().max(1))) {
            runs.for_each(|cols| paint(out, cols, true));
        }
    }

    fn set_runs(&self, rows: Range<usize>, out: &mut SetRuns) -> bool {
        for runs in self.cut(rows, 0..self.area.cols.len()) {
            runs.for_each(|cols| out.push(cols.start as u32, cols.end as u32));
            out.end_row();
        }
        true
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        let mut all = LabelRuns::default();
        if !self.selection.whole().source().label_runs(self.rows_of_whole(rows.clone()), &mut all) {
            return false;
        }
        let left = self.area.cols.start as u32;
        for (index, runs) in self.cut(rows, 0..self.area.cols.len()).enumerate() {
            let labelled = all.row(index);
            for cols in runs {
                let (start, end) = (left + cols.start as u32, left + cols.end as u32);
                let first = labelled.partition_point(|run| run.end <= start);
                for run in labelled[first..].iter().take_while(|run| run.start < end) {
                    out.push(run.start.max(start) - left, run.end.min(end) - left, run.label);
                }
            }
            out.end_row();
        }
        true
    }

    fn stopped(&self) -> bool {
        self.selection.whole().stopped()
    }
}
