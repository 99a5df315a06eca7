//! The sweep down a stripe, a vector of columns at a time.
//!
//! Each column keeps the top of its run of set cells, and the left and right edges of the widest
//! rectangle of that height. Every largest rectangle is one of these, at the moment before a row
//! narrows or ends it. A lane walks through the cells of one word, so that the runs in a row need
//! no scan across lanes, and words that change no rectangle are skipped.
//!
//! # Invariant
//!
//! After a row, a column whose cell is set has `top`, the first row of its run, and `left..right`,
//! the most columns round it that are set in all rows from `top` on. A column whose cell is clear
//! has `NO_TOP`, 0 and `NO_TOP`, the identities of the `min`, `max` and `min` that update them.
//! Its height is then negative and its width positive, so its area never passes for an answer.
//!
//! A largest rectangle cannot grow upwards, so one of its columns has its top. It cannot grow
//! sideways, so that column has its edges. It cannot grow downwards, so the next row changes that
//! column's width, and that is when rectangles are offered. The state does not hold the height,
//! which is why words whose state would not change can be skipped.
//!
//! # Layout
//!
//! One step handles the same cell of neighbouring words, so those are stored side by side. With
//! 4 lanes and 8 cells to a word, the state holds these columns, in this order:
//!
//! ```text
//!                      tops           lefts          rights
//! vector 0, cell 0     0  8 16 24     0  8 16 24     0  8 16 24
//!           cell 1     1  9 17 25     1  9 17 25     1  9 17 25
//!           ...
//!           cell 7     7 15 23 31     7 15 23 31     7 15 23 31
//! vector 1, cell 0    32 40 48 56    32 40 48 56    32 40 48 56
//! ```

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use super::goal::Goal;
use crate::grid::Grid;
use crate::support::simd::Level;

/// The top of a column whose last cell was clear.
const NO_TOP: i32 = i32::MAX;
/// Up to this many columns, 32-cell words would leave most lanes of a vector idle.
const SHORT_WORD_COLS: usize = 192;

/// A row cut into words, one to a lane.
#[derive(Clone)]
struct RowWords {
    /// The first cell is the top bit.
    cells: Vec<i32>,
    /// Where the run that enters each word starts, and where the one that leaves it ends.
    starts: Vec<i32>,
    ends: Vec<i32>,
}

impl RowWords {
    #[inline(always)]
    fn load<const CELLS: usize>(&mut self, row: &[u8], cols: usize) {
        let used = cols.div_ceil(CELLS);
        if CELLS == 8 {
            self.cells.iter_mut().zip(row).for_each(|(word, &byte)| *word = i32::from(byte) << 24);
        } else {
            let (whole, rest) = row.as_chunks::<4>();
            self.cells
                .iter_mut()
                .zip(whole)
                .for_each(|(word, &bytes)| *word = i32::from_be_bytes(bytes));
            if !rest.is_empty() {
                self.cells[whole.len()] = rest
                    .iter()
                    .zip([24, 16, 8])
                    .fold(0, |word, (&byte, shift)| word | i32::from(byte) << shift);
            }
        }
        self.cells[used - 1] &= -1 << (32 - CELLS + used * CELLS - cols);
        let mut start = 0;
        for (index, (word, slot)) in self.cells[..used].iter().zip(&mut self.starts).enumerate() {
            *slot = start;
            let ones = (*word as u32 >> (32 - CELLS)).trailing_ones() as usize;
            start = if ones == CELLS { start } else { ((index + 1) * CELLS - ones) as i32 };
        }
        let mut end = cols as i32;
        for (index, (word, slot)) in self.cells[..used].iter().zip(&mut self.ends).enumerate().rev()
        {
            *slot = end;
            let ones = word.leading_ones() as usize;
            end = if ones == CELLS { end } else { (index * CELLS + ones) as i32 };
        }
    }

    /// Whether these words can neither start, narrow nor end a rectangle after `before`: they
    /// have the same cells, and the runs that cross their two ends reach at least as far.
    #[inline(always)]
    fn repeats<S: Simd>(&self, simd: S, before: &Self, lanes: Range<usize>) -> bool {
        let cells = S::i32s::from_slice(simd, &self.cells[lanes.clone()]);
        let (first, last) = (lanes.start, lanes.end - 1);
        cells.simd_eq(S::i32s::from_slice(simd, &before.cells[lanes])).all_true()
            && (cells.simd_eq(0).all_true()
                || (self.starts[first] <= before.starts[first]
                    && self.ends[last] >= before.ends[last]))
    }
}

/// Offers `goal` every rectangle that ends just above one of `rows`, and if the stripe
/// `closes`, those that end in its last row.
/// `tops` gives the top of each column's run in the row above the stripe.
pub(super) fn sweep(
    grid: &Grid<'_>,
    rows: Range<usize>,
    closes: bool,
    tops: &[i32],
    level: Level,
    goal: &mut Goal,
) {
    // Short words keep the lanes of a narrow grid busy.
    if grid.cols() <= SHORT_WORD_COLS {
        dispatch!(level, simd => sweep_words::<_, 8>(simd, grid, rows, closes, tops, goal));
    } else {
        dispatch!(level, simd => sweep_words::<_, 32>(simd, grid, rows, closes, tops, goal));
    }
}

#[inline(always)]
fn sweep_words<S: Simd, const CELLS: usize>(
    simd: S,
    grid: &Grid<'_>,
    rows: Range<usize>,
    closes: bool,
    tops: &[i32],
    goal: &mut Goal,
) {
    let lanes = S::i32s::LEN;
    let cols = grid.cols();
    debug_assert!(tops.len() == cols && tops.iter().all(|&top| top as usize <= rows.start));
    let padded = cols.div_ceil(CELLS * lanes) * lanes;
    let mut state = first_state(tops, rows.start as i32, lanes, CELLS);
    let mut words = RowWords {
        cells: vec![0; padded],
        starts: vec![0; padded],
        ends: vec![cols as i32; padded],
    };
    let mut before = words.clone();
    let mut buffer = Vec::new();
    // A clear row after the last ends every rectangle.
    let clear = vec![0; grid.row_bytes()];
    let end = rows.end + usize::from(closes);
    let height = grid.slab_rows();
    for first in (rows.start..end).step_by(height) {
        let slab = grid.slab(
            first..rows.end.min(first + height),
            0..if first < rows.end { clear.len() } else { 0 },
            &mut buffer,
        );
        for row in first..end.min(first + height) {
            let cells = if row < rows.end { slab.row(row - first) } else { &clear };
            if row > first && cells == slab.row(row - first - 1) {
                continue;
            }
            std::mem::swap(&mut words, &mut before);
            words.load::<CELLS>(cells, cols);
            for (vector, state) in state.chunks_exact_mut(3 * CELLS * lanes).enumerate() {
                let at = vector * lanes;
                if row == rows.start || !words.repeats(simd, &before, at..at + lanes) {
                    advance::<S, CELLS>(simd, &words, at, row as i32, state, goal);
                }
            }
        }
        if grid.stopped() {
            return;
        }
    }
}

/// Takes one vector of words through `row`. `state` has a top, left and right for each cell.
#[inline(always)]
fn advance<S: Simd, const CELLS: usize>(
    simd: S,
    words: &RowWords,
    at: usize,
    row: i32,
    state: &mut [i32],
    goal: &mut Goal,
) {
    let lanes = S::i32s::LEN;
    let cells = S::i32s::from_slice(simd, &words.cells[at..at + lanes]);
    let zero = S::i32s::splat(simd, 0);
    let never = S::i32s::splat(simd, NO_TOP);
    let row = S::i32s::splat(simd, row);
    // Backwards through each word, for where each cell's run ends.
    let mut col = S::i32s::from_fn(
        simd,
        #[inline(always)]
        |lane| ((lane + 1) * CELLS) as i32,
    ) + (at * CELLS) as i32;
    let mut ends = [zero; CELLS];
    let mut end = S::i32s::from_slice(simd, &words.ends[at..at + lanes]);
    for cell in (0..CELLS).rev() {
        col -= 1;
        end = (cells << cell as u32).simd_lt(zero).select(end, col);
        ends[cell] = end;
    }
    // Then forwards, with the current cell in the sign bit.
    let mut cells = cells;
    let mut start = S::i32s::from_slice(simd, &words.starts[at..at + lanes]);
    let mut threshold = S::f32s::splat(simd, goal.threshold());
    for (state, end) in state.chunks_exact_mut(3 * lanes).zip(&ends) {
        let (tops, rest) = state.split_at_mut(lanes);
        let (lefts, rights) = rest.split_at_mut(lanes);
        let top = S::i32s::from_slice(simd, tops);
        let left = S::i32s::from_slice(simd, lefts);
        let right = S::i32s::from_slice(simd, rights);
        let is_set = cells.simd_lt(zero);
        cells += cells;
        col += 1;
        start = is_set.select(start, col);
        let new_left = is_set.select(left.max(start), zero);
        let new_right = is_set.select(right.min(*end), never);
        debug_assert!(
            (new_left.simd_lt(col) & col.simd_le(new_right)).all_true(),
            "a column lies within its rectangle"
        );
        is_set.select(top.min(row), never).store_slice(tops);
        new_left.store_slice(lefts);
        new_right.store_slice(rights);
        let (height, width) = (row - top, right - left);
        let area = S::f32s::float_from(height) * S::f32s::float_from(width);
        let flagged = area.simd_ge(threshold) & !(new_right - new_left).simd_eq(width);
        if flagged.any_true() {
            goal.sift::<S>(flagged, area, [top, left, height, width]);
            threshold = S::f32s::splat(simd, goal.threshold());
        }
    }
}

/// The state above `row`. A column's rectangle reaches to the nearest lower column on each side.
fn first_state(tops: &[i32], row: i32, lanes: usize, cells: usize) -> Vec<i32> {
    let clear = [vec![NO_TOP; lanes], vec![0; lanes], vec![NO_TOP; lanes]].concat();
    let mut state = clear.repeat(tops.len().div_ceil(cells * lanes) * cells);
    if row == 0 {
        return state;
    }
    // Where a column's top is. Its left and right are one and two vectors further.
    let slot = |col: usize| {
        let word = col / cells;
        let step = word / lanes * cells + col % cells;
        step * 3 * lanes + word % lanes
    };
    // Columns whose right edge is not yet known, the lowest first.
    let mut rising: Vec<usize> = Vec::new();
    for col in 0..=tops.len() {
        let top = tops.get(col).copied().unwrap_or(NO_TOP);
        while let Some(closed) = rising.pop_if(|&mut open| tops[open] < top) {
            if tops[closed] < row {
                state[slot(closed) + 2 * lanes] = col as i32;
            }
        }
        if top < row {
            let left = rising.last().map_or(0, |&open| {
                if tops[open] == top { state[slot(open) + lanes] } else { open as i32 + 1 }
            });
            state[slot(col)] = top;
            state[slot(col) + lanes] = left;
        }
        rising.push(col);
    }
    state
}
