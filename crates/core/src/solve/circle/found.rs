//! A circle, and its cells.

use std::cmp::Reverse;

use crate::grid::Area;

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
    /// Any circle is better.
    pub(super) const NONE: Self = Self { squared: 0, row: 0, col: 0 };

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

    /// The largest circle of an area whose cells are all set, with none set beside it.
    pub(crate) fn within(area: &Area) -> Self {
        let reach = (area.rows.len().min(area.cols.len()) - 1) / 2;
        let squared = (reach as u64 + 1).pow(2);
        Self { squared, row: area.rows.start + reach, col: area.cols.start + reach }
    }

    /// Each row of its cells: those that are nearer to its centre than its radius.
    pub(crate) fn row_areas(self) -> impl Iterator<Item = Area> {
        let reach = move |down: usize| (self.squared - 1 - (down as u64).pow(2)).isqrt() as usize;
        (self.row - reach(0)..=self.row + reach(0)).map(move |row| {
            let across = reach(row.abs_diff(self.row));
            Area { rows: row..row + 1, cols: self.col - across..self.col + across + 1 }
        })
    }

    /// True of all that share a cell with it, and of some that only come near.
    pub(super) fn may_overlap(self, other: Self) -> bool {
        let apart = [self.row.abs_diff(other.row), self.col.abs_diff(other.col)].map(|n| n as u64);
        let apart = apart[0].pow(2) + apart[1].pow(2);
        // The first test spares most of the roots: (a + b)^2 is at most 2 (a^2 + b^2).
        apart < 2 * (self.squared + other.squared)
            && apart < (self.squared.isqrt() + other.squared.isqrt() + 2).pow(2)
    }
}
