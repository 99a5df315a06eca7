//! `gridmill fit`.

use std::num::NonZeroU64;

use gridmill_core::solve::fit::Share;
use gridmill_io::Point;

use super::Status;
use super::areas::AreaArgs;
use crate::Result;
use crate::batch::{Control, FitOptions, Format, Job, Size};

// Which places of the window count, and which of those are wanted.
#[derive(clap::Args)]
pub(super) struct PlaceArgs {
    /// Take only tops that are multiples of S, and lefts of T; S alone is for both
    #[arg(long, value_name = "SxT")]
    stride: Option<Size>,
    /// Take places where at least this much of the window is set, such as 0.95; adds `set`
    #[arg(long, value_name = "F")]
    share: Option<Share>,
    /// Give N different places, each as likely as any other
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroU64>,
    /// What decides the sample [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Give the place whose centre is nearest to this cell, or to the one at x=X,y=Y on the map
    #[arg(long, value_name = "ROW,COL")]
    nearest: Option<Point>,
}

impl PlaceArgs {
    pub(super) fn options(&self, size: Size) -> FitOptions {
        let Self { stride, share, sample, seed, nearest } = *self;
        let plain = FitOptions::new(size);
        FitOptions { stride: stride.unwrap_or(plain.stride), share, sample, seed, nearest, ..plain }
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill fit mask.png --size 64x64 --count
  gridmill fit labels/ --size 64x64 --each label --share 0.95 --sample 100 --seed 1
  gridmill fit map.yaml --size 0.6x0.9m --either-way --nearest x=1.5,y=-2 --world")]
pub(super) struct Args {
    /// The window: H rows and W columns, or metres as in 0.6x0.9m
    #[arg(long, value_name = "HxW")]
    size: Size,
    /// Take the window turned by a right angle too
    #[arg(long)]
    either_way: bool,
    /// Give one row, with the number of `places`
    #[arg(long)]
    count: bool,
    #[command(flatten)]
    places: PlaceArgs,
    #[command(flatten)]
    area: AreaArgs,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let options = FitOptions {
            grids: self.area.cells.options(),
            either_way: self.either_way,
            count: self.count || self.area.table.output.format() == Format::Answer,
            world: self.area.world(),
            crs: self.area.crs,
            each: self.area.parts.each,
            min_cells: self.area.parts.min_cells,
            ..self.places.options(self.size)
        };
        self.area.table.run(Job::Fit(options), control)
    }
}
