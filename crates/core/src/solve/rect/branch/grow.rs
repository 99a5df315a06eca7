//! Finding the runs of an anchor that might beat the best, and growing them by ever smaller blocks.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::{Simd, dispatch};

use super::Branching;
use super::reach::Branch;
use super::rows::WorkRows;
use crate::solve::square::bitwise::exact_runs::{next_run, run_end};
use crate::solve::square::bitwise::row_cache::{RowCache, and_words};
use crate::solve::square::bitwise::runs::RunTest;

/// What the budget is charged for a branch, and for each row that it reads.
const BRANCH_WORK: u64 = 40;
const ROW_WORK: u64 = 3;
/// Words that are ANDed, and bytes that the source fills, for one unit of work.
const WORDS_A_WORK: u64 = 4;
const FILLED_BYTES_A_WORK: u64 = 4;
/// Fewer words than this are read rather than skipped: they share cache lines with those round them.
const LEAST_SKIPPED_WORDS: usize = 16;
/// Work is reported in lots of this much, since the budget is shared between threads.
const REPORT_WORK: u64 = 2000;

/// One thread's part in a search.
pub(super) struct Grower<'a> {
    search: &'a Branching<'a>,
    cache: RowCache<'a>,
    rows: WorkRows,
    /// The words of each anchor that are loaded: those that are searched, and one on either side.
    span: Range<usize>,
    /// Those still to explore, the most promising last.
    branches: Vec<Branch>,
    unreported: u64,
}

impl Drop for Grower<'_> {
    fn drop(&mut self) {
        self.search.budget.spend(self.unreported);
    }
}

impl<'a> Grower<'a> {
    /// Its cache holds a stripe of `stripe_rows` and the rows round it, within reason.
    pub(super) fn new(search: &'a Branching<'a>, stripe_rows: usize) -> Self {
        let rows = WorkRows::new(search.grid.cols());
        Self::within(search, stripe_rows, 0..search.pyramid.words(), rows)
    }

    /// One that may overlook the runs of an anchor that have no cell in `words`.
    pub(super) fn within(
        search: &'a Branching<'a>,
        stripe_rows: usize,
        words: Range<usize>,
        rows: WorkRows,
    ) -> Self {
        let cache = RowCache::holding(search.grid, 2 * stripe_rows);
        let span = words.start.saturating_sub(1)..search.pyramid.words().min(words.end + 1);
        Self { search, cache, rows, span, branches: Vec::new(), unreported: 0 }
    }

    pub(super) fn into_rows(mut self) -> WorkRows {
        std::mem::take(&mut self.rows)
    }

    /// Offers the runs of a block of the pyramid as they are: a cheap start for the best.
    pub(super) fn offer_runs(&mut self, block: Range<usize>) {
        self.load_anchor(block.clone(), self.span.clone());
        let as_it_is = Branch { rows: block, cols: 0..0, up: 1, down: 1 };
        dispatch!(self.search.level, simd => self.grow_runs(simd, as_it_is));
    }

    /// Searches the anchors within `rows` that are lower than the pyramid's blocks.
    pub(super) fn search_below_pyramid(&mut self, rows: Range<usize>) {
        let Branching { pyramid, level, .. } = *self.search;
        debug_assert!(rows.start.is_multiple_of(pyramid.block_rows));
        for top in rows.clone().step_by(pyramid.block_rows) {
            if self.goes_on() {
                let block = top..rows.end.min(top + pyramid.block_rows);
                dispatch!(level, simd => self.search_within_block(simd, block));
            }
        }
    }

    /// Searches one anchor that is a block of the pyramid.
    pub(super) fn search_block(&mut self, block: Range<usize>) {
        let root = Branch::root(block.clone(), self.search.grid.rows());
        if self.search.least_width(root.most_height()).is_some() && self.goes_on() {
            self.load_anchor(block, self.span.clone());
            dispatch!(self.search.level, simd => self.grow_runs(simd, root));
        }
    }

    #[inline(always)]
    fn load_anchor(&mut self, block: Range<usize>, span: Range<usize>) {
        let Branching { pyramid, level, .. } = *self.search;
        let WorkRows { anchor, full, .. } = &mut self.rows;
        anchor[span.clone()].copy_from_slice(&full[span.clone()]);
        if block.len() >= pyramid.block_rows {
            pyramid.get(block, &mut self.cache, level).and_into(span, anchor);
        } else {
            self.cache.and_rows(block, std::slice::from_ref(&span), anchor);
        }
    }

    /// Loads more of an anchor where a run passes through the first or last word of the span, and
    /// gives the words that then hold those runs whole.
    #[inline(always)]
    fn whole_runs(&mut self, block: &Range<usize>) -> Range<usize> {
        let words = self.search.pyramid.words();
        let Range { mut start, mut end } = self.span;
        let (mut first_loaded, mut loaded_end) = (start, end);
        while start > 0 && self.rows.anchor[start] == u64::MAX {
            if start == first_loaded {
                first_loaded = start.saturating_sub(end - start);
                self.load_anchor(block.clone(), first_loaded..start);
            }
            start -= 1;
        }
        while end < words && self.rows.anchor[end - 1] == u64::MAX {
            if end == loaded_end {
                loaded_end = words.min(2 * end - start);
                self.load_anchor(block.clone(), end..loaded_end);
            }
            end += 1;
        }
        start..end
    }

    /// Searches the anchors within one of the pyramid's lowest blocks. Their ANDs are made as a
    /// binary counter carries: each finished second half joins its first, and is searched again.
    #[inline(always)]
    fn search_within_block<S: Simd>(&mut self, simd: S, rows: Range<usize>) {
        let search = self.search;
        let logs = search.pyramid.block_rows.ilog2() as usize;
        let could_win = |&log: &usize| search.least_width((4 << log) - 2).is_some();
        let Some(lowest) = (0..logs).find(could_win) else { return };
        self.rows.waiting.resize_with(logs, || self.rows.full.clone());
        let span = self.span.clone();
        for end in (rows.start + (1 << lowest)..=rows.end).step_by(1 << lowest) {
            self.load_anchor(end - (1 << lowest)..end, span.clone());
            for log in lowest..logs {
                let top = end - (1 << log);
                self.grow_runs(simd, Branch::root(top..end, search.grid.rows()));
                if top & 1 << log == 0 {
                    std::mem::swap(&mut self.rows.anchor, &mut self.rows.waiting[log]);
                    break;
                }
                and_words(
                    &mut self.rows.anchor[span.clone()],
                    &self.rows.waiting[log][span.clone()],
                );
            }
        }
    }

    /// Grows `root` from each run of `anchor` that is long enough.
    #[inline(always)]
    fn grow_runs<S: Simd>(&mut self, simd: S, root: Branch) {
        let Range { start: first_word, end: words } = self.whole_runs(&root.rows);
        let cols = self.search.grid.cols().min(64 * words);
        let mut from = 64 * first_word;
        while from < cols && !self.search.gave_up() {
            let Some(least) = self.search.least_width(root.most_height()) else { return };
            // The test starts on a word, so the cells before `from` are hidden while it runs.
            let word = self.rows.anchor[from / 64];
            self.rows.anchor[from / 64] &= u64::MAX >> (from % 64);
            let start = RunTest::new(least).first(simd, &self.rows.anchor, from / 64..words);
            self.rows.anchor[from / 64] = word;
            let Some(start) = start else { return };
            from = run_end(&self.rows.anchor, start + least..cols);
            self.grow(Branch { cols: start..from, ..root.clone() });
        }
    }

    #[inline(never)]
    fn grow(&mut self, root: Branch) {
        self.branches.clear();
        self.branches.push(root);
        dispatch!(self.search.level, _ => while let Some(branch) = self.branches.pop() {
            self.explore(branch);
            if self.unreported >= REPORT_WORK && !self.goes_on() {
                break;
            }
        });
    }

    /// Drops the branch, offers it if nothing is left to decide, or else splits it.
    #[inline(always)]
    fn explore(&mut self, branch: Branch) {
        let search = self.search;
        let least = search.least_width(branch.most_height());
        let Some(least) = least.filter(|&least| least <= branch.cols.len()) else { return };
        self.unreported += BRANCH_WORK;
        if branch.up == 1 && branch.down == 1 {
            search.offer(branch.rows, branch.cols);
            return;
        }
        let (block, with, without) = branch.split(search.grid.rows());
        self.load_patch(block, branch.cols.start / 64..branch.cols.end.div_ceil(64));
        let first_new = self.branches.len();
        let mut from = branch.cols.start;
        while let Some(cols) = next_run(&self.rows.patch, from..branch.cols.end, least) {
            from = cols.end;
            let is_whole = cols == branch.cols;
            self.branches.push(Branch { cols, ..with.clone() });
            if is_whole {
                // Any rectangle that stops short of this block's far side could grow to it.
                return;
            }
        }
        self.branches.push(without);
        // Following the highest bound leads close to the best at once, and that prunes the rest.
        self.branches[first_new..].sort_unstable_by_key(Branch::bound);
    }

    /// Leaves the AND of `block` in `span` of `patch`.
    #[inline(always)]
    fn load_patch(&mut self, block: Range<usize>, span: Range<usize>) {
        let Branching { grid, pyramid, level, .. } = *self.search;
        self.rows.patch[span.clone()].fill(u64::MAX);
        self.unreported += span.len() as u64 / WORDS_A_WORK;
        if block.len() >= pyramid.block_rows {
            pyramid.get(block, &mut self.cache, level).and_into(span, &mut self.rows.patch);
            return;
        }
        // The branches of one wide rectangle come back to the same rows many times.
        let keep = 4 * span.len() >= pyramid.words();
        let top = block.start - block.start % pyramid.block_rows;
        let holder = top..top + pyramid.block_rows;
        if span.len() <= LEAST_SKIPPED_WORDS || holder.end > grid.rows() {
            self.read_patch(block, span, keep);
            return;
        }
        // Words that are full in the pyramid's block are full in any part of it. In a solid shape
        // that leaves only the outline to read.
        pyramid.get(holder, &mut self.cache, level).and_into(span.clone(), &mut self.rows.patch);
        let has_gap = |word: &u64| *word != u64::MAX;
        let mut end = span.start;
        loop {
            let start = run_end(&self.rows.patch, 64 * end..64 * span.end) / 64;
            if start == span.end {
                return;
            }
            end = start + 1;
            let near = |end: usize| &self.rows.patch[end..span.end.min(end + LEAST_SKIPPED_WORDS)];
            while let Some(last) = near(end).iter().rposition(has_gap) {
                end += last + 1;
            }
            self.rows.patch[start..end].fill(u64::MAX);
            self.read_patch(block.clone(), start..end, keep);
        }
    }

    #[inline(always)]
    fn read_patch(&mut self, rows: Range<usize>, span: Range<usize>, keep: bool) {
        self.unreported += rows.len() as u64 * (ROW_WORK + span.len() as u64 / WORDS_A_WORK);
        let filled = self.cache.and_patch(rows, span, keep, &mut self.rows.patch);
        self.unreported += filled as u64 / FILLED_BYTES_A_WORK;
    }

    /// Reports the work done. If this says no, the caller must leave something unexplored.
    fn goes_on(&mut self) -> bool {
        let search = self.search;
        if self.unreported > 0 {
            search.budget.spend(std::mem::take(&mut self.unreported));
        }
        if search.budget.is_spent() || search.grid.stopped() {
            search.gave_up.store(true, Relaxed);
        }
        !search.gave_up()
    }
}
