//! A NumPy array as a grid, and its parts.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gridmill::grid::{CellRule, CellTest, Grid, Layout, Number};
use gridmill::regions::{self, Each, Part};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::{raise_for_array, wrong};
use crate::interruptible::interruptible;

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

/// `gridmill._view.View`: an array, and which of its cells are set.
#[derive(FromPyObject)]
pub(crate) struct View<'py> {
    cells: Memory<'py>,
    mask: Option<Memory<'py>>,
    /// Numbers come as text, which keeps large integers exact.
    threshold: Option<String>,
    below: Option<String>,
    values: Option<Vec<String>>,
    valid: bool,
    invert: bool,
    at: Option<[usize; 2]>,
    threads: usize,
}

/// `gridmill._view.Split`: what makes a part, and the fewest cells of one that is answered.
#[derive(FromPyObject)]
pub(crate) struct Split {
    each: String,
    min_cells: u64,
}

/// What one answer is about.
pub(crate) enum Subject<'a, 'g> {
    Whole(&'a Grid<'g>),
    Part(&'a Part<'g>),
}

/// The label, region and cells of a part. For a whole grid it says nothing.
pub(crate) type PartName = (Option<i64>, Option<u64>, u64);

impl View<'_> {
    fn rule(&self) -> gridmill::Result<CellRule> {
        let mut rule = CellRule::from(match (&self.threshold, &self.below, &self.values) {
            (Some(least), Some(limit), _) => CellTest::Between(least.parse()?, limit.parse()?),
            (Some(least), None, _) => CellTest::AtLeast(least.parse()?),
            (None, Some(limit), _) => CellTest::Below(limit.parse()?),
            (None, None, Some(values)) => CellTest::OneOf(
                values.iter().map(|value| value.parse::<Number>()).collect::<Result<_, _>>()?,
            ),
            _ if self.valid => CellTest::Valid,
            _ => CellTest::NonZero,
        });
        rule.invert = self.invert;
        Ok(rule)
    }

    pub(crate) fn solve<T: Send>(
        &self,
        py: Python<'_>,
        solve: impl FnOnce(&Grid<'_>) -> T + Send,
    ) -> PyResult<T> {
        let (bytes, layout) = self.cells.lend()?;
        let mask = self.mask.as_ref().map(Memory::lend).transpose()?;
        let rule = self.rule().map_err(raise_for_array)?;
        let stop = AtomicBool::new(false);
        let at = self.at;
        let work = || {
            let mut grid = Grid::from_strided(bytes, &layout, &rule)?;
            if let Some((bytes, layout)) = mask {
                grid = grid.exclude(&Grid::from_strided(bytes, &layout, &CellRule::default())?)?;
            }
            if let Some([row, col]) = at {
                grid = regions::at(&grid.stop_on(&stop), row, col);
            }
            Ok(solve(&grid.stop_on(&stop)))
        };
        interruptible(py, self.threads, work, || stop.store(true, Relaxed))?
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
        let answers = self.solve(py, |grid| {
            let parts = regions::parts(grid, each)?;
            let all = (0..parts.len()).into_par_iter().map(|index| parts.get(index));
            Ok(all.filter(|part| part.extent().cells >= min_cells).map(answer).collect())
        })?;
        // Grids of arrays keep their labels unless a value cannot be one.
        answers.map_err(|_: gridmill::Error| wrong("each", each, "a label must be a whole number"))
    }
}
