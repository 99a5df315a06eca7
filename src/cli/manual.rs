//! `gridmill completions` and `gridmill man`, both made from the definition of the flags.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gridmill_core::support::choice::Choice;
use gridmill_io::output::{Output, make_folder};

use super::Status;
use super::command::{Command, Run};
use super::table::ForceArg;
use crate::Result;
use crate::batch::Control;

const COMPLETION_EXAMPLES: &str = "\
Examples:
  gridmill completions bash > ~/.local/share/bash-completion/completions/gridmill
  gridmill completions fish > ~/.config/fish/completions/gridmill.fish";

const MAN_EXAMPLES: &str = "\
Examples:
  gridmill man | man -l -
  gridmill man -o ~/.local/share/man/man1";

pub(super) fn completions() -> Command {
    let about = "Print the completion script for a shell";
    Command::new("completions", about, COMPLETION_EXAMPLES, CompletionArgs::default())
}

pub(super) fn man() -> Command {
    let about = "Print the man page, or write one for every command";
    Command::new("man", about, MAN_EXAMPLES, ManArgs::default())
}

fn every_flag() -> clap::Command {
    super::parser(&super::gridmill(), &|_| true)
}

gridmill_core::choices! {
    #[derive(Clone, Copy, PartialEq)]
    enum Shell {
        Bash,
        Elvish,
        Fish,
        Powershell,
        Zsh,
    }
}

gridmill_io::values! {
    Shell: by choice "";
}

gridmill_io::options! {
    struct CompletionArgs {
        /// The shell.
        shell: Shell = Shell::Bash => takes("SHELL").positional().required(),
    }
}

impl Run for CompletionArgs {
    fn run(&self, _: &Control) -> Result<Status> {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        let shell: clap_complete::Shell = self.shell.word().parse().expect("clap knows each shell");
        clap_complete::generate(shell, &mut every_flag(), "gridmill", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Status::Success)
    }
}

gridmill_io::options! {
    struct ManArgs {
        /// Write gridmill.1, gridmill-square.1 and so on into this directory.
        output: Option<PathBuf> => takes("DIR").short('o'),
        force: ForceArg,
    }
}

impl Run for ManArgs {
    fn run(&self, _: &Control) -> Result<Status> {
        match &self.output {
            Some(folder) => {
                make_folder(folder)?;
                let mut command = every_flag().disable_help_subcommand(true);
                command.build();
                self.write_pages(&command, folder)?;
            }
            None => clap_mangen::Man::new(every_flag()).render(&mut io::stdout())?,
        }
        Ok(Status::Success)
    }
}

impl ManArgs {
    fn write_pages(&self, command: &clap::Command, folder: &Path) -> Result<()> {
        let page = clap_mangen::Man::new(command.clone());
        let mut output = Output::create(&folder.join(page.get_filename()), self.force.force)?;
        page.render(&mut output)?;
        output.commit()?;
        command.get_subcommands().try_for_each(|inner| self.write_pages(inner, folder))
    }
}
