//! The picture that goes with each outcome of `chess`.

use gridmill_core::grid::Grid;
use gridmill_core::solve::chess::{self, Outcome};

use super::grid_chess::{before_and_after, broken_pattern, unbalanced};
use crate::Result;

pub(crate) fn answer(grid: &Grid<'_>) -> Result<Vec<u8>> {
    let order = |length: usize, swaps: &[(usize, usize)]| {
        let mut order: Vec<_> = (0..length).collect();
        swaps.iter().for_each(|&(first, second)| order.swap(first, second));
        order
    };
    let is_uneven = |line: Grid<'_>| chess::solve(&line) == Outcome::Balance;
    match chess::solve(grid) {
        Outcome::Swaps { .. } => {
            let plan = chess::plan(grid);
            before_and_after(grid, &order(grid.rows(), &plan.rows), &order(grid.cols(), &plan.cols))
        }
        Outcome::Pattern { row, col } => broken_pattern(grid, row, col),
        _ => unbalanced(
            grid,
            is_uneven(grid.corner(1, usize::MAX)),
            is_uneven(grid.corner(usize::MAX, 1)),
        ),
    }
}
