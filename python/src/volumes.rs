//! The solvers for an array of three dimensions.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gridmill::read::Point;
use gridmill::regions::Each;
use gridmill::volume::{self, Chosen, Finder, Placement, Query, Stack, Steps, Volume};
use numpy::PyArray2;
use pyo3::prelude::*;

use crate::arrays::{Answers, as_arrays, numbers_of};
use crate::errors::{raise, raise_for_array, wrong};
use crate::interruptible::interruptible;
use crate::keywords::{ArrayKeywords, Keywords};
use crate::view::{Cells, Split};

/// `gridmill._view.VolumeView`: the slices of an array, and which of their cells are set.
#[derive(FromPyObject)]
pub(crate) struct VolumeView<'py> {
    slices: Vec<Cells<'py>>,
    keywords: Keywords,
}

impl VolumeView<'_> {
    /// The answer for the whole volume, or one for each part in order.
    fn solve_each<T: Send>(
        &self,
        py: Python<'_>,
        split: Option<Split>,
        solve: impl Fn(volume::PartName, &Volume) -> gridmill::Result<T> + Send + Sync,
    ) -> Answers<T> {
        let ArrayKeywords { cells: rule, fill_holes, margin, at, pool } =
            self.keywords.clone().parse(ArrayKeywords::default(), "an array")?;
        let parse =
            |Split { each, .. }: &Split| each.parse().map_err(|why| wrong("each", each, why));
        let each: Option<Each> = split.as_ref().map(parse).transpose()?;
        let min_cells = split.map_or(0, |split| split.min_cells.max(1));
        let slices = self.slices.iter().map(Cells::lend).collect::<PyResult<Vec<_>>>()?;
        let stop = Arc::new(AtomicBool::new(false));
        let work = || {
            let mut stack = Stack::new(each.is_some_and(|each| each != Each::Region));
            let grids = slices.iter().map(|slice| Ok(slice.grid(&rule)?.stop_on(&stop)));
            stack.extend(&grids.collect::<gridmill::Result<Vec<_>>>()?)?;
            let (at, stop) = (at.map(Point::voxel).transpose()?, Arc::clone(&stop));
            let steps = Steps { fill_holes, margin: [margin; 3], at, ..Steps::default() };
            let by_region = each.is_some_and(|each| each != Each::Label);
            Chosen::new(stack, steps, move || stop.load(Relaxed))?
                .solve_parts(by_region, min_cells, solve)
                .map(|part| part.map(|(it, answer)| ((it.label, it.region, it.cells), answer)))
                .collect::<gridmill::Result<_>>()
        };
        interruptible(py, pool.threads, work, || stop.store(true, Relaxed))?
            .map_err(raise_for_array)
    }
}

/// The size and the corner of a box.
type Found = Option<([usize; 3], [usize; 3])>;

#[pyfunction]
pub(crate) fn boxes(
    py: Python<'_>,
    view: VolumeView<'_>,
    split: Option<Split>,
    cube: bool,
    least: [usize; 3],
) -> Answers<Found> {
    view.solve_each(py, split, |_, cells| {
        let found = volume::largest_box_or_cube(cells, least, cube);
        Ok(found.map(|found| (found.size(), found.corner())))
    })
}

/// `gridmill._fit.Window`, with three sides.
#[derive(FromPyObject)]
pub(crate) struct BoxWindow {
    size: [usize; 3],
    stride: [usize; 3],
    /// The decimal as it was written.
    share: String,
    pack: bool,
    cover: bool,
}

impl BoxWindow {
    fn finder(&self) -> gridmill::Result<impl Fn(&Volume) -> gridmill::Result<Finder>> {
        let query = Query::new(self.size)?.stride(self.stride)?.share(self.share.parse()?);
        Ok(move |cells: &Volume| match self.cover {
            true => Finder::covering(cells, self.size),
            false => Finder::new(cells, query.pack(self.pack)),
        })
    }
}

#[pyfunction]
pub(crate) fn count_box_places(
    py: Python<'_>,
    view: VolumeView<'_>,
    split: Option<Split>,
    window: BoxWindow,
) -> Answers<u64> {
    let finder = window.finder().map_err(raise)?;
    view.solve_each(py, split, |_, cells| Ok(finder(cells)?.count()))
}

fn corners(places: impl Iterator<Item = Placement>) -> PyResult<Vec<i64>> {
    numbers_of(places.map(|place| place.window.corner()), 3)
}

/// Every place, or a sample of a size and a seed.
#[pyfunction]
pub(crate) fn box_places<'py>(
    py: Python<'py>,
    view: VolumeView<'_>,
    split: Option<Split>,
    window: BoxWindow,
    sample: Option<[u64; 2]>,
) -> Answers<Bound<'py, PyArray2<i64>>> {
    let finder = window.finder().map_err(raise)?;
    let answers = view.solve_each(py, split, |part, cells| {
        let finder = finder(cells)?;
        Ok(match sample {
            Some([count, seed]) => corners(finder.sample(count, part.seed(seed))),
            None => corners(finder.places()),
        })
    })?;
    as_arrays(py, answers, 3)
}
