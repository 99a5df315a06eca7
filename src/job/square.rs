//! The `square` table.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::areas::{Ranking, Shape};
use super::{Describe, GridJob, JobPlan, MoreRows, Work, flag, item_schema, only_if};
use crate::Result;
use crate::grid::Grid;
use crate::read::grids::GridItem;
use crate::read::{GameOptions, GridOptions};
use crate::solve::rect::Rect;
use crate::solve::square::{self, Algorithm};
use crate::write::table::{Fields, Rows, Schema, columns};

/// The options of [`Job::Square`](super::Job::Square).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SquareOptions {
    /// How files become grids.
    pub grids: GridOptions,
    /// Add the `squares` column.
    pub count: bool,
    /// How the largest square is found. Counting always takes the wavefront.
    pub algorithm: Algorithm,
    /// Give up to this many squares that do not overlap, and a `rank` column.
    pub top: Option<NonZeroUsize>,
    /// Add the corners in map units.
    pub world: bool,
}

columns! {
    struct Found {
        side: usize,
        area: u64,
        top: Option<usize>,
        left: Option<usize>,
    }

    struct Count {
        squares: u64,
    }
}

fn schema(count: bool, ranking: Ranking) -> Schema {
    let own = [Shape::COLUMNS, Found::COLUMNS, only_if(count, Count::COLUMNS), &ranking.columns()];
    item_schema(&own, Some("area"))
}

impl SquareOptions {
    fn ranking(&self) -> Ranking {
        Ranking { top: self.top, world: self.world }
    }
}

impl Describe for SquareOptions {
    fn plan(&self) -> Result<JobPlan> {
        let flags = [flag(self.count, "--count")].into_iter().chain(self.ranking().flags());
        let work = Work::Grids(self.grids.clone(), Arc::new(self.clone()));
        let plan = JobPlan::new("square", flags, schema(self.count, self.ranking()), work);
        Ok(JobPlan { has_long_items: self.top.is_some(), ..plan })
    }

    fn plain(grids: &GridOptions, _: &GameOptions) -> Option<Self> {
        Some(Self { grids: grids.clone(), ..Self::default() })
    }

    fn widest_schema() -> Schema {
        schema(true, Ranking::WIDEST)
    }
}

impl GridJob for SquareOptions {
    fn reads_columns(&self, _: &Grid<'_>) -> bool {
        self.top.is_none() && (self.count || self.algorithm != Algorithm::Bitwise)
    }

    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        let grid = &stored.grid;
        let census = self.count.then(|| square::count(grid));
        let put_own = move |out: &mut Rows, found: Option<Rect>| {
            out.put(Found {
                side: found.map_or(0, |square| square.width),
                area: found.map_or(0, Rect::area),
                top: found.map(|square| square.top),
                left: found.map(|square| square.left),
            });
            if let Some(census) = census {
                out.put(Count { squares: census.squares });
            }
        };
        if self.top.is_some() {
            let squares = square::greedy(grid).map(Rect::from);
            return Ok(self.ranking().rows(squares, put_own, stored, item, out));
        }
        let largest = match census {
            Some(census) => census.largest,
            None => square::largest_by(grid, self.algorithm),
        };
        Ok(self.ranking().rows(largest.map(Rect::from).into_iter(), put_own, stored, item, out))
    }
}
