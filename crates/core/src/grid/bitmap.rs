//! A grid that owns its cells.

use std::sync::Arc;

use super::{Grid, Packed, bit, paint};
use crate::support::limits::check_shape;

/// An owned, editable grid of one bit a cell.
///
/// ```
/// # use gridmill_core as gridmill;
/// use gridmill::grid::Bitmap;
///
/// let mut bitmap = Bitmap::from_fn(2, 3, |row, col| row == col);
/// bitmap.set(0, 2, true);
/// assert_eq!(bitmap.grid().count_set(), 3);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bitmap {
    rows: usize,
    cols: usize,
    bits: Vec<u8>,
}

impl Bitmap {
    /// A grid with every cell clear. Panics past 2^31 - 1 cells a side or 2^42 in all.
    pub fn new(rows: usize, cols: usize) -> Self {
        if let Err(error) = check_shape(rows as u64, cols as u64) {
            panic!("{error}");
        }
        Self { rows, cols, bits: vec![0; rows * cols.div_ceil(8)] }
    }

    /// A grid whose cell at each row and column is `is_set(row, col)`.
    pub fn from_fn(rows: usize, cols: usize, mut is_set: impl FnMut(usize, usize) -> bool) -> Self {
        let mut bitmap = Self::new(rows, cols);
        for row in 0..rows {
            let packed = bitmap.row_mut(row);
            (0..cols)
                .for_each(|col| packed[col / 8] |= u8::from(is_set(row, col)) << (7 - col % 8));
        }
        bitmap
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Whether a cell is set. Panics outside the grid.
    pub fn get(&self, row: usize, col: usize) -> bool {
        assert!(row < self.rows && col < self.cols, "cell outside the grid");
        bit(&self.bits[row * self.cols.div_ceil(8)..], col)
    }

    /// Sets or clears a cell. Panics outside the grid.
    pub fn set(&mut self, row: usize, col: usize, set: bool) {
        assert!(row < self.rows && col < self.cols, "cell outside the grid");
        paint(self.row_mut(row), col..col + 1, set);
    }

    /// The view that solvers take.
    pub fn grid(&self) -> Grid<'_> {
        Packed::grid(Arc::new(self.bits.as_slice()), 0, self.rows, self.cols)
    }

    #[doc(hidden)]
    pub fn row_mut(&mut self, row: usize) -> &mut [u8] {
        let stride = self.cols.div_ceil(8);
        &mut self.bits[row * stride..][..stride]
    }
}

impl From<&Grid<'_>> for Bitmap {
    fn from(grid: &Grid<'_>) -> Self {
        let mut bitmap = Self::new(grid.rows(), grid.cols());
        grid.for_each_row(|index, row| {
            let copy = bitmap.row_mut(index);
            copy.copy_from_slice(row);
            paint(copy, grid.cols()..row.len() * 8, false);
        });
        bitmap
    }
}

#[cfg(test)]
mod tests {
    #[test]
    #[should_panic(expected = "past the limit")]
    fn a_side_that_the_kernels_cannot_count_is_refused() {
        super::Bitmap::new(1, 1 << 31);
    }
}
