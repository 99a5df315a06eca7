//! The labels of an image whose palette holds only greys: the greys, in place of their indices.

use std::ops::Range;
use std::sync::Arc;

use gridmill_core::grid::{Grid, LabelRuns, SetRuns, Source};

/// `grid` has indices as labels, and `greys` an entry for each that is set.
pub(super) fn with_grey_labels(grid: Grid<'static>, greys: Arc<[u8]>) -> Grid<'static> {
    Grid::new(grid.rows(), grid.cols(), GreyLabels { grid, greys })
}

struct GreyLabels {
    grid: Grid<'static>,
    greys: Arc<[u8]>,
}

impl Source for GreyLabels {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        self.grid.source().fill(rows, bytes, out);
    }

    fn set_runs(&self, rows: Range<usize>, out: &mut SetRuns) -> bool {
        self.grid.source().set_runs(rows, out)
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        let mut indices = LabelRuns::default();
        if !self.grid.source().label_runs(rows.clone(), &mut indices) {
            return false;
        }
        for row in 0..rows.len() {
            for run in indices.row(row) {
                let grey = self.greys.get(run.label as usize).copied().unwrap_or(0);
                out.push(run.start, run.end, grey.into());
            }
            out.end_row();
        }
        true
    }

    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        self.grid.source().rows_per_fill(row_bytes)
    }

    fn stopped(&self) -> bool {
        self.grid.stopped()
    }
}
