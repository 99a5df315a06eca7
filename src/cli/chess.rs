//! `gridmill chess`.

use super::Status;
use super::cells::CellArgs;
use super::table::{ANSWERS, TableArgs};
use crate::Result;
use crate::batch::{ChessOptions, Control, Job};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill chess boards/ -o swaps.csv
  echo '[[0,1,1,0],[0,1,1,0],[1,0,0,1],[1,0,0,1]]' | gridmill chess - --plan")]
pub(super) struct Args {
    /// List the swaps, as in `r0:3 c1:2`
    #[arg(long)]
    plan: bool,
    #[command(flatten)]
    cells: CellArgs,
    #[command(flatten)]
    table: TableArgs<ANSWERS>,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        self.table
            .run(Job::Chess(ChessOptions { grids: self.cells.options(), plan: self.plan }), control)
    }
}
