//! A NumPy array as a grid, and its parts.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gridmill::ErrorKind;
use gridmill::grid::{CellRule, Grid, Layout};
use gridmill::prepare::Preparer;
use gridmill::regions::{self, Each, Part};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::{raise, raise_for_array, wrong};
use crate::interruptible::interruptible;
use crate::keywords::{ArrayKeywords, Keywords};

/// `gridmill._view.Memory`: the bytes that an array spans, and their layout.
#[derive(FromPyObject)]
struct Memory<'py> {
    bytes: PyReadonlyArray1<'py, u8>,
    dtype: String,
    shape: [usize; 2],
    strides: [isize; 2],
}

impl Memory<'_> {
    fn lend(&self) -> PyResult<(&[u8], Layout)> {
        let layout = Layout::new(&self.dtype, self.shape, self.strides).map_err(raise_for_array)?;
        Ok((self.bytes.as_slice()?, layout))
    }
}

/// `gridmill._view.Cells`: an array of two dimensions, with its mask if it is a masked one.
#[derive(FromPyObject)]
pub(crate) struct Cells<'py> {
    values: Memory<'py>,
    mask: Option<Memory<'py>>,
}

/// The same, for threads that do not hold the GIL.
pub(crate) struct LentCells<'a> {
    values: (&'a [u8], Layout),
    mask: Option<(&'a [u8], Layout)>,
}

impl Cells<'_> {
    pub(crate) fn lend(&self) -> PyResult<LentCells<'_>> {
        let mask = self.mask.as_ref().map(Memory::lend).transpose()?;
        Ok(LentCells { values: self.values.lend()?, mask })
    }
}

impl<'a> LentCells<'a> {
    pub(crate) fn grid(&self, rule: &CellRule) -> gridmill::Result<Grid<'a>> {
        let grid = Grid::from_strided(self.values.0, &self.values.1, rule)?;
        let Some((bytes, layout)) = &self.mask else { return Ok(grid) };
        grid.exclude(&Grid::from_strided(bytes, layout, &CellRule::default())?)
    }
}

/// `gridmill._view.View`: an array, and which of its cells are set.
#[derive(FromPyObject)]
pub(crate) struct View<'py> {
    cells: Cells<'py>,
    keywords: Keywords,
}

/// `gridmill._view.Split`: what makes a part, and the fewest cells of one that is answered.
#[derive(FromPyObject)]
pub(crate) struct Split {
    pub(crate) each: String,
    pub(crate) min_cells: u64,
}

/// What one answer is about.
pub(crate) enum Subject<'a, 'g> {
    Whole(&'a Grid<'g>),
    Part(&'a Part<'g>),
}

/// The label, region and cells of a part. For a whole grid it says nothing.
pub(crate) type PartName = (Option<i64>, Option<u64>, u64);

impl View<'_> {
    pub(crate) fn solve<T: Send>(
        &self,
        py: Python<'_>,
        solve: impl FnOnce(&Grid<'_>) -> T + Send,
    ) -> PyResult<T> {
        self.solve_prepared(py, Preparer::of_cells(), solve)
    }

    fn solve_prepared<T: Send>(
        &self,
        py: Python<'_>,
        how: Preparer<'_>,
        solve: impl FnOnce(&Grid<'_>) -> T + Send,
    ) -> PyResult<T> {
        let cells = self.cells.lend()?;
        let ArrayKeywords { cells: rule, fill_holes, margin, at, pool } =
            self.keywords.clone().parse(ArrayKeywords::default(), "an array")?;
        let stop = AtomicBool::new(false);
        let work = || {
            let mut grid = cells.grid(&rule)?.stop_on(&stop);
            if fill_holes > 0 {
                grid = how.fill_holes(&grid, fill_holes)?;
            }
            if margin > 0 {
                grid = how.keep_margin(&grid, margin, margin)?;
            }
            if let Some(point) = at {
                let (row, col) = point.cell(None)?;
                let [row, col] = [row, col].map(|index| index.try_into().unwrap_or(usize::MAX));
                let region = regions::try_at(&grid, row, col)?.stop_on(&stop);
                grid = if grid.has_layers() { grid.within(&region)? } else { region };
            }
            Ok(solve(&grid))
        };
        interruptible(py, pool.threads, work, || stop.store(true, Relaxed))?
            .map_err(raise_for_array)
    }

    /// The answer for the whole grid, or one for each part in order.
    pub(crate) fn solve_each<T: Send>(
        &self,
        py: Python<'_>,
        split: Option<Split>,
        solve: impl Fn(Subject<'_, '_>) -> T + Sync,
    ) -> PyResult<Vec<(PartName, T)>> {
        let Some(Split { each, min_cells }) = split else {
            return self.solve(py, |grid| vec![(PartName::default(), solve(Subject::Whole(grid)))]);
        };
        let each: Each = each.parse().map_err(|why| wrong("each", &each, why))?;
        let answer = |part: Part<'_>| {
            let extent = part.extent();
            ((extent.label, extent.region, extent.cells), solve(Subject::Part(&part)))
        };
        let how = if each == Each::Region { Preparer::of_cells() } else { Preparer::of_labels() };
        let answers = self.solve_prepared(py, how, |grid| {
            let parts = regions::parts_of_at_least(grid, each, min_cells)?;
            Ok((0..parts.len()).into_par_iter().map(|index| answer(parts.get(index))).collect())
        })?;
        answers.map_err(|why: gridmill::Error| match why.kind() {
            ErrorKind::Limit => raise(why),
            _ => wrong("each", each, why),
        })
    }
}
