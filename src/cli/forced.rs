//! `gridmill forced`.

use super::Status;
use super::omok::TermsArgs;
use super::table::{ANSWERS, TableArgs};
use crate::Result;
use crate::batch::{Control, ForcedOptions, Job};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill forced games/ -o forced.csv")]
pub(super) struct Args {
    #[command(flatten)]
    terms: TermsArgs,
    #[command(flatten)]
    table: TableArgs<ANSWERS>,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        self.table.run(Job::Forced(ForcedOptions { games: self.terms.options() }), control)
    }
}
