//! `gridmill run`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use gridmill_io::support::escape::{path_label, printable};

use super::Status;
use super::cells::CellArgs;
use super::console::{Console, counted};
use super::omok::TermsArgs;
use super::table::{ANSWERS, BatchArgs, ForceArg, OUTPUT, format_parser};
use crate::Result;
use crate::batch::several::write_folder;
use crate::batch::{Control, Format, Job};

pub(super) const USUAL_JOBS: &str = "square,chess,omok";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill run datasets
  gridmill run masks/ --jobs square,rect,info
  gridmill run archive/ -o tables --format parquet --resume")]
pub(super) struct Args {
    /// The jobs to run, each with no flags of its own; a file is decoded once for all
    #[arg(
        long,
        value_name = "JOB[,JOB...]",
        value_delimiter = ',',
        default_value = USUAL_JOBS,
        value_parser = PossibleValuesParser::new(Job::plain_names()),
        ignore_case = true
    )]
    jobs: Vec<String>,
    #[command(flatten)]
    terms: TermsArgs,
    #[command(flatten)]
    cells: CellArgs,
    /// The directory for the tables, one a job
    #[arg(short, long, value_name = "DIR", default_value = "results", help_heading = OUTPUT)]
    output: PathBuf,
    /// The format of the tables
    #[arg(
        long,
        value_parser = format_parser(ANSWERS),
        ignore_case = true,
        default_value = "csv",
        help_heading = OUTPUT
    )]
    format: Format,
    #[command(flatten)]
    force: ForceArg,
    #[command(flatten)]
    batch: BatchArgs,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let (grids, games) = (self.cells.options(), self.terms.options());
        let jobs: Vec<_> =
            self.jobs.iter().filter_map(|name| Job::plain(name, &grids, &games)).collect();
        let batch = self.batch.batch(jobs[0].clone(), self.force, control);
        let mut console = Console::new(self.batch.input.console, control, false);
        let (tables, whole) = write_folder(&batch, &jobs, self.format, &self.output, &mut console)?;
        console.summarise(whole);
        for table in tables {
            let failed = match table.summary.failed {
                0 => String::new(),
                failed => format!(", {failed} failed"),
            };
            writeln!(
                io::stdout(),
                "{:<6}  {} in {}{failed} -> {}",
                table.job,
                counted(table.summary.items, table.noun),
                counted(table.summary.files, "file"),
                printable(&path_label(&table.path))
            )?;
        }
        Ok(whole.into())
    }
}
