//! The largest square by search: "is there one of side k?", asked 64 columns at a time.
//!
//! Tasks take ranges of top rows, and look there for a square that beats the best so far, which
//! they share. `climb` chooses the sides to ask for, and `scan` answers each question. The same
//! search finds the largest rectangle of an [`Aspect`], so "square" here means any of those.
//!
//! docs/algorithms/square.md has a worked example, and says what each tuned constant trades off.

mod climb;
mod ends;
pub(crate) mod exact_runs;
mod layer;
mod narrow;
mod pace;
pub(crate) mod pyramid;
pub(crate) mod row_cache;
pub mod runs;
mod scan;
mod slide;

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Aspect, Square};
use crate::grid::Grid;
use crate::support::parallel::in_order;
use crate::support::simd::{self, Level};
use climb::Race;
use pyramid::Pyramid;
use scan::Scanner;

/// From this many blocks up, a square is tall: growing it row by row would read each row many
/// times, which costs more than reading every row once to fill the pyramid.
const TALL_BLOCKS: usize = 16;

/// The sizes at which the search changes tack. None affects the answer, so tests shrink them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tuning {
    /// Rows of the pyramid's lowest blocks.
    pub(super) block_rows: usize,
    /// Bytes of rows whose tops make one task. Fewer balance the threads better, but each task
    /// starts with a cold cache and cuts a group of tops short.
    pub(super) task_bytes: usize,
    /// The least width of the strips that a wide grid is cut into, in bytes. Narrower strips keep
    /// more of their rows in cache, but break the file's reading into shorter pieces.
    pub(super) strip_bytes: usize,
    /// Rows up to about this many bytes are searched many at a time.
    pub(super) narrow_bytes: usize,
}

impl Tuning {
    fn of(grid: &Grid<'_>) -> Self {
        Self {
            block_rows: Pyramid::block_rows_for(grid),
            task_bytes: 4 << 20,
            strip_bytes: ((2 << 20) / grid.rows().max(1)).clamp(2 << 10, 16 << 10),
            narrow_bytes: 128,
        }
    }
}

#[derive(Clone)]
pub(super) struct Search<'a> {
    pub(super) grid: &'a Grid<'a>,
    pub(super) aspect: Aspect,
    /// Only squares whose first row is one of these count.
    pub(super) tops: Range<usize>,
    /// Squares that are not wholly within these bytes of a row may be overlooked.
    pub(super) bytes: Range<usize>,
    pub(super) level: Level,
    pub(super) tuning: Tuning,
}

impl<'a> Search<'a> {
    pub(super) fn new(grid: &'a Grid<'a>, aspect: Aspect) -> Self {
        Self {
            grid,
            aspect,
            tops: 0..grid.rows(),
            bytes: 0..grid.row_bytes(),
            level: simd::level(),
            tuning: Tuning::of(grid),
        }
    }

    /// The largest with a side in `sides`.
    pub(super) fn largest(&self, sides: RangeInclusive<usize>) -> Option<Square> {
        let room = (self.grid.rows() - self.tops.start, self.grid.cols() - 8 * self.bytes.start);
        let least = self.aspect.least_side((1, 1)).max(*sides.start());
        let most = self.aspect.most_side(room).min(*sides.end());
        if least > most {
            return None;
        }
        // Strips overlap by the widest square, so each square lies wholly in one.
        let overlap = self.aspect.size(most).1.div_ceil(8);
        let strip_bytes = self.tuning.strip_bytes.max(8 * overlap);
        let strips = self.bytes.len() / strip_bytes;
        // Too few strips would leave threads idle that could share out the rows instead.
        let is_low = self.tops.len() < TALL_BLOCKS * self.tuning.block_rows;
        if strips > 1 && (is_low || strips >= 4 * rayon::current_num_threads()) {
            self.by_strips(least..=most, strip_bytes, overlap)
        } else {
            self.by_stripes(least..=most)
        }
    }

    /// A task for each strip of columns.
    fn by_strips(
        &self,
        sides: RangeInclusive<usize>,
        strip_bytes: usize,
        overlap: usize,
    ) -> Option<Square> {
        let race = Race::new(sides, usize::MAX);
        let search_strip = |best: &mut Option<Square>, strip: usize| {
            let start = self.bytes.start + strip * strip_bytes;
            let bytes = start..self.bytes.end.min(start + strip_bytes + overlap);
            let pyramid = Pyramid::new(self.grid.rows(), bytes, self.tuning.block_rows);
            let found = self.climb(&mut Scanner::new(self, &pyramid), &race, self.tops.clone());
            *best = better(*best, found);
            !self.grid.stopped()
        };
        let strips = self.bytes.len().div_ceil(strip_bytes);
        in_order(strips, || None, search_strip).into_iter().fold(None, better)
    }

    /// A task for each stripe of tops. If a square turns out tall, the tasks break off, a side
    /// close to the answer is found on whole blocks, and they go on from there.
    fn by_stripes(&self, sides: RangeInclusive<usize>) -> Option<Square> {
        let most = *sides.end();
        let tall_side = if self.grid.row_bytes() > self.tuning.narrow_bytes {
            self.aspect.least_side((TALL_BLOCKS * self.tuning.block_rows, 1))
        } else {
            usize::MAX
        };
        let mut race = Race::new(sides, tall_side);
        let pyramid = Pyramid::new(self.grid.rows(), self.bytes.clone(), self.tuning.block_rows);
        let (found, broke_off_at) = self.scan(self.tops.start, &pyramid, &race);
        if !race.resume() {
            return found;
        }
        let end = self.grid.rows().min(self.tops.end + self.aspect.size(most).0);
        pyramid.fill(self.grid, broke_off_at..end, self.level);
        let seed =
            self.seed(broke_off_at, &pyramid, found.map_or(0, |found| found.side) + 1..=most);
        if let Some(seed) = seed {
            race.offer(seed);
        }
        let (later, _) = self.scan(broke_off_at, &pyramid, &race);
        better(better(found, seed), later)
    }

    /// Shares the tops from `first_top` on between threads. Also gives the first top that may
    /// not have been scanned: tasks are claimed in order, so all above the first that broke off
    /// were finished.
    fn scan(&self, first_top: usize, pyramid: &Pyramid, race: &Race) -> (Option<Square>, usize) {
        let block_rows = self.tuning.block_rows;
        // A task much shorter than its squares could rule out few tops at a time.
        let height = self.aspect.size(race.wanted_at(0).side).0;
        let task_rows = (self.tuning.task_bytes / self.bytes.len())
            .max(height / 4)
            .max(4 * block_rows)
            .next_multiple_of(block_rows);
        let first_task = first_top / task_rows;
        let unfinished = AtomicUsize::new(self.tops.end);
        let task = |(scanner, best): &mut (Scanner<'_>, Option<Square>), index: usize| {
            let start = (first_task + index) * task_rows;
            let tops = start.max(first_top)..self.tops.end.min(start + task_rows);
            *best = better(*best, self.climb(scanner, race, tops.clone()));
            if race.is_paused() {
                unfinished.fetch_min(tops.start, Relaxed);
                return false;
            }
            !self.grid.stopped() && race.allows(race.wanted_at(tops.end).side)
        };
        let tasks = self.tops.end.div_ceil(task_rows) - first_task;
        let workers = in_order(tasks, || (Scanner::new(self, pyramid), None), task);
        let best = workers.into_iter().map(|(_, best)| best).fold(None, better);
        (best, unfinished.into_inner())
    }

    /// The largest square that whole blocks prove: within two blocks of the answer.
    fn seed(
        &self,
        first_top: usize,
        pyramid: &Pyramid,
        sides: RangeInclusive<usize>,
    ) -> Option<Square> {
        let mut scanner = Scanner::new(self, pyramid);
        let (mut low, mut high) = sides.into_inner();
        let mut best = None;
        let mut side = high;
        // Sides that differ by less than half a block ask nearly the same question.
        let precision = self.aspect.least_side((self.tuning.block_rows / 2 + 1, 1)) - 1;
        while low + precision <= high && !self.grid.stopped() {
            match scanner.find_in_blocks(self.aspect.size(side), first_top..self.tops.end) {
                Some((top, left)) => {
                    best = Some(Square { side, top, left });
                    low = side + 1;
                }
                None => high = side - 1,
            }
            side = low.midpoint(high);
        }
        best
    }
}

fn better(first: Option<Square>, second: Option<Square>) -> Option<Square> {
    first.into_iter().chain(second).max_by_key(Square::rank)
}
