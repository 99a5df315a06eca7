//! A copy of a grid's cells that still has the labels of the original.

use std::ops::Range;

use super::{Grid, LabelRuns, SetRuns, Slab, Source};

struct Relabelled<'a> {
    copy: Grid<'a>,
    original: Grid<'a>,
}

impl Grid<'_> {
    /// This grid, with the labels of `original`, which must have the same cells.
    #[doc(hidden)]
    pub fn with_labels_of(self, original: Self) -> Self {
        Grid::new(self.rows, self.cols, Relabelled { copy: self, original })
    }
}

impl Source for Relabelled<'_> {
    fn lend(&self, rows: Range<usize>, bytes: Range<usize>) -> Option<Slab<'_>> {
        self.copy.source.lend(rows, bytes)
    }

    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        self.copy.source.fill(rows, bytes, out);
    }

    fn set_runs(&self, rows: Range<usize>, out: &mut SetRuns) -> bool {
        self.copy.source.set_runs(rows, out)
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        self.original.source.label_runs(rows, out)
    }

    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        self.copy.source.rows_per_fill(row_bytes)
    }

    fn stopped(&self) -> bool {
        self.copy.stopped() || self.original.stopped()
    }
}
