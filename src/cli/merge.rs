//! `gridmill merge`.

use std::path::PathBuf;

use super::Status;
use super::console::{counted, say};
use super::table_args::OutputArgs;
use crate::batch::Control;
use crate::job::known_columns;
use crate::read::bytes::Stamp;
use crate::support::escape::path_label;
use crate::write::output::Output;
use crate::write::table;
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill omok games/ --shard 0/2 -o part-0.csv
  gridmill omok games/ --shard 1/2 -o part-1.csv
  gridmill merge part-*.csv --shards 2 -o verdicts.parquet")]
pub(super) struct Args {
    /// CSV, TSV, JSONL or Parquet tables with the same columns
    #[arg(required = true, value_name = "TABLE")]
    tables: Vec<PathBuf>,
    /// Refuse to merge unless there are exactly this many tables
    #[arg(long, value_name = "N")]
    shards: Option<usize>,
    #[command(flatten)]
    output: OutputArgs,
    /// Print only errors on standard error
    #[arg(short, long)]
    quiet: bool,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let mut output = Output::create(self.output.path())?;
        let earlier =
            output.target().and_then(|path| path.metadata().ok()).map(|file| Stamp::from(&file));
        let mut seen: Vec<Stamp> = Vec::new();
        for path in &self.tables {
            let refuse = |why: &str| Err(Error::usage(why).at(path_label(path)));
            let stamp = Stamp::from(
                &path.metadata().map_err(|error| Error::from(error).at(path_label(path)))?,
            );
            if earlier.or(output.stamp()).is_some_and(|written| written.same_file(&stamp)) {
                return refuse("it is an input and cannot be the output");
            } else if seen.iter().any(|other| other.same_file(&stamp)) {
                return refuse("it is named twice, so the shards overlap");
            }
            seen.push(stamp);
        }
        if let Some(shards) = self.shards.filter(|&shards| shards != seen.len()) {
            let problem = if shards > seen.len() {
                "a shard is missing"
            } else {
                "there are too many shards"
            };
            return Err(Error::usage(format!(
                "{problem}: expected {}, got {}",
                counted(shards as u64, "table"),
                seen.len()
            )));
        }
        let terminal = output.is_terminal();
        let rows = table::merge(
            &self.tables,
            &known_columns(),
            self.output.format(),
            (&mut output, terminal),
            &control,
        )?;
        output.commit()?;
        if !self.quiet {
            say(&format!("{} from {}", counted(rows, "row"), counted(seen.len() as u64, "table")));
        }
        Ok(Status::Success)
    }
}
