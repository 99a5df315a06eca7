//! Large circles, by measuring few rows.
//!
//! The distance to the nearest clear cell changes by at most 1 from row to row, so two measured
//! rows bound all those between them. The search measures the middle row of a gap, and goes on
//! into the halves that could still hold the best. Only the rows on the path to a gap are kept.
//!
//! Along a corridor every row nearly ties, and no half is ruled out. Such a gap goes to `walk`.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::dispatch;

use super::found::Circle;
use super::thresholds::Thresholds;
use super::{envelope, walk};
use crate::grid::words::{WordRows, all_clear, batch_rows, set_bits};
use crate::grid::{Bands, Grid, SetRuns};

/// Far more than the rounding of any bound.
const TOLERANCE: f64 = 1e-3;
/// A gap is walked with a radius of rows on either side, which pays from one radius to this many.
const MOST_WALKED_RADII: usize = 8;
/// The runs that a walk may hold, and the cells for each at which it still beats measuring.
const MOST_WALKED_RUNS: usize = 1 << 20;
const CELLS_A_WALKED_RUN: usize = 32;
/// After this many walks have given up, no more are tried.
const MOST_FAILED_WALKS: usize = 4;

/// The measured row just above or below a gap.
#[derive(Clone, Copy)]
struct Shore<'a> {
    /// For each column, the nearest row with a clear cell, from this one away from the gap.
    clear_rows: &'a [i32],
    /// The radius of the largest circle centred on this row.
    radius: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Heading {
    Up,
    Down,
}

struct Bisection<'a> {
    grid: &'a Grid<'a>,
    thresholds: Thresholds,
    words: Range<usize>,
    best: Mutex<Circle>,
    failed_walks: AtomicUsize,
}

pub(super) fn largest(grid: &Grid<'_>, thresholds: Thresholds) -> Option<Circle> {
    let (words, best) = (0..grid.cols().div_ceil(64), Mutex::new(Circle::NONE));
    let bisection = Bisection { grid, thresholds, words, best, failed_walks: AtomicUsize::new(0) };
    let above = Shore { clear_rows: &vec![-1; grid.cols()], radius: 0.0 };
    let below = Shore { clear_rows: &vec![grid.rows() as i32; grid.cols()], radius: 0.0 };
    bisection.search(0..grid.rows(), above, below, None);
    Some(bisection.best()).filter(|best| best.squared > 0)
}

impl Bisection<'_> {
    fn best(&self) -> Circle {
        *self.best.lock().expect("nothing panics under the lock")
    }

    /// Searches the rows of a gap, which `held` has in memory if it is given.
    fn search(&self, gap: Range<usize>, above: Shore, below: Shore, held: Option<&WordRows>) {
        let bound = (above.radius + below.radius + (gap.len() + 1) as f64) / 2.0;
        if gap.is_empty() || bound + TOLERANCE < self.best().radius() || self.grid.stopped() {
            return;
        }
        if held.is_none() && self.is_corridor(&gap, above, below) && self.walk(gap.clone()) {
            return;
        }
        if held.is_none() && gap.len() * self.words.len() <= self.thresholds.held_words {
            if self.is_wide_enough(gap.clone()) {
                let mut cells = WordRows::default();
                dispatch!(self.thresholds.level, _ => {
                    cells.load(self.grid, gap.clone(), self.words.clone());
                });
                self.search(gap, above, below, Some(&cells));
            }
            return;
        }
        let row = gap.start.midpoint(gap.end);
        let (clear_above, clear_below) = both(
            held.is_none(),
            || self.clear_rows(gap.start..row + 1, Heading::Up, above, held),
            || self.clear_rows(row..gap.end, Heading::Down, below, held),
        );
        let radius = self.measure(row, &clear_above, &clear_below);
        let upper = || {
            self.search(gap.start..row, above, Shore { clear_rows: &clear_below, radius }, held);
        };
        let lower = || {
            self.search(row + 1..gap.end, Shore { clear_rows: &clear_above, radius }, below, held);
        };
        // The likelier half goes first, and may rule the other out.
        if above.radius >= below.radius {
            both(held.is_none(), upper, lower);
        } else {
            both(held.is_none(), lower, upper);
        }
    }

    fn is_corridor(&self, gap: &Range<usize>, above: Shore, below: Shore) -> bool {
        let radius = self.best().radius();
        let most = (MOST_WALKED_RADII * radius as usize)
            .max(2 * self.thresholds.held_words / self.words.len());
        above.radius.min(below.radius) + self.thresholds.near_radius >= radius
            && (radius as usize / 2..=most).contains(&gap.len())
            && self.failed_walks.load(Relaxed) < MOST_FAILED_WALKS
    }

    /// Searches a gap on its runs, and tells whether it got through.
    fn walk(&self, gap: Range<usize>) -> bool {
        // A radius grows by at most 1 with each row from a shore, so no circle reaches further past
        // a shore than the shore's own, which is no larger than the best.
        let margin = self.best().radius() as usize + 2;
        let rows = gap.start.saturating_sub(margin)..self.grid.rows().min(gap.end + margin);
        let most_runs =
            MOST_WALKED_RUNS.min((rows.len() * self.grid.cols()).div_ceil(CELLS_A_WALKED_RUN));
        let mut work = walk::work_of_search(gap.len() as u64 * self.grid.cols() as u64);
        let mut bands = Bands::default();
        if self.grid.read_bands(rows, most_runs, &mut bands)
            && let Ok(found) = walk::improve(self.best(), &bands, gap, self.grid, &mut work)
        {
            self.offer(found);
            return true;
        }
        self.failed_walks.fetch_add(1, Relaxed);
        false
    }

    fn offer(&self, found: Circle) {
        let mut best = self.best.lock().expect("nothing panics under the lock");
        *best = std::cmp::max_by_key(*best, found, Circle::rank);
    }

    /// Whether these rows have a run long enough for a better circle. Along an upright corridor
    /// every row ties with the best, which the shores cannot rule out.
    fn is_wide_enough(&self, rows: Range<usize>) -> bool {
        let mut runs = SetRuns::default();
        self.grid.read_runs(rows.clone(), &mut runs);
        let lengths = (0..rows.len()).flat_map(|at| runs.row(at)).map(|[start, end]| end - start);
        let radius = u64::from(lengths.max().unwrap_or(0).div_ceil(2));
        Circle { squared: radius * radius, row: rows.start, col: 0 }.rank() > self.best().rank()
    }

    /// Offers the largest circle centred on a row as the best, and returns its radius.
    fn measure(&self, row: usize, clear_above: &[i32], clear_below: &[i32]) -> f64 {
        let depth = |(above, below): (&i32, &i32)| (row as i32 - above).min(below - row as i32);
        let depths: Vec<_> = clear_above.iter().zip(clear_below).map(depth).collect();
        let (squared, col) = envelope::farthest(&depths);
        let found = Circle { squared, row, col };
        self.offer(found);
        found.radius()
    }

    /// For each column, the first row with a clear cell on the way through `rows` and on past the
    /// shore that ends them. Reading stops once every column has met one.
    fn clear_rows(
        &self,
        mut rows: Range<usize>,
        heading: Heading,
        shore: Shore,
        held: Option<&WordRows>,
    ) -> Vec<i32> {
        let mut clear_rows = shore.clear_rows.to_vec();
        let mut open = vec![u64::MAX; self.words.len()];
        open[self.words.len() - 1] <<= 64 * self.words.len() - self.grid.cols();
        let most = batch_rows(self.grid, &self.words);
        let mut loaded = WordRows::default();
        while !rows.is_empty() && !all_clear(&open) && !self.grid.stopped() {
            let count = most.min(rows.len());
            let batch = match heading {
                Heading::Up => rows.end - count..rows.end,
                Heading::Down => rows.start..rows.start + count,
            };
            dispatch!(self.thresholds.level, _ => {
                if held.is_none() {
                    loaded.load(self.grid, batch.clone(), self.words.clone());
                }
                let cells = held.unwrap_or(&loaded);
                for step in 0..count {
                    let row = match heading {
                        Heading::Up => batch.end - 1 - step,
                        Heading::Down => batch.start + step,
                    };
                    close_columns(cells.row(row), row as i32, &mut open, &mut clear_rows);
                }
            });
            match heading {
                Heading::Up => rows.end = batch.start,
                Heading::Down => rows.start = batch.end,
            }
        }
        clear_rows
    }
}

/// Notes `row` for each open column that is clear in it, and closes the column.
#[inline(always)]
fn close_columns(cells: &[u64], row: i32, open: &mut [u64], clear_rows: &mut [i32]) {
    const GROUP: usize = 16;
    for (group, (open, cells)) in open.chunks_mut(GROUP).zip(cells.chunks(GROUP)).enumerate() {
        if let (Some(open), Some(cells)) = (open.as_array::<GROUP>(), cells.as_array::<GROUP>())
            && open.iter().zip(cells).fold(0, |any, (open, cells)| any | open & !cells) == 0
        {
            continue;
        }
        for (index, (open, cells)) in (GROUP * group..).zip(open.iter_mut().zip(cells)) {
            if *open & !cells != 0 {
                set_bits(*open & !cells).for_each(|bit| clear_rows[64 * index + bit] = row);
                *open &= cells;
            }
        }
    }
}

fn both<T: Send>(
    in_parallel: bool,
    first: impl FnOnce() -> T + Send,
    second: impl FnOnce() -> T + Send,
) -> (T, T) {
    if in_parallel { rayon::join(first, second) } else { (first(), second()) }
}
