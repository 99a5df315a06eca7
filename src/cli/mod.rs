//! The command line: flags in, a library call, an exit status out.

mod areas;
mod bench;
mod cells;
mod check;
mod chess;
mod circle;
mod console;
mod convert;
mod fit;
mod forced;
mod generate;
mod info;
mod manual;
mod merge;
mod omok;
mod rect;
mod run;
mod show;
mod show_game;
mod show_grid;
mod square;
mod table;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::time::Duration;

use clap::{Parser, Subcommand};
use gridmill_core::support::simd;
use gridmill_io::os;

use crate::batch::{Control, Summary};
use crate::job::with_jobs;
use crate::{Error, ErrorKind, Result};

/// How long an interrupted run gets to tidy up, in case it is stuck on a pipe or a disk.
const GRACE: Duration = Duration::from_millis(1500);

/// Largest squares, rectangles and circles, chessboard swaps, five-in-a-row verdicts and forced
/// wins, for whole directories of grids and games.
#[derive(Parser)]
#[command(
    name = "gridmill",
    bin_name = "gridmill",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  gridmill run datasets                  solve everything, into results/
  gridmill square mask.png               the largest all-set square
  gridmill omok games/ -o verdicts.csv   how each game ended

Exit status: 0 all solved, 1 some items failed, 2 bad usage or unwritable output,
3 check or --check found disagreements, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

macro_rules! declare {
    ($($(#[$help:meta])* $variant:ident: $module:ident::$options:ident,)*) => {
        #[derive(Subcommand)]
        #[command(defer = true)]
        enum JobCommand {
            $($(#[$help])* $variant($module::Args),)*
        }

        impl JobCommand {
            fn run(&self, control: &Control) -> Result<Status> {
                match self {
                    $(Self::$variant(args) => args.run(control),)*
                }
            }
        }
    };
}

with_jobs!(declare);

// Only the flags of the command that is run are set up, which shortens every start.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    #[command(flatten)]
    Job(JobCommand),
    /// Run several jobs over the same files: by default square and chess on grids, omok on games
    Run(run::Args),
    /// Draw one answer: a PNG of a grid, or a game as SVG or in the terminal
    Show(show::Args),
    /// Write grids or games in another format
    Convert(convert::Args),
    /// Join the tables of --shard runs into the table that one machine would have written
    Merge(merge::Args),
    /// Generate seeded datasets, with answers.jsonl where their construction fixes the answer
    Gen(generate::Args),
    /// Compare the tables of a run with the answers that gen wrote
    Check(check::Args),
    /// Measure each job's throughput at 1, 2, 4 ... N threads on this machine
    Bench(bench::Args),
    /// Print the completion script for a shell
    Completions(manual::CompletionArgs),
    /// Print the man page, or write one for every command
    Man(manual::ManArgs),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Success = 0,
    SomeFailed = 1,
    Usage = 2,
    Disagreements = 3,
    Interrupted = 130,
}

impl From<Summary> for Status {
    fn from(summary: Summary) -> Self {
        match summary {
            Summary { disagreements: 1.., .. } => Self::Disagreements,
            Summary { failed: 1.., .. } => Self::SomeFailed,
            _ => Self::Success,
        }
    }
}

impl Command {
    fn run(&self, control: &Control) -> Result<Status> {
        match self {
            Self::Job(job) => job.run(control),
            Self::Run(args) => args.run(control),
            Self::Show(args) => args.run(control),
            Self::Convert(args) => args.run(control),
            Self::Merge(args) => args.run(control),
            Self::Gen(args) => args.run(control),
            Self::Check(args) => args.run(control),
            Self::Bench(args) => args.run(control),
            Self::Completions(args) => args.run(),
            Self::Man(args) => args.run(),
        }
    }
}

/// For commands without error rows: an input that cannot be read is a failed item, not bad usage.
fn failed_input(error: Error) -> Result<Status> {
    if !matches!(
        error.kind(),
        ErrorKind::Malformed | ErrorKind::Limit | ErrorKind::Io | ErrorKind::Unsupported
    ) {
        return Err(error);
    }
    console::say(&format!("gridmill: {error}"));
    Ok(Status::SomeFailed)
}

/// glibc returns freed memory to the system, to be faulted in again by the next round, unless it
/// has seen a larger block freed: see M_MMAP_THRESHOLD in mallopt(3). This one is never touched.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4 << 20)));
}

fn cancel_on_interrupt(control: Control) {
    os::set_up_command(move || {
        control.cancel();
        std::thread::sleep(GRACE);
        console::say("gridmill: interrupted; a table with -o goes on from here with --resume");
        std::process::exit(Status::Interrupted as i32);
    });
}

fn lacks_path(error: &clap::Error) -> bool {
    let missing = error.get(clap::error::ContextKind::InvalidArg);
    error.kind() == clap::error::ErrorKind::MissingRequiredArgument
        && missing.is_some_and(|names| {
            names.to_string().contains("<PATH>") && !names.to_string().contains("--output <PATH>")
        })
}

/// Runs the `gridmill` command, whose name is the first argument, and returns its exit status.
/// It takes over Ctrl-C and SIGTERM, and ignores SIGXFSZ, for the rest of the process.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(os::expand_wildcards(arguments.into_iter().collect())) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            if lacks_path(&error) && !io::stdin().is_terminal() {
                console::say("To read standard input, give - as the PATH.");
            }
            return error.exit_code() as u8;
        }
    };
    if let Some(warning) = simd::ignored_choice() {
        console::say(&format!("gridmill: warning: {warning}"));
    }
    keep_freed_memory();
    let control = Control::default();
    cancel_on_interrupt(control.clone());
    let status = cli.command.run(&control).unwrap_or_else(|error| {
        let status = match error.kind() {
            ErrorKind::BrokenPipe => return Status::Success,
            ErrorKind::Interrupted => Status::Interrupted,
            _ => Status::Usage,
        };
        console::say(&format!("gridmill: {error}"));
        status
    });
    status as u8
}
