//! Rows as the stretches of set cells that have one stored value.

/// Columns `start..end` of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LabelRun {
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// The stored value: the index of a palette, or 65536 R + 256 G + B of a colour.
    pub(crate) label: i64,
}

/// Consecutive rows of a grid, each as its labelled runs of set cells.
///
/// Within a row runs are in order and not empty, and those that touch differ in label.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LabelRuns {
    runs: Vec<LabelRun>,
    /// For each finished row, the number of runs up to its end.
    row_ends: Vec<usize>,
}

impl LabelRuns {
    /// Adds a run to the unfinished row, or lengthens the last if this one continues it.
    #[inline]
    pub(crate) fn push(&mut self, start: u32, end: u32, label: i64) {
        let row_start = self.row_ends.last().copied().unwrap_or(0);
        match self.runs[row_start..].last_mut() {
            Some(last) if last.end == start && last.label == label => last.end = end,
            _ => self.runs.push(LabelRun { start, end, label }),
        }
    }

    #[inline]
    pub(crate) fn end_row(&mut self) {
        self.row_ends.push(self.runs.len());
    }

    #[inline]
    pub(crate) fn row(&self, index: usize) -> &[LabelRun] {
        let start = index.checked_sub(1).map_or(0, |above| self.row_ends[above]);
        &self.runs[start..self.row_ends[index]]
    }

    pub(crate) fn clear(&mut self) {
        self.runs.clear();
        self.row_ends.clear();
    }
}
