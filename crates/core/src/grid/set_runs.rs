//! Rows as the stretches of columns that are set.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*, u8x64, u32x8};

use super::Grid;
use crate::support::simd::{self, Level};

/// Bytes that are tested together for holding no edge.
const CHUNK: usize = 64;
/// How far ahead cells are fetched. The branch on each chunk keeps the processor from doing that.
const PREFETCH_BYTES: usize = 2048;

/// For each byte, the places of its set cells from the left.
static SET_CELLS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (byte, cell) = (index / 8, index % 8);
        if byte & 0x80 >> cell != 0 {
            table[byte][(byte >> (8 - cell)).count_ones() as usize] = cell as u32;
        }
        index += 1;
    }
    table
};

/// Consecutive rows of a grid, each as its runs of set cells.
///
/// A run is `[start, end)`. Within a row runs are in order, not empty, and never touch.
#[derive(Clone, Debug, Default)]
pub struct SetRuns {
    /// The start and the end of each run in turn, and then room. Writing a few edges too many into
    /// that room costs less than counting them first.
    edges: Vec<u32>,
    used: usize,
    /// For each finished row, the number of edges up to its end.
    row_ends: Vec<usize>,
}

impl PartialEq for SetRuns {
    fn eq(&self, other: &Self) -> bool {
        self.row_ends == other.row_ends && self.edges[..self.used] == other.edges[..other.used]
    }
}

impl SetRuns {
    /// Adds a run to the unfinished row, after a gap.
    #[inline]
    pub fn push(&mut self, start: u32, end: u32) {
        *self.room() = [start, end];
        self.used += 2;
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.row_ends.push(self.used);
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[[u32; 2]] {
        self.rows(index..index + 1)
    }

    /// The runs of one row after another.
    #[inline]
    pub(crate) fn rows(&self, indices: Range<usize>) -> &[[u32; 2]] {
        let start = indices.start.checked_sub(1).map_or(0, |above| self.row_ends[above]);
        self.edges[start..self.row_ends[indices.end - 1]].as_chunks().0
    }

    /// The number of runs in all rows.
    pub(crate) fn len(&self) -> usize {
        self.used / 2
    }

    /// Places for the next edges.
    #[inline(always)]
    fn room<const EDGES: usize>(&mut self) -> &mut [u32; EDGES] {
        if self.edges.len() < self.used + EDGES {
            self.grow(EDGES);
        }
        self.edges[self.used..].first_chunk_mut().expect("there is room now")
    }

    #[cold]
    fn grow(&mut self, edges: usize) {
        self.edges.resize(self.used + edges + (self.used / 2).min(1 << 16), 0);
    }

    pub fn clear(&mut self) {
        self.used = 0;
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
    pub(crate) fn push_packed(&mut self, row: &[u8], cols: usize) {
        self.push_packed_with(simd::level(), row, cols);
    }

    #[inline(never)]
    fn push_packed_with(&mut self, level: Level, row: &[u8], cols: usize) {
        let whole = cols / 8;
        // The last byte has a clear cell past the row's end, which closes its last run.
        let last = row.get(whole).map_or(0, |last| last & !(0xff >> (cols % 8)));
        let padded = |first: usize| {
            let (mut bytes, own) = ([0; CHUNK + 1], &row[first..whole.min(first + CHUNK)]);
            bytes[0] = first.checked_sub(1).map_or(0, |before| row[before]);
            bytes[1..=own.len()].copy_from_slice(own);
            if own.len() < CHUNK {
                bytes[own.len() + 1] = last;
            }
            bytes
        };
        dispatch!(level, simd => {
            self.push_edges(simd, &padded(0), 0);
            if whole >= CHUNK {
                let mut first = CHUNK;
                while let Some(bytes) = row[first - 1..whole].first_chunk() {
                    simd::prefetch(row, first + PREFETCH_BYTES);
                    self.push_edges(simd, bytes, 8 * first);
                    first += CHUNK;
                }
                self.push_edges(simd, &padded(first), 8 * first);
            }
        });
        self.end_row();
    }

    /// Adds the column of each cell that differs from the one on its left, in a chunk that starts at
    /// `col`. The first of the `bytes` is the one before the chunk.
    #[inline(always)]
    fn push_edges<S: Simd>(&mut self, simd: S, bytes: &[u8; CHUNK + 1], col: usize) {
        let (before, own) =
            (u8x64::from_slice(simd, &bytes[..CHUNK]), u8x64::from_slice(simd, &bytes[1..]));
        // A byte without an edge is 0 after a clear cell, and 255 after a set one.
        let mut with_edges = !(own + (before & 1)).simd_eq(0).to_bitmask();
        if with_edges == 0 {
            return;
        }
        let changes: [u8; CHUNK] = (own ^ (own >> 1 | before << 7)).into();
        let (out, mut count) = (self.room::<{ 8 * CHUNK + 8 }>(), 0);
        while with_edges != 0 {
            let byte = with_edges.trailing_zeros() as usize;
            with_edges &= with_edges - 1;
            let changes = changes[byte];
            let edges =
                u32x8::from_slice(simd, &SET_CELLS[usize::from(changes)]) + (col + 8 * byte) as u32;
            // The remainder changes nothing, and spares a check of the index.
            edges.store_slice(&mut out[count % (8 * CHUNK)..][..8]);
            count += changes.count_ones() as usize;
        }
        self.used += count;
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
            slab.iter().for_each(|row| out.push_packed_with(level, row, self.cols()));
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
