//! The largest axis-aligned rectangle of set cells.
//!
//! ```
//! use gridmill::grid::Bitmap;
//! use gridmill::rect::{self, Limits};
//!
//! let bitmap = Bitmap::from_fn(4, 8, |row, col| row < 2 || col < 3);
//! let found = rect::largest(&bitmap.grid()).unwrap();
//! assert_eq!((found.height, found.width), (2, 8));
//!
//! let tall = rect::largest_within(&bitmap.grid(), Limits::default().min_size(3, 1)).unwrap();
//! assert_eq!((tall.height, tall.width), (4, 3));
//! ```

mod goal;
pub mod reference;
mod stripes;
mod sweep;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::num::NonZeroUsize;

use crate::grid::{Area, Grid};
use crate::solve::square::{Aspect, Square, bitwise};
use crate::support::simd;

/// A rectangle of set cells. Of equally large ones, solvers give the topmost, then the leftmost,
/// then the one with the fewest rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rect {
    /// The number of its rows.
    pub height: usize,
    /// The number of its columns.
    pub width: usize,
    /// Its first row.
    pub top: usize,
    /// Its first column.
    pub left: usize,
}

impl Rect {
    /// The number of its cells.
    pub fn area(self) -> u64 {
        self.height as u64 * self.width as u64
    }

    /// Greater for the rectangle that is the better answer.
    fn rank(&self) -> impl Ord + use<> {
        (self.area(), Reverse((self.top, self.left, self.height)))
    }

    fn transposed(self) -> Self {
        Self { height: self.width, width: self.height, top: self.left, left: self.top }
    }

    pub(crate) fn cells(self) -> Area {
        Area { rows: self.top..self.top + self.height, cols: self.left..self.left + self.width }
    }
}

impl From<Square> for Rect {
    fn from(Square { side, top, left }: Square) -> Self {
        Self { height: side, width: side, top, left }
    }
}

/// Which rectangles count. By default all do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub(crate) min_size: (usize, usize),
    /// In lowest terms.
    pub(crate) aspect: Option<(usize, usize)>,
}

impl Limits {
    /// Only those with at least this many rows and columns.
    pub fn min_size(self, height: usize, width: usize) -> Self {
        Self { min_size: (height, width), ..self }
    }

    /// Only those whose height is to their width exactly as given.
    pub fn aspect(self, height: NonZeroUsize, width: NonZeroUsize) -> Self {
        let (mut divisor, mut rest) = (height.get(), width.get());
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Self { aspect: Some((height.get() / divisor, width.get() / divisor)), ..self }
    }
}

/// The largest rectangle, unless no cell is set. Runs on the current rayon pool.
pub fn largest(grid: &Grid<'_>) -> Option<Rect> {
    largest_within(grid, Limits::default())
}

/// The largest rectangle within the limits, if there is any.
pub fn largest_within(grid: &Grid<'_>, limits: Limits) -> Option<Rect> {
    greedy(grid, limits).next()
}

/// Whether [`largest_within`] would read the grid column by column.
#[cfg(feature = "batch")]
pub(crate) fn sweeps_columns(grid: &Grid<'_>, limits: Limits) -> bool {
    limits.aspect.is_none() && stripes::Split::of(grid).transposed
}

/// Rectangles that do not overlap: the largest, then the largest of what is left, and so on.
pub fn greedy<'a>(grid: &Grid<'a>, limits: Limits) -> impl Iterator<Item = Rect> + use<'a> {
    let Limits { min_size, aspect } = limits;
    // A fixed shape has one free number, as a square has, so the square search finds it.
    let mut shaped = aspect.map(|(height, width)| {
        let aspect = Aspect { height, width };
        let scaled = move |Square { side, top, left }| Rect {
            height: side * height,
            width: side * width,
            top,
            left,
        };
        bitwise::greedy(grid, aspect, aspect.least_side(min_size)).map(scaled)
    });
    let (grid, mut taken) = (grid.clone(), Vec::new());
    std::iter::from_fn(move || {
        if let Some(shaped) = &mut shaped {
            return shaped.next();
        }
        let found = {
            let rest = grid.without(&taken);
            stripes::largest(&rest, min_size, simd::level(), stripes::Split::of(&rest))?
        };
        taken.push(found.cells());
        Some(found)
    })
}
