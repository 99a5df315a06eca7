//! The largest axis-aligned rectangle of set cells.
//!
//! ```
//! # use gridmill_core as gridmill;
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

mod branch;
mod chains;
mod goal;
mod later;
mod min_sizes;
pub mod reference;
pub(crate) mod rooms;
mod stripes;
mod sweep;
#[cfg(test)]
mod tests;
mod thin;
mod tiny;
mod zoned;

use std::cmp::Reverse;
use std::num::NonZeroUsize;

use crate::grid::{Area, Grid};
use crate::solve::square::bitwise::pyramid::Pyramid;
use crate::solve::square::shaped::{self, Families, Family};
use crate::solve::square::thin::Lines;
use crate::solve::square::{Aspect, Square};
use crate::support::simd;
use branch::{Branching, Budget};
use later::LaterRects;
use min_sizes::MinSizes;
use stripes::{Oriented, Split};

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
    /// The rectangle of this size whose first cell is at `top` and `left`.
    #[inline]
    pub const fn new(height: usize, width: usize, top: usize, left: usize) -> Self {
        Self { height, width, top, left }
    }

    /// The number of its cells.
    #[inline]
    pub fn area(self) -> u64 {
        self.height as u64 * self.width as u64
    }

    /// Greater for the rectangle that is the better answer.
    #[inline]
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        (self.area(), Reverse((self.top, self.left, self.height)))
    }

    fn transposed_if(self, transposed: bool) -> Self {
        if transposed { Self::new(self.width, self.height, self.left, self.top) } else { self }
    }

    fn of_cells(Area { rows, cols }: Area) -> Self {
        Self::new(rows.len(), cols.len(), rows.start, cols.start)
    }

    #[doc(hidden)]
    #[inline]
    pub fn cells(self) -> Area {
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
    #[doc(hidden)]
    pub min_size: (usize, usize),
    /// In lowest terms.
    #[doc(hidden)]
    pub aspect: Option<(usize, usize)>,
    #[doc(hidden)]
    pub either_way: bool,
    #[doc(hidden)]
    pub loose: bool,
    /// What `min_size` becomes when turned, if that is not simply its width and height.
    turned_min_size: Option<(usize, usize)>,
}

impl Limits {
    /// Only those with at least this many rows and columns.
    pub fn min_size(self, height: usize, width: usize) -> Self {
        Self { min_size: (height, width), ..self }
    }

    /// Only those whose height is to their width as given: exactly, unless [`Self::loose`].
    pub fn aspect(self, height: NonZeroUsize, width: NonZeroUsize) -> Self {
        let (mut divisor, mut rest) = (height.get(), width.get());
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Self { aspect: Some((height.get() / divisor, width.get() / divisor)), ..self }
    }

    /// Whether the minimum size and the aspect may also be met with both turned by a right angle.
    ///
    /// ```
    /// # use gridmill_core as gridmill;
    /// use gridmill::grid::Bitmap;
    /// use gridmill::rect::{self, Limits, Rect};
    ///
    /// let bitmap = Bitmap::from_fn(3, 8, |_, _| true);
    /// let tall = Limits::default().min_size(5, 2);
    /// assert_eq!(rect::largest_within(&bitmap.grid(), tall), None);
    /// let turned = rect::largest_within(&bitmap.grid(), tall.either_way(true));
    /// assert_eq!(turned, Some(Rect::new(3, 8, 0, 0)));
    /// ```
    pub fn either_way(self, either_way: bool) -> Self {
        Self { either_way, ..self }
    }

    /// Whether the aspect is met to the nearest cell: the longer side is any length, and the
    /// shorter is what the ratio gives, with halves rounded up. Without an aspect it does nothing.
    pub fn loose(self, loose: bool) -> Self {
        Self { loose, ..self }
    }

    /// The least rows and columns of a turned rectangle, under [`Self::either_way`]. A size in map
    /// units is turned before it is rounded to cells, and the cells need not be square.
    #[doc(hidden)]
    pub fn turned_min_size(self, height: usize, width: usize) -> Self {
        Self { turned_min_size: Some((height, width)), ..self }
    }

    #[inline]
    pub(crate) fn allow_all(&self) -> bool {
        self.aspect.is_none() && self.min_size.0 <= 1 && self.min_size.1 <= 1
    }

    /// The height and width of the best rectangle in a box of this size whose cells are all set.
    pub(crate) fn largest_size_in(self, height: usize, width: usize) -> Option<(usize, usize)> {
        let Some(families) = self.families() else {
            let min_sizes = self.both_ways().map(|way| way.min_size);
            return MinSizes::within(min_sizes, height, width).map(|_| (height, width));
        };
        let sizes = families.into_iter().flatten().filter_map(|Family { aspect, least_side }| {
            let side = aspect.most_side((height, width));
            (side >= least_side).then(|| aspect.size(side))
        });
        sizes.max_by_key(|&(height, width)| Rect::new(height, width, 0, 0).rank())
    }

    /// The limits as given, and then turned if they may be, or else as given again.
    fn both_ways(self) -> [Self; 2] {
        let turn = |(height, width)| (width, height);
        let min_size = self.turned_min_size.unwrap_or(turn(self.min_size));
        let turned = Self { min_size, aspect: self.aspect.map(turn), ..self };
        [self, if self.either_way { turned } else { self }]
    }

    fn min_sizes(self, grid: &Grid<'_>) -> Option<MinSizes> {
        MinSizes::within(self.both_ways().map(|way| way.min_size), grid.rows(), grid.cols())
    }

    /// A fixed aspect leaves one free number, as a square has, so the square search finds it.
    fn families(self) -> Option<Families> {
        let [given, turned] = self.both_ways().map(|way| {
            let (height, width) = way.aspect?;
            let aspect = Aspect { height, width, loose: way.loose };
            Some(Family { aspect, least_side: aspect.least_side(way.min_size) })
        });
        given.is_some().then(|| [given, turned.filter(|_| turned != given)])
    }
}

/// The largest rectangle, unless no cell is set. Runs on the current rayon pool.
pub fn largest(grid: &Grid<'_>) -> Option<Rect> {
    largest_within(grid, Limits::default())
}

/// The largest rectangle within the limits, if there is any.
pub fn largest_within(grid: &Grid<'_>, limits: Limits) -> Option<Rect> {
    match limits.families() {
        Some(families) => shaped::largest(grid, families).map(Rect::of_cells),
        None => free_largest(grid, limits.min_sizes(grid)?, &mut None),
    }
}

/// Whether [`largest_within`] would read the grid column by column.
#[doc(hidden)]
pub fn sweeps_columns(grid: &Grid<'_>, limits: Limits) -> bool {
    limits.aspect.is_none() && Split::of(grid).transposed
}

/// Rectangles that do not overlap: the largest, then the largest of what is left, and so on.
///
/// Each is searched for when it is asked for, and only near where the ones before were taken.
pub fn greedy<'a>(grid: &Grid<'a>, limits: Limits) -> impl Iterator<Item = Rect> + use<'a> {
    let families = limits.families();
    let shaped = families.map(|families| shaped::greedy(grid, families).map(Rect::of_cells));
    let min_sizes = limits.min_sizes(grid).filter(|_| families.is_none());
    let free = min_sizes.map(|min_sizes| free_greedy(grid.clone(), min_sizes));
    shaped.into_iter().flatten().chain(free.into_iter().flatten())
}

/// Those of any aspect. Nothing is set up for the later ones until they are asked for.
fn free_greedy(grid: Grid<'_>, min_sizes: MinSizes) -> impl Iterator<Item = Rect> {
    let mut branched = None;
    let mut later = None;
    let mut last = None;
    let next = move || {
        last = match last {
            None => free_largest(&grid, min_sizes, &mut branched),
            Some(last) => later
                .get_or_insert_with(|| {
                    let split =
                        if branched.is_some() { Split::of(&grid) } else { Split::for_zones(&grid) };
                    let view = Oriented::new(&grid, min_sizes, simd::level(), split);
                    Box::new(LaterRects::new(view, branched.take(), last))
                })
                .after(last),
        };
        last
    };
    std::iter::from_fn(next).fuse()
}

/// The largest of any aspect. If branching found it, what later searches can use is in `branched`.
fn free_largest(
    grid: &Grid<'_>,
    min_sizes: MinSizes,
    branched: &mut Option<(Pyramid, Budget)>,
) -> Option<Rect> {
    if tiny::fits(grid) {
        return tiny::largest(grid, min_sizes);
    }
    if let Some(lines) = Lines::of(grid) {
        return thin::largest(&lines, min_sizes);
    }
    let swept = Oriented::new(grid, min_sizes, simd::level(), Split::of(grid));
    // Rows that are too long for the sweep are not for branching, which can read them as stored.
    let upright = Oriented::new(grid, min_sizes, swept.level, Split::UPRIGHT);
    let keeps_rows = grid.stored_columns().is_none() && branch::suits(grid);
    let view = if keeps_rows { &upright } else { &swept };
    let cells = &view.grid;
    if !branch::suits(cells) {
        return swept.sweep(None, 0);
    }
    let pyramid = Pyramid::new(cells.rows(), 0..cells.row_bytes(), Pyramid::block_rows_for(cells));
    let budget = Budget::against_sweep(cells);
    let branching = Branching::new(view, &pyramid, &budget, 1);
    branching.search_all(branching.stripe_rows());
    let best = branching.best();
    if branching.gave_up() && !grid.stopped() {
        drop(pyramid);
        return swept.sweep(best, budget.chain_work(&swept.grid));
    }
    if view.transposed == swept.transposed {
        *branched = Some((pyramid, budget));
    }
    best
}
