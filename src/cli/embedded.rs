//! The table commands for programs that take their options by name, as the Python package does.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Parser;

use super::Cli;
use crate::batch::{Batch, Control, Run};
use crate::{Error, Result};

/// The batch that a command line such as `square --count -- masks` describes, over its paths and
/// over `walked`, which are treated as if a directory walk had found them.
pub fn batch(arguments: Vec<OsString>, walked: Vec<PathBuf>, control: &Control) -> Result<Batch> {
    // The parser insists on a path, and the caller may have only walked files.
    let arguments = ["gridmill".into()].into_iter().chain(arguments).chain(["-".into()]);
    let cli = Cli::try_parse_from(arguments).map_err(|error| {
        let text = error.to_string();
        Error::usage(text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: "))
    })?;
    let (job, table) = cli
        .command
        .table()
        .ok_or_else(|| Error::usage("the job must be square, rect, chess, omok or info"))?;
    let mut batch = Batch { walked, ..table.batch.batch(job, control) };
    batch.paths.pop();
    Ok(batch)
}

/// The files on disk that a batch would read, each with the bytes to solve and whether it was
/// named outright, for sharing them out between machines.
pub fn files(batch: &Batch) -> Result<Vec<(PathBuf, u64, bool)>> {
    let run = Run::new(batch, batch.job.solver()?)?;
    if run.solver.stage().is_some() {
        return Err(Error::usage("unique and summary need every game on one machine"));
    }
    let listing = run.list(None)?;
    let groups = listing.entries.chunk_by(|first, second| first.file() == second.file());
    Ok(groups
        .map(|group| {
            (
                group[0].file().to_owned(),
                group.iter().map(|entry| entry.size()).sum(),
                group[0].named || group[0].file() != group[0].path,
            )
        })
        .collect())
}
