//! Files in, a table out: discovery, scheduling, order and resuming.
//!
//! ```
//! use gridmill::batch::{Batch, Format, Job};
//!
//! let batch = Batch::new(Job::Square(Default::default()), ["datasets/grids"]);
//! let mut table = Vec::new();
//! let summary = batch.write(Format::Csv, &mut table, &mut ())?;
//! assert!(table.starts_with(b"path,item,rows,cols,side,area,top,left,error\n"));
//! assert_eq!(summary.failed, 0);
//! # Ok::<(), gridmill::Error>(())
//! ```

mod finished;
mod journal;
mod monitor;
mod run;
mod schedule;
mod shard;
mod task;

use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::{ThreadPool, ThreadPoolBuilder};

pub use crate::job::{ChessOptions, InfoOptions, Job, OmokOptions, RectOptions, SquareOptions};
pub use crate::read::bytes::Io;
pub use crate::read::grids::{GridOptions, Raw};
pub use crate::support::control::Control;
pub use crate::write::table::Format;
#[cfg(any(test, fuzzing))]
pub(crate) use journal::fuzz_journal;
pub use monitor::{Monitor, Summary};
pub(crate) use run::Run;
pub use shard::Shard;

use crate::write::output::Output;
use crate::{Error, Result};

/// More threads than any machine has cores.
const MAX_THREADS: usize = 4096;

/// A job over files and directories. Rows come out sorted by path and item, the same for any
/// number of threads. A file that fails gets an error row and does not fail the batch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Batch {
    /// What to solve.
    pub job: Job,
    /// Files, directories to walk, and `-` for standard input.
    pub paths: Vec<PathBuf>,
    /// The size of the batch's own thread pool; 0 for one thread a core.
    pub threads: usize,
    /// How large files are read.
    pub io: Io,
    /// Solve only this part of the files.
    pub shard: Option<Shard>,
    /// In [`Batch::write_file`], reuse what an earlier run to the same file solved.
    pub resume: bool,
    /// Clone this to follow or cancel the run from another thread. A run that fails leaves it
    /// cancelled, so give the batch a new one before trying again.
    pub control: Control,
    /// Further files, treated as a walk would treat them.
    pub(crate) walked: Vec<PathBuf>,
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
            control: Control::default(),
            walked: Vec::new(),
        }
    }

    /// Streams the table to `out`.
    pub fn write(
        &self,
        format: Format,
        out: &mut (dyn Write + Send),
        monitor: &mut dyn Monitor,
    ) -> Result<Summary> {
        let run = Run::new(self, self.job.solver()?)?;
        run.stream(&run.list(None)?, format, out, monitor)
    }

    /// Writes the table to a file, which appears only when it is complete; `-` is standard output.
    pub fn write_file(
        &self,
        format: Format,
        path: &Path,
        monitor: &mut dyn Monitor,
    ) -> Result<Summary> {
        let run = Run::new(self, self.job.solver()?)?;
        let output = Output::create(path)?;
        run.save(&run.list(Some(&output))?, format, output, monitor)
    }
}

pub(crate) fn thread_pool(threads: usize) -> Result<ThreadPool> {
    if threads > MAX_THREADS {
        return Err(Error::usage(format!("at most {MAX_THREADS} threads can be used")));
    }
    let built = ThreadPoolBuilder::new().num_threads(threads).build();
    built.map_err(|error| Error::usage(error).at("cannot start the threads"))
}
