//! The rectangles of a stripe whose runs are long and seldom split or join, as among walls.
//!
//! A *chain* is one run from each of some consecutive rows, each touching the next. Every rectangle
//! lies in a chain, so the work follows the runs and not the cells. A run that touches two below it
//! hands its chain to both, and one that touches two above it carries both of theirs.
//!
//! # Invariant
//!
//! After a row, each rectangle that ends in it lies in one of the chains, which are in the order of
//! their last runs. Chains on one run have had the same runs since their last join. One whose
//! `core` is empty cannot reach above that join, so any other on its run has all its rectangles.

mod chain;

use std::collections::VecDeque;
use std::ops::Range;

use fearless_simd::{Simd, dispatch};

use super::goal::Goal;
use crate::grid::{Grid, SetRuns};
use crate::support::simd::Level;
use chain::{BLOCK, Chain};

/// Work is counted in the units of the branch's budget: for a run, and for one in a row where runs
/// begin, end, split or join.
const RUN_WORK: u64 = 4;
const UNEVEN_RUN_WORK: u64 = 16;
/// The share of a stripe's work that may be spent before any is earned, and the least rows of it.
const STAKE: usize = 32;
const LEAST_STAKE_ROWS: usize = 16;
/// The runs that all chains together may hold: 32 MiB.
const MOST_RUNS: usize = 4 << 20;

/// Offers `goal` every rectangle that ends in the row above `rows`, or in one of them down to the
/// row that is returned. That is the end, unless more than `row_work` is needed for each row.
/// `tops` gives the top of each column's run in the row above.
pub(super) fn follow(
    grid: &Grid<'_>,
    rows: Range<usize>,
    tops: &[i32],
    row_work: u64,
    level: Level,
    goal: &mut Goal,
) -> usize {
    let stake = row_work.saturating_mul((rows.len() / STAKE).max(LEAST_STAKE_ROWS) as u64);
    let mut chains =
        Chains { live: VecDeque::new(), above: Vec::new(), cols: grid.cols(), goal, work: 0 };
    if !chains.start(tops, rows.start, stake) {
        return rows.start;
    }
    let mut set = SetRuns::default();
    let mut row = rows.start;
    let mut pays = true;
    while pays && row < rows.end && !grid.stopped() {
        let some = row..rows.end.min(row + grid.slab_rows());
        set.clear();
        grid.read_runs(some.clone(), &mut set);
        dispatch!(level, simd => while pays && row < some.end {
            chains.add_row(simd, row, set.row(row - some.start));
            row += 1;
            let earned = row_work.saturating_mul((row - rows.start) as u64);
            pays = chains.work <= stake.saturating_add(earned);
        });
        pays &= chains.have_room();
    }
    dispatch!(level, simd => for chain in &mut chains.live {
        chain.settle(simd, row, chains.goal);
    });
    row
}

struct Chains<'a, 'g> {
    live: VecDeque<Chain>,
    /// The runs of the last row.
    above: Vec<[u32; 2]>,
    cols: usize,
    goal: &'a mut Goal<'g>,
    work: u64,
}

impl Chains<'_, '_> {
    /// Makes a chain for each peak of the columns above `row`, unless that takes over `most_work`.
    fn start(&mut self, tops: &[i32], row: usize, most_work: u64) -> bool {
        let top_at = |col: usize| tops.get(col).map_or(row, |&top| top as usize);
        let (mut end, mut held) = (0, 0);
        for level in tops.chunk_by(|top, next| top == next) {
            let (mut left, top) = (end, level[0] as usize);
            end += level.len();
            if top >= top_at(left.wrapping_sub(1)).min(top_at(end)) {
                continue;
            }
            let (mut chain, mut right) = (Chain::new(self.cols), end);
            for row in top..row {
                while top_at(left.wrapping_sub(1)) <= row {
                    left -= 1;
                }
                while top_at(right) <= row {
                    right += 1;
                }
                chain.push([left as u32, right as u32]);
            }
            chain.skip_all_but_last();
            chain.core = chain.last();
            held += chain.len();
            self.work += (chain.len() + right - left) as u64;
            self.live.push_back(chain);
            if self.work > most_work || held > MOST_RUNS {
                return false;
            }
        }
        self.above.extend(self.live.iter().map(Chain::last));
        self.above.dedup();
        true
    }

    fn have_room(&self) -> bool {
        self.live.iter().map(Chain::len).sum::<usize>() <= MOST_RUNS
    }

    #[inline(always)]
    fn add_row<S: Simd>(&mut self, simd: S, row: usize, runs: &[[u32; 2]]) {
        if self.live.len() == runs.len() && are_paired(&self.above, runs) {
            self.work += RUN_WORK * runs.len() as u64;
        } else {
            self.work += UNEVEN_RUN_WORK * runs.len() as u64;
            self.hand_down(simd, row, runs);
        }
        let mut own = runs.iter();
        let (is_paired, mut run) = (self.live.len() == runs.len(), [0; 2]);
        for chain in self.live.make_contiguous() {
            if is_paired || chain.is_first_on_run {
                run = *own.next().expect("each run has a chain");
            }
            chain.push(run);
            if chain.unsettled() >= BLOCK {
                self.work += chain.settle(simd, row + 1, self.goal);
            }
        }
        self.above.clear();
        self.above.extend_from_slice(runs);
    }

    /// Gives each of the `runs` of `row` the chains that go on into it, or else a new one.
    #[inline(always)]
    fn hand_down<S: Simd>(&mut self, simd: S, row: usize, runs: &[[u32; 2]]) {
        // Old chains leave at the front, and those of the new row join at the back.
        let mut old = self.live.len();
        let mut heirs: Vec<Chain> = Vec::new();
        for (index, &[start, end]) in runs.iter().enumerate() {
            let next_start = runs.get(index + 1).map_or(u32::MAX, |next| next[0]);
            while old > 0 && self.live[0].last()[0] < end && self.live[0].last()[1] <= next_start {
                let mut chain = self.live.pop_front().expect("an old one is left");
                old -= 1;
                if chain.last()[1] > start {
                    heirs.push(chain);
                } else {
                    self.work += chain.settle(simd, row, self.goal);
                }
            }
            for shared in self.live.range_mut(..old).take_while(|chain| chain.last()[0] < end) {
                self.work += shared.settle(simd, row, self.goal) + shared.len() as u64;
                heirs.push(shared.clone());
            }
            if heirs.is_empty() {
                heirs.push(Chain::new(self.cols));
            }
            let is_join = heirs[0].last() != heirs[heirs.len() - 1].last();
            let (mut left, mut is_first) = (heirs.len(), true);
            for mut chain in heirs.drain(..) {
                let core = if is_join { chain.last() } else { chain.core };
                chain.core = [core[0].max(start), core[1].min(end)];
                if left > 1 && chain.core[0] >= chain.core[1] {
                    self.work += chain.settle(simd, row, self.goal);
                    left -= 1;
                } else {
                    chain.is_first_on_run = std::mem::take(&mut is_first);
                    self.live.push_back(chain);
                }
            }
        }
        for mut ended in self.live.drain(..old) {
            self.work += ended.settle(simd, row, self.goal);
        }
    }
}

/// Whether each run of a row touches the one of the same index in the other row, and no other.
#[inline(always)]
fn are_paired(above: &[[u32; 2]], below: &[[u32; 2]]) -> bool {
    let touch =
        above.iter().zip(below).fold(true, |all, (a, b)| all & (a[0] < b[1]) & (b[0] < a[1]));
    let precede = |left: &[[u32; 2]], right: &[[u32; 2]]| {
        let next = right.get(1..).unwrap_or_default();
        left.iter().zip(next).fold(true, |all, (run, next)| all & (run[1] <= next[0]))
    };
    above.len() == below.len() && touch && precede(above, below) && precede(below, above)
}
