//! Files in, a table out: scheduling, order, progress, resuming and shards.
//!
//! ```
//! use gridmill::batch::{Batch, Format, Job};
//!
//! let batch = Batch::new(Job::Square(Default::default()), ["datasets/grids"]);
//! let mut table = Vec::new();
//! let summary = batch.write(Format::Csv, &mut table, &mut ())?;
//! assert!(table.starts_with(b"path,item,rows,cols,side,area,top,left,error\n"));
//! assert_eq!(summary.failed, 0);
//!
//! let mut largest = 0;
//! batch.for_each_row(&mut (), |row| {
//!     largest = largest.max(row.int("side").unwrap_or(0));
//!     Ok::<_, gridmill::Error>(())
//! })?;
//! assert!(largest > 0);
//! # Ok::<(), gridmill::Error>(())
//! ```
//!
//! Unless its `io` is [`Io::Read`], a batch maps large files, which installs a handler for `SIGBUS`
//! in the whole process; see [`read`](crate::read#signals).

mod journal;
mod key;
#[cfg(any(feature = "cli", test, fuzzing))]
pub(crate) mod merge;
mod monitor;
mod provenance;
mod run;
mod save;
mod schedule;
#[cfg(feature = "cli")]
pub(crate) mod several;
mod shard;
mod task;
#[cfg(test)]
mod tests;
mod writer;

use std::io::Write;
use std::path::{Path, PathBuf};

use gridmill_io::support::pool::Pool;

pub use crate::job::public::*;
pub use gridmill_io::support::control::Control;
pub use gridmill_io::table::{Column, ColumnType, Format, Notice, Row, Value};

#[cfg(any(test, fuzzing))]
pub(crate) use journal::fuzz_journal;
pub use monitor::{Monitor, Summary};
pub(crate) use run::Run;
pub use shard::Shard;

use crate::{Error, ErrorKind, Result};
use gridmill_io::output::Output;
use gridmill_io::table::{RowSink, Table};
use gridmill_io::{FileFormat, Inputs, Io};

/// More threads than any machine has cores.
const MAX_THREADS: usize = 4096;

/// A job over files and directories. Rows come out sorted by path and item, the same for any
/// number of threads. A file that fails gets an error row and does not fail the batch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Batch {
    /// What to solve.
    pub job: Job,
    /// Files, directories to walk, `archive.zip/member`, and `-` for standard input.
    pub paths: Vec<PathBuf>,
    /// The size of the batch's own thread pool; 0 for one thread a core.
    pub threads: usize,
    /// How large files are read.
    pub io: Io,
    /// Solve only this part of the files.
    pub shard: Option<Shard>,
    /// In [`Batch::write_file`], reuse what an earlier run to the same file solved.
    pub resume: bool,
    /// In [`Batch::write_file`], replace a file that gridmill did not write, or that has been changed
    /// since.
    pub force: bool,
    /// Clone this to follow or cancel the run from another thread. A run that fails leaves it
    /// cancelled, so give the batch a new one before trying again.
    pub control: Control,
    /// Read every file as this format, in place of the guess.
    pub from: Option<FileFormat>,
    /// Further files, which are skipped if a walk would skip them. See [`Batch::files`].
    pub found: Vec<PathBuf>,
}

/// A file that a batch would read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedFile {
    /// The file, or the archive whose members are read.
    pub path: PathBuf,
    /// The bytes to solve.
    pub size: u64,
    /// Whether another batch takes it in its `paths`, rather than in `found`.
    pub named: bool,
    /// Whether the batch's polygons imply [`Angle::Any`], which another batch must then be given.
    pub implies_angle: bool,
}

impl Batch {
    /// A batch with default settings.
    pub fn new(job: Job, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self {
            job,
            paths: paths.into_iter().map(Into::into).collect(),
            threads: 0,
            io: Io::Auto,
            shard: None,
            resume: false,
            force: false,
            control: Control::default(),
            from: None,
            found: Vec::new(),
        }
    }

    /// The columns of the table. Fails if the job's options contradict each other.
    ///
    /// Polygons change them, so the paths may be listed. Standard input is left unread, and taken for grids.
    pub fn columns(&self) -> Result<Vec<Column>> {
        let mut run = Run::of(self)?;
        if run.jobs[0].for_polygons.is_some() {
            run.inputs.paths.retain(|path| path != Path::new("-"));
            run.list([])?;
        }
        Ok(run.jobs[0].table_schema().columns)
    }

    /// Calls `visit` with every row in order, on this thread, while the pool solves on. Memory does
    /// not grow with the rows. An error from `visit` ends the run and is returned.
    pub fn for_each_row<E: From<Error>>(
        &self,
        monitor: &mut dyn Monitor,
        mut visit: impl FnMut(Row<'_>) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let mut run = Run::of(self)?;
        let listing = run.list([])?;
        let columns = run.jobs[0].table_schema().columns;
        monitor.columns(&columns);
        let mut refusal = None;
        let sink = Visitor(|values: &[Value<'_>]| {
            visit(Row { columns: &columns, values }).map_err(|error| {
                refusal = Some(error);
                Error::new(ErrorKind::Interrupted, "interrupted")
            })
        });
        let summary = run.stream(&listing, Table::of_values(columns.clone(), sink), monitor);
        summary.map_err(|error| refusal.unwrap_or_else(|| error.into()))
    }

    /// Streams the table to `out`.
    pub fn write(
        &self,
        format: Format,
        out: &mut (dyn Write + Send),
        monitor: &mut dyn Monitor,
    ) -> Result<Summary> {
        let mut run = Run::new(self, vec![self.job.written_as(format)?.plan()?])?;
        let listing = run.list([])?;
        run.stream(&listing, run.jobs[0].table(format, out, false)?, monitor)
    }

    /// Writes the table to a file, which appears only when it is complete; `-` is standard output.
    /// A name that ends in `.gz` or `.zst` is compressed. A file that is already there is replaced only if
    /// gridmill wrote it, or with [`force`](Self::force).
    pub fn write_file(
        &self,
        format: Format,
        path: &Path,
        monitor: &mut dyn Monitor,
    ) -> Result<Summary> {
        let mut run = Run::new(self, vec![self.job.written_as(format)?.plan()?])?;
        format.check(&run.jobs[0].table_schema())?;
        let outputs = vec![Output::create(path, self.force)?];
        let listing = run.list(&outputs)?;
        Ok(run.save(&listing, format, outputs, monitor)?[0])
    }

    /// The files that the batch would read, for sharing them out among batches on other machines.
    /// Fails if the job needs every item in one place.
    pub fn files(&self) -> Result<Vec<ListedFile>> {
        let mut run = Run::of(self)?;
        run.refuse_stage("a cluster")?;
        let mut files: Vec<ListedFile> = Vec::new();
        let listing = run.list([])?;
        for entry in &listing.entries {
            let path = if entry.named { &entry.path } else { entry.file() };
            match files.last_mut().filter(|last| last.path == path) {
                Some(archive) => archive.size += entry.size(),
                None => {
                    let named = entry.named || path != entry.path;
                    files.push(ListedFile {
                        path: path.to_owned(),
                        size: entry.size(),
                        named,
                        implies_angle: run.implies_angle,
                    });
                }
            }
        }
        Ok(files)
    }

    pub(crate) fn inputs(&self) -> Inputs {
        let mut inputs = Inputs::new(&self.paths).controlled_by(&self.control);
        (inputs.from, inputs.io, inputs.found) = (self.from, self.io, self.found.clone());
        inputs
    }
}

struct Visitor<F>(F);

impl<F: FnMut(&[Value<'_>]) -> Result<()>> RowSink for Visitor<F> {
    fn row(&mut self, values: &[Value<'_>]) -> Result<()> {
        self.0(values)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

pub(crate) fn thread_pool(threads: usize) -> Result<Pool> {
    if threads > MAX_THREADS {
        return Err(Error::usage(format!("at most {MAX_THREADS} threads can be used")));
    }
    Pool::new(threads).map_err(|error| Error::usage(error).at("cannot start the threads"))
}
