//! A grid cut into pieces of like size, for passes that look at every cell once.

use std::ops::Range;

use rayon::prelude::*;

/// Blocks of whole rows or, when one row is too long, parts of single rows.
#[derive(Clone, Copy)]
pub struct Pieces {
    rows: usize,
    row_bytes: usize,
    size: usize,
    height: usize,
    across: usize,
}

impl Pieces {
    /// Of about `size` bytes, but of no fewer rows than are `worth` fetching together.
    pub fn new(rows: usize, row_bytes: usize, size: usize, worth: usize) -> Self {
        let worth = worth.max(1);
        let size = if worth > 1 { size.max(row_bytes) } else { size };
        let height = (size / row_bytes.max(1)).max(worth);
        Self { rows, row_bytes, size, height, across: row_bytes.div_ceil(size) }
    }

    pub fn len(&self) -> usize {
        self.rows.div_ceil(self.height) * self.across
    }

    pub fn par_iter(self) -> impl IndexedParallelIterator<Item = (Range<usize>, Range<usize>)> {
        (0..self.len()).into_par_iter().map(move |index| self.get(index))
    }

    /// The rows and packed bytes of a piece. Pieces are numbered in row-major order.
    pub fn get(&self, index: usize) -> (Range<usize>, Range<usize>) {
        let (top, first) = (index / self.across * self.height, index % self.across * self.size);
        (top..self.rows.min(top + self.height), first..self.row_bytes.min(first + self.size))
    }
}
