//! `gridmill merge`.

use std::collections::HashSet;
use std::path::PathBuf;

use gridmill_io::os::Stamp;

use super::Status;
use super::command::{Command, Run};
use super::console::{asides, counted, say, warn};
use super::table::OutputArgs;
use crate::batch::Control;
use crate::batch::merge::{Expected, check_whole, merge};
use crate::options::at_most_one;
use crate::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  gridmill omok games/ --shard 0/2 -o part-0.csv
  gridmill omok games/ --shard 1/2 -o part-1.csv
  gridmill merge part-*.csv --shards 2 -o verdicts.parquet";

pub(super) fn command() -> Command {
    let about =
        "Join the tables of --shard runs into the table that one machine would have written";
    Command::new("merge", about, EXAMPLES, Args::default())
}

gridmill_io::options! {
    struct Args {
        /// CSV, TSV, JSONL or Parquet tables with the same columns.
        tables: Vec<PathBuf> => takes("TABLE").positional().several().required(),
        /// Refuse to merge unless the tables are the N shards of one run.
        shards: Option<usize> => takes("N"),
        /// Merge the shards of a run even if some are missing.
        partial: bool,
        /// Print only errors and warnings on standard error.
        quiet: bool => short('q'),
        output: OutputArgs,
    }
}

impl Run for Args {
    fn run(&self, control: &Control) -> Result<Status> {
        at_most_one(&[("--partial", self.partial), ("--shards", self.shards.is_some())])?;
        self.output.check_name(&[])?;
        let mut output = self.output.create()?;
        output.spare(&self.tables)?;
        let mut seen = HashSet::new();
        for path in &self.tables {
            let file = Stamp::of_path(path).map_err(|error| Error::from(error).in_file(path))?;
            if !seen.insert(file.identity) {
                return Err(Error::usage("it is named twice, so the shards overlap").in_file(path));
            }
        }
        let expected = match self.shards {
            Some(count) => Expected::Shards(count),
            None if self.partial => Expected::Partial,
            None => Expected::Whole,
        };
        let doubt = check_whole(&self.tables, expected)?;
        let terminal = output.is_terminal();
        let summary = merge(&self.tables, self.output.format(), &mut output, terminal, control)?;
        output.commit()?;
        doubt.into_iter().for_each(warn);
        if !self.quiet {
            let (rows, tables) =
                (counted(summary.items, "row"), counted(seen.len() as u64, "table"));
            say(&format!("{rows} from {tables}{}", asides(summary)));
        }
        Ok(summary.into())
    }
}
