//! The textbook dynamic program, one cell at a time on one thread.

use super::{Census, Square};
use crate::grid::{Grid, bit};

/// What [`super::count`] must return.
pub fn count(grid: &Grid<'_>) -> Census {
    let mut census = Census::default();
    let mut best = 0;
    // The side of the largest square that ends at each cell of the row above.
    let mut above = vec![0u32; grid.cols()];
    grid.for_each_row(|row, cells| {
        let (mut left, mut diagonal) = (0, 0);
        for (col, above) in above.iter_mut().enumerate() {
            left = (left.min(diagonal.min(*above)) + 1) * u32::from(bit(cells, col));
            diagonal = std::mem::replace(above, left);
            census.squares += u64::from(left);
            if left > best {
                best = left;
                let side = left as usize;
                census.largest = Some(Square { side, top: row + 1 - side, left: col + 1 - side });
            }
        }
    });
    census
}
