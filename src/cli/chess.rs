//! `gridmill chess`.

use super::cells::CellArgs;
use super::table_args::TableArgs;
use crate::batch::{ChessOptions, Job};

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
    pub(super) table: TableArgs,
    #[command(flatten)]
    cells: CellArgs,
}

impl Args {
    pub(super) fn job(&self) -> Job {
        Job::Chess(ChessOptions { grids: self.cells.options(), plan: self.plan })
    }
}
