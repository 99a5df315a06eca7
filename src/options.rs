//! What the command and the Python package need beyond the public API: the list of jobs, and the
//! options that are no job's own.

pub use gridmill_io::options::*;
use gridmill_io::{FileFormat, Inputs, Io};

use crate::batch::{Batch, Job, Shard};
pub use crate::job::{GridJob, JOBS, JobKind, widest_schemas};

/// The heading in help of the flags that say which files are read, and how.
pub const INPUT: &str = "Input";
/// The heading in help of the flags for threads and progress.
pub const RUNNING: &str = "Running";

gridmill_io::values! {
    Shard: "Shard";
}

gridmill_io::options! {
    /// How files are opened.
    #[derive(Clone, Copy)]
    pub struct InputOptions {
        /// Read every file as this format, in place of the guess; a walk then takes every file.
        pub from: Option<FileFormat> => takes("FORMAT").heading(INPUT),
        /// How large files are read.
        pub io: Io => takes("MODE").heading(INPUT),
    }
}

gridmill_io::options! {
    /// The thread pool.
    #[derive(Clone, Copy)]
    pub struct PoolOptions {
        /// Threads to use; one a core by default.
        pub threads: usize => takes("N").short('j').heading(RUNNING),
    }
}

gridmill_io::options! {
    /// Which of the files a batch solves.
    #[derive(Clone, Copy)]
    pub struct ShardOptions {
        /// Solve part I of N, counting from 0; `gridmill merge` joins the parts.
        pub shard: Option<Shard> => takes("I/N").heading(RUNNING),
    }
}

impl InputOptions {
    /// These paths, opened so.
    pub fn inputs(self, paths: &[std::path::PathBuf]) -> Inputs {
        let mut inputs = Inputs::new(paths);
        (inputs.from, inputs.io) = (self.from, self.io);
        inputs
    }
}

/// A batch over `inputs`, which shares their control.
pub fn batch(job: Job, inputs: Inputs, pool: PoolOptions, part: ShardOptions) -> Batch {
    let Inputs { paths, from, io, control, found, .. } = inputs;
    let (threads, shard) = (pool.threads, part.shard);
    Batch { from, io, control, found, threads, shard, ..Batch::new(job, paths) }
}
