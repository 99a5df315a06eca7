//! The `rect` table.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::areas::{Ranking, Shape};
use super::{Describe, GridJob, JobPlan, MoreRows, Work, item_schema};
use crate::Result;
use crate::grid::Grid;
use crate::read::grids::GridItem;
use crate::read::{GameOptions, GridOptions};
use crate::solve::rect::{self, Limits, Rect};
use crate::write::table::{Fields, Rows, Schema, columns};

/// The options of [`Job::Rect`](super::Job::Rect).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RectOptions {
    /// How files become grids.
    pub grids: GridOptions,
    /// Which rectangles count.
    pub limits: Limits,
    /// Give up to this many rectangles that do not overlap, and a `rank` column.
    pub top: Option<NonZeroUsize>,
    /// Add the corners in map units.
    pub world: bool,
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

fn schema(ranking: Ranking) -> Schema {
    item_schema(&[Shape::COLUMNS, Found::COLUMNS, &ranking.columns()], Some("area"))
}

impl RectOptions {
    fn ranking(&self) -> Ranking {
        Ranking { top: self.top, world: self.world }
    }
}

impl Describe for RectOptions {
    fn plan(&self) -> Result<JobPlan> {
        let (height, width) = self.limits.min_size;
        let min_size = (height > 1 || width > 1).then(|| format!("--min-size {height}x{width}"));
        let aspect = self.limits.aspect.map(|(height, width)| format!("--aspect {height}:{width}"));
        let flags = [min_size, aspect].into_iter().chain(self.ranking().flags());
        let work = Work::Grids(self.grids.clone(), Arc::new(self.clone()));
        let plan = JobPlan::new("rect", flags, schema(self.ranking()), work);
        Ok(JobPlan { has_long_items: self.top.is_some(), ..plan })
    }

    fn plain(grids: &GridOptions, _: &GameOptions) -> Option<Self> {
        Some(Self { grids: grids.clone(), ..Self::default() })
    }

    fn widest_schema() -> Schema {
        schema(Ranking::WIDEST)
    }
}

impl GridJob for RectOptions {
    fn reads_columns(&self, grid: &Grid<'_>) -> bool {
        self.top.is_none() && rect::sweeps_columns(grid, self.limits)
    }

    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        let put_own = |out: &mut Rows, found: Option<Rect>| {
            out.put(Found {
                height: found.map_or(0, |rect| rect.height),
                width: found.map_or(0, |rect| rect.width),
                area: found.map_or(0, Rect::area),
                top: found.map(|rect| rect.top),
                left: found.map(|rect| rect.left),
            });
        };
        let rects = rect::greedy(&stored.grid, self.limits);
        Ok(self.ranking().rows(rects, put_own, stored, item, out))
    }
}
