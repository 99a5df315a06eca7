//! Grids only a few cells thick, taken as a few long lines of words whichever way they lie.
//!
//! The other kernels give each row or each column a lane, and so do a vector's work for a cell.

use std::ops::Range;

use fearless_simd::dispatch;

use super::{Census, Square};
use crate::grid::Grid;
use crate::support::parallel::in_order;
use crate::support::simd::Level;

/// Up to here, a tall grid has one byte a row. `rect` tries every pair of lines, which is 36.
const MOST_LINES: usize = 8;
/// Shorter grids take a few microseconds by any method.
const LEAST_LENGTH: usize = 256;
/// Words of each line that are loaded at a time: 8 lines of them fit the second-level cache.
const SEGMENT_WORDS: usize = 2048;

/// A thin grid, with its long side across.
pub struct Lines<'a> {
    grid: Grid<'a>,
    /// Whether the lines are the columns of the original.
    pub(crate) transposed: bool,
    pub(crate) segment_words: usize,
}

/// The same columns of every line.
#[derive(Default)]
pub(crate) struct LineWords {
    pub cols: Range<usize>,
    /// Each has one word more than `cols` takes. Cells past the grid's end are clear.
    pub lines: Vec<Vec<u64>>,
    buffer: Vec<u8>,
}

impl<'a> Lines<'a> {
    pub fn of(grid: &Grid<'a>) -> Option<Self> {
        let is_thin = (1..=MOST_LINES).contains(&grid.rows().min(grid.cols()));
        if !is_thin || grid.rows().max(grid.cols()) < LEAST_LENGTH {
            return None;
        }
        let transposed = grid.rows() > grid.cols();
        let grid = if transposed { grid.transposed() } else { grid.clone() };
        Some(Self { grid, transposed, segment_words: SEGMENT_WORDS })
    }

    pub fn count(&self) -> usize {
        self.grid.rows()
    }

    /// Shares the segments between threads, and returns the state of each. A thread meets its
    /// segments from left to right.
    pub fn visit<T: Default + Send>(
        &self,
        visit: impl Fn(&mut T, &mut LineWords) + Sync,
    ) -> impl Iterator<Item = T> {
        let cells = 64 * self.segment_words;
        let task = |(state, words): &mut (T, LineWords), index: usize| {
            words.load(&self.grid, index * cells..self.grid.cols().min((index + 1) * cells));
            visit(state, words);
            !self.grid.stopped()
        };
        let workers = in_order(self.grid.cols().div_ceil(cells), Default::default, task);
        workers.into_iter().map(|(state, _)| state)
    }
}

impl LineWords {
    fn load(&mut self, grid: &Grid<'_>, cols: Range<usize>) {
        let count = cols.len().div_ceil(64) + 1;
        let end = grid.cols().min(cols.start + 64 * count);
        let slab = grid.slab(0..grid.rows(), cols.start / 8..end.div_ceil(8), &mut self.buffer);
        let loaded = end - cols.start;
        self.lines.resize(grid.rows(), Vec::new());
        for (line, bytes) in self.lines.iter_mut().zip(slab.iter()) {
            line.clear();
            line.resize(count, 0);
            bytemuck::cast_slice_mut(line)[..bytes.len()].copy_from_slice(bytes);
            line.iter_mut().for_each(|word| *word = u64::from_be(*word));
            line[(loaded - 1) / 64] &= u64::MAX << (loaded.next_multiple_of(64) - loaded);
        }
        self.cols = cols;
    }
}

/// Erodes as `tiny` does, and counts the top-left cells that each round leaves.
pub(super) fn count(lines: &Lines<'_>, level: Level) -> Census {
    let count_segment = |census: &mut Census, words: &mut LineWords| {
        dispatch!(level, _ => count_segment(census, words, lines.transposed));
    };
    lines.visit(count_segment).fold(Census::default(), Census::merged)
}

#[inline(always)]
fn count_segment(census: &mut Census, words: &mut LineWords, transposed: bool) {
    let own = words.cols.len().div_ceil(64);
    let thickness = words.lines.len();
    for side in 1..=thickness {
        for top in 0..=thickness - side {
            if side > 1 {
                let [upper, lower] = &mut words.lines[top..top + 2] else { unreachable!() };
                erode(upper, lower);
            }
            let corners = &words.lines[top][..own];
            let mut squares = 0;
            for word in corners {
                squares += u64::from(word.count_ones());
            }
            if squares == 0 {
                continue;
            }
            let index = corners.iter().position(|&word| word != 0).expect("some were counted");
            let left = words.cols.start + 64 * index + corners[index].leading_zeros() as usize;
            let first = Square { side, top, left };
            let largest = Some(if transposed { first.transposed() } else { first });
            *census = census.merged(Census { largest, squares });
        }
    }
}

/// Keeps the cells of `upper` whose right, lower and lower-right neighbours are set too. The spare
/// word at the end loses one more cell each round, and has more than there are rounds.
#[inline(always)]
fn erode(upper: &mut [u64], lower: &[u64]) {
    upper.iter_mut().zip(lower).for_each(|(upper, lower)| *upper &= lower);
    let last = upper.len() - 1;
    for index in 0..last {
        upper[index] &= upper[index] << 1 | upper[index + 1] >> 63;
    }
    upper[last] &= upper[last] << 1;
}
