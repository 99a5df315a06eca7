//! Rows as the stretches of set cells that have one stored value.

use std::ops::Range;

/// Columns `start..end` of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelRun {
    pub start: u32,
    pub end: u32,
    /// The stored value: the index of a palette, or 65536 R + 256 G + B of a colour.
    pub label: i64,
}

/// Consecutive rows of a grid, each as its labelled runs of set cells.
///
/// Within a row runs are in order and not empty, and those that touch differ in label.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LabelRuns {
    runs: Vec<LabelRun>,
    /// For each finished row, the number of runs up to its end.
    row_ends: Vec<usize>,
}

impl LabelRuns {
    /// Adds a run to the unfinished row, or lengthens the last if this one continues it.
    #[inline]
    pub fn push(&mut self, start: u32, end: u32, label: i64) {
        let row_start = self.row_ends.last().copied().unwrap_or(0);
        match self.runs[row_start..].last_mut() {
            Some(last) if last.end == start && last.label == label => last.end = end,
            _ => self.runs.push(LabelRun { start, end, label }),
        }
    }

    /// Adds runs of which none continues the one before.
    #[inline]
    pub(super) fn extend(&mut self, runs: impl Iterator<Item = LabelRun>) {
        self.runs.extend(runs);
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.row_ends.push(self.runs.len());
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[LabelRun] {
        let start = index.checked_sub(1).map_or(0, |above| self.row_ends[above]);
        &self.runs[start..self.row_ends[index]]
    }

    /// The runs of a row, cut to `cols`.
    pub(crate) fn row_within(
        &self,
        index: usize,
        cols: Range<u32>,
    ) -> impl Iterator<Item = LabelRun> {
        let row = self.row(index);
        let cut = move |run: &LabelRun| LabelRun {
            start: run.start.max(cols.start),
            end: run.end.min(cols.end),
            ..*run
        };
        row[row.partition_point(|run| run.end <= cols.start)..]
            .iter()
            .map(cut)
            .take_while(|run| run.start < run.end)
    }

    /// The number of finished rows.
    pub fn rows(&self) -> usize {
        self.row_ends.len()
    }

    /// Drops all but so many finished rows.
    pub(super) fn truncate(&mut self, rows: usize) {
        self.row_ends.truncate(rows);
        self.runs.truncate(self.row_ends.last().copied().unwrap_or(0));
    }

    pub fn clear(&mut self) {
        self.runs.clear();
        self.row_ends.clear();
    }
}
