//! The `rect` table.

use gridmill_core::grid::Grid;
use gridmill_core::solve::rect::{self, Limits, Rect};
use gridmill_core::solve::regions::Part;
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Fields, Rows, Schema, columns};
use rayon::iter::Either;

use super::areas::{AreaOnMap, GridShape, Ranked, Ranking};
use super::map::{GroundRects, MapColumns, MapFlags, Scale, Size};
use super::outline::Sought;
use super::parts::{ChoosesParts, PartChoice};
use super::question::{AsksGrids, Figure, Question};
use super::{Describe, ItemName, JobPlan, Work, grid_job_options, item_schema};
use crate::Result;

pub(super) const EXAMPLES: &str = "\
Examples:
  gridmill rect map.yaml --world
  gridmill rect panorama.png --valid --aspect 9:16
  gridmill rect floors/ --min-size 20x20 --top 5 -o rooms.parquet
  gridmill rect labels/ --each label
  gridmill rect slope.tif --below 5 --min-size 200x300m --either-way -o site.geojson
  gridmill rect parcels.geojson --margin 3m --keep lot -o buildings.geojson
  gridmill rect scene.tif --valid --angle any";

grid_job_options! {
    /// The options of [`Job::Rect`](crate::batch::Job::Rect).
    pub struct RectOptions with [turns, ranks, parts, map, cuts] {
        /// Take only rectangles of at least H rows and W columns, or metres as in 200x300m.
        ///
        /// It takes the place of the least size in `limits`.
        pub min_size: Option<Size> => takes("HxW").drawn(),
        /// Which rectangles count.
        pub limits: Limits => drawn(),
    }
    check = Self::check;
}

columns! {
    pub(super) struct Found {
        height: usize,
        width: usize,
        area: u64,
        top: Option<usize>,
        left: Option<usize>,
    }
}

impl Found {
    #[inline]
    pub(super) fn of(found: Option<Rect>) -> Self {
        Self {
            height: found.map_or(0, |rect| rect.height),
            width: found.map_or(0, |rect| rect.width),
            area: found.map_or(0, Rect::area),
            top: found.map(|rect| rect.top),
            left: found.map(|rect| rect.left),
        }
    }
}

fn schema(ranking: Ranking, map_flags: MapFlags, part_choice: PartChoice) -> Schema {
    let own = [
        GridShape::COLUMNS,
        Found::COLUMNS,
        ranking.columns(),
        &AreaOnMap::columns(map_flags),
        &part_choice.columns(),
    ];
    item_schema(&own, Some("area"))
}

impl RectOptions {
    fn check(&self) -> Result<()> {
        self.min_size.map_or(Ok(()), Size::check).map_err(|error| error.at("--min-size"))
    }

    fn takes_metres(&self) -> bool {
        self.min_size.is_some_and(Size::is_in_metres)
    }

    /// Whether the question is about the ground, and not about cells.
    fn is_on_ground(&self) -> bool {
        self.map_flags().is_on() || self.takes_metres()
    }

    fn limits_in_cells(&self, stored: &GridItem) -> Result<Limits> {
        let Some(least) = self.min_size else { return Ok(self.limits) };
        let (height, width) = least.in_cells(stored)?;
        let limits = self.limits.min_size(height, width);
        if !limits.either_way {
            return Ok(limits);
        }
        let (height, width) = least.turned().in_cells(stored)?;
        Ok(limits.turned_min_size(height, width))
    }
}

impl Describe for RectOptions {
    fn plan(&self) -> Result<JobPlan> {
        if let Some(flags) = self.outline_flags() {
            let in_cells = Size::Cells(self.limits.min_size.0, self.limits.min_size.1);
            let min_size = self.min_size.or((self.limits.min_size != (0, 0)).then_some(in_cells));
            return flags
                .plan(Sought::Rect { min_size, aspect: self.limits.aspect }, self.ranking());
        }
        let schema = schema(self.ranking(), self.map_flags(), self.part_choice());
        let work = Work::on_grids(self, &self.grids)?;
        let has_long_items = self.top.is_some() || self.each.is_some();
        // The least size in `limits` has no flag, but `--resume` must compare it too.
        let (height, width) = self.limits.min_size;
        let least = (height.max(width) > 1).then(|| format!("--min-size {height}x{width}"));
        Ok(JobPlan { has_long_items, flags: Vec::from_iter(least), ..JobPlan::new(schema, work) })
    }

    fn widest_schema(&self) -> Schema {
        schema(Ranking::WIDEST, MapFlags::WIDEST, PartChoice::WIDEST)
    }
}

impl AsksGrids for RectOptions {
    const NOUN: &str = "rectangle";

    fn reads_columns(&self, grid: &Grid<'_>) -> bool {
        let is_plain = self.top.is_none() && self.each.is_none() && !self.is_on_ground();
        is_plain && rect::sweeps_columns(grid, self.limits)
    }

    fn question(
        &self,
        stored: &GridItem,
        _: ItemName<'_>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<impl Question + use<>> {
        let map_columns = self.map_flags().map_columns(stored, self.takes_metres(), warn)?;
        let scale = self.is_on_ground().then(|| Scale::of(stored).ok()).flatten();
        let weigh = |scale| GroundRects::if_needed(stored, &scale, self.limits, self.min_size);
        let search = match scale.map(weigh).transpose()?.flatten() {
            Some(rects) => Search::OnGround(rects),
            None => Search::InCells(self.limits_in_cells(stored)?),
        };
        Ok(Rects { search, ranking: self.ranking(), shape: GridShape::of(stored), map_columns })
    }
}

/// Whether areas are compared in cells, or in square metres where cells differ in size.
enum Search {
    InCells(Limits),
    OnGround(GroundRects),
}

struct Rects {
    search: Search,
    ranking: Ranking,
    shape: GridShape,
    map_columns: MapColumns,
}

impl Question for Rects {
    type Answer = Ranked;

    const IS_SLOW: bool = true;

    fn of_grid(&self, grid: &Grid<'static>) -> impl Iterator<Item = Ranked> + Send + use<> {
        self.ranking.rank(match &self.search {
            Search::InCells(limits) => Either::Left(rect::greedy(grid, *limits)),
            Search::OnGround(rects) => Either::Right(rects.clone().greedy(grid.clone(), [0, 0])),
        })
    }

    fn of_part(&self, part: &Part<'static>) -> impl Iterator<Item = Ranked> + Send + use<> {
        let corner = || [part.extent().top, part.extent().left];
        if let (Search::InCells(limits), 1) = (&self.search, self.ranking.most())
            && let Some(area) = part.evident_rect(*limits)
        {
            return Either::Left(std::iter::once(Ranked { area, rank: 1 }));
        }
        Either::Right(self.ranking.rank(match &self.search {
            Search::InCells(limits) => Either::Left(part.rects(*limits)),
            Search::OnGround(rects) => Either::Right(rects.clone().greedy(part.grid(), corner())),
        }))
    }

    #[inline]
    fn begin_row(&self, answer: Option<Ranked>, item: u64, out: &mut Rows) -> Result<()> {
        let found = answer.map(|answer| answer.area);
        let on_map = AreaOnMap::of(found, &self.map_columns)?;
        out.begin(item).put(self.shape).put(Found::of(found));
        self.ranking.put(answer, out);
        AreaOnMap::put(on_map, out);
        Ok(())
    }

    fn figure(answer: Ranked) -> Option<Figure> {
        Some(Figure::Ranked(answer.area, answer.rank))
    }

    fn progress(&self, answer: Ranked) -> f64 {
        self.ranking.progress(answer)
    }
}
