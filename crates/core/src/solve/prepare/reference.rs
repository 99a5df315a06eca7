//! Cell by cell, on one thread.

use crate::grid::{Bitmap, Grid};

/// What [`super::Preparer::fill_holes`] must make of the set cells, or of those of one label.
pub fn fill_holes(grid: &Grid<'_>, most_cells: u64) -> Bitmap {
    let (rows, cols) = (grid.rows(), grid.cols());
    let mut filled = Bitmap::from(grid);
    let mut is_done = grid.to_bools();
    for first in 0..rows * cols {
        if std::mem::replace(&mut is_done[first], true) {
            continue;
        }
        let (mut area, mut next, mut touches_border) =
            (vec![(first / cols, first % cols)], 0, false);
        while let Some(&(row, col)) = area.get(next) {
            next += 1;
            let (above, left) = (row.wrapping_sub(1), col.wrapping_sub(1));
            for (row, col) in [(above, col), (row + 1, col), (row, left), (row, col + 1)] {
                if row >= rows || col >= cols {
                    touches_border = true;
                } else if !std::mem::replace(&mut is_done[row * cols + col], true) {
                    area.push((row, col));
                }
            }
        }
        if !touches_border && area.len() as u64 <= most_cells {
            area.into_iter().for_each(|(row, col)| filled.set(row, col, true));
        }
    }
    filled
}

/// What [`super::Preparer::keep_margin`] must make of them.
pub fn keep_margin(grid: &Grid<'_>, rows: usize, cols: usize) -> Bitmap {
    let cells = Bitmap::from(grid);
    let around = |at: usize, margin: usize, length: usize| {
        (at >= margin && margin < length - at).then(|| at - margin..=at + margin)
    };
    Bitmap::from_fn(grid.rows(), grid.cols(), |row, col| {
        let near = around(row, rows, grid.rows()).zip(around(col, cols, grid.cols()));
        near.is_some_and(|(mut rows, cols)| {
            rows.all(|row| cols.clone().all(|col| cells.get(row, col)))
        })
    })
}
