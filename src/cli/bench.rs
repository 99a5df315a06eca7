//! `gridmill bench`.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::Status;
use super::console::{ConsoleArgs, say};
use super::table::{ANSWERS, OutputArgs};
use crate::batch::{Control, Io, thread_pool};
use crate::bench::{self, Bench, plot};
use crate::read::Inputs;
use crate::read::bytes::extension;
use crate::read::find::Wanted;
use crate::support::simd;
use crate::write::output::Output;
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = "\
vs_reference is how many times faster than the plain one-thread solver a job is.
vs_read is how many times longer than a plain parallel read of its files it takes.

Examples:
  gridmill bench --plot scaling.svg
  gridmill bench masks/ games.omk -j 16 -o bench.csv")]
pub(super) struct Args {
    /// Your own files or directories [default: generated inputs, 450 MB in TMPDIR]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also draw throughput and speed-up against threads
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// How large files are read
    #[arg(long, value_enum, value_name = "MODE", default_value_t)]
    io: Io,
    #[command(flatten)]
    output: OutputArgs<ANSWERS>,
    #[command(flatten)]
    console: ConsoleArgs,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        self.output.format().check(&bench::schema())?;
        self.output.check_name(&self.paths)?;
        if self
            .paths
            .iter()
            .any(|path| path == Path::new("-") || !(path.is_file() || path.is_dir()))
        {
            return Err(Error::usage(
                "every PATH must be a file or directory, since it is read many times",
            ));
        }
        if self.plot.as_deref().is_some_and(|path| path.is_file() && extension(path) != "svg") {
            return Err(Error::usage("--plot writes SVG, and would replace another kind of file"));
        }
        let pool = thread_pool(self.console.threads)?;
        let mut output = Output::create(self.output.path())?;
        let picture = self.plot.as_deref().map(Output::create).transpose()?;
        let inputs = Inputs { io: self.io, control: control.clone(), ..Inputs::new(&self.paths) };
        let outputs = [&output].into_iter().chain(&picture);
        pool.install(|| inputs.list_apart_from(Wanted::ANYTHING, outputs))?;
        let bench = Bench {
            paths: &self.paths,
            most_threads: pool.current_num_threads(),
            io: self.io,
            control,
        };
        let measurements = bench.run(&|step| {
            if self.console.shows_progress() {
                say(step)
            }
        })?;
        if let Some(mut picture) = picture {
            let machine = format!("{}, {}", bench::cpu(), simd::instruction_set());
            picture.write_all(plot::svg(&measurements, &machine).as_bytes())?;
            picture.commit()?;
        }
        let terminal = output.is_terminal();
        bench::write_table(&measurements, self.output.format(), &mut output, terminal)?;
        output.commit()?;
        Ok(Status::Success)
    }
}
