//! `gridmill completions` and `gridmill man`, both made from the definition of the flags.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use gridmill_io::output::{Output, make_folder};

use super::table::ForceArg;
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
    #[command(flatten)]
    force: ForceArg,
}

impl ManArgs {
    fn write_pages(&self, command: &clap::Command, folder: &Path) -> Result<()> {
        let page = clap_mangen::Man::new(command.clone());
        let mut output = Output::create(&folder.join(page.get_filename()), self.force.force)?;
        page.render(&mut output)?;
        output.commit()?;
        command.get_subcommands().try_for_each(|inner| self.write_pages(inner, folder))
    }

    pub(super) fn run(&self) -> Result<Status> {
        match &self.output {
            Some(folder) => {
                make_folder(folder)?;
                let mut command = Cli::command().disable_help_subcommand(true);
                command.build();
                self.write_pages(&command, folder)?;
            }
            None => clap_mangen::Man::new(Cli::command()).render(&mut io::stdout())?,
        }
        Ok(Status::Success)
    }
}
