//! `gridmill._native`: the library's calls, taking what the Python layer has already checked.

mod interruptible;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gridmill::batch::{Control, Format, Monitor};
use gridmill::chess::{self, Outcome};
use gridmill::game::Move;
use gridmill::grid::{CellRule, CellTest, Grid, Layout, Number};
use gridmill::{ErrorKind, omok, rect, square};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::{PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use interruptible::interruptible;

fn raise(error: gridmill::Error) -> PyErr {
    match error.kind() {
        ErrorKind::Io | ErrorKind::Output => PyOSError::new_err(error.to_string()),
        ErrorKind::Unsupported => PyTypeError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// `gridmill._arrays.View`: an array's memory, its layout, and the cell rule.
#[derive(FromPyObject)]
struct View<'py> {
    memory: PyReadonlyArray1<'py, u8>,
    dtype: String,
    shape: [usize; 2],
    strides: [isize; 2],
    /// Numbers come as text, which keeps large integers exact.
    threshold: Option<String>,
    values: Option<Vec<String>>,
    valid: bool,
    invert: bool,
    threads: usize,
}

impl View<'_> {
    fn rule(&self) -> gridmill::Result<CellRule> {
        let mut rule = CellRule::from(match (&self.threshold, &self.values) {
            (Some(least), _) => CellTest::AtLeast(least.parse()?),
            (_, Some(values)) => CellTest::OneOf(
                values.iter().map(|value| value.parse::<Number>()).collect::<Result<_, _>>()?,
            ),
            _ if self.valid => CellTest::Valid,
            _ => CellTest::NonZero,
        });
        rule.invert = self.invert;
        Ok(rule)
    }

    fn solve<T: Send>(
        &self,
        py: Python<'_>,
        solve: impl FnOnce(&Grid<'_>) -> T + Send,
    ) -> PyResult<T> {
        let layout = Layout::new(&self.dtype, self.shape, self.strides).map_err(raise)?;
        let stop = AtomicBool::new(false);
        let grid =
            Grid::from_strided(self.memory.as_slice()?, &layout, &self.rule().map_err(raise)?);
        let grid = grid.map_err(raise)?.stop_on(&stop);
        interruptible(py, self.threads, || solve(&grid), || stop.store(true, Relaxed))
    }
}

type Place = Option<(usize, usize, usize)>;

#[pyfunction]
fn largest_square(py: Python<'_>, view: View<'_>, count: bool) -> PyResult<(Place, Option<u64>)> {
    view.solve(py, |grid| {
        let census = count.then(|| square::count(grid));
        let largest = census.map_or_else(|| square::largest(grid), |census| census.largest);
        (
            largest.map(|found| (found.side, found.top, found.left)),
            census.map(|census| census.squares),
        )
    })
}

#[pyfunction]
fn largest_rectangle(
    py: Python<'_>,
    view: View<'_>,
    min_size: [usize; 2],
    aspect: Option<[NonZeroUsize; 2]>,
) -> PyResult<Option<(usize, usize, usize, usize)>> {
    let limits = rect::Limits::default().min_size(min_size[0], min_size[1]);
    let limits = aspect.map_or(limits, |[height, width]| limits.aspect(height, width));
    let found = view.solve(py, |grid| rect::largest_within(grid, limits))?;
    Ok(found.map(|found| (found.height, found.width, found.top, found.left)))
}

/// The row and column swaps, the witness of a broken pattern, and the plan.
type Swaps = (Option<(usize, usize)>, Option<(usize, usize)>, Option<String>);

#[pyfunction]
fn chessboard_swaps(py: Python<'_>, view: View<'_>, plan: bool) -> PyResult<Swaps> {
    view.solve(py, |grid| match chess::solve(grid) {
        Outcome::Swaps { rows, cols } => {
            (Some((rows, cols)), None, plan.then(|| chess::plan(grid).to_string()))
        }
        Outcome::Pattern { row, col } => (None, Some((row, col)), None),
        _ => (None, None, None),
    })
}

#[pyfunction]
fn replay(
    py: Python<'_>,
    moves: Vec<Option<[i64; 2]>>,
    rule: &str,
    size: i64,
) -> PyResult<(&'static str, Option<usize>, &'static str, &'static str)> {
    let on_board =
        |[row, col]: [i64; 2]| Some(Move::new(row.try_into().ok()?, col.try_into().ok()?));
    let played = |point: Option<_>| {
        point.map_or(Move::PASS, |point| on_board(point).unwrap_or(Move::OFF_BOARD))
    };
    let moves: Vec<_> = moves.into_iter().map(played).collect();
    let rule =
        rule.parse().map_err(|error: gridmill::Error| PyValueError::new_err(error.to_string()))?;
    let verdict = py.detach(|| omok::replay(&moves, rule, size.try_into().unwrap_or(0)));
    let verdict = verdict.map_err(|error| PyValueError::new_err(error.to_string()))?;
    Ok((
        rule.name(),
        verdict.ply,
        verdict.winner.map_or("none", |winner| winner.name()),
        verdict.reason.name(),
    ))
}

/// Keeps the first warnings. Errors have their rows.
#[derive(Default)]
struct Warnings(Vec<String>);

impl Monitor for Warnings {
    fn message(&mut self, text: &str) {
        if self.0.len() < 100 && text.contains(": warning: ") {
            self.0.push(text.replacen(": warning: ", ": ", 1));
        }
    }
}

/// The table of a command line as Parquet, and its warnings.
#[pyfunction]
fn solve(
    py: Python<'_>,
    arguments: Vec<OsString>,
    walked: Vec<PathBuf>,
) -> PyResult<(Py<PyBytes>, Vec<String>)> {
    let control = Control::default();
    let batch = embedded::batch(arguments, walked, &control).map_err(raise)?;
    let (mut table, mut warnings) = (Vec::new(), Warnings::default());
    let write = || batch.write(Format::Parquet, &mut table, &mut warnings);
    interruptible(py, 1, write, || control.cancel())?.map_err(raise)?;
    Ok((PyBytes::new(py, &table).unbind(), warnings.0))
}

/// The files that a command line would read: path, bytes, and whether it was named outright.
#[pyfunction]
fn files(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<Vec<(OsString, u64, bool)>> {
    let control = Control::default();
    let batch = embedded::batch(arguments, Vec::new(), &control).map_err(raise)?;
    let files =
        interruptible(py, 1, || embedded::files(&batch), || control.cancel())?.map_err(raise)?;
    Ok(files.into_iter().map(|(path, size, named)| (path.into(), size, named)).collect())
}

#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| gridmill::cli::main(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{chessboard_swaps, files, largest_rectangle, largest_square, main, replay, solve};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
