//! `gridmill run`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

use gridmill_io::support::escape::{path_label, printable};
use gridmill_io::{GameOptions, GridOptions};

use super::Status;
use super::command::{Command, Run};
use super::console::{Console, counted};
use super::job_flags::{JobFlags, JobName};
use super::table::{BatchArgs, ForceArg, OUTPUT};
use crate::batch::several::write_folder;
use crate::batch::{Control, Format};
use crate::options::{self, Flag, JobKind};
use crate::{Error, Result};

pub(super) const USUAL_JOBS: [&str; 3] = ["square", "chess", "omok"];

const EXAMPLES: &str = "\
Examples:
  gridmill run datasets
  gridmill run masks/ --jobs square,rect,info
  gridmill run archive/ -o tables --format parquet --resume";

pub(super) fn command() -> Command {
    let about = "Run several jobs over the same files: by default square and chess on grids, \
                 omok on games";
    Command::new("run", about, EXAMPLES, Args::default())
}

fn usual_jobs() -> Vec<JobName> {
    USUAL_JOBS.into_iter().filter_map(JobKind::named).map(JobName).collect()
}

/// Whether `run` offers a flag. It takes only those that say how files are read, since all its jobs
/// share one decoding.
fn says_how_files_are_read(flag: &Flag) -> bool {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let mut all = options::settings(&GridOptions::default());
        all.extend(
            options::settings(&GameOptions::default()).into_iter().filter(|it| it.flag.is_drawn),
        );
        all.into_iter().map(|setting| setting.flag.name).collect()
    });
    !flag.is_required && NAMES.contains(&flag.name)
}

gridmill_io::options! {
    struct Args {
        /// The jobs to run, each with no flags of its own; a file is decoded once for all.
        jobs: Vec<JobName> = usual_jobs() => takes("JOB[,JOB...]"),
        reading: JobFlags = JobFlags::those(says_how_files_are_read),
        /// The directory for the tables, one a job.
        output: PathBuf = "results".into() => takes("DIR").short('o').heading(OUTPUT),
        /// The format of the tables.
        format: Format => takes("FORMAT").heading(OUTPUT),
        force: ForceArg,
        batch: BatchArgs,
    }
}

impl Run for Args {
    fn run(&self, control: &Control) -> Result<Status> {
        for name in self.reading.names() {
            if !self.jobs.iter().any(|job| self.reading.is_of(job.0, name)) {
                let jobs: Vec<_> = self.jobs.iter().map(|job| job.0.name).collect();
                return Err(options::no_option(&format!("--jobs {}", jobs.join(",")), name));
            }
        }
        let job = |&JobName(kind): &JobName| match needs_no_flag(kind) {
            true => self.reading.own_for(kind, kind.name),
            false => Err(Error::usage(format!("--jobs: {} needs flags of its own", kind.name))),
        };
        let jobs = self.jobs.iter().map(job).collect::<Result<Vec<_>>>()?;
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

    fn offers(&self, flag: &str, word: &str) -> bool {
        match flag {
            "jobs" => JobKind::named(word).is_some_and(needs_no_flag),
            _ => !["geojson", "gpkg"].contains(&word) || flag != "format",
        }
    }
}

/// Whether a job can run without a flag of its own.
fn needs_no_flag(kind: &JobKind) -> bool {
    !kind.settings().iter().any(|setting| setting.flag.is_required)
}
