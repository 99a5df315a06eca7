//! Rows as 64-bit words, the first cell in the top bit.

use std::ops::Range;

use super::Grid;

/// Some words of some rows, each row between two clear words. Cells past the grid's last column
/// are clear.
#[derive(Default)]
pub(crate) struct WordRows {
    rows: Range<usize>,
    /// Words of a row, with the two round it.
    stride: usize,
    words: Vec<u64>,
    packed: Vec<u8>,
}

impl WordRows {
    /// Replaces what is held. `words` must start inside the grid, and may end past it.
    #[inline(always)]
    pub fn load(&mut self, grid: &Grid<'_>, rows: Range<usize>, words: Range<usize>) {
        self.rows = rows.clone();
        self.stride = words.len() + 2;
        self.words.resize(rows.len() * self.stride, 0);
        let bytes = 8 * words.start..grid.row_bytes().min(8 * words.end);
        let cells = (grid.cols() - 64 * words.start).min(64 * words.len());
        let height = batch_rows(grid, &words);
        for (top, out) in
            rows.clone().step_by(height).zip(self.words.chunks_mut(height * self.stride))
        {
            let slab = grid.slab(top..rows.end.min(top + height), bytes.clone(), &mut self.packed);
            for (row, out) in slab.iter().zip(out.chunks_mut(self.stride)) {
                let (whole, rest) = row.split_at(cells / 64 * 8);
                let (body, tail) = out[1..].split_at_mut(cells / 64);
                for (word, &bytes) in body.iter_mut().zip(whole.as_chunks().0) {
                    *word = u64::from_be_bytes(bytes);
                }
                tail[0] = first_word(rest) & !(u64::MAX >> (cells % 64));
                tail[1..].fill(0);
                out[0] = 0;
            }
        }
    }

    pub fn rows(&self) -> &Range<usize> {
        &self.rows
    }

    /// A row that is held, with the clear word on either side.
    #[inline(always)]
    pub fn padded(&self, row: usize) -> &[u64] {
        &self.words[(row - self.rows.start) * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.padded(row)[1..self.stride - 1]
    }
}

/// How many rows of these words to read at a time.
pub(crate) fn batch_rows(grid: &Grid<'_>, words: &Range<usize>) -> usize {
    let bytes = grid.row_bytes().min(8 * words.len()).max(1);
    ((32 << 10) / bytes.max(24)).max(grid.source().rows_per_fill(bytes)).max(1)
}

/// The first 64 cells of packed bytes. Cells past their end are clear.
#[inline(always)]
pub(crate) fn first_word(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&eight) => u64::from_be_bytes(eight),
        None => bytes.iter().rev().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56),
    }
}

/// The 64 cells that start `shift` cells into `first`, where `shift` is under 64.
#[inline(always)]
pub(crate) fn straddle(first: u64, second: u64, shift: usize) -> u64 {
    first << shift | second >> 1 >> (63 - shift)
}

/// Whether no cell is set. It has no early exit, so that it is done in vectors.
#[inline(always)]
pub(crate) fn all_clear(words: &[u64]) -> bool {
    words.iter().fold(0, |any, word| any | word) == 0
}

/// Clears the cells that are clear in `other`.
#[inline(always)]
pub(crate) fn intersect(words: &mut [u64], other: &[u64]) {
    words.iter_mut().zip(other).for_each(|(word, other)| *word &= other);
}

/// The columns of the set cells of a word, from the left.
#[inline(always)]
pub(crate) fn set_bits(word: u64) -> impl Iterator<Item = usize> {
    let mut pending = word.reverse_bits();
    (0..word.count_ones()).map(move |_| {
        let bit = pending.trailing_zeros();
        pending &= pending - 1;
        bit as usize
    })
}
