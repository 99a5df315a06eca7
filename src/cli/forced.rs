//! `gridmill forced`.

use gridmill_core::solve::forced::DEFAULT_NODES;

use super::Status;
use super::omok::PickArgs;
use super::table::{ANSWERS, TableArgs};
use crate::Result;
use crate::batch::{Control, ForcedOptions, Job};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  echo 'h8 a1 i8 a15 j8 o1' | gridmill forced -
  gridmill forced games/ -o forced.csv           each game's last undecided position
  gridmill forced games.zip --every-ply          every forced win, and whether it was kept")]
pub(super) struct Args {
    #[command(flatten)]
    games: PickArgs,
    /// List every position that has a forced win, and whether the next move kept it
    #[arg(long)]
    every_ply: bool,
    /// Give up on a position after searching this many others, with a length of -1
    #[arg(long, value_name = "N", default_value_t = DEFAULT_NODES)]
    nodes: u64,
    #[command(flatten)]
    table: TableArgs<ANSWERS>,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let options = ForcedOptions {
            games: self.games.options(),
            every_ply: self.every_ply,
            nodes: Some(self.nodes),
        };
        self.table.run(Job::Forced(options), control)
    }
}
