//! The flags that `square`, `rect` and `show` share.

use std::num::NonZeroUsize;
use std::str::FromStr;

use super::cells::CellArgs;
use super::table::{MAPS, TableArgs};
use crate::batch::Format;
use crate::solve::rect::Limits;

/// Two numbers such as `3x4` or `3:4`.
pub(super) fn pair<T: FromStr>(text: &str) -> Result<(T, T), &'static str> {
    let numbers = text
        .split_once(['x', 'X', ':'])
        .and_then(|(first, second)| first.parse().ok().zip(second.parse().ok()));
    numbers.ok_or("expected two whole numbers, such as 3x4 or 3:4")
}

#[derive(clap::Args)]
pub(super) struct AreaArgs {
    /// Give the K largest that do not overlap, taken greedily, with a `rank` column
    #[arg(long, value_name = "K")]
    pub(super) top: Option<NonZeroUsize>,
    /// Add the corners in map units, for grids that lie on a map
    #[arg(long)]
    world: bool,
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
    /// Take only rectangles of at least H rows and W columns
    #[arg(long, value_name = "HxW", value_parser = pair::<usize>)]
    min_size: Option<(usize, usize)>,
    /// Take only rectangles whose height is to their width exactly as H to W
    #[arg(long, value_name = "H:W", value_parser = pair::<NonZeroUsize>)]
    aspect: Option<(NonZeroUsize, NonZeroUsize)>,
}

impl LimitArgs {
    pub(super) fn limits(&self) -> Limits {
        let (height, width) = self.min_size.unwrap_or_default();
        let limits = Limits::default().min_size(height, width);
        self.aspect.map_or(limits, |(height, width)| limits.aspect(height, width))
    }
}
