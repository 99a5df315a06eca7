//! Stripes of rows, swept in parallel once each knows how far its columns reach up.

use std::ops::Range;
use std::sync::Mutex;

use fearless_simd::dispatch;

use super::goal::Goal;
use super::min_sizes::MinSizes;
use super::rooms::Shortlist;
use super::sweep::sweep;
use super::{Rect, chains};
use crate::grid::words::set_bits;
use crate::grid::{Area, Grid, paint};
use crate::support::parallel::{in_order, map_each};
use crate::support::simd::{Level, prefetch};

/// More stripes even out the threads' work, but each needs the tops of the columns above it.
const STRIPES_PER_THREAD: usize = 4;
/// Setting a stripe up costs about as much as twenty of its rows.
const LEAST_STRIPE_ROWS: usize = 256;
/// Some hundreds of microseconds of work, beside which waking a thread is cheap.
const LEAST_STRIPE_CELLS: usize = 1 << 20;
/// Longer rows would take much memory, and are swept as columns if the grid is low.
const LONG_ROW: usize = 1 << 18;
/// Stripes that are swept again and again cross a grid's shorter side if the other is this many
/// times as long, and at least so long.
const ZONED_RATIO: usize = 4;
const LONG_ZONE_ROW: usize = 1 << 11;

#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    pub(super) transposed: bool,
    pub(super) stripe_rows: usize,
}

impl Split {
    /// One stripe of the grid as it is.
    pub(super) const UPRIGHT: Self = Self { transposed: false, stripe_rows: usize::MAX };

    pub(super) fn of(grid: &Grid<'_>) -> Self {
        let too_long = |length: usize, lines: usize| length > LONG_ROW.max(64 * lines);
        let transposed = match grid.stored_columns() {
            Some(_) => !too_long(grid.rows(), grid.cols()),
            None => too_long(grid.cols(), grid.rows()),
        };
        Self::turned_if(transposed, grid)
    }

    /// For later ranks, each of which sweeps a stripe.
    pub(super) fn for_zones(grid: &Grid<'_>) -> Self {
        let is_wide = grid.cols() > LONG_ZONE_ROW.max(ZONED_RATIO * grid.rows());
        if is_wide { Self::turned_if(true, grid) } else { Self::of(grid) }
    }

    fn turned_if(transposed: bool, grid: &Grid<'_>) -> Self {
        let (rows, cols) =
            if transposed { (grid.cols(), grid.rows()) } else { (grid.rows(), grid.cols()) };
        let threads = rayon::current_num_threads();
        let stripes = if threads == 1 { 1 } else { STRIPES_PER_THREAD * threads };
        let stripe_rows =
            rows.div_ceil(stripes).max(LEAST_STRIPE_ROWS).max(LEAST_STRIPE_CELLS / cols.max(1));
        Self { transposed, stripe_rows }
    }
}

/// A grid and its limits, turned the way in which it is best read.
pub(super) struct Oriented<'a> {
    pub(super) grid: Grid<'a>,
    pub(super) min_sizes: MinSizes,
    /// Whether its rows are the columns of the original, by which ties go.
    pub(super) transposed: bool,
    pub(super) stripe_rows: usize,
    pub(super) level: Level,
}

impl<'a> Oriented<'a> {
    pub(super) fn new(grid: &Grid<'a>, min_sizes: MinSizes, level: Level, split: Split) -> Self {
        let Split { transposed, stripe_rows } = split;
        let grid = if transposed { grid.transposed() } else { grid.clone() };
        let min_sizes = if transposed { min_sizes.transposed() } else { min_sizes };
        Self { grid, min_sizes, transposed, stripe_rows, level }
    }

    /// The least sizes as the original has them.
    pub(super) fn upright_min_sizes(&self) -> MinSizes {
        if self.transposed { self.min_sizes.transposed() } else { self.min_sizes }
    }

    /// The same with other cells, which are turned already.
    pub(super) fn of_cells<'b>(&self, grid: Grid<'b>) -> Oriented<'b> {
        let Self { min_sizes, transposed, stripe_rows, level, .. } = *self;
        Oriented { grid, min_sizes, transposed, stripe_rows, level }
    }

    /// The best rectangle, or `known` if none is better. Both are as the original has them.
    ///
    /// Each stripe follows chains of runs for as long as they take at most `chain_work` a row.
    pub(super) fn sweep(&self, known: Option<Rect>, chain_work: u64) -> Option<Rect> {
        let new_goal = || Goal::new(self.min_sizes, self.transposed, known);
        self.sweep_for(&new_goal, chain_work).iter().filter_map(Goal::best).max_by_key(Rect::rank)
    }

    /// Fills `shortlist` with the best rooms, as the original has them.
    pub(super) fn list_rooms(&self, shortlist: Shortlist) -> Shortlist {
        let shortlist = Mutex::new(shortlist);
        let new_goal = || Goal::listing(self.min_sizes, self.transposed, &shortlist);
        self.sweep_for(&new_goal, 0).iter_mut().for_each(Goal::hand_in);
        shortlist.into_inner().expect("no worker has panicked")
    }

    /// Sweeps all stripes, and gives the goal of each thread.
    fn sweep_for<'g>(
        &self,
        new_goal: &(dyn Fn() -> Goal<'g> + Sync),
        chain_work: u64,
    ) -> Vec<Goal<'g>> {
        let rows = self.grid.rows();
        let tops = ColumnTops::new(self, self.stripe_rows);
        let sweep_stripe = |goal: &mut Goal, index: usize| {
            let stripe = index * self.stripe_rows..rows.min((index + 1) * self.stripe_rows);
            let closes = stripe.end == rows;
            self.search_stripe(stripe, closes, tops.above(index), chain_work, goal);
            !self.grid.stopped()
        };
        in_order(rows.div_ceil(self.stripe_rows), new_goal, sweep_stripe)
    }

    /// Offers `goal` at least what [`sweep`] would.
    fn search_stripe(
        &self,
        stripe: Range<usize>,
        closes: bool,
        tops: &[i32],
        chain_work: u64,
        goal: &mut Goal,
    ) {
        let followed = match chain_work {
            0 => stripe.start,
            _ => chains::follow(&self.grid, stripe.clone(), tops, chain_work, self.level, goal),
        };
        if followed == stripe.start {
            sweep(&self.grid, stripe, closes, tops, self.level, goal);
        } else if followed < stripe.end {
            let mut later_tops = tops_within(&self.grid, stripe.start..followed, self.level);
            later_tops.iter_mut().zip(tops).for_each(|(top, above)| *top = (*top).max(*above));
            sweep(&self.grid, followed..stripe.end, closes, &later_tops, self.level, goal);
        }
    }

    /// A rectangle at least as good as any within `cols` whose last row is in `stripe`.
    pub(super) fn sweep_to_end(
        &self,
        stripe: Range<usize>,
        cols: Range<usize>,
        tops: &[i32],
        chain_work: u64,
    ) -> Option<Rect> {
        let mut goal = Goal::new(self.min_sizes, self.transposed, None);
        if cols.len() == self.grid.cols() {
            self.search_stripe(stripe, true, tops, chain_work, &mut goal);
        } else {
            let window = self.of_cells(self.grid.window(0..self.grid.rows(), cols.clone()));
            let chain_work = chain_work * cols.len() as u64 / self.grid.cols() as u64;
            window.search_stripe(stripe, true, &tops[cols.clone()], chain_work, &mut goal);
        }
        let found = goal.best()?.transposed_if(self.transposed);
        Some(Rect { left: cols.start + found.left, ..found }.transposed_if(self.transposed))
    }
}

/// For each stripe and each column, the row after the column's last clear cell above the stripe.
pub(super) struct ColumnTops {
    stripe_rows: usize,
    stripes: Vec<Vec<i32>>,
}

impl ColumnTops {
    pub(super) fn new(Oriented { grid, level, .. }: &Oriented<'_>, stripe_rows: usize) -> Self {
        let count = grid.rows().div_ceil(stripe_rows);
        let mut stripes = vec![vec![0; grid.cols()]];
        stripes.extend(map_each(1..count, |index| {
            tops_within(grid, (index - 1) * stripe_rows..index * stripe_rows, *level)
        }));
        for index in 1..count {
            let [above, own] = &mut stripes[index - 1..=index] else { unreachable!() };
            own.iter_mut().zip(above).for_each(|(top, above)| *top = (*top).max(*above));
        }
        Self { stripe_rows, stripes }
    }

    pub(super) fn above(&self, stripe: usize) -> &[i32] {
        &self.stripes[stripe]
    }

    /// Follows the grid in clearing `area`.
    pub(super) fn clear(&mut self, area: &Area) {
        let first_below = area.rows.start / self.stripe_rows + 1;
        for (index, tops) in self.stripes.iter_mut().enumerate().skip(first_below) {
            let cleared_to = area.rows.end.min(index * self.stripe_rows) as i32;
            let tops = &mut tops[area.cols.clone()];
            // Tops never fall from one stripe to the next.
            if tops.iter().fold(i32::MAX, |least, &top| least.min(top)) >= area.rows.end as i32 {
                return;
            }
            tops.iter_mut().for_each(|top| *top = cleared_to.max(*top));
        }
    }
}

/// For each column, the row after its last clear cell in `rows`, or 0 if it has none there.
fn tops_within(grid: &Grid<'_>, rows: Range<usize>, level: Level) -> Vec<i32> {
    const CHUNK: usize = 64;
    const PREFETCH_CHUNKS: usize = 64;
    let mut tops = vec![0; grid.cols()];
    let mut buffer = Vec::new();
    // The columns in which no clear cell has been met yet, on the way up, and the chunks that have any.
    let mut open = vec![[0; CHUNK]; grid.row_bytes().div_ceil(CHUNK)];
    paint(open.as_flattened_mut(), 0..grid.cols(), true);
    let mut open_chunks: Vec<_> = (0..open.len()).collect();
    let mut end = rows.end;
    while end > rows.start && !open_chunks.is_empty() && !grid.stopped() {
        let start = end.saturating_sub(grid.slab_rows()).max(rows.start);
        let slab = grid.slab(start..end, 0..grid.row_bytes(), &mut buffer);
        let ahead = slab.stride() * (PREFETCH_CHUNKS / open_chunks.len()).max(1);
        dispatch!(level, _ => for row in (start..end).rev() {
            let (whole, rest) = slab.row(row - start).as_chunks::<CHUNK>();
            let mut last = [0; CHUNK];
            last[..rest.len()].copy_from_slice(rest);
            for &chunk in &open_chunks {
                // Rows go up, which the processor does not foresee.
                prefetch(slab.data(), ((row - start) * slab.stride() + CHUNK * chunk).wrapping_sub(ahead));
                let cells = whole.get(chunk).unwrap_or(&last).as_chunks::<8>().0;
                let words = open[chunk].as_chunks_mut::<8>().0;
                let closing = |open, cells| u64::from_ne_bytes(open) & !u64::from_ne_bytes(cells);
                if words.iter().zip(cells).fold(0, |any, (&a, &b)| any | closing(a, b)) == 0 {
                    continue;
                }
                for (word, (open, &cells)) in words.iter_mut().zip(cells).enumerate() {
                    let closed = closing(*open, cells);
                    *open = (u64::from_ne_bytes(*open) ^ closed).to_ne_bytes();
                    for bit in set_bits(u64::from_be(closed)) {
                        tops[8 * CHUNK * chunk + 64 * word + bit] = row as i32 + 1;
                    }
                }
            }
        });
        open_chunks.retain(|&chunk| open[chunk] != [0; CHUNK]);
        end = start;
    }
    tops
}
