//! `gridmill square`.

use gridmill_core::solve::square::Algorithm;

use super::Status;
use super::areas::{AreaArgs, TopArg};
use crate::Result;
use crate::batch::{Control, Job, SquareOptions};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill square masks/ -o squares.csv
  gridmill square mask.pbm --count --format jsonl
  gridmill square dem.tif --valid --top 3 -o plots.geojson")]
pub(super) struct Args {
    /// Also count all squares of set cells, in a `squares` column
    #[arg(long)]
    count: bool,
    /// How the square is found; the answer is the same
    #[arg(long, value_enum, value_name = "NAME", default_value_t)]
    algorithm: Algorithm,
    #[command(flatten)]
    ranks: TopArg,
    #[command(flatten)]
    area: AreaArgs,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let options = SquareOptions {
            grids: self.area.cells.options(),
            count: self.count,
            algorithm: self.algorithm,
            top: self.ranks.top,
            world: self.area.world(),
            crs: self.area.crs,
            each: self.area.parts.each,
            min_cells: self.area.parts.min_cells,
        };
        self.area.table.run(Job::Square(options), control)
    }
}
