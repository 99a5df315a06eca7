//! The solvers, on one array or on each of its parts.

use std::num::NonZeroUsize;

use gridmill::chess::{self, Outcome};
use gridmill::circle;
use gridmill::fit::{Finder, Placement, Query, Tiling};
use gridmill::rect::{self, Limits, Rect};
use gridmill::square::{self, Square};
use gridmill::trim::bounding_box;
use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

use crate::errors::raise;
use crate::view::{PartName, Split, Subject, View};

/// An answer for each part, or one for the whole array.
pub(crate) type Answers<T> = PyResult<Vec<(PartName, T)>>;

/// The side, top and left of each square, and the count of all squares.
type Squares = (Vec<(usize, usize, usize)>, Option<u64>);

#[pyfunction]
pub(crate) fn squares(
    py: Python<'_>,
    view: View<'_>,
    split: Option<Split>,
    top: usize,
    count: bool,
) -> Answers<Squares> {
    view.solve_each(py, split, |subject| {
        let census = count.then(|| match subject {
            Subject::Whole(grid) => square::count(grid),
            Subject::Part(part) => part.census(),
        });
        let found: Vec<Square> = match (subject, census) {
            (_, Some(census)) if top == 1 => census.largest.into_iter().collect(),
            (Subject::Whole(grid), _) if top == 1 => square::largest(grid).into_iter().collect(),
            (Subject::Whole(grid), _) => square::greedy(grid).take(top).collect(),
            (Subject::Part(part), _) => part.squares().take(top).collect(),
        };
        let found = found.iter().map(|square| (square.side, square.top, square.left));
        (found.collect(), census.map(|census| census.squares))
    })
}

/// The least size, the aspect, and whether they hold either way and loosely.
type Shapes = ([usize; 2], Option<[NonZeroUsize; 2]>, bool, bool);

fn limits(([height, width], aspect, either_way, loose): Shapes) -> Limits {
    let limits = Limits::default().min_size(height, width).either_way(either_way).loose(loose);
    aspect.map_or(limits, |[height, width]| limits.aspect(height, width))
}

/// The height, width, top and left of each rectangle.
#[pyfunction]
pub(crate) fn rectangles(
    py: Python<'_>,
    view: View<'_>,
    split: Option<Split>,
    top: usize,
    shapes: Shapes,
) -> Answers<Vec<(usize, usize, usize, usize)>> {
    let limits = limits(shapes);
    view.solve_each(py, split, |subject| {
        let found: Vec<Rect> = match subject {
            Subject::Whole(grid) if top == 1 => {
                rect::largest_within(grid, limits).into_iter().collect()
            }
            Subject::Whole(grid) => rect::greedy(grid, limits).take(top).collect(),
            Subject::Part(part) => part.rects(limits).take(top).collect(),
        };
        found.iter().map(|rect| (rect.height, rect.width, rect.top, rect.left)).collect()
    })
}

/// The height, width, top and left of the box of the set cells.
#[pyfunction]
pub(crate) fn bounding_boxes(
    py: Python<'_>,
    view: View<'_>,
    split: Option<Split>,
) -> Answers<Option<(usize, usize, usize, usize)>> {
    view.solve_each(py, split, |subject| match subject {
        Subject::Whole(grid) => bounding_box(grid).map(|it| (it.height, it.width, it.top, it.left)),
        Subject::Part(part) => Some(part.extent()).map(|it| (it.height, it.width, it.top, it.left)),
    })
}

/// The squared radius, row and column.
#[pyfunction]
pub(crate) fn circles(
    py: Python<'_>,
    view: View<'_>,
    split: Option<Split>,
) -> Answers<Option<(u64, usize, usize)>> {
    view.solve_each(py, split, |subject| {
        let found = match subject {
            Subject::Whole(grid) => circle::largest(grid),
            Subject::Part(part) => part.circle(),
        };
        found.map(|circle| (circle.squared, circle.row, circle.col))
    })
}

/// `gridmill._fit.Window`: the window, and which of its places count.
#[derive(FromPyObject)]
pub(crate) struct Window {
    size: [usize; 2],
    stride: [usize; 2],
    /// The decimal as it was written.
    share: String,
    either_way: bool,
    pack: bool,
    cover: bool,
}

impl Window {
    fn query(&self) -> gridmill::Result<Query> {
        let query = Query::new(self.size[0], self.size[1])?
            .stride(self.stride[0], self.stride[1])?
            .share(self.share.parse()?);
        Ok(if self.either_way { query.either_way() } else { query })
    }

    /// `None` if every place counts.
    fn tiling<'g>(&self, finder: &Finder<'g>) -> PyResult<Option<Tiling<'g>>> {
        if self.cover {
            return finder.cover().map(Some).map_err(raise);
        }
        Ok(self.pack.then(|| finder.pack()))
    }

    /// The numbers of a place in the result: its top and left, then its size if that can differ.
    fn numbers(&self) -> usize {
        if self.either_way { 4 } else { 2 }
    }

    fn collect(&self, places: impl Iterator<Item = Placement>) -> PyResult<Vec<i64>> {
        numbers_of(places.map(|it| [it.top, it.left, it.height, it.width]), self.numbers())
    }
}

/// The first `width` numbers of each place, in one list. Too many places raise `MemoryError`.
pub(crate) fn numbers_of<const N: usize>(
    places: impl Iterator<Item = [usize; N]>,
    width: usize,
) -> PyResult<Vec<i64>> {
    let mut numbers = Vec::new();
    for place in places {
        numbers.try_reserve(width).map_err(|_| {
            PyMemoryError::new_err("no memory for every place: give stride, sample or count")
        })?;
        numbers.extend(place.into_iter().take(width).map(|number| number as i64));
    }
    numbers.shrink_to_fit();
    Ok(numbers)
}

/// Turns each part's list from [`numbers_of`] into an array with a row for each place.
pub(crate) fn as_arrays(
    py: Python<'_>,
    answers: Vec<(PartName, PyResult<Vec<i64>>)>,
    width: usize,
) -> Answers<Bound<'_, PyArray2<i64>>> {
    let as_array = |(name, numbers): (PartName, PyResult<Vec<i64>>)| {
        let numbers = numbers?;
        let shape = [numbers.len() / width, width];
        Ok((name, numbers.into_pyarray(py).reshape(shape)?))
    };
    answers.into_iter().map(as_array).collect()
}

fn finder<'g>(subject: Subject<'_, 'g>, query: Query) -> Finder<'g> {
    match subject {
        Subject::Whole(grid) => Finder::new(grid, query),
        Subject::Part(part) => Finder::in_part(part, query),
    }
}

#[pyfunction]
pub(crate) fn count_places(
    py: Python<'_>,
    view: View<'_>,
    split: Option<Split>,
    window: Window,
) -> Answers<u64> {
    let query = window.query().map_err(raise)?;
    let counts = view.solve_each(py, split, |subject| {
        let finder = finder(subject, query);
        window.tiling(&finder).map(|tiling| tiling.map_or_else(|| finder.count(), |it| it.count()))
    })?;
    counts.into_iter().map(|(name, count)| Ok((name, count?))).collect()
}

/// Every place, or a sample of a size and a seed, or the nearest to a cell.
#[pyfunction]
pub(crate) fn places<'py>(
    py: Python<'py>,
    view: View<'_>,
    split: Option<Split>,
    window: Window,
    sample: Option<[u64; 2]>,
    nearest: Option<[i64; 2]>,
) -> Answers<Bound<'py, PyArray2<i64>>> {
    let query = window.query().map_err(raise)?;
    let answers = view.solve_each(py, split, |subject| {
        let finder = finder(subject, query);
        match (window.tiling(&finder)?, sample, nearest) {
            (_, _, Some([row, col])) => window.collect(finder.nearest_signed(row, col).into_iter()),
            (Some(tiling), Some([count, seed]), _) => window.collect(tiling.sample(count, seed)),
            (Some(tiling), None, _) => window.collect(tiling.places()),
            (None, Some([count, seed]), _) => window.collect(finder.sample(count, seed).flatten()),
            (None, None, _) => window.collect(finder.places().flatten()),
        }
    })?;
    as_arrays(py, answers, window.numbers())
}

/// The row and column swaps, the witness of a broken pattern, and the plan.
type Swaps = (Option<(usize, usize)>, Option<(usize, usize)>, Option<String>);

#[pyfunction]
pub(crate) fn chessboard_swaps(py: Python<'_>, view: View<'_>, plan: bool) -> PyResult<Swaps> {
    view.solve(py, |grid| match chess::solve(grid) {
        Outcome::Swaps { rows, cols } => {
            (Some((rows, cols)), None, plan.then(|| chess::plan(grid).to_string()))
        }
        Outcome::Pattern { row, col } => (None, Some((row, col)), None),
        _ => (None, None, None),
    })
}
