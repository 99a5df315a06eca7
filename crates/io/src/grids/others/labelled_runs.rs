//! A grid that is a list of runs with their labels.

use std::ops::Range;

use gridmill_core::grid::{LabelRuns, SetRuns, Source, paint};

use super::coverage::Run;

/// In order, and not overlapping.
pub(super) struct LabelledRuns(pub(super) Vec<(Run, i64)>);

impl LabelledRuns {
    fn row(&self, row: usize) -> &[(Run, i64)] {
        let start = |row: usize| self.0.partition_point(|(run, _)| (run.row as usize) < row);
        &self.0[start(row)..start(row + 1)]
    }
}

impl Source for LabelledRuns {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        let within =
            |col: u32| (col as usize).clamp(8 * bytes.start, 8 * bytes.end) - 8 * bytes.start;
        for (row, out) in rows.zip(out.chunks_mut(bytes.len().max(1))) {
            out.fill(0);
            self.row(row)
                .iter()
                .for_each(|(run, _)| paint(out, within(run.start)..within(run.end), true));
        }
    }

    fn set_runs(&self, rows: Range<usize>, out: &mut SetRuns) -> bool {
        for row in rows {
            for touching in self.row(row).chunk_by(|(one, _), (next, _)| one.end == next.start) {
                out.push(touching[0].0.start, touching[touching.len() - 1].0.end);
            }
            out.end_row();
        }
        true
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        for row in rows {
            self.row(row).iter().for_each(|(run, label)| out.push(run.start, run.end, *label));
            out.end_row();
        }
        true
    }

    fn stopped(&self) -> bool {
        false
    }
}
