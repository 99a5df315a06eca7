//! `gridmill info`.

use super::cells::CellArgs;
use super::table_args::TableArgs;
use crate::batch::{InfoOptions, Job};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill info masks/
  gridmill info elevation.tif --threshold 1200   how much of it lies that high")]
pub(super) struct Args {
    #[command(flatten)]
    pub(super) table: TableArgs,
    #[command(flatten)]
    cells: CellArgs,
}

impl Args {
    pub(super) fn job(&self) -> Job {
        Job::Info(InfoOptions { grids: self.cells.options() })
    }
}
