//! The distance of every cell, down the columns and then along the rows, on one thread.

use super::found::Circle;
use crate::grid::{Bitmap, Grid};

/// What [`super::largest`] must return.
pub fn largest(grid: &Grid<'_>) -> Option<Circle> {
    let bitmap = Bitmap::from(grid);
    let (rows, cols) = (grid.rows(), grid.cols());
    // Each cell's distance to a clear one in its column, inside a clear border.
    let mut depths = vec![vec![0_u64; cols + 2]; rows + 2];
    for row in 1..=rows {
        for col in (1..=cols).filter(|col| bitmap.get(row - 1, col - 1)) {
            depths[row][col] = depths[row - 1][col] + 1;
        }
    }
    for row in (1..=rows).rev() {
        let [own, below] = &mut depths[row..row + 2] else { unreachable!() };
        own.iter_mut().zip(below).for_each(|(depth, below)| *depth = (*depth).min(*below + 1));
    }
    let mut best: Option<Circle> = None;
    for (row, depths) in depths[1..=rows].iter().enumerate() {
        for col in 1..=cols {
            let mut squared = depths[col].pow(2);
            let mut offset = 1;
            while (offset as u64).pow(2) < squared {
                let depth = depths[col - offset].min(depths[col + offset]);
                squared = squared.min(depth.pow(2) + (offset as u64).pow(2));
                offset += 1;
            }
            if squared > best.map_or(0, |best| best.squared) {
                best = Some(Circle { squared, row, col: col - 1 });
            }
        }
    }
    best
}
