//! The command line: flags in, a library call, an exit status out.

mod bench;
mod check;
mod command;
mod console;
mod convert;
mod generate;
mod job;
mod job_flags;
mod manual;
mod merge;
mod run;
mod show;
mod table;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::time::Duration;

use gridmill_core::support::simd;
use gridmill_io::os;

use crate::batch::{Control, Summary};
use crate::options::JOBS;
use crate::{Error, ErrorKind, Result};
use command::Command;

/// How long an interrupted run gets to tidy up, in case it is stuck on a pipe or a disk.
const GRACE: Duration = Duration::from_millis(1500);

const ABOUT: &str = "Largest squares, rectangles and circles, chessboard swaps, five-in-a-row \
                     verdicts and forced wins, for whole directories of grids and games";

const EXAMPLES: &str = "\
Examples:
  gridmill run datasets                  solve everything, into results/
  gridmill square mask.png               the largest all-set square
  gridmill omok games/ -o verdicts.csv   how each game ended

Exit status: 0 all solved, 1 some items failed, 2 bad usage or unwritable output,
3 check or --check found disagreements, 130 interrupted.";

fn gridmill() -> Command {
    let others = [
        run::command(),
        show::command(),
        convert::command(),
        merge::command(),
        generate::command(),
        check::command(),
        bench::command(),
        manual::completions(),
        manual::man(),
    ];
    let commands = JOBS.iter().map(job::command).chain(others).collect();
    Command::group("gridmill", ABOUT, EXAMPLES, commands)
}

/// The parser of the command line, with the flags of the commands whose names pass `has_flags`.
fn parser(root: &Command, has_flags: &dyn Fn(&str) -> bool) -> clap::Command {
    let version = env!("CARGO_PKG_VERSION");
    root.for_clap(has_flags).bin_name("gridmill").version(version).max_term_width(100)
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

/// The exit status of `show` and `convert`, which have no error rows: an unreadable input is a
/// failed item, not bad usage.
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

/// Stops glibc from returning each round's memory to the system, only to fault it in again for the
/// next. Freeing one large block raises its threshold for that: see M_MMAP_THRESHOLD in mallopt(3).
/// The block is never touched, so it costs nothing.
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

/// Whether clap's error is that no input was named.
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
    let arguments = os::expand_wildcards(arguments.into_iter().collect());
    let root = gridmill();
    let is_named = |name: &str| arguments.iter().any(|argument| argument == name);
    let matches = match parser(&root, &is_named).try_get_matches_from(&arguments) {
        Ok(matches) => matches,
        Err(error) => {
            let _ = error.print();
            if lacks_path(&error) && !io::stdin().is_terminal() {
                console::say("To read standard input, give - as the PATH.");
            }
            return error.exit_code() as u8;
        }
    };
    if let Some(warning) = simd::ignored_choice() {
        console::warn(warning);
    }
    keep_freed_memory();
    let control = Control::default();
    cancel_on_interrupt(control.clone());
    let status =
        root.chosen(&matches).and_then(|command| command.run(&control)).unwrap_or_else(|error| {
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
