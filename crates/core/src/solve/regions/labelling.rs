//! Reads the runs of some rows, and tells which of them belong together.

use std::collections::HashMap;
use std::ops::Range;

use super::extent::Each;
use super::touching::{touching, touching_in_bits};
use crate::grid::{Bands, Grid, LabelRuns};
use crate::solve::forest::Forest;

/// In rows with a run for every so many cells, runs that touch are sooner found in the bits.
const SPECKLE_CELLS_A_RUN: usize = 32;

/// Why rows could not be read.
pub(super) enum Unread {
    NoLabels,
    TooManyRuns,
}

/// Numbers equal labels alike, from 0 in the order in which they first come.
#[derive(Default)]
pub(super) struct LabelNumbers {
    /// The label of each number.
    pub(super) labels: Vec<i64>,
    numbers: HashMap<i64, u32>,
    /// Guesses by a label's remainder, which spare most of the hashing. They may be stale.
    guesses: Vec<u16>,
}

impl LabelNumbers {
    /// A prime, so that colours spread as well as small numbers do.
    const GUESSES: u64 = 4093;

    #[inline]
    pub(super) fn number(&mut self, label: i64) -> u32 {
        let slot = (label as u64 % Self::GUESSES) as usize;
        match self.guesses.get(slot) {
            Some(&guess) if self.labels.get(usize::from(guess)) == Some(&label) => guess.into(),
            _ => self.look_up(label, slot),
        }
    }

    fn look_up(&mut self, label: i64, slot: usize) -> u32 {
        let next = self.labels.len() as u32;
        let number = *self.numbers.entry(label).or_insert(next);
        if number == next {
            self.labels.push(label);
        }
        self.guesses.resize(self.guesses.len().max(slot + 1), 0);
        self.guesses[slot] = number as u16;
        number
    }
}

/// The runs of some rows, each with the number of its part within those rows.
pub(super) struct Labelled<'a> {
    pub(super) bands: &'a Bands,
    /// For each run. Parts are numbered in row-major order of their first cells.
    pub(super) parts: &'a [u32],
    pub(super) part_count: usize,
    /// For each run, an index into `labels`. Empty if parts do not go by label.
    pub(super) run_labels: &'a [u32],
    pub(super) labels: &'a [i64],
}

/// One worker's buffers, which it reuses from stripe to stripe.
#[derive(Default)]
pub(super) struct Labeller {
    bands: Bands,
    run_labels: Vec<u32>,
    numbers: LabelNumbers,
    some_rows: LabelRuns,
    forest: Forest,
    pairs: Vec<[u32; 2]>,
}

impl Labeller {
    pub(super) fn read(
        &mut self,
        grid: &Grid<'_>,
        rows: Range<usize>,
        each: Each,
        most_runs: usize,
    ) -> Result<usize, Unread> {
        self.bands.clear();
        self.run_labels.clear();
        self.numbers.labels.clear();
        self.numbers.numbers.clear();
        if each != Each::Region {
            self.read_labels(grid, rows, most_runs)?;
        } else if !grid.read_bands(rows, most_runs, &mut self.bands) {
            return Err(Unread::TooManyRuns);
        }
        Ok(self.bands.runs().len())
    }

    fn read_labels(
        &mut self,
        grid: &Grid<'_>,
        rows: Range<usize>,
        most_runs: usize,
    ) -> Result<(), Unread> {
        let height = grid.slab_rows();
        for top in rows.clone().step_by(height) {
            let some = top..rows.end.min(top + height);
            self.some_rows.clear();
            if !grid.source().label_runs(some.clone(), &mut self.some_rows) {
                return Err(Unread::NoLabels);
            }
            for (index, row) in (top as u32..some.end as u32).enumerate() {
                let runs = self.some_rows.row(index);
                if index > 0 && runs == self.some_rows.row(index - 1) {
                    self.bands.repeat(row, row + 1);
                    continue;
                }
                for run in runs {
                    self.bands.push(run.start, run.end);
                    self.run_labels.push(self.numbers.number(run.label));
                }
                self.bands.end_distinct_band(row, row + 1);
            }
            if self.run_labels.len() > most_runs {
                return Err(Unread::TooManyRuns);
            }
        }
        Ok(())
    }

    /// Finds the parts of the rows that were read last.
    pub(super) fn label(&mut self, grid: &Grid<'_>, each: Each) -> Labelled<'_> {
        let (parts, part_count) = if each == Each::Label {
            (&self.run_labels[..], self.numbers.labels.len())
        } else {
            self.join_runs(grid);
            self.forest.numbers()
        };
        let (run_labels, labels) = (&self.run_labels, &self.numbers.labels);
        Labelled { bands: &self.bands, parts, part_count, run_labels, labels }
    }

    fn join_runs(&mut self, grid: &Grid<'_>) {
        let (runs, labels) = (self.bands.runs(), &self.run_labels[..]);
        self.forest.reset(runs.len());
        let mut first = 0;
        for (above, below) in self.bands.iter().zip(self.bands.iter().skip(1)) {
            let upper = first..first + above.runs.len();
            let lower = upper.end..upper.end + below.runs.len();
            first = upper.end;
            if above.bottom == below.top {
                let is_speckled =
                    labels.is_empty() && lower.len() * SPECKLE_CELLS_A_RUN >= grid.cols();
                let rows = below.top as usize - 1..below.top as usize + 1;
                let bits = is_speckled.then(|| grid.source().lend(rows, 0..grid.row_bytes()));
                let pairs = if let Some(bits) = bits.flatten() {
                    touching_in_bits(bits, grid.cols(), upper, lower, &mut self.pairs)
                } else if labels.is_empty() {
                    touching(runs, upper, lower, |_, _| true, &mut self.pairs)
                } else {
                    let is_alike = |one: usize, other: usize| labels[one] == labels[other];
                    touching(runs, upper, lower, is_alike, &mut self.pairs)
                };
                self.forest.join_new(pairs);
            }
        }
    }
}
