//! The parts of one stripe of rows, as if the grid ended there. They are called fragments.

use std::collections::HashMap;
use std::ops::Range;

use super::Each;
use super::cells::RowRun;
use super::forest::Forest;
use crate::grid::{Grid, LabelRuns, SetRuns};

/// Few enough that the runs of a stripe of noise stay in the cache.
const STRIPE_CELLS: usize = 1 << 21;

/// The number of rows of a stripe.
pub(super) fn height(grid: &Grid<'_>) -> usize {
    (STRIPE_CELLS / grid.cols().max(1)).max(grid.source().rows_per_fill(grid.row_bytes())).max(1)
}

/// Which runs outlive the pass over a stripe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    /// Those of its first and last row.
    Seams,
    All,
}

/// The number of some cells and their bounding box, whose `bottom` and `right` lie past them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tally {
    pub(super) cells: u64,
    pub(super) top: u32,
    pub(super) bottom: u32,
    pub(super) left: u32,
    pub(super) right: u32,
}

impl Tally {
    pub(super) const EMPTY: Self =
        Self { cells: 0, top: u32::MAX, bottom: 0, left: u32::MAX, right: 0 };

    #[inline(always)]
    fn of(RowRun { row, start, end }: RowRun) -> Self {
        Self { cells: u64::from(end - start), top: row, bottom: row + 1, left: start, right: end }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, other: Self) {
        self.cells += other.cells;
        self.top = self.top.min(other.top);
        self.bottom = self.bottom.max(other.bottom);
        self.left = self.left.min(other.left);
        self.right = self.right.max(other.right);
    }
}

pub(super) struct Stripe {
    pub(super) rows: Range<usize>,
    /// The number of its fragments.
    pub(super) fragments: usize,
    /// One for each fragment, in row-major order of their first cells.
    pub(super) tallies: Vec<Tally>,
    /// The label of each fragment, or nothing if parts do not go by label.
    pub(super) labels: Vec<i64>,
    /// The kept runs in row-major order, each with its fragment.
    pub(super) runs: Vec<(RowRun, u32)>,
}

/// What a worker reuses from stripe to stripe.
#[derive(Default)]
pub(super) struct Buffers {
    set: SetRuns,
    labelled: LabelRuns,
}

impl Stripe {
    /// Nothing if labels are wanted and the grid has none.
    pub(super) fn read(
        grid: &Grid<'_>,
        rows: Range<usize>,
        each: Each,
        keep: Keep,
        buffers: &mut Buffers,
    ) -> Option<Self> {
        let Buffers { set, labelled } = buffers;
        if each == Each::Region {
            set.clear();
            grid.read_runs(rows.clone(), set);
            let runs: Vec<_> = (0..rows.len()).map(|index| set.row(index)).collect();
            return Some(Self::of(rows, &runs, |&run| run, |_| None, each, keep));
        }
        labelled.clear();
        if !grid.source().label_runs(rows.clone(), labelled) {
            return None;
        }
        let runs: Vec<_> = (0..rows.len()).map(|index| labelled.row(index)).collect();
        Some(Self::of(rows, &runs, |run| [run.start, run.end], |run| Some(run.label), each, keep))
    }

    fn of<R>(
        rows: Range<usize>,
        runs: &[&[R]],
        cols: impl Fn(&R) -> [u32; 2] + Copy,
        label: impl Fn(&R) -> Option<i64> + Copy,
        each: Each,
        keep: Keep,
    ) -> Self {
        let (fragments, count) = if each == Each::Label {
            number_labels(runs.iter().copied().flatten().filter_map(label))
        } else {
            number_regions(runs, cols, label)
        };
        let mut tallies = vec![Tally::EMPTY; count];
        let mut labels = vec![0; if each == Each::Region { 0 } else { count }];
        let mut kept = Vec::with_capacity(if keep == Keep::All { fragments.len() } else { 0 });
        let mut rest = &fragments[..];
        for (row, &runs) in rows.clone().zip(runs) {
            let fragments = rest.split_off(..runs.len()).expect("each run has a number");
            let placed = |run: &R| {
                let [start, end] = cols(run);
                RowRun { row: row as u32, start, end }
            };
            for (run, &fragment) in runs.iter().zip(fragments) {
                tallies[fragment].add(Tally::of(placed(run)));
                if let Some(label) = label(run) {
                    labels[fragment] = label;
                }
            }
            if keep == Keep::All || row == rows.start || row + 1 == rows.end {
                kept.extend(runs.iter().map(placed).zip(fragments.iter().map(|&at| at as u32)));
            }
        }
        Self { rows, fragments: count, tallies, labels, runs: kept }
    }

    /// The kept runs of one row.
    pub(super) fn row(&self, row: usize) -> &[(RowRun, u32)] {
        let first_of = |row: usize| self.runs.partition_point(|(run, _)| (run.row as usize) < row);
        &self.runs[first_of(row)..first_of(row + 1)]
    }
}

/// Numbers equal labels alike, in the order in which they first come, and counts them.
pub(super) fn number_labels(labels: impl Iterator<Item = i64>) -> (Vec<usize>, usize) {
    let mut known = HashMap::new();
    // Spares most of the hashing, as few labels alternate.
    let mut recent = [None; 251];
    let number = |label: i64| match &mut recent[label.rem_euclid(251) as usize] {
        Some((seen, number)) if *seen == label => *number,
        slot => {
            let next = known.len();
            slot.insert((label, *known.entry(label).or_insert(next))).1
        }
    };
    let numbers = labels.map(number).collect();
    (numbers, known.len())
}

/// Numbers joined runs of one label alike, in the order in which they first come, and counts them.
fn number_regions<R>(
    rows: &[&[R]],
    cols: impl Fn(&R) -> [u32; 2] + Copy,
    label: impl Fn(&R) -> Option<i64>,
) -> (Vec<usize>, usize) {
    let mut forest = Forest::new(rows.iter().map(|row| row.len()).sum());
    let mut pairs = Vec::new();
    let mut first_above = 0;
    for &[above, below] in rows.array_windows() {
        let first_below = first_above + above.len();
        for &[upper, lower] in touching(above, below, cols, &mut pairs) {
            let (upper, lower) = (upper as usize, lower as usize);
            if label(&above[upper]) == label(&below[lower]) {
                forest.join(first_above + upper, first_below + lower);
            }
        }
        first_above = first_below;
    }
    forest.into_numbers()
}

/// The indices of each run of `above` and run of `below` that share a column.
///
/// The merge has no branch that depends on the cells, since noise would mispredict every other one.
#[inline(always)]
pub(super) fn touching<'p, R>(
    above: &[R],
    below: &[R],
    cols: impl Fn(&R) -> [u32; 2],
    pairs: &'p mut Vec<[u32; 2]>,
) -> &'p [[u32; 2]] {
    pairs.resize(pairs.len().max(above.len() + below.len()), [0; 2]);
    let (mut upper, mut lower) = (0, 0);
    let mut count = 0;
    while upper < above.len() && lower < below.len() {
        let [upper_start, upper_end] = cols(&above[upper]);
        let [lower_start, lower_end] = cols(&below[lower]);
        pairs[count] = [upper as u32, lower as u32];
        count += usize::from(upper_start.max(lower_start) < upper_end.min(lower_end));
        upper += usize::from(upper_end <= lower_end);
        lower += usize::from(lower_end <= upper_end);
    }
    &pairs[..count]
}
