//! The largest square by search: "is there one of side k?", asked 64 columns at a time.
//!
//! Tasks scan ranges of top rows for a square that beats the best so far, which they share. The
//! same search finds the largest rectangle of a fixed shape, so a `Square`'s side is here the
//! multiple of that shape.

mod blocks;
mod narrow;
mod pace;
mod runs;
mod scan;
mod window;

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::Square;
use crate::grid::{Area, Grid};
use crate::support::parallel::in_order;
use crate::support::simd::{self, Level};
use blocks::Blocks;
use scan::Scanner;

/// The sizes at which the search changes tack. Tests shrink them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tuning {
    /// Rows whose AND is cached.
    pub(super) block_rows: usize,
    /// Bytes of rows whose tops make one task.
    pub(super) task_bytes: usize,
    /// The least width of the strips that a wide grid is cut into, in bytes.
    pub(super) strip_bytes: usize,
    /// Rows up to about this many bytes are searched many at a time.
    pub(super) narrow_bytes: usize,
}

impl Tuning {
    fn of(grid: &Grid<'_>) -> Self {
        // The cache is 1/64 of the grid, up to this much.
        const CACHE_BYTES: usize = 128 << 20;
        let block_rows =
            (grid.rows() * grid.row_bytes()).div_ceil(CACHE_BYTES).next_power_of_two().max(64);
        let strip_bytes = ((2 << 20) / grid.rows().max(1)).clamp(2 << 10, 16 << 10);
        Self { block_rows, task_bytes: 4 << 20, strip_bytes, narrow_bytes: 128 }
    }
}

pub(crate) struct Search<'a> {
    pub(super) grid: &'a Grid<'a>,
    /// The height and width of the shape at side 1.
    pub(super) shape: (usize, usize),
    pub(super) level: Level,
    pub(super) tuning: Tuning,
}

/// What the tasks of one search share.
struct Shared {
    sides: RangeInclusive<usize>,
    /// The best side in the high half and its top, inverted, in the low half.
    best: AtomicU64,
    /// Set once squares are so large that growing them row by row would be slow.
    outgrown: AtomicBool,
    outgrow_at: usize,
}

impl Shared {
    fn offer(&self, found: Square) {
        self.best.fetch_max((found.side as u64) << 32 | u64::from(!(found.top as u32)), Relaxed);
    }

    /// The least side worth finding at `top`, and the top up to which that holds.
    fn wanted_at(&self, top: usize) -> (usize, usize) {
        let best = self.best.load(Relaxed);
        let (side, best_top) = ((best >> 32) as usize, !(best as u32) as usize);
        let (side, until) =
            if top <= best_top { (side, best_top + 1) } else { (side + 1, usize::MAX) };
        (side.max(*self.sides.start()), until)
    }
}

impl<'a> Search<'a> {
    pub(crate) fn new(grid: &'a Grid<'a>, shape: (usize, usize)) -> Self {
        Self { grid, shape, level: simd::level(), tuning: Tuning::of(grid) }
    }

    /// The largest with a side in `sides` and its top from `first_top` on.
    pub(crate) fn largest(&self, sides: RangeInclusive<usize>, first_top: usize) -> Option<Square> {
        let (grid, tuning) = (self.grid, self.tuning);
        let most = (grid.rows() / self.shape.0).min(grid.cols() / self.shape.1).min(*sides.end());
        let sides = *sides.start()..=most;
        if sides.is_empty() {
            return None;
        }
        let overlap = (most * self.shape.1).div_ceil(8);
        let strip_bytes = tuning.strip_bytes.max(8 * overlap);
        let strips = grid.row_bytes() / strip_bytes;
        // Too few strips would leave threads idle that could share out the rows instead.
        let is_wide =
            strips >= 4 * rayon::current_num_threads() || grid.rows() < 16 * tuning.block_rows;
        let strips = if strips > 1 && is_wide { grid.row_bytes().div_ceil(strip_bytes) } else { 1 };
        let can_outgrow = strips == 1 && grid.row_bytes() > tuning.narrow_bytes;
        let outgrow_at =
            if can_outgrow { (16 * tuning.block_rows).div_ceil(self.shape.0) } else { usize::MAX };
        let mut shared =
            Shared { sides, best: AtomicU64::new(0), outgrown: AtomicBool::new(false), outgrow_at };
        if strips > 1 {
            let search_strip = |best: &mut Option<Square>, strip: usize| {
                let bytes =
                    strip * strip_bytes..grid.row_bytes().min((strip + 1) * strip_bytes + overlap);
                let blocks = Blocks::new(grid, bytes, tuning.block_rows);
                let found =
                    self.climb(&mut Scanner::new(self, &blocks), &shared, first_top..grid.rows());
                *best = better(*best, found);
                !grid.stopped()
            };
            return in_order(strips, || None, search_strip).into_iter().fold(None, better);
        }
        let blocks = Blocks::new(grid, 0..grid.row_bytes(), tuning.block_rows);
        let (found, stopped_at) = self.scan(first_top, &blocks, &shared);
        if !std::mem::take(shared.outgrown.get_mut()) {
            return found;
        }
        shared.outgrow_at = usize::MAX;
        blocks.fill_from(stopped_at, self.level);
        let seed = self.seed(stopped_at, &blocks, found.map_or(0, |found| found.side) + 1..=most);
        seed.inspect(|&seed| shared.offer(seed));
        better(better(found, seed), self.scan(stopped_at, &blocks, &shared).0)
    }

    /// Shares the tops from `first_top` on between threads. Also gives the first top that may
    /// not have been scanned.
    fn scan(
        &self,
        first_top: usize,
        blocks: &Blocks<'_>,
        shared: &Shared,
    ) -> (Option<Square>, usize) {
        let rows = self.grid.rows();
        // A task much shorter than its squares could rule out few tops at a time.
        let height = shared.wanted_at(0).0 * self.shape.0;
        let task_rows = (self.tuning.task_bytes / self.grid.row_bytes())
            .max(height / 4)
            .max(4 * self.tuning.block_rows);
        let task_rows = task_rows.next_multiple_of(self.tuning.block_rows);
        let (first_task, unfinished) = (first_top / task_rows, AtomicUsize::new(rows));
        let task = |(scanner, best): &mut (Scanner<'_>, Option<Square>), index: usize| {
            let start = (first_task + index) * task_rows;
            let tops = start.max(first_top)..rows.min(start + task_rows);
            *best = better(*best, self.climb(scanner, shared, tops.clone()));
            let outgrown = shared.outgrown.load(Relaxed);
            if outgrown {
                unfinished.fetch_min(tops.start, Relaxed);
            }
            !outgrown
                && !self.grid.stopped()
                && shared.sides.contains(&shared.wanted_at(tops.end).0)
        };
        let workers = in_order(
            rows.div_ceil(task_rows) - first_task,
            || (Scanner::new(self, blocks), None),
            task,
        );
        (workers.into_iter().map(|(_, best)| best).fold(None, better), unfinished.into_inner())
    }

    /// The best square with its top in `tops`, unless another task has a better one.
    fn climb(
        &self,
        scanner: &mut Scanner<'_>,
        shared: &Shared,
        tops: Range<usize>,
    ) -> Option<Square> {
        let (mut top, mut best) = (tops.start, None::<Square>);
        // After a find, the next side asked for gallops ahead and then bisects.
        let (mut step, mut galloping, mut rows_a_step) = (1, true, 0);
        while top < tops.end && !shared.outgrown.load(Relaxed) && !self.grid.stopped() {
            let (wanted, until) = shared.wanted_at(top);
            let side = wanted.max(best.map_or(0, |best| best.side + 1)) + step - 1;
            // A leap only looks nearby, since it rules nothing out if it fails.
            let end =
                tops.end.min(if step == 1 { until } else { top + 2 * step * rows_a_step + 8 });
            scanner.rereads = step > 1;
            let place = shared
                .sides
                .contains(&side)
                .then(|| scanner.find(self.size(side), top..end))
                .flatten();
            if let Some((found_top, left)) = place {
                let found = Square { side, top: found_top, left };
                shared.offer(found);
                shared.outgrown.fetch_or(side >= shared.outgrow_at, Relaxed);
                // Where the side rises slowly with the top, a leap must look as much further.
                rows_a_step = ((found_top - top) / step).max(self.shape.0);
                (top, best) = (found_top, Some(found));
                galloping |= step == 1;
                step = if galloping { 2 * step } else { step / 2 };
            } else if step == 1 {
                top = end;
            } else {
                (step, galloping) = (step / 2, false);
            }
        }
        best
    }

    /// The largest square that whole blocks prove: within two blocks of the answer.
    fn seed(
        &self,
        first_top: usize,
        blocks: &Blocks<'_>,
        sides: RangeInclusive<usize>,
    ) -> Option<Square> {
        let mut scanner = Scanner::new(self, blocks);
        let (mut low, mut high, mut best) = (*sides.start(), *sides.end(), None);
        let mut side = high;
        let precision = self.tuning.block_rows / self.shape.0 / 2;
        while low + precision <= high && !self.grid.stopped() {
            match scanner.find_in_blocks(self.size(side), first_top) {
                Some((top, left)) => (low, best) = (side + 1, Some(Square { side, top, left })),
                None => high = side - 1,
            }
            side = low.midpoint(high);
        }
        best
    }

    fn size(&self, side: usize) -> (usize, usize) {
        (side * self.shape.0, side * self.shape.1)
    }
}

fn better(first: Option<Square>, second: Option<Square>) -> Option<Square> {
    first.into_iter().chain(second).max_by_key(Square::rank)
}

/// Multiples of `shape` from `least` up that do not overlap, the largest first.
pub(crate) fn greedy<'a>(
    grid: &Grid<'a>,
    shape: (usize, usize),
    least: usize,
) -> impl Iterator<Item = Square> + use<'a> {
    let (grid, mut taken, mut last) = (grid.clone(), Vec::new(), None::<Square>);
    std::iter::from_fn(move || {
        let rest = grid.without(&taken);
        let search = Search::new(&rest, shape);
        // Ties come in order, so the next one as large cannot lie higher up.
        let tie = last.and_then(|last| search.largest(last.side..=last.side, last.top));
        let found = tie
            .or_else(|| search.largest(least..=last.map_or(usize::MAX, |last| last.side - 1), 0))?;
        drop(rest);
        let (height, width) = (found.side * shape.0, found.side * shape.1);
        taken.push(Area {
            rows: found.top..found.top + height,
            cols: found.left..found.left + width,
        });
        last = Some(found);
        last
    })
}
