//! The same answer, one cell at a time on one thread.

use super::{Outcome, first_lines};
use crate::grid::{Grid, bit};

/// What [`super::solve`] must return.
pub fn solve(grid: &Grid<'_>) -> Outcome {
    let (first_row, first_col) = first_lines(grid);
    let mut odd_cell = None;
    grid.for_each_row(|row, cells| {
        let is_odd =
            |&col: &usize| first_row[0] ^ first_row[col] ^ first_col[row] ^ bit(cells, col);
        odd_cell = odd_cell
            .or_else(|| Some(Outcome::Pattern { row, col: (0..grid.cols()).find(is_odd)? }));
    });
    odd_cell.unwrap_or(match (swaps(&first_col), swaps(&first_row)) {
        (Some(rows), Some(cols)) => Outcome::Swaps { rows, cols },
        _ => Outcome::Balance,
    })
}

/// Tries both alternating lines. Each swap puts two wrong cells right.
fn swaps(line: &[bool]) -> Option<usize> {
    let towards = |first: bool| {
        let wrong = |set: bool| {
            let cells = line.iter().enumerate();
            cells
                .filter(|&(index, &cell)| cell == set && cell != (first ^ (index % 2 == 1)))
                .count()
        };
        (wrong(true) == wrong(false)).then(|| wrong(true))
    };
    [true, false].into_iter().filter_map(towards).min()
}
