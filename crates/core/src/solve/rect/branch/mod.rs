//! The largest rectangle by branch and bound, on the ANDs of aligned blocks of rows.
//!
//! A block has 2^k rows and starts at a multiple of that. A rectangle's *anchor* is the first of
//! the tallest blocks within its rows. It cannot reach far beyond its anchor, or it would hold an
//! earlier or a taller block:
//!
//! ```text
//!               the first half of a pair     the second half
//! up            under 1 block                under 1 block
//! anchor        1 block                      1 block
//! down          under 1 block                under 2 blocks
//! ```
//!
//! Its columns lie in one run of the anchor's AND. So that run's length, times 3 or 4 blocks,
//! bounds its area. Most runs, and most heights of block altogether, cannot beat the best so far.
//! `grow` settles the others. Where the bound is no help, `budget` ends the attempt.

mod budget;
mod grow;
mod reach;
mod rows;

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::Rect;
use super::min_sizes::MinSizes;
use super::stripes::Oriented;
use crate::grid::Grid;
use crate::solve::square::bitwise::pyramid::Pyramid;
use crate::support::parallel::in_order;
use crate::support::simd::Level;
pub(super) use budget::Budget;
use grow::Grower;
pub(super) use rows::SpareRows;

/// With shorter rows, the fixed cost of each block is more than the sweep takes for its rows.
const LEAST_COLS: usize = 512;
/// A thread keeps about ten rows of words, which this holds to 5 MiB.
const MOST_COLS: usize = 1 << 22;
/// With fewer rows or cells there is little to skip, and the stake buys too few branches.
const LEAST_ROWS: usize = 256;
const LEAST_CELLS: usize = 1 << 19;
/// A stripe's rows are read twice, and should still be in cache the second time.
const STRIPE_BYTES: usize = 2 << 20;
/// Even a small grid has this many, to share between threads.
const LEAST_STRIPES: usize = 8;
/// Times in each stripe that the budget learns how far the pass has come.
const REVIEWS: usize = 8;

pub(super) fn suits(grid: &Grid<'_>) -> bool {
    (LEAST_COLS..=MOST_COLS).contains(&grid.cols())
        && grid.rows() >= LEAST_ROWS
        && grid.rows() * grid.cols() >= LEAST_CELLS
}

/// One search for the best rectangle, shared by its threads.
pub(super) struct Branching<'a> {
    grid: &'a Grid<'a>,
    transposed: bool,
    min_sizes: MinSizes,
    pyramid: &'a Pyramid,
    budget: &'a Budget,
    level: Level,
    /// The least area worth finding. It only rises, and only to the area of a rectangle that
    /// exists, so a thread that reads it late only works harder. Ties are still worth finding.
    least_area: AtomicU64,
    /// As the original grid has it.
    best: Mutex<Option<Rect>>,
    /// Set as soon as any branch is left unexplored.
    gave_up: AtomicBool,
}

impl<'a> Branching<'a> {
    pub(super) fn new(
        view: &'a Oriented<'a>,
        pyramid: &'a Pyramid,
        budget: &'a Budget,
        least_area: u64,
    ) -> Self {
        debug_assert!(least_area > 0);
        Self {
            grid: &view.grid,
            transposed: view.transposed,
            min_sizes: view.min_sizes,
            pyramid,
            budget,
            level: view.level,
            least_area: AtomicU64::new(least_area),
            best: Mutex::new(None),
            gave_up: AtomicBool::new(false),
        }
    }

    /// The best found. Unless the search gave up, none is better.
    pub(super) fn best(&self) -> Option<Rect> {
        *self.best.lock().expect("no worker has panicked")
    }

    pub(super) fn gave_up(&self) -> bool {
        self.gave_up.load(Relaxed)
    }

    /// The rows that a thread takes at a time: a power of two, and at least four lowest blocks.
    pub(super) fn stripe_rows(&self) -> usize {
        let rows = (STRIPE_BYTES / self.grid.row_bytes()).min(self.grid.rows() / LEAST_STRIPES);
        1 << rows.max(4 * self.pyramid.block_rows).ilog2()
    }

    /// Searches every anchor, in one pass through the grid.
    ///
    /// Low anchors need single rows, so they are searched while their stripe is at hand. Tall ones
    /// wait until the pyramid is whole. They are taken from the tallest down, which finds a large
    /// rectangle early.
    pub(super) fn search_all(&self, stripe_rows: usize) {
        let rows = self.grid.rows();
        let block_rows = self.pyramid.block_rows;
        // A rectangle from an anchor of up to this height is lower than a stripe. So in a solid
        // shape the stripe itself beats them all, and none is grown.
        let most_low = stripe_rows / 4;
        debug_assert!(stripe_rows.is_power_of_two() && most_low >= block_rows);
        let stripes = rows.div_ceil(stripe_rows);
        let review_rows = (stripe_rows / REVIEWS).max(block_rows);
        let rows_done = AtomicUsize::new(0);
        let search_stripe = |grower: &mut Grower<'_>, index: usize| {
            let stripe = index * stripe_rows..rows.min((index + 1) * stripe_rows);
            for block in self.blocks(stripe.clone(), block_rows..stripe_rows + 1) {
                grower.offer_runs(block);
            }
            for block in self.blocks(stripe.clone(), block_rows..most_low + 1) {
                grower.search_block(block);
            }
            for top in stripe.step_by(review_rows) {
                let end = rows.min(top + review_rows);
                grower.search_below_pyramid(top..end);
                let passed = rows_done.fetch_add(end - top, Relaxed) + (end - top);
                self.budget.passed(passed as f64 / rows as f64);
            }
            !self.gave_up()
        };
        in_order(stripes, || Grower::new(self, stripe_rows), search_stripe);
        if self.gave_up() {
            return;
        }
        self.budget.renew_for_tall_anchors();
        let tall: Vec<_> = self.blocks(0..rows, 2 * most_low..rows + 1).collect();
        let search_block = |grower: &mut Grower<'_>, index: usize| {
            grower.search_block(tall[index].clone());
            !self.gave_up()
        };
        in_order(tall.len(), || Grower::new(self, 2 * stripe_rows), search_block);
    }

    /// Searches the anchors that start in `tops`, and of their runs at least those that have a cell
    /// in `words`. It stays on this thread.
    pub(super) fn search_from(&self, tops: Range<usize>, words: Range<usize>, spare: &SpareRows) {
        let mut grower = Grower::within(self, tops.len(), words, spare.take(self.grid.cols()));
        for block in self.blocks(tops.clone(), self.pyramid.block_rows..self.grid.rows() + 1) {
            grower.search_block(block);
        }
        grower.search_below_pyramid(tops);
        spare.give_back(grower.into_rows());
    }

    /// The blocks that start in `tops` and have a height in `heights`, the tallest first.
    fn blocks(
        &self,
        tops: Range<usize>,
        heights: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        let rows = self.grid.rows();
        (heights.start.ilog2()..=(heights.end - 1).ilog2()).rev().flat_map(move |log| {
            let height = 1 << log;
            let end = tops.end.min((rows + 1).saturating_sub(height));
            (tops.start.next_multiple_of(height)..end)
                .step_by(height)
                .map(move |top| top..top + height)
        })
    }

    /// The least width worth finding in a rectangle of up to this height, if it fits the grid.
    #[inline(always)]
    fn least_width(&self, height: usize) -> Option<usize> {
        let for_area = self.least_area.load(Relaxed).div_ceil(height as u64) as usize;
        let least = self.min_sizes.least_width(height)?.max(for_area);
        (least <= self.grid.cols()).then_some(least)
    }

    fn offer(&self, rows: Range<usize>, cols: Range<usize>) {
        debug_assert!(self.min_sizes.allow(rows.len(), cols.len()));
        let found = Rect::new(rows.len(), cols.len(), rows.start, cols.start)
            .transposed_if(self.transposed);
        self.least_area.fetch_max(found.area(), Relaxed);
        let mut best = self.best.lock().expect("no worker has panicked");
        if best.is_none_or(|best| found.rank() > best.rank()) {
            *best = Some(found);
        }
    }
}
