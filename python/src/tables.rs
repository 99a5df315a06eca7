//! Batches: files in, Arrow buffers out.

use std::ffi::OsString;
use std::path::PathBuf;

use gridmill::batch::{Monitor, Notice};
use pyo3::prelude::*;

use crate::arrow::{ChunkBuffers, TableBuilder, type_name};
use crate::errors::raise;
use crate::interruptible::interruptible;
use crate::keywords::Keywords;

const MOST_WARNINGS: usize = 100;

/// Keeps the first warnings. Errors have their rows.
#[derive(Default)]
struct Warnings(Vec<String>);

impl Monitor for Warnings {
    fn notice(&mut self, notice: &Notice) {
        if notice.is_warning() && self.0.len() < MOST_WARNINGS {
            self.0.push(match notice.path() {
                Some(path) => format!("{path}: {}", notice.text()),
                None => notice.text().to_owned(),
            });
        }
    }
}

/// What ends a batch: its own error, or one from taking a row.
struct Failure(PyErr);

impl From<gridmill::Error> for Failure {
    fn from(error: gridmill::Error) -> Self {
        Self(raise(error))
    }
}

/// The name and type of each column, the chunks of rows, and the warnings.
type Solved = (Vec<(&'static str, &'static str)>, Vec<ChunkBuffers>, Vec<String>);

/// Solves `paths`, and those of `found` that a walk would take.
#[pyfunction]
pub(crate) fn solve(
    py: Python<'_>,
    job: &str,
    paths: Vec<PathBuf>,
    found: Vec<PathBuf>,
    options: Keywords,
) -> PyResult<Solved> {
    let mut batch = options.batch(job, &paths)?;
    batch.found = found;
    let cancel = || batch.control.cancel();
    let columns = interruptible(py, 1, || batch.columns(), cancel)?.map_err(raise)?;
    let mut table = TableBuilder::new(&columns);
    let mut warnings = Warnings::default();
    let fill =
        || batch.for_each_row(&mut warnings, |row| table.push(row.values()).map_err(Failure));
    interruptible(py, 1, fill, cancel)?.map_err(|Failure(error)| error)?;
    let fields = columns.iter().map(|&column| (column.name(), type_name(column))).collect();
    Ok((fields, table.into_buffers(py), warnings.0))
}

/// The files that a job would read: path, bytes, and whether it was named outright.
#[pyfunction]
pub(crate) fn files(
    py: Python<'_>,
    job: &str,
    paths: Vec<PathBuf>,
    options: Keywords,
) -> PyResult<Vec<(OsString, u64, bool)>> {
    let batch = options.batch(job, &paths)?;
    let files =
        interruptible(py, 1, || batch.files(), || batch.control.cancel())?.map_err(raise)?;
    Ok(files.into_iter().map(|file| (file.path.into(), file.size, file.named)).collect())
}
