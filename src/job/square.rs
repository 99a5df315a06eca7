//! The `square` table.

use gridmill_core::grid::Grid;
use gridmill_core::solve::rect::Rect;
use gridmill_core::solve::regions::Part;
use gridmill_core::solve::square::{self, Algorithm, Census, Square};
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Fields, Rows, Schema, columns};
use rayon::iter::Either;

use super::areas::{AreaOnMap, GridShape, Ranked, Ranking};
use super::map::{MapColumns, MapFlags};
use super::outline::Sought;
use super::parts::{ChoosesParts, PartChoice};
use super::question::{AsksGrids, Figure, Question};
use super::{Describe, ItemName, JobPlan, Work, grid_job_options, item_schema, only_if};
use crate::Result;

pub(super) const EXAMPLES: &str = "\
Examples:
  gridmill square masks/ -o squares.csv
  gridmill square mask.pbm --count --format jsonl
  gridmill square dem.tif --valid --top 3 -o plots.geojson
  gridmill square fields.gpkg --angle 30";

grid_job_options! {
    /// The options of [`Job::Square`](crate::batch::Job::Square).
    pub struct SquareOptions with [turns, ranks, parts, map, cuts] {
        /// Also count all squares of set cells, in a `squares` column.
        pub count: bool,
        /// How the square is found; the answer is the same.
        ///
        /// It applies to the largest square of a whole grid. Counting always takes the wavefront.
        pub algorithm: Algorithm => takes("NAME").same_rows(),
    }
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

fn schema(count: bool, ranking: Ranking, map_flags: MapFlags, part_choice: PartChoice) -> Schema {
    let own = [
        GridShape::COLUMNS,
        Found::COLUMNS,
        only_if(count, Count::COLUMNS),
        ranking.columns(),
        &AreaOnMap::columns(map_flags),
        &part_choice.columns(),
    ];
    item_schema(&own, Some("area"))
}

impl Describe for SquareOptions {
    fn plan(&self) -> Result<JobPlan> {
        if let Some(flags) = self.outline_flags() {
            return flags
                .plan(Sought::Rect { min_size: None, aspect: Some((1, 1)) }, self.ranking());
        }
        let schema = schema(self.count, self.ranking(), self.map_flags(), self.part_choice());
        let work = Work::on_grids(self, &self.grids)?;
        let has_long_items = self.top.is_some() || self.each.is_some();
        Ok(JobPlan { has_long_items, ..JobPlan::new(schema, work) })
    }

    fn widest_schema(&self) -> Schema {
        schema(true, Ranking::WIDEST, MapFlags::WIDEST, PartChoice::WIDEST)
    }
}

impl AsksGrids for SquareOptions {
    const NOUN: &str = "square";

    fn reads_columns(&self, _: &Grid<'_>) -> bool {
        let is_plain = self.top.is_none() && self.each.is_none();
        is_plain && (self.count || self.algorithm != Algorithm::Bitwise)
    }

    fn question(
        &self,
        stored: &GridItem,
        _: ItemName<'_>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<impl Question + use<>> {
        Ok(Squares {
            count: self.count,
            algorithm: self.algorithm,
            ranking: self.ranking(),
            shape: GridShape::of(stored),
            map_columns: self.map_flags().square_map_columns(stored, "a square", warn)?,
        })
    }
}

struct Squares {
    count: bool,
    algorithm: Algorithm,
    ranking: Ranking,
    shape: GridShape,
    map_columns: MapColumns,
}

#[derive(Clone, Copy)]
struct Counted {
    square: Ranked,
    /// The squares of every size, if they were counted.
    squares: u64,
}

impl Squares {
    fn ranked<I: Iterator<Item = Square>>(
        &self,
        found: I,
        census: Option<Census>,
    ) -> impl Iterator<Item = Counted> + use<I> {
        let squares = census.map_or(0, |census| census.squares);
        self.ranking.rank(found.map(Rect::from)).map(move |square| Counted { square, squares })
    }
}

impl Question for Squares {
    type Answer = Counted;

    const IS_SLOW: bool = true;

    fn of_grid(&self, grid: &Grid<'static>) -> impl Iterator<Item = Counted> + Send + use<> {
        let census = self.count.then(|| square::count(grid));
        let found = match (self.ranking.0, census) {
            (Some(_), _) => Either::Left(Box::new(square::greedy(grid))),
            (None, Some(census)) => Either::Right(census.largest.into_iter()),
            (None, None) => Either::Right(square::largest_by(grid, self.algorithm).into_iter()),
        };
        self.ranked(found, census)
    }

    fn of_part(&self, part: &Part<'static>) -> impl Iterator<Item = Counted> + Send + use<> {
        let census = self.count.then(|| part.census());
        let only = match (self.ranking.0, census) {
            (None, Some(census)) => census.largest,
            (None, None) => part.evident_square(),
            (Some(_), _) => None,
        };
        let found = match only {
            Some(square) => Either::Left(std::iter::once(square)),
            None => Either::Right(part.squares()),
        };
        self.ranked(found, census)
    }

    #[inline]
    fn begin_row(&self, answer: Option<Counted>, item: u64, out: &mut Rows) -> Result<()> {
        let found = answer.map(|answer| answer.square.area);
        let on_map = AreaOnMap::of(found, &self.map_columns)?;
        out.begin(item).put(self.shape).put(Found {
            side: found.map_or(0, |square| square.width),
            area: found.map_or(0, Rect::area),
            top: found.map(|square| square.top),
            left: found.map(|square| square.left),
        });
        if self.count {
            out.put(Count { squares: answer.map_or(0, |answer| answer.squares) });
        }
        self.ranking.put(answer.map(|answer| answer.square), out);
        AreaOnMap::put(on_map, out);
        Ok(())
    }

    fn figure(Counted { square, .. }: Counted) -> Option<Figure> {
        Some(Figure::Ranked(square.area, square.rank))
    }

    fn progress(&self, answer: Counted) -> f64 {
        self.ranking.progress(answer.square)
    }
}
