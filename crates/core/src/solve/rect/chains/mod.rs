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
mod leap;

use std::collections::VecDeque;
use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use super::goal::Goal;
use crate::grid::{Grid, SetRuns};
use crate::support::simd::Level;
use chain::Chain;

/// Work is counted in the units of the branch's budget: for a run, and for one in a row where runs
/// begin, end, split or join.
const RUN_WORK: u64 = 3;
const UNEVEN_RUN_WORK: u64 = 20;
/// What the search of a chain adds for each of its runs, about.
const SEARCHED_RUN_WORK: u64 = 5;
/// The share of a stripe's work that may be spent before any is earned, and the least rows of it.
const STAKE: usize = 32;
const LEAST_STAKE_ROWS: usize = 16;
/// Rows are read until there are so many, or so many runs. Each chain then takes its runs from all of
/// them at once, while its own are in the cache.
const BATCH_ROWS: usize = 128;
const BATCH_RUNS: usize = 1 << 15;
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
        let mut batch = row..row;
        set.clear();
        while batch.end < rows.end && batch.len() < BATCH_ROWS && set.len() < BATCH_RUNS {
            let end = rows.end.min(batch.end + grid.slab_rows());
            grid.read_runs(batch.end..end, &mut set);
            batch.end = end;
        }
        dispatch!(level, simd => while pays && row < batch.end {
            row += chains.add_rows(simd, row, &set, row - batch.start..batch.len());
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
    /// Boxed, since a row in which runs begin or end moves them all.
    live: VecDeque<Box<Chain>>,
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
        self.above.extend(self.live.iter().map(|chain| chain.last()));
        self.above.dedup();
        true
    }

    fn have_room(&self) -> bool {
        self.live.iter().map(|chain| chain.len()).sum::<usize>() <= MOST_RUNS
    }

    /// Adds the first of the rows with these `indices` in `set`, which is `row` of the grid, and
    /// as many more as have one run for each chain. Gives the number of rows added.
    #[inline(always)]
    fn add_rows<S: Simd>(
        &mut self,
        simd: S,
        row: usize,
        set: &SetRuns,
        indices: Range<usize>,
    ) -> usize {
        let (mut end, mut last) = (indices.start, &self.above[..]);
        while end < indices.end && self.live.len() == last.len() && are_paired(last, set.row(end)) {
            (end, last) = (end + 1, set.row(end));
        }
        let count = (end - indices.start).max(1);
        let runs = set.rows(indices.start..indices.start + count);
        if end > indices.start {
            self.work += RUN_WORK * runs.len() as u64;
            // A vector holds the starts and ends of this many runs.
            let group = S::i32s::LEN / 2;
            for (index, chains) in self.live.make_contiguous().chunks_mut(group).enumerate() {
                deal_runs(simd, &runs[index * group..], last.len(), chains);
                for chain in chains {
                    self.work += chain.settle_whole_blocks(simd, row + count, self.goal);
                }
            }
        } else {
            self.work += UNEVEN_RUN_WORK * runs.len() as u64;
            self.hand_down(simd, row, runs);
            let (mut own, mut run) = (runs.iter(), [0; 2]);
            for chain in &mut self.live {
                if chain.is_first_on_run {
                    run = *own.next().expect("each run has a chain");
                }
                chain.push(run);
                self.work += chain.settle_whole_blocks(simd, row + 1, self.goal);
            }
        }
        self.above.clear();
        self.above.extend_from_slice(set.row(indices.start + count - 1));
        count
    }

    /// Gives each of the `runs` of `row` the chains that go on into it, or else a new one.
    #[inline(always)]
    fn hand_down<S: Simd>(&mut self, simd: S, row: usize, runs: &[[u32; 2]]) {
        // Old chains leave at the front, and those of the new row join at the back.
        let mut old = self.live.len();
        let mut heirs = Vec::new();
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

/// Adds to each of a few chains its run from each of some rows. The rows lie `across` apart in
/// `runs`, which starts with the first chain's run in the first row and ends with the last row.
#[inline(always)]
fn deal_runs<S: Simd>(simd: S, runs: &[[u32; 2]], across: usize, chains: &mut [Box<Chain>]) {
    const MOST_LANES: usize = 16;
    let (lanes, edges) = (S::i32s::LEN, bytemuck::cast_slice::<_, i32>(runs));
    let rows = runs.len().div_ceil(across);
    for top in (0..rows).step_by(lanes) {
        let mut square = [S::i32s::splat(simd, 0); MOST_LANES];
        for row in 0..lanes {
            let own = &edges[2 * across * (top + row).min(rows - 1)..];
            square[row] = match own.get(..lanes) {
                Some(own) => S::i32s::from_slice(simd, own),
                None => S::i32s::from_slice(simd, &padded::<MOST_LANES>(own)[..lanes]),
            };
        }
        // Interleaving the upper half with the lower this many times transposes the square.
        for _ in 0..lanes.ilog2() {
            let before = square;
            for row in 0..lanes / 2 {
                (square[2 * row], square[2 * row + 1]) =
                    before[row].interleave(before[row + lanes / 2]);
            }
        }
        for (chain, [starts, ends]) in chains.iter_mut().zip(square.as_chunks().0) {
            chain.extend(starts.as_slice(), ends.as_slice(), lanes.min(rows - top));
        }
    }
}

#[cold]
fn padded<const LENGTH: usize>(edges: &[i32]) -> [i32; LENGTH] {
    std::array::from_fn(|index| edges.get(index).copied().unwrap_or(0))
}

/// Whether each run of a row touches the one of the same index in the other row, and no other.
#[inline(always)]
fn are_paired(above: &[[u32; 2]], below: &[[u32; 2]]) -> bool {
    // Each start lies before the end of the run across, and each end no further than the next start.
    let precede = |edges: &[u32], across: &[u32]| {
        let next = across.get(1..).unwrap_or_default();
        let pairs = edges.iter().zip(next).enumerate();
        pairs.fold(true, |all, (index, (&edge, &next))| all & (edge < next + (index as u32 & 1)))
    };
    let (above, below) = (above.as_flattened(), below.as_flattened());
    above.len() == below.len() && precede(above, below) && precede(below, above)
}

/// What following chains would take for a row like `below`, unless its runs are not simply those of
/// `above` gone on.
pub(super) fn work_of_row(above: &[[u32; 2]], below: &[[u32; 2]]) -> Option<u64> {
    are_paired(above, below).then(|| (RUN_WORK + SEARCHED_RUN_WORK) * below.len() as u64)
}
