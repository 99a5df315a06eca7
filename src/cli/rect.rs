//! `gridmill rect`.

use super::Status;
use super::areas::{AreaArgs, LimitArgs};
use crate::Result;
use crate::batch::{Control, Job, RectOptions};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill rect map.yaml --world
  gridmill rect panorama.png --valid --aspect 9:16
  gridmill rect floors/ --min-size 20x20 --top 5 -o rooms.parquet")]
pub(super) struct Args {
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    area: AreaArgs,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let options = RectOptions {
            grids: self.area.cells.options(),
            limits: self.limits.limits(),
            top: self.area.top,
            world: self.area.world(),
        };
        self.area.table.run(Job::Rect(options), control)
    }
}
