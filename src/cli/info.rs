//! `gridmill info`.

use super::Status;
use super::areas::PartArgs;
use super::cells::CellArgs;
use super::table::{PLAIN, TableArgs};
use crate::Result;
use crate::batch::{Control, InfoOptions, Job};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill info masks/
  gridmill info elevation.tif --threshold 1200   how much of it lies that high
  gridmill info cells.png --each label,region    the size and box of each part")]
pub(super) struct Args {
    #[command(flatten)]
    parts: PartArgs,
    #[command(flatten)]
    cells: CellArgs,
    #[command(flatten)]
    table: TableArgs<PLAIN>,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let PartArgs { each, min_cells } = self.parts;
        let options = InfoOptions { grids: self.cells.options(), each, min_cells };
        self.table.run(Job::Info(options), control)
    }
}
