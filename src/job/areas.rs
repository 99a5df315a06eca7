//! The `square` and `rect` tables.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::grids::{each_grid, flag, settings};
use super::{Rounds, Solver, Takes};
use crate::Result;
use crate::grid::Grid;
use crate::read::bytes::Input;
use crate::read::grids::{GridItem, GridOptions};
use crate::solve::rect::{self, Limits, Rect};
use crate::solve::square::{self, Algorithm};
use crate::write::table::{CORNERS, CRS, Column, Rows};

const SQUARE: [&str; 6] = ["rows", "cols", "side", "area", "top", "left"];
const RECT: [&str; 7] = ["rows", "cols", "height", "width", "area", "top", "left"];

/// The options of [`Job::Square`](super::Job::Square).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SquareOptions {
    /// How files become grids.
    pub grids: GridOptions,
    /// Add the `squares` column.
    pub count: bool,
    /// How the largest square is found. Counting always takes the wavefront.
    pub algorithm: Algorithm,
    /// Give up to this many squares that do not overlap, and a `rank` column.
    pub top: Option<NonZeroUsize>,
    /// Add the corners in map units.
    pub world: bool,
}

/// The options of [`Job::Rect`](super::Job::Rect).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RectOptions {
    /// How files become grids.
    pub grids: GridOptions,
    /// Which rectangles count.
    pub limits: Limits,
    /// Give up to this many rectangles that do not overlap, and a `rank` column.
    pub top: Option<NonZeroUsize>,
    /// Add the corners in map units.
    pub world: bool,
}

/// What sets one table of areas apart from another.
#[derive(Clone, Copy)]
struct Shape {
    is_square: bool,
    count: bool,
    top: Option<NonZeroUsize>,
    world: bool,
}

pub(super) fn known_columns() -> Vec<Column> {
    let shape =
        |is_square| Shape { is_square, count: true, top: Some(NonZeroUsize::MIN), world: true };
    [shape(true).columns(), shape(false).columns()].concat()
}

impl Shape {
    fn columns(self) -> Vec<Column> {
        let own = if self.is_square { &SQUARE[..] } else { &RECT };
        let ints = own
            .iter()
            .copied()
            .chain(self.count.then_some("squares"))
            .chain(self.top.map(|_| "rank"));
        ints.map(Column::int)
            .chain(CORNERS.into_iter().chain([CRS]).filter(|_| self.world))
            .collect()
    }

    fn flags(self) -> [Option<String>; 3] {
        [
            flag(self.count, "--count"),
            self.top.map(|top| format!("--top {top}")),
            flag(self.world, "--world"),
        ]
    }

    /// Writes a row for each of the areas wanted, or one empty answer if there is none.
    fn write(
        self,
        found: impl Iterator<Item = Rect>,
        squares: Option<u64>,
        (item, index): (&GridItem, u64),
        out: &mut Rows,
    ) {
        if self.world && item.georef.is_none() {
            out.warn("it has no map coordinates, so its corners are left empty");
        }
        let mut found = found.take(self.top.map_or(1, usize::from)).fuse();
        let first = found.next();
        for (rank, area) in (1..).zip([first].into_iter().chain(found.map(Some))) {
            let row = if rank == 1 { out.begin(index) } else { out.begin_again(index) };
            row.count(item.grid.rows()).count(item.grid.cols());
            let (height, width) = area.map_or((0, 0), |area| (area.height, area.width));
            if !self.is_square {
                row.count(height);
            }
            row.count(width).count(height * width);
            match area {
                Some(area) => row.count(area.top).count(area.left),
                None => row.null().null(),
            };
            for extra in squares.into_iter().chain(self.top.map(|_| rank)) {
                row.int(extra as i64);
            }
            if let (true, Some(area), Some(georef)) = (self.world, area, &item.georef) {
                for (down, across) in [(0, 0), (0, width), (height, width), (height, 0)] {
                    let [x, y] = georef.corner(area.top + down, area.left + across);
                    row.float(x).float(y);
                }
                row.text(&georef.crs().unwrap_or_default());
            }
            row.end();
        }
    }
}

impl SquareOptions {
    fn shape(&self) -> Shape {
        Shape { is_square: true, count: self.count, top: self.top, world: self.world }
    }
}

impl Solver for SquareOptions {
    fn settings(&self) -> String {
        settings("square", &self.shape().flags(), &self.grids)
    }

    fn takes(&self) -> Takes<'_> {
        Takes::Grids(&self.grids)
    }

    fn columns(&self) -> Vec<Column> {
        self.shape().columns()
    }

    fn solve(self: Arc<Self>, input: Input, empty: Rows) -> Result<Rounds> {
        let (shape, algorithm) = (self.shape(), self.algorithm);
        let sweeps = move |_: &Grid<'_>| {
            shape.top.is_none() && (shape.count || algorithm != Algorithm::Bitwise)
        };
        each_grid(input, &self.grids, empty, sweeps, move |grid, item, index, out| {
            let census = shape.count.then(|| square::count(grid));
            let squares = census.map(|census| census.squares);
            if shape.top.is_some() {
                shape.write(square::greedy(grid).map(Rect::from), squares, (item, index), out);
            } else {
                let largest = census
                    .map_or_else(|| square::largest_by(grid, algorithm), |census| census.largest);
                shape.write(largest.map(Rect::from).into_iter(), squares, (item, index), out);
            }
            Ok(())
        })
    }
}

impl RectOptions {
    fn shape(&self) -> Shape {
        Shape { is_square: false, count: false, top: self.top, world: self.world }
    }
}

impl Solver for RectOptions {
    fn settings(&self) -> String {
        let Limits { min_size: (height, width), aspect } = self.limits;
        let min_size = (height > 1 || width > 1).then(|| format!("--min-size {height}x{width}"));
        let aspect = aspect.map(|(height, width)| format!("--aspect {height}:{width}"));
        settings("rect", &[&[min_size, aspect][..], &self.shape().flags()].concat(), &self.grids)
    }

    fn takes(&self) -> Takes<'_> {
        Takes::Grids(&self.grids)
    }

    fn columns(&self) -> Vec<Column> {
        self.shape().columns()
    }

    fn solve(self: Arc<Self>, input: Input, empty: Rows) -> Result<Rounds> {
        let (shape, limits) = (self.shape(), self.limits);
        let sweeps =
            move |grid: &Grid<'_>| shape.top.is_none() && rect::sweeps_columns(grid, limits);
        each_grid(input, &self.grids, empty, sweeps, move |grid, item, index, out| {
            shape.write(rect::greedy(grid, limits), None, (item, index), out);
            Ok(())
        })
    }
}
