//! `gridmill circle`.

use super::Status;
use super::areas::AreaArgs;
use crate::Result;
use crate::batch::{CircleOptions, Control, Job};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill circle masks/ -o circles.csv
  gridmill circle nuclei.tif --each label
  gridmill circle map.yaml --at x=1.5,y=-2 --world   in the room that holds this point")]
pub(super) struct Args {
    #[command(flatten)]
    area: AreaArgs,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let options = CircleOptions {
            grids: self.area.cells.options(),
            world: self.area.world(),
            crs: self.area.crs,
            each: self.area.parts.each,
            min_cells: self.area.parts.min_cells,
        };
        self.area.table.run(Job::Circle(options), control)
    }
}
