//! The flags that the questions about grids share, also with `show`.

use std::num::NonZeroUsize;
use std::str::FromStr;

use gridmill_core::solve::rect::Limits;
use gridmill_core::solve::regions::Each;

use super::cells::CellArgs;
use super::table::{MAPS, TableArgs};
use crate::batch::{Crs, Format, Size};

/// Two numbers such as `3x4` or `3:4`.
pub(super) fn pair<T: FromStr>(text: &str) -> Result<(T, T), &'static str> {
    let numbers = text
        .split_once(['x', 'X', ':'])
        .and_then(|(first, second)| first.parse().ok().zip(second.parse().ok()));
    numbers.ok_or("expected two whole numbers, such as 3x4 or 3:4")
}

#[derive(clap::Args)]
pub(super) struct PartArgs {
    /// Answer for each part of a grid: label, region or label,region
    #[arg(long, value_name = "PART")]
    pub(super) each: Option<Each>,
    /// With --each, leave out the parts of fewer than N cells
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub(super) min_cells: u64,
}

#[derive(clap::Args)]
pub(super) struct TopArg {
    /// Give the K largest that do not overlap, taken greedily, with a `rank` column
    #[arg(long, value_name = "K")]
    pub(super) top: Option<NonZeroUsize>,
}

// Flatten this last.
#[derive(clap::Args)]
pub(super) struct AreaArgs {
    #[command(flatten)]
    pub(super) parts: PartArgs,
    /// Add positions in map units and sizes in metres, for grids that lie on a map
    #[arg(long)]
    world: bool,
    /// Give positions in this system: wgs84 for longitude and latitude; implies --world
    #[arg(long, value_name = "SYSTEM")]
    pub(super) crs: Option<Crs>,
    #[command(flatten)]
    pub(super) cells: CellArgs,
    #[command(flatten)]
    pub(super) table: TableArgs<MAPS>,
}

impl AreaArgs {
    pub(super) fn world(&self) -> bool {
        self.world || self.table.output.format() == Format::Geojson
    }
}

#[derive(clap::Args)]
pub(super) struct LimitArgs {
    /// Take only rectangles of at least H rows and W columns, or metres as in 200x300m
    #[arg(long, value_name = "HxW")]
    pub(super) min_size: Option<Size>,
    /// Take only rectangles whose height is to their width exactly as H to W
    #[arg(long, value_name = "H:W", value_parser = pair::<NonZeroUsize>)]
    aspect: Option<(NonZeroUsize, NonZeroUsize)>,
    /// Let --min-size and --aspect also be met when both are turned by a right angle
    #[arg(long)]
    pub(super) either_way: bool,
    /// Meet --aspect to the nearest cell of the shorter side
    #[arg(long)]
    loose: bool,
}

impl LimitArgs {
    /// All but a least size in metres, which only a grid can turn into cells.
    pub(super) fn limits(&self) -> Limits {
        let mut limits = Limits::default().either_way(self.either_way).loose(self.loose);
        if let Some(Size::Cells(height, width)) = self.min_size {
            limits = limits.min_size(height, width);
        }
        self.aspect.map_or(limits, |(height, width)| limits.aspect(height, width))
    }
}
