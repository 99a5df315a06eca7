//! The largest square of set cells.
//!
//! ```
//! # use gridmill_core as gridmill;
//! use gridmill::grid::Bitmap;
//! use gridmill::square;
//!
//! let bitmap = Bitmap::from_fn(4, 5, |row, col| (row, col) != (0, 1));
//! let found = square::largest(&bitmap.grid()).unwrap();
//! assert_eq!((found.side, found.top, found.left), (3, 0, 2));
//! assert_eq!(square::count(&bitmap.grid()).squares, 33);
//! ```

mod aspect;
pub(crate) mod bitwise;
pub mod reference;
pub(crate) mod remainder;
pub(crate) mod shaped;
#[cfg(test)]
pub(super) mod tests;
pub(crate) mod thin;
mod tiny;
mod wavefront;
pub(crate) mod zones;

use std::cmp::Reverse;

use crate::grid::Grid;
use crate::support::simd;
pub(crate) use aspect::Aspect;

/// Up to this many cells, touching each costs less than setting up a search.
const SMALL_GRID_CELLS: usize = 1 << 20;

/// A square of set cells. Of equally large ones, solvers give the topmost, then the leftmost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Square {
    /// Its height and width.
    pub side: usize,
    /// Its first row.
    pub top: usize,
    /// Its first column.
    pub left: usize,
}

impl Square {
    /// The square of this side whose first cell is at `top` and `left`.
    pub const fn new(side: usize, top: usize, left: usize) -> Self {
        Self { side, top, left }
    }

    /// The number of its cells.
    pub fn area(self) -> u64 {
        self.side as u64 * self.side as u64
    }

    fn transposed(self) -> Self {
        Self { top: self.left, left: self.top, ..self }
    }

    /// Greater for the square that is the better answer.
    fn rank(&self) -> impl Ord + use<> {
        (self.side, Reverse((self.top, self.left)))
    }
}

/// The largest square together with the number of all squares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The largest, unless no cell is set.
    pub largest: Option<Square>,
    /// How many squares of any size hold only set cells.
    pub squares: u64,
}

impl Census {
    fn merged(self, other: Self) -> Self {
        let largest = self.largest.into_iter().chain(other.largest).max_by_key(Square::rank);
        Self { largest, squares: self.squares + other.squares }
    }
}

crate::choices! {
    /// How the largest square is found. All give the same answer.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Algorithm {
        /// Bitwise, unless squares are counted or the grid is small or stored by columns.
        #[default]
        Auto,
        /// The dynamic program over every cell.
        Wavefront,
        /// A search over 64-bit words that skips what cannot hold a larger square.
        Bitwise,
    }
}

/// The largest square, unless no cell is set. Runs on the current rayon pool.
pub fn largest(grid: &Grid<'_>) -> Option<Square> {
    largest_by(grid, Algorithm::Auto)
}

/// [`largest`] with a chosen algorithm.
pub fn largest_by(grid: &Grid<'_>, algorithm: Algorithm) -> Option<Square> {
    if algorithm == Algorithm::Auto && tiny::fits(grid) {
        return tiny::largest(grid, simd::level());
    }
    let is_small = grid.rows() * grid.cols() <= SMALL_GRID_CELLS;
    // The search skips whole rows, and so cannot follow an array in column order.
    let suits_wavefront = is_small || grid.stored_columns().is_some();
    if algorithm == Algorithm::Wavefront || (algorithm == Algorithm::Auto && suits_wavefront) {
        return count(grid).largest;
    }
    bitwise::Search::new(grid, Aspect::SQUARE).largest(1..=usize::MAX)
}

/// The largest square and the number of squares, which takes a pass over every cell.
pub fn count(grid: &Grid<'_>) -> Census {
    if let Some(lines) = thin::Lines::of(grid) {
        return thin::count(&lines, simd::level());
    }
    let columns = grid.stored_columns();
    let swept = columns.as_ref().unwrap_or(grid);
    wavefront::count(swept, columns.is_some(), simd::level(), wavefront::Tiling::of(swept))
}

/// Squares that do not overlap: the largest, then the largest of what is left, and so on.
///
/// Each is searched for when it is asked for, and only near where the ones before were taken.
pub fn greedy<'a>(grid: &Grid<'a>) -> impl Iterator<Item = Square> + use<'a> {
    shaped::greedy(grid, [Some(shaped::Family::SQUARES), None])
        .map(|area| Square::new(area.rows.len(), area.rows.start, area.cols.start))
}
