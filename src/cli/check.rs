//! `gridmill check`.

use std::io::{self, Write};
use std::path::PathBuf;

use gridmill_io::support::escape::printable;

use super::Status;
use super::command::{Command, Run};
use super::console::counted;
use super::run::USUAL_JOBS;
use crate::Result;
use crate::batch::Control;
use crate::generate::check::{Checked, check};

const EXAMPLES: &str = "\
Examples:
  gridmill gen grid --pattern planted --files 10 -o planted
  gridmill run planted --format parquet -o results
  gridmill check planted results";

pub(super) fn command() -> Command {
    let about = "Compare the tables of a run with the answers that gen wrote";
    Command::new("check", about, EXAMPLES, Args::default())
}

gridmill_io::options! {
    struct Args {
        /// A directory that `gen` wrote to, or one above such directories.
        dataset: PathBuf => takes("DATASET").positional().required(),
        /// The directory with a table for each job, as `run` writes it: CSV, TSV, JSONL or Parquet.
        results: PathBuf = "results".into() => takes("RESULTS").positional(),
    }
}

impl Run for Args {
    fn run(&self, control: &Control) -> Result<Status> {
        let jobs = check(&self.dataset, &self.results, &USUAL_JOBS, control)?;
        let total =
            |count: fn(&Checked) -> u64| jobs.iter().map(|(_, job)| count(job)).sum::<u64>();
        let right = total(|job| job.right);
        let (wrong, missing) = (total(|job| job.wrong), total(|job| job.missing));
        let mut report = String::new();
        for (name, job) in &jobs {
            let mut add =
                |line: &str| report += &format!("{}: {}\n", printable(name), printable(line));
            job.faults.iter().for_each(|fault| add(fault));
            if job.unasked > 0 {
                let answers = counted(job.unasked, "answer");
                add(&format!("there is no table, which leaves {answers} unchecked"));
            }
        }
        let all = right + wrong + missing;
        report += &format!("{right} of {all} answers right, {wrong} wrong, {missing} missing\n");
        // The status matters more than the report, so a reader that went away does not change it.
        io::stdout().write_all(report.as_bytes()).ok();
        Ok(if right == all { Status::Success } else { Status::Disagreements })
    }
}
