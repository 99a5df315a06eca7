//! The `rect` table.

use std::num::NonZeroUsize;
use std::sync::Arc;

use gridmill_core::grid::Grid;
use gridmill_core::solve::rect::{self, Limits, Rect};
use gridmill_core::solve::regions::{Each, Part};
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Fields, Rows, Schema, columns};
use gridmill_io::{GameOptions, GridOptions};

use super::areas::{AreaOnMap, Ranked, Ranking, Shape};
use super::map::{Chart, Crs, MapFlags, Size};
use super::parts::Division;
use super::question::{Figure, Findings, Question};
use super::{Describe, GridJob, JobPlan, MoreRows, Work, flag, item_schema};
use crate::{Error, Result};

/// The options of [`Job::Rect`](super::Job::Rect).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RectOptions {
    /// How files become grids.
    pub grids: GridOptions,
    /// Which rectangles count.
    pub limits: Limits,
    /// The least size, which may be in metres. It takes the place of that in `limits`.
    pub min_size: Option<Size>,
    /// Give up to this many rectangles that do not overlap, and a `rank` column.
    pub top: Option<NonZeroUsize>,
    /// Add the corners in map units, and the size in metres.
    pub world: bool,
    /// Give map coordinates in this system. It implies `world`.
    pub crs: Option<Crs>,
    /// Answer for each part of a grid, as if only that part were set.
    pub each: Option<Each>,
    /// Leave out the parts of fewer cells. It needs `each`.
    pub min_cells: u64,
}

columns! {
    struct Found {
        height: usize,
        width: usize,
        area: u64,
        top: Option<usize>,
        left: Option<usize>,
    }
}

fn schema(ranking: Ranking, mapping: MapFlags, division: Division) -> Schema {
    let own = [
        Shape::COLUMNS,
        Found::COLUMNS,
        ranking.columns(),
        &AreaOnMap::columns(mapping),
        &division.columns(),
    ];
    item_schema(&own, Some("area"))
}

impl RectOptions {
    fn division(&self) -> Division {
        Division { each: self.each, min_cells: self.min_cells }
    }

    fn mapping(&self) -> MapFlags {
        MapFlags { world: self.world, crs: self.crs }
    }

    fn least_size(&self) -> Size {
        self.min_size.unwrap_or(Size::Cells(self.limits.min_size.0, self.limits.min_size.1))
    }

    fn limit_flags(&self) -> [Option<String>; 4] {
        let least = self.least_size();
        [
            (!matches!(least, Size::Cells(0 | 1, 0 | 1))).then(|| format!("--min-size {least}")),
            self.limits.aspect.map(|(height, width)| format!("--aspect {height}:{width}")),
            flag(self.limits.either_way, "--either-way"),
            flag(self.limits.loose, "--loose"),
        ]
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

    fn question(&self, stored: &GridItem, warn: &mut dyn FnMut(&str)) -> Result<Rects> {
        Ok(Rects {
            limits: self.limits_in_cells(stored)?,
            ranking: Ranking(self.top),
            shape: Shape::of(stored),
            chart: self.mapping().chart(stored, self.least_size().is_in_metres(), warn)?,
        })
    }

    pub(super) fn findings(
        &self,
        stored: &GridItem,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Findings> {
        self.question(stored, warn)?.findings(self.division(), stored)
    }
}

impl Describe for RectOptions {
    fn plan(&self) -> Result<JobPlan> {
        self.least_size().check()?;
        if self.limits.loose && self.limits.aspect.is_none() {
            return Err(Error::usage(
                "--loose rounds a ratio to whole cells, so it needs --aspect",
            ));
        }
        let ranking = Ranking(self.top);
        let flags = self.limit_flags().into_iter().chain([ranking.flag()]);
        let flags = flags.chain(self.mapping().flags()).chain(self.division().flags());
        let schema = schema(ranking, self.mapping(), self.division());
        let work = Work::Grids(self.division().reading(&self.grids)?, Arc::new(self.clone()));
        let has_long_items = self.top.is_some() || self.each.is_some();
        Ok(JobPlan { has_long_items, ..JobPlan::new("rect", flags, schema, work) })
    }

    fn plain(grids: &GridOptions, _: &GameOptions) -> Option<Self> {
        Some(Self { grids: grids.clone(), ..Self::default() })
    }

    fn widest_schema() -> Schema {
        schema(Ranking::WIDEST, MapFlags::WIDEST, Division::WIDEST)
    }
}

impl GridJob for RectOptions {
    fn reads_columns(&self, grid: &Grid<'_>) -> bool {
        self.top.is_none() && self.each.is_none() && rect::sweeps_columns(grid, self.limits)
    }

    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        self.question(stored, &mut |text| out.warn(text))?.rows(self.division(), stored, item, out)
    }
}

struct Rects {
    limits: Limits,
    ranking: Ranking,
    shape: Shape,
    chart: Chart,
}

impl Question for Rects {
    type Answer = Ranked;

    const IS_SLOW: bool = true;

    fn of_grid(&self, grid: &Grid<'static>) -> impl Iterator<Item = Ranked> + Send + use<> {
        self.ranking.rank(rect::greedy(grid, self.limits))
    }

    fn of_part(&self, part: &Part<'static>) -> impl Iterator<Item = Ranked> + Send + use<> {
        self.ranking.rank(part.rects(self.limits))
    }

    #[inline]
    fn begin_row(&self, answer: Option<Ranked>, item: u64, out: &mut Rows) -> Result<()> {
        let found = answer.map(|answer| answer.area);
        let on_map = AreaOnMap::of(found, &self.chart)?;
        out.begin(item).put(self.shape).put(Found {
            height: found.map_or(0, |rect| rect.height),
            width: found.map_or(0, |rect| rect.width),
            area: found.map_or(0, Rect::area),
            top: found.map(|rect| rect.top),
            left: found.map(|rect| rect.left),
        });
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
