//! Where prepared rows are kept.

use std::ops::Range;
use std::sync::Mutex;

use crate::Result;
use crate::grid::run_length::paint_runs;
use crate::grid::{Grid, LabelRun, LabelRuns, SetRuns, Source};

/// Collects rows, from any thread and in any order, into a grid. Rows that never come are clear.
pub trait RowStore: Sync {
    /// Adds consecutive rows from `top`.
    fn add(&self, top: usize, rows: &LabelRuns) -> Result<()>;

    fn finish(self: Box<Self>, rows: usize) -> Result<Grid<'static>>;
}

/// Makes a store for rows of so many columns, which keeps their labels or does not.
pub type NewStore<'a> = &'a (dyn Fn(usize, bool) -> Box<dyn RowStore> + Sync);

pub(super) fn in_memory(cols: usize, keeps_labels: bool) -> Box<dyn RowStore> {
    Box::new(Collecting { cols, keeps_labels, slabs: Mutex::default() })
}

/// Rows, with the number of the first.
type Slab = (usize, LabelRuns);

struct Collecting {
    cols: usize,
    keeps_labels: bool,
    slabs: Mutex<Vec<Slab>>,
}

impl RowStore for Collecting {
    fn add(&self, top: usize, rows: &LabelRuns) -> Result<()> {
        let slab = (top, rows.clone());
        self.slabs.lock().expect("nothing panics under the lock").push(slab);
        Ok(())
    }

    fn finish(self: Box<Self>, rows: usize) -> Result<Grid<'static>> {
        let mut slabs = self.slabs.into_inner().expect("nothing panics under the lock");
        slabs.sort_by_key(|(top, _)| *top);
        Ok(Grid::new(rows, self.cols, Collected { slabs, keeps_labels: self.keeps_labels }))
    }
}

struct Collected {
    slabs: Vec<Slab>,
    keeps_labels: bool,
}

impl Collected {
    fn row(&self, row: usize) -> &[LabelRun] {
        match self.slabs[..self.slabs.partition_point(|(top, _)| *top <= row)].last() {
            Some((top, rows)) if row - top < rows.rows() => rows.row(row - top),
            _ => &[],
        }
    }
}

impl Source for Collected {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        let left = 8 * bytes.start;
        for (row, out) in rows.zip(out.chunks_mut(bytes.len().max(1))) {
            let runs = self.row(row);
            let runs = &runs[runs.partition_point(|run| run.end as usize <= left)..];
            out.fill(0);
            paint_runs(out, left, runs.iter().map(|run| [run.start, run.end]));
        }
    }

    fn set_runs(&self, rows: Range<usize>, out: &mut SetRuns) -> bool {
        for row in rows {
            for touching in self.row(row).chunk_by(|run, next| run.end == next.start) {
                out.push(touching[0].start, touching[touching.len() - 1].end);
            }
            out.end_row();
        }
        true
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        for row in rows.filter(|_| self.keeps_labels) {
            self.row(row).iter().for_each(|run| out.push(run.start, run.end, run.label));
            out.end_row();
        }
        self.keeps_labels
    }

    fn stopped(&self) -> bool {
        false
    }
}
