//! `gridmill rect`.

use super::Status;
use super::areas::{AreaArgs, LimitArgs, TopArg};
use crate::Result;
use crate::batch::{Control, Job, RectOptions};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill rect map.yaml --world
  gridmill rect panorama.png --valid --aspect 9:16
  gridmill rect floors/ --min-size 20x20 --top 5 -o rooms.parquet
  gridmill rect labels/ --each label
  gridmill rect slope.tif --below 5 --min-size 200x300m --either-way --crs wgs84 -o site.geojson")]
pub(super) struct Args {
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    ranks: TopArg,
    #[command(flatten)]
    area: AreaArgs,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let options = RectOptions {
            grids: self.area.cells.options(),
            limits: self.limits.limits(),
            min_size: self.limits.min_size,
            top: self.ranks.top,
            world: self.area.world(),
            crs: self.area.crs,
            each: self.area.parts.each,
            min_cells: self.area.parts.min_cells,
        };
        self.area.table.run(Job::Rect(options), control)
    }
}
