//! `gridmill square` and `gridmill rect`.

use std::num::NonZeroUsize;
use std::str::FromStr;

use super::cells::CellArgs;
use super::table_args::TableArgs;
use crate::batch::{Format, Job, RectOptions, SquareOptions};
use crate::solve::rect::Limits;
use crate::solve::square::Algorithm;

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
    top: Option<NonZeroUsize>,
    /// Add the corners in map units, for GeoTIFF and ROS maps
    #[arg(long)]
    world: bool,
    #[command(flatten)]
    pub(super) table: TableArgs,
    #[command(flatten)]
    cells: CellArgs,
}

impl AreaArgs {
    fn world(&self) -> bool {
        self.world || self.table.output.format() == Format::Geojson
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill square masks/ -o squares.csv
  gridmill square mask.pbm --count --format jsonl
  gridmill square dem.tif --valid --top 3 -o plots.geojson")]
pub(super) struct SquareArgs {
    /// Also count all squares of set cells, in a `squares` column
    #[arg(long)]
    count: bool,
    /// How the square is found; the answer is the same
    #[arg(long, value_enum, value_name = "NAME", default_value_t)]
    algorithm: Algorithm,
    #[command(flatten)]
    pub(super) area: AreaArgs,
}

impl SquareArgs {
    pub(super) fn job(&self) -> Job {
        let Self { count, algorithm, ref area } = *self;
        Job::Square(SquareOptions {
            grids: area.cells.options(),
            count,
            algorithm,
            top: area.top,
            world: area.world(),
        })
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

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill rect map.yaml --world
  gridmill rect panorama.png --valid --aspect 9:16
  gridmill rect floors/ --min-size 20x20 --top 5 -o rooms.parquet")]
pub(super) struct RectArgs {
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    pub(super) area: AreaArgs,
}

impl RectArgs {
    pub(super) fn job(&self) -> Job {
        let area = &self.area;
        Job::Rect(RectOptions {
            grids: area.cells.options(),
            limits: self.limits.limits(),
            top: area.top,
            world: area.world(),
        })
    }
}
