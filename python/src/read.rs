//! Files to arrays and game records.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;

use gridmill::batch::Control;
use gridmill::read::{GameRecord, GridRecord};
use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError};
use pyo3::prelude::*;

use crate::errors::raise;
use crate::games::{Point, point_of};
use crate::interruptible::interruptible;
use crate::keywords::{GameKeywords, GridKeywords, Keywords};

/// Cells that are unpacked between two looks at whether the reading was cancelled.
const CELLS_AT_A_TIME: usize = 1 << 22;

/// Games that are read in one call on the pool.
const GAMES_AT_A_TIME: usize = 1024;

/// A small file can hold a grid that no memory does, and that must not abort the process.
fn unpack(record: &GridRecord) -> PyResult<Vec<bool>> {
    let grid = record.grid();
    let (rows, cols) = (grid.rows(), grid.cols());
    let mut cells = Vec::new();
    cells.try_reserve_exact(rows * cols).map_err(|_| {
        PyMemoryError::new_err(format!("no memory for an array of {rows}x{cols} cells"))
    })?;
    let height = CELLS_AT_A_TIME.div_ceil(cols.max(1));
    for top in (0..rows).step_by(height) {
        cells.extend_from_slice(&grid.window(top..top + height, 0..cols).to_bools());
        record.verify().map_err(raise)?;
    }
    Ok(cells)
}

/// The fields of `gridmill.Georef` in order.
type Place = ((f64, f64, f64, f64, f64, f64), Option<String>);

/// The cells, their place on the map, and the warnings.
type ReadGrid<'py> = (Bound<'py, PyArray2<bool>>, Option<Place>, Vec<String>);

#[pyfunction]
pub(crate) fn read_grid(
    py: Python<'_>,
    path: PathBuf,
    item: u64,
    options: Keywords,
) -> PyResult<ReadGrid<'_>> {
    let GridKeywords { grids, opening, pool } =
        options.parse(GridKeywords::default(), "read_grid")?;
    let inputs = opening.inputs(&[path]);
    let read = || {
        let record = inputs.grid(item, &grids).map_err(raise)?;
        let shape = [record.grid().rows(), record.grid().cols()];
        let place = record.georef().map(|it| (it.transform().into(), it.crs().map(Into::into)));
        unpack(&record).map(|cells| (cells, shape, place, record.warnings().to_vec()))
    };
    let (cells, shape, place, warnings) =
        interruptible(py, pool.threads, read, || inputs.control.cancel())??;
    Ok((cells.into_pyarray(py).reshape(shape)?, place, warnings))
}

type Records = Box<dyn Iterator<Item = gridmill::Result<GameRecord>> + Send>;

/// The fields of `gridmill.Game` in order.
#[derive(IntoPyObject)]
struct GameFields<'a>(
    OsString,
    u64,
    Vec<Point>,
    &'static str,
    usize,
    Option<&'static str>,
    Option<&'a str>,
    Option<&'a str>,
    Option<&'a str>,
    Option<&'a str>,
    usize,
);

impl<'a> GameFields<'a> {
    fn of(game: &'a GameRecord) -> Self {
        let stated = |text: &'a str| Some(text).filter(|text| !text.is_empty());
        Self(
            game.path().into(),
            game.item(),
            game.moves().iter().copied().map(point_of).collect(),
            game.rule().name(),
            game.size(),
            game.recorded().map(|result| result.name()),
            stated(game.black()),
            stated(game.white()),
            stated(game.date()),
            stated(game.event()),
            game.set_up(),
        )
    }
}

/// Gives each game's fields and warnings. After the error of one game or file, the rest follow.
#[pyclass]
pub(crate) struct GameReader {
    /// Only `&mut self` reaches them. The lock makes the class `Sync`, as Python needs.
    records: Mutex<Records>,
    ready: VecDeque<gridmill::Result<GameRecord>>,
    control: Control,
    was_interrupted: bool,
}

#[pymethods]
impl GameReader {
    #[new]
    fn new(py: Python<'_>, paths: Vec<PathBuf>, options: Keywords) -> PyResult<Self> {
        let GameKeywords { games, opening } =
            options.parse(GameKeywords::default(), "read_games")?;
        let inputs = opening.inputs(&paths);
        let records = interruptible(py, 0, || inputs.games(&games), || inputs.control.cancel())?;
        Ok(Self {
            records: Mutex::new(Box::new(records.map_err(raise)?)),
            ready: VecDeque::new(),
            control: inputs.control,
            was_interrupted: false,
        })
    }

    /// A game's error is returned and not raised, which tells it from what ends the reading.
    fn next_game(&mut self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        if self.ready.is_empty() {
            self.read_on(py)?;
        }
        match self.ready.pop_front() {
            Some(Ok(game)) => (GameFields::of(&game), game.warnings()).into_py_any(py),
            Some(Err(error)) => raise(error).into_py_any(py),
            None => Ok(py.None()),
        }
    }
}

impl GameReader {
    fn read_on(&mut self, py: Python<'_>) -> PyResult<()> {
        // Games were dropped when it was, so going on would leave a silent gap.
        if self.was_interrupted {
            return Err(PyRuntimeError::new_err("the reading was interrupted"));
        }
        let records =
            self.records.get_mut().map_err(|_| PyRuntimeError::new_err("the reading failed"))?;
        let read = || records.take(GAMES_AT_A_TIME).collect();
        let games = interruptible(py, 0, read, || self.control.cancel());
        self.was_interrupted = games.is_err();
        self.ready = games?;
        Ok(())
    }
}
