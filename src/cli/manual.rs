//! `gridmill completions` and `gridmill man`, both made from the definition of the flags.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::CommandFactory;

use super::{Cli, Status};
use crate::Result;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill completions bash > ~/.local/share/bash-completion/completions/gridmill
  gridmill completions fish > ~/.config/fish/completions/gridmill.fish")]
pub(super) struct CompletionArgs {
    /// The shell
    shell: clap_complete::Shell,
}

impl CompletionArgs {
    pub(super) fn run(&self) -> Result<Status> {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "gridmill", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Status::Success)
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill man | man -l -
  gridmill man -o ~/.local/share/man/man1")]
pub(super) struct ManArgs {
    /// Write gridmill.1, gridmill-square.1 and so on into this directory
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

impl ManArgs {
    pub(super) fn run(&self) -> Result<Status> {
        match &self.output {
            Some(folder) => {
                std::fs::create_dir_all(folder)?;
                clap_mangen::generate_to(Cli::command(), folder)?;
            }
            None => clap_mangen::Man::new(Cli::command()).render(&mut io::stdout())?,
        }
        Ok(Status::Success)
    }
}
