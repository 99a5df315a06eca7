//! Stripes of rows, swept in parallel once each knows how far its columns reach up.

use std::ops::Range;

use rayon::prelude::*;

use super::Rect;
use super::goal::Goal;
use super::sweep::sweep;
use crate::grid::{Grid, paint};
use crate::support::parallel::in_order;
use crate::support::simd::Level;

/// More stripes even out the threads' work, but each needs the tops of the columns above it.
const STRIPES_PER_THREAD: usize = 4;
/// Setting a stripe up costs about as much as twenty of its rows.
const LEAST_STRIPE_ROWS: usize = 256;
/// Some hundreds of microseconds of work, beside which waking a thread is cheap.
const LEAST_STRIPE_CELLS: usize = 1 << 20;
/// Longer rows would take much memory, and are swept as columns if the grid is low.
const LONG_ROW: usize = 1 << 18;

#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    pub(super) transposed: bool,
    pub(super) stripe_rows: usize,
}

impl Split {
    pub(super) fn of(grid: &Grid<'_>) -> Self {
        let too_long = |length: usize, lines: usize| length > LONG_ROW.max(64 * lines);
        let transposed = match grid.stored_columns() {
            Some(_) => !too_long(grid.rows(), grid.cols()),
            None => too_long(grid.cols(), grid.rows()),
        };
        let (rows, cols) =
            if transposed { (grid.cols(), grid.rows()) } else { (grid.rows(), grid.cols()) };
        let threads = rayon::current_num_threads();
        let stripes = if threads == 1 { 1 } else { STRIPES_PER_THREAD * threads };
        let stripe_rows =
            rows.div_ceil(stripes).max(LEAST_STRIPE_ROWS).max(LEAST_STRIPE_CELLS / cols.max(1));
        Self { transposed, stripe_rows }
    }
}

pub(super) fn largest(
    grid: &Grid<'_>,
    min_size: (usize, usize),
    level: Level,
    split: Split,
) -> Option<Rect> {
    if grid.rows() < min_size.0.max(1) || grid.cols() < min_size.1.max(1) {
        return None;
    }
    let Split { transposed, stripe_rows } = split;
    let (grid, min_size) = if transposed {
        (grid.transposed(), (min_size.1, min_size.0))
    } else {
        (grid.clone(), min_size)
    };
    let count = grid.rows().div_ceil(stripe_rows);
    let stripe = |index: usize| index * stripe_rows..grid.rows().min((index + 1) * stripe_rows);
    let mut tops = vec![vec![0; grid.cols()]];
    if count > 1 {
        tops.par_extend(
            (0..count - 1).into_par_iter().map(|index| tops_within(&grid, stripe(index))),
        );
    }
    for index in 1..count {
        let [above, own] = &mut tops[index - 1..=index] else { unreachable!() };
        own.iter_mut().zip(above).for_each(|(top, above)| *top = (*top).max(*above));
    }
    let goals = in_order(
        count,
        || Goal::new(min_size, transposed),
        |goal, index| {
            sweep(&grid, stripe(index), &tops[index], level, goal);
            !grid.stopped()
        },
    );
    goals.iter().filter_map(Goal::best).max_by_key(Rect::rank)
}

/// For each column, the row after its last clear cell in `rows`, or 0 if it has none there.
fn tops_within(grid: &Grid<'_>, rows: Range<usize>) -> Vec<i32> {
    let mut tops = vec![0; grid.cols()];
    let mut buffer = Vec::new();
    // The columns in which no clear cell has been met yet, on the way up.
    let mut open = vec![0; grid.row_bytes()];
    let mut open_count = grid.cols();
    paint(&mut open, 0..grid.cols(), true);
    let height = grid.slab_rows();
    let mut end = rows.end;
    while end > rows.start && open_count > 0 && !grid.stopped() {
        let start = end.saturating_sub(height).max(rows.start);
        let slab = grid.slab(start..end, 0..grid.row_bytes(), &mut buffer);
        for row in (start..end).rev() {
            for (chunk, (open, cells)) in
                open.chunks_mut(64).zip(slab.row(row - start).chunks(64)).enumerate()
            {
                if open.iter().zip(cells).fold(0, |any, (open, cells)| any | open & !cells) == 0 {
                    continue;
                }
                for (byte, (open, cells)) in open.iter_mut().zip(cells).enumerate() {
                    while *open & !cells != 0 {
                        let bit = (*open & !cells).leading_zeros() as usize;
                        tops[8 * (64 * chunk + byte) + bit] = row as i32 + 1;
                        *open &= !(0x80 >> bit);
                        open_count -= 1;
                    }
                }
            }
        }
        end = start;
    }
    tops
}
