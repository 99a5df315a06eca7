//! `gridmill bench`.

use std::io::Write;
use std::path::{Path, PathBuf};

use gridmill_io::bytes::extension;
use gridmill_io::find::Accepted;
use gridmill_io::output::Output;
use gridmill_io::{Inputs, Io};

use super::Status;
use super::command::{Command, Run};
use super::console::{MessageArgs, say, warn};
use super::table::{OutputArgs, can_write};
use crate::batch::{Control, Format, thread_pool};
use crate::bench::compare::Comparison;
use crate::bench::saved::Saved;
use crate::bench::{self, Bench, plot, table};
use crate::options::{RUNNING, at_most_one};
use crate::{Error, Result};

const EXAMPLES: &str = "\
seconds is the best run, and spread how much longer the worst took, as a share of that.
vs_reference is how many times faster than the plain one-thread solver a job is.
vs_read is how many times longer than a plain parallel read of its files it takes.
With --compare, NAME_speed is how many times as fast as in the first table a job ran.

Examples:
  gridmill bench -o laptop.csv --plot scaling.svg
  gridmill bench masks/ games.omk -j 16
  gridmill bench --jobs rect,omok -j 1,8,48
  gridmill bench --compare laptop.csv server.csv --plot both.svg";

pub(super) fn command() -> Command {
    let about = "Measure each job's throughput at 1, 2, 4 ... N threads on this machine";
    Command::new("bench", about, EXAMPLES, Args::default())
}

gridmill_io::options! {
    struct Args {
        /// Your own files or directories; by default generated inputs, 650 MB in TMPDIR.
        paths: Vec<PathBuf> => takes("PATH").positional().several(),
        /// Measure only these, such as square or 'square .png'; by default every job.
        jobs: Vec<String> => takes("JOB[,JOB...]"),
        /// Measure nothing, and set these saved tables side by side.
        compare: Vec<PathBuf> => takes("TABLE").several(),
        /// Also draw each job's throughput against threads.
        plot: Option<PathBuf> => takes("FILE.svg"),
        /// How large files are read.
        io: Io => takes("MODE"),
        output: OutputArgs,
        /// The thread counts to measure. One number N stands for 1, 2, 4 ... N, by default the cores.
        threads: Vec<usize> => takes("N[,N...]").short('j').heading(RUNNING),
        messages: MessageArgs,
    }
}

impl Run for Args {
    fn run(&self, control: &Control) -> Result<Status> {
        for measuring in [("a PATH", !self.paths.is_empty()), ("--jobs", !self.jobs.is_empty())] {
            at_most_one(&[("--compare", !self.compare.is_empty()), measuring])?;
        }
        self.output.format().check(&table::schema())?;
        self.output.check_name(&self.paths)?;
        if self.plot.as_deref().is_some_and(|path| path.is_file() && extension(path) != "svg") {
            return Err(Error::usage("--plot writes SVG, and would replace another kind of file"));
        }
        let mut output = self.output.create()?;
        let create = |path| Output::create(path, self.output.force.force);
        let picture = self.plot.as_deref().map(create).transpose()?;
        let tables = if self.compare.is_empty() {
            // Timings never come out the same twice.
            [&output].into_iter().chain(&picture).try_for_each(Output::refuse_unsigned)?;
            vec![self.measure(&mut output, picture.as_ref(), control)?]
        } else {
            [&output].into_iter().chain(&picture).try_for_each(|out| out.spare(&self.compare))?;
            self.compare(&mut output)?
        };
        output.commit()?;
        if let Some(mut picture) = picture {
            picture.write_all(plot::svg(&tables).as_bytes())?;
            picture.commit()?;
        }
        Ok(Status::Success)
    }

    fn offers(&self, flag: &str, word: &str) -> bool {
        flag != "format" || can_write(word, &table::schema())
    }
}

impl Args {
    fn measure(
        &self,
        output: &mut Output,
        picture: Option<&Output>,
        control: &Control,
    ) -> Result<Saved> {
        let is_stored =
            |path: &PathBuf| path != Path::new("-") && (path.is_file() || path.is_dir());
        if !self.paths.iter().all(is_stored) {
            return Err(Error::usage(
                "every PATH must be a file or directory, since it is read many times",
            ));
        }
        if self.threads.len() > 1 && self.threads.contains(&0) {
            return Err(Error::usage("each count in a list of --threads must be at least 1"));
        }
        let pool = thread_pool(self.threads.iter().copied().max().unwrap_or(0))?;
        let mut inputs = Inputs::new(&self.paths).controlled_by(control);
        inputs.io = self.io;
        let outputs = [&*output].into_iter().chain(picture);
        pool.install(|| inputs.list_apart_from(Accepted::ANYTHING, outputs))?;
        let thread_counts = &bench::thread_counts(&self.threads, pool.current_num_threads());
        let Self { paths, jobs, io, .. } = self;
        let measured = Bench { paths, jobs, thread_counts, io: *io, control }.run(&|step| {
            if self.messages.shows_progress() {
                say(step)
            }
        })?;
        measured.machine.warning().into_iter().for_each(warn);
        let terminal = output.is_terminal();
        measured.write_table(self.output.format(), output, terminal)?;
        Ok(measured.saved())
    }

    fn compare(&self, output: &mut Output) -> Result<Vec<Saved>> {
        let tables: Result<_> = self.compare.iter().map(|path| Saved::read(path)).collect();
        let (comparison, format) = (Comparison::new(tables?), self.output.format());
        if format == Format::Table {
            comparison.legend().try_for_each(|line| writeln!(output, "{line}"))?;
            writeln!(output)?;
        } else if !self.messages.quiet {
            comparison.legend().for_each(|line| say(&line));
        }
        comparison.warnings().for_each(warn);
        let terminal = output.is_terminal();
        comparison.write_table(format, output, terminal)?;
        Ok(comparison.tables)
    }
}
