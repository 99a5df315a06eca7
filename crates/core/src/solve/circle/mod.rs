//! The largest circle of set cells.
//!
//! ```
//! # use gridmill_core as gridmill;
//! use gridmill::circle;
//! use gridmill::grid::Bitmap;
//!
//! let bitmap = Bitmap::from_fn(5, 9, |row, col| (row, col) != (0, 1));
//! let found = circle::largest(&bitmap.grid()).unwrap();
//! assert_eq!((found.squared, found.row, found.col), (9, 2, 4));
//! assert_eq!(found.radius(), 3.0);
//! ```

mod bisect;
mod envelope;
mod erode;
pub mod reference;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use crate::grid::Grid;
use crate::support::simd::{self, Level};

/// The set cell whose centre is farthest from the centre of any clear cell, where all outside the
/// grid is clear. Of equally far ones, solvers give the topmost, then the leftmost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Circle {
    /// The square of that distance, which is exact.
    pub squared: u64,
    /// The row of the cell.
    pub row: usize,
    /// The column of the cell.
    pub col: usize,
}

impl Circle {
    /// The distance to the nearest clear cell.
    pub fn radius(self) -> f64 {
        (self.squared as f64).sqrt()
    }

    /// Greater for the circle that is the better answer.
    #[doc(hidden)]
    pub fn rank(&self) -> impl Ord + use<> {
        (self.squared, Reverse((self.row, self.col)))
    }

    #[doc(hidden)]
    pub fn moved(self, down: usize, right: usize) -> Self {
        Self { row: self.row + down, col: self.col + right, ..self }
    }
}

/// The sizes at which the search changes tack. Tests shrink them.
#[derive(Clone, Copy, Debug)]
struct Thresholds {
    level: Level,
    /// The greatest whole radius that erosion looks for. It is under 63.
    most_eroded: usize,
    /// Rows of centres that one task erodes.
    stripe_rows: usize,
    /// Rows of up to this many words in all are read once, and bisected in memory on one thread.
    held_words: usize,
    /// The least width of the strips that a wide grid is cut into.
    strip_cols: usize,
}

/// The largest circle, unless no cell is set. Runs on the current rayon pool, in memory that
/// follows the grid's width and not its area.
pub fn largest(grid: &Grid<'_>) -> Option<Circle> {
    let thresholds = Thresholds {
        level: simd::level(),
        most_eroded: 40,
        stripe_rows: ((4 << 20) / grid.cols().max(128)).max(256),
        held_words: 32 << 10,
        strip_cols: 1 << 17,
    };
    largest_with(grid, thresholds)
}

fn largest_with(grid: &Grid<'_>, thresholds: Thresholds) -> Option<Circle> {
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
