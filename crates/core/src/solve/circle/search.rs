//! The largest circle of a grid: erosion first, then bisection, in strips if the grid is very wide.

use super::found::Circle;
use super::thresholds::Thresholds;
use super::{bisect, erode};
use crate::grid::Grid;

/// The largest circle, unless no cell is set. Runs on the current rayon pool, in memory that
/// follows the grid's width and not its area.
pub fn largest(grid: &Grid<'_>) -> Option<Circle> {
    largest_with(grid, Thresholds::of(grid))
}

pub(super) fn largest_with(grid: &Grid<'_>, thresholds: Thresholds) -> Option<Circle> {
    if grid.rows() == 0 || grid.cols() == 0 {
        return None;
    }
    let solve = |grid: &Grid<'_>| {
        erode::largest(grid, thresholds)
            .unwrap_or_else(|erode::TooLarge| bisect::largest(grid, thresholds))
    };
    // No circle is wider than the grid is high, so each lies whole in one of these strips. One
    // that a strip cuts only looks smaller.
    let overlap = (grid.rows() + 2).next_multiple_of(8);
    let step = thresholds.strip_cols.max(2 * overlap);
    if grid.cols() <= step + overlap {
        return solve(grid);
    }
    (0..grid.cols())
        .step_by(step)
        .take_while(|_| !grid.stopped())
        .filter_map(|left| {
            let strip = grid.window(0..grid.rows(), left..left + step + overlap);
            Some(solve(&strip)?.moved(0, left))
        })
        .max_by_key(Circle::rank)
}
