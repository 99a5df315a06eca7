//! Rows as the stretches of columns that are set.

use std::ops::Range;

use fearless_simd::dispatch;

use super::Grid;
use crate::support::simd::{self, Level};

/// Bytes that are tested together for holding no edge.
const CHUNK: usize = 64;

/// Consecutive rows of a grid, each as its runs of set cells.
///
/// A run is `[start, end)`. Within a row runs are in order, not empty, and never touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SetRuns {
    /// The start and the end of each run in turn.
    edges: Vec<u32>,
    /// For each finished row, the number of edges up to its end.
    row_ends: Vec<usize>,
}

impl SetRuns {
    /// Adds a run to the unfinished row, after a gap.
    #[inline]
    pub fn push(&mut self, start: u32, end: u32) {
        self.edges.extend([start, end]);
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.row_ends.push(self.edges.len());
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[[u32; 2]] {
        let start = index.checked_sub(1).map_or(0, |above| self.row_ends[above]);
        self.edges[start..self.row_ends[index]].as_chunks().0
    }

    pub fn clear(&mut self) {
        self.edges.clear();
        self.row_ends.clear();
    }

    /// The runs of clear cells in the same rows, which are `cols` long.
    pub(super) fn gaps(&self, cols: usize) -> Self {
        let mut gaps = Self::default();
        for index in 0..self.row_ends.len() {
            let mut from = 0;
            for &[start, end] in self.row(index).iter().chain(&[[cols as u32; 2]]) {
                if from < start {
                    gaps.push(from, start);
                }
                from = end;
            }
            gaps.end_row();
        }
        gaps
    }

    /// Adds a finished row from its first `cols` packed cells.
    #[inline(always)]
    pub(crate) fn push_packed(&mut self, row: &[u8], cols: usize) {
        let (whole, rest) = row.split_at(cols / 64 * 8);
        // The cell before the next word, repeated in every bit.
        let mut before = 0;
        for (index, chunk) in whole.chunks(CHUNK).enumerate() {
            let words = chunk.as_chunks::<8>().0;
            if let Ok(words) = <&[[u8; 8]; CHUNK / 8]>::try_from(words)
                && words.iter().fold(0, |any, &word| any | u64::from_ne_bytes(word) ^ before) == 0
            {
                continue;
            }
            for (offset, &word) in words.iter().enumerate() {
                let col = 8 * CHUNK * index + 64 * offset;
                self.push_edges(u64::from_be_bytes(word), col, &mut before);
            }
        }
        // The last word has a clear cell past the row's end, which closes its last run.
        let last = rest.iter().rev().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56);
        self.push_edges(last & !(u64::MAX >> (cols % 64)), 8 * whole.len(), &mut before);
        self.end_row();
    }

    /// Adds the column of each cell of `word` that differs from the one on its left.
    #[inline(always)]
    fn push_edges(&mut self, word: u64, col: usize, before: &mut u64) {
        let changes = word ^ (word >> 1 | *before << 63);
        if changes == 0 {
            return;
        }
        *before = (word & 1).wrapping_neg();
        // Clearing the lowest bit takes one cycle, and clearing the highest several.
        let mut pending = changes.reverse_bits();
        self.edges.extend((0..changes.count_ones()).map(|_| {
            let edge = col as u32 + pending.trailing_zeros();
            pending &= pending - 1;
            edge
        }));
    }
}

/// The runs of one row, cut to `cols`.
pub(crate) fn runs_within(row: &[[u32; 2]], cols: Range<u32>) -> impl Iterator<Item = [u32; 2]> {
    let cut = move |&[start, end]: &[u32; 2]| [start.max(cols.start), end.min(cols.end)];
    row[row.partition_point(|&[_, end]| end <= cols.start)..]
        .iter()
        .map(cut)
        .take_while(|[start, end]| start < end)
}

impl Grid<'_> {
    /// Appends these rows to `out`, from the source's own runs or else from its bits.
    #[doc(hidden)]
    pub fn read_runs(&self, rows: Range<usize>, out: &mut SetRuns) {
        if !self.source().set_runs(rows.clone(), out) {
            self.extract_runs(rows, simd::level(), out);
        }
    }

    fn extract_runs(&self, rows: Range<usize>, level: Level, out: &mut SetRuns) {
        let mut buffer = Vec::new();
        let height = self.slab_rows();
        for top in rows.clone().step_by(height) {
            let slab = self.slab(top..rows.end.min(top + height), 0..self.row_bytes(), &mut buffer);
            dispatch!(level, _ => for row in slab.iter() {
                out.push_packed(row, self.cols());
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::testing::{edgy_length, pattern, views};
    use crate::support::random::Random;

    #[test]
    fn extracted_runs_are_those_of_the_cells() {
        let mut random = Random::new(31);
        for case in 0..300 {
            let rows = 1 + random.below(9);
            let cols = edgy_length(&mut random, [64, 512][case % 2], 1600);
            let bitmap = pattern(&mut random, rows, cols);
            let mut expected = SetRuns::default();
            for row in 0..rows {
                let mut start = 0;
                for col in (0..=cols).filter(|&col| col == cols || !bitmap.get(row, col)) {
                    if start < col {
                        expected.push(start as u32, col as u32);
                    }
                    start = col + 1;
                }
                expected.end_row();
            }
            for grid in views(&bitmap) {
                for (name, level) in simd::levels() {
                    let mut found = SetRuns::default();
                    grid.extract_runs(0..rows, level, &mut found);
                    assert_eq!(found, expected, "{name} case {case}");
                }
            }
        }
    }
}
