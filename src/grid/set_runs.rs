//! Rows as the stretches of columns that are set.

/// Consecutive rows of a grid, each as its runs of set cells.
///
/// A run is `[start, end)`. Within a row runs are in order, not empty, and never touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SetRuns {
    runs: Vec<[u32; 2]>,
    /// For each finished row, the number of runs up to its end.
    row_ends: Vec<usize>,
}

impl SetRuns {
    /// Adds a run to the unfinished row, after a gap.
    #[inline]
    pub(crate) fn push(&mut self, start: u32, end: u32) {
        self.runs.push([start, end]);
    }

    #[inline]
    pub(crate) fn end_row(&mut self) {
        self.row_ends.push(self.runs.len());
    }

    #[inline]
    pub(crate) fn row(&self, index: usize) -> &[[u32; 2]] {
        let start = index.checked_sub(1).map_or(0, |above| self.row_ends[above]);
        &self.runs[start..self.row_ends[index]]
    }
}
