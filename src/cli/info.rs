//! `gridmill info`.

use super::Status;
use super::cells::CellArgs;
use super::table::{PLAIN, TableArgs};
use crate::Result;
use crate::batch::{Control, InfoOptions, Job};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill info masks/
  gridmill info elevation.tif --threshold 1200   how much of it lies that high")]
pub(super) struct Args {
    #[command(flatten)]
    cells: CellArgs,
    #[command(flatten)]
    table: TableArgs<PLAIN>,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        self.table.run(Job::Info(InfoOptions { grids: self.cells.options() }), control)
    }
}
