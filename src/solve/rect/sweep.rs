//! The sweep down a stripe, a vector of columns at a time.
//!
//! Each column keeps the top of its run of set cells, and the left and right edges of the widest
//! rectangle of that height. Every largest rectangle is one of these, at the moment before a row
//! narrows or ends it. A lane walks through the cells of one word, so that the runs in a row need
//! no scan across lanes, and words that change no rectangle are skipped.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use super::Rect;
use crate::grid::Grid;
use crate::support::simd::Level;

/// The top of a column whose last cell was clear.
const NO_TOP: i32 = i32::MAX;
/// Areas are compared as floats first. Below this they are exact.
const EXACT_AREA: u64 = 1 << 24;
const FLOAT_ERROR: f32 = 1e-6;

/// The best rectangle so far, as the swept grid has it.
pub(super) struct Goal {
    min_size: (i32, i32),
    transposed: bool,
    best: Rect,
    /// Float areas below the first lose, and those above the second win.
    unsure: (f32, f32),
}

impl Goal {
    pub(super) fn new((height, width): (usize, usize), transposed: bool) -> Self {
        let best = Rect { height: 0, width: 0, top: 0, left: 0 };
        Self { min_size: (height as i32, width as i32), transposed, best, unsure: (0.5, 0.5) }
    }

    /// As the original grid has it.
    pub(super) fn best(&self) -> Option<Rect> {
        (self.best.area() > 0).then(|| self.upright(self.best))
    }

    fn upright(&self, rect: Rect) -> Rect {
        if self.transposed { rect.transposed() } else { rect }
    }

    #[inline(never)]
    fn offer(&mut self, found: Rect) {
        if self.upright(found).rank() > self.upright(self.best).rank() {
            let (area, error) =
                (found.area() as f32, if found.area() < EXACT_AREA { 0.0 } else { FLOAT_ERROR });
            (self.best, self.unsure) = (found, (area * (1.0 - error), area * (1.0 + error)));
        }
    }

    /// Offers the `flagged` lanes, less those that are too small, lose a tie or are the best.
    #[inline(always)]
    fn sift<S: Simd>(
        &mut self,
        flagged: S::mask32s,
        area: S::f32s,
        [top, left, height, width]: [S::i32s; 4],
    ) {
        let best =
            [self.best.top, self.best.left, self.best.height, self.best.width].map(|n| n as i32);
        let in_time = if self.transposed { left.simd_le(best[1]) } else { top.simd_le(best[0]) };
        let is_best = top.simd_eq(best[0])
            & left.simd_eq(best[1])
            & height.simd_eq(best[2])
            & width.simd_eq(best[3]);
        let may_win = if self.unsure.0 < self.unsure.1 {
            flagged
        } else {
            flagged & (area.simd_gt(self.unsure.1) | in_time)
        };
        let fits = height.simd_ge(self.min_size.0) & width.simd_ge(self.min_size.1);
        let mut lanes = (may_win & fits & !is_best).to_bitmask();
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            let [top, left, height, width] =
                [top[lane], left[lane], height[lane], width[lane]].map(|n| n as usize);
            self.offer(Rect { height, width, top, left });
            lanes &= lanes - 1;
        }
    }
}

/// A row cut into words, one to a lane.
#[derive(Clone)]
struct Words {
    /// The first cell is the top bit.
    cells: Vec<i32>,
    /// Where the run that enters each word starts, and where the one that leaves it ends.
    starts: Vec<i32>,
    ends: Vec<i32>,
}

impl Words {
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

    /// Whether these words can neither start, narrow nor end a rectangle after `before`.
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

/// Offers `goal` every rectangle that ends just above one of `rows`, or in the grid's last row.
/// `tops` gives the top of each column's run in the row above the stripe.
pub(super) fn sweep(
    grid: &Grid<'_>,
    rows: Range<usize>,
    tops: &[i32],
    level: Level,
    goal: &mut Goal,
) {
    // Short words keep the lanes of a narrow grid busy.
    if grid.cols() <= 192 {
        dispatch!(level, simd => sweep_words::<_, 8>(simd, grid, rows, tops, goal));
    } else {
        dispatch!(level, simd => sweep_words::<_, 32>(simd, grid, rows, tops, goal));
    }
}

#[inline(always)]
fn sweep_words<S: Simd, const CELLS: usize>(
    simd: S,
    grid: &Grid<'_>,
    rows: Range<usize>,
    tops: &[i32],
    goal: &mut Goal,
) {
    let (lanes, cols) = (S::i32s::LEN, grid.cols());
    let padded = cols.div_ceil(CELLS * lanes) * lanes;
    let mut state = first_state(tops, rows.start as i32, lanes, CELLS);
    let mut words =
        Words { cells: vec![0; padded], starts: vec![0; padded], ends: vec![cols as i32; padded] };
    let (mut before, mut buffer) = (words.clone(), Vec::new());
    // A clear row after the last ends every rectangle.
    let (end, clear) = (rows.end + usize::from(rows.end == grid.rows()), vec![0; grid.row_bytes()]);
    let height = grid.slab_rows();
    for first in (rows.start..end).step_by(height) {
        let slab = grid.slab(
            first..rows.end.min(first + height),
            0..if first < rows.end { clear.len() } else { 0 },
            &mut buffer,
        );
        for row in first..end.min(first + height) {
            std::mem::swap(&mut words, &mut before);
            words.load::<CELLS>(if row < rows.end { slab.row(row - first) } else { &clear }, cols);
            for (group, state) in state.chunks_exact_mut(3 * CELLS * lanes).enumerate() {
                let at = group * lanes;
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
    words: &Words,
    at: usize,
    row: i32,
    state: &mut [i32],
    goal: &mut Goal,
) {
    let lanes = S::i32s::LEN;
    let cells = S::i32s::from_slice(simd, &words.cells[at..at + lanes]);
    let (zero, never, row) =
        (S::i32s::splat(simd, 0), S::i32s::splat(simd, NO_TOP), S::i32s::splat(simd, row));
    let mut col = S::i32s::from_fn(
        simd,
        #[inline(always)]
        |lane| ((lane + 1) * CELLS) as i32,
    ) + (at * CELLS) as i32;
    let (mut ends, mut end) =
        ([zero; CELLS], S::i32s::from_slice(simd, &words.ends[at..at + lanes]));
    for cell in (0..CELLS).rev() {
        col -= 1;
        end = (cells << cell as u32).simd_lt(zero).select(end, col);
        ends[cell] = end;
    }
    let (mut start, mut cells) = (S::i32s::from_slice(simd, &words.starts[at..at + lanes]), cells);
    let mut threshold = S::f32s::splat(simd, goal.unsure.0);
    for (state, end) in state.chunks_exact_mut(3 * lanes).zip(&ends) {
        let (tops, rest) = state.split_at_mut(lanes);
        let (lefts, rights) = rest.split_at_mut(lanes);
        let (top, left, right) = (
            S::i32s::from_slice(simd, tops),
            S::i32s::from_slice(simd, lefts),
            S::i32s::from_slice(simd, rights),
        );
        let is_set = cells.simd_lt(zero);
        cells += cells;
        col += 1;
        start = is_set.select(start, col);
        let (new_left, new_right) =
            (is_set.select(left.max(start), zero), is_set.select(right.min(*end), never));
        is_set.select(top.min(row), never).store_slice(tops);
        new_left.store_slice(lefts);
        new_right.store_slice(rights);
        let (height, width) = (row - top, right - left);
        let area = S::f32s::float_from(height) * S::f32s::float_from(width);
        let flagged = area.simd_ge(threshold) & !(new_right - new_left).simd_eq(width);
        if flagged.any_true() {
            goal.sift::<S>(flagged, area, [top, left, height, width]);
            threshold = S::f32s::splat(simd, goal.unsure.0);
        }
    }
}

/// The state above `row`. A column's rectangle reaches to the nearest lower column on each side.
fn first_state(tops: &[i32], row: i32, lanes: usize, cells: usize) -> Vec<i32> {
    let clear = [vec![NO_TOP; lanes], vec![0; lanes], vec![NO_TOP; lanes]].concat();
    let mut state = clear.repeat(tops.len().div_ceil(cells * lanes) * cells);
    let slot = |col: usize| {
        (col / (cells * lanes) * cells + col % cells) * 3 * lanes + col / cells % lanes
    };
    let mut rising: Vec<usize> = Vec::new();
    for col in (0..=tops.len()).filter(|_| row > 0) {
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
            (state[slot(col)], state[slot(col) + lanes]) = (top, left);
        }
        rising.push(col);
    }
    state
}
