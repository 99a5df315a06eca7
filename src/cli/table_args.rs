//! The flags that every command with a table of items shares.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::Status;
use super::console::{Console, ConsoleArgs};
use crate::Result;
use crate::batch::{Batch, Control, Format, Io, Job, Shard};

#[derive(clap::Args)]
pub(super) struct OutputArgs {
    /// Write the table to this file, which appears only when it is complete
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The table's format [default: by the extension of -o; a table on a terminal, otherwise csv]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
}

impl OutputArgs {
    pub(super) fn path(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("-"))
    }

    pub(super) fn on_terminal(&self) -> bool {
        self.path() == Path::new("-") && io::stdout().is_terminal()
    }

    pub(super) fn format(&self) -> Format {
        let usual = if self.on_terminal() { Format::Table } else { Format::Csv };
        self.format.or_else(|| Format::of_path(self.path())).unwrap_or(usual)
    }
}

#[derive(clap::Args)]
pub(super) struct InputArgs {
    /// Files, directories to walk, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// How large files are read
    #[arg(long, value_enum, value_name = "MODE", default_value_t)]
    pub(super) io: Io,
    #[command(flatten)]
    pub(super) console: ConsoleArgs,
}

#[derive(clap::Args)]
pub(super) struct BatchArgs {
    #[command(flatten)]
    pub(super) input: InputArgs,
    /// Solve only what an earlier run to the same -o left undone
    #[arg(long)]
    resume: bool,
    /// Solve part I of N, counting from 0; `gridmill merge` joins the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl BatchArgs {
    pub(super) fn batch(&self, job: Job, control: &Control) -> Batch {
        let InputArgs { paths, io, console } = &self.input;
        let (threads, control) = (console.threads, control.clone());
        Batch {
            threads,
            io: *io,
            resume: self.resume,
            shard: self.shard,
            control,
            ..Batch::new(job, paths)
        }
    }
}

#[derive(clap::Args)]
pub(super) struct TableArgs {
    #[command(flatten)]
    pub(super) output: OutputArgs,
    #[command(flatten)]
    pub(super) batch: BatchArgs,
}

impl TableArgs {
    pub(super) fn run(&self, job: Job, control: &Control) -> Result<Status> {
        let batch = self.batch.batch(job, control);
        let mut console =
            Console::new(self.batch.input.console, control, self.output.on_terminal());
        let summary = batch.write_file(self.output.format(), self.output.path(), &mut console)?;
        console.summarise(summary);
        Ok(summary.into())
    }
}
