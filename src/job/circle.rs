//! The `circle` table.

use std::sync::Arc;

use gridmill_core::grid::Grid;
use gridmill_core::solve::circle::{self, Circle};
use gridmill_core::solve::regions::Part;
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Centre, Fields, Rows, Schema, columns};
use rayon::iter::Either;

use super::areas::{GridShape, Ranking};
use super::map::{MapColumns, MapFlags};
use super::outline::Sought;
use super::parts::{ChoosesParts, PartChoice};
use super::question::{AsksGrids, Figure, Question};
use super::{Describe, ItemName, JobPlan, Work, grid_job_options, item_schema, only_if};
use crate::Result;

pub(super) const EXAMPLES: &str = "\
Examples:
  gridmill circle masks/ -o circles.csv
  gridmill circle nuclei.tif --each label
  gridmill circle map.yaml --at x=1.5,y=-2 --world   in the room that holds this point
  gridmill circle lakes.shp --keep name";

grid_job_options! {
    /// The options of [`Job::Circle`](crate::batch::Job::Circle).
    pub struct CircleOptions with [turns, ranks, parts, map] {}
}

columns! {
    struct Found {
        radius: f64,
        squared: u64,
        row: Option<usize>,
        col: Option<usize>,
    }

    struct MapRadius {
        map_radius: f64,
    }
}

fn schema(ranking: Ranking, map_flags: MapFlags, part_choice: PartChoice) -> Schema {
    let own = [
        GridShape::COLUMNS,
        Found::COLUMNS,
        ranking.columns(),
        only_if(map_flags.is_on(), MapRadius::COLUMNS),
        only_if(map_flags.is_on(), Centre::COLUMNS),
        &part_choice.columns(),
    ];
    item_schema(&own, Some("radius"))
}

impl Describe for CircleOptions {
    fn plan(&self) -> Result<JobPlan> {
        if let Some(flags) = self.outline_flags() {
            return flags.plan(Sought::Circle, self.ranking());
        }
        let schema = schema(self.ranking(), self.map_flags(), self.part_choice());
        let work = Work::on_grids(self, &self.grids)?;
        let has_long_items = self.top.is_some() || self.each.is_some();
        Ok(JobPlan { has_long_items, ..JobPlan::new(schema, work) })
    }

    fn widest_schema(&self) -> Schema {
        schema(Ranking::WIDEST, MapFlags::WIDEST, PartChoice::WIDEST)
    }
}

impl AsksGrids for CircleOptions {
    const NOUN: &str = "circle";

    fn question(
        &self,
        stored: &GridItem,
        _: ItemName<'_>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<impl Question + use<>> {
        let map_columns = self.map_flags().square_map_columns(stored, "a circle", warn)?;
        Ok(Circles { ranking: self.ranking(), shape: GridShape::of(stored), map_columns })
    }
}

struct Circles {
    ranking: Ranking,
    shape: GridShape,
    map_columns: MapColumns,
}

#[derive(Clone, Copy)]
struct RankedCircle {
    circle: Circle,
    rank: usize,
    map_radius: Option<f64>,
}

impl Circles {
    /// Adds ranks and radii in metres. `cells` gives the cells that were searched and the row and
    /// column of their corner. It is called only if the grid lies on a map.
    fn ranked<I: Iterator<Item = Circle>>(
        &self,
        circles: I,
        cells: &dyn Fn() -> (Grid<'static>, [usize; 2]),
    ) -> impl Iterator<Item = RankedCircle> + use<I> {
        let on_map = match &self.map_columns {
            MapColumns::Placed(map) => Some((Arc::clone(map), cells())),
            _ => None,
        };
        circles.take(self.ranking.most()).zip(1..).map(move |(circle, rank)| {
            let map_radius = on_map
                .as_ref()
                .and_then(|(map, (cells, corner))| map.scale()?.clearance(circle, cells, *corner));
            RankedCircle { circle, rank, map_radius }
        })
    }
}

impl Question for Circles {
    type Answer = RankedCircle;

    const IS_SLOW: bool = true;

    fn of_grid(&self, grid: &Grid<'static>) -> impl Iterator<Item = RankedCircle> + Send + use<> {
        let circles = match self.ranking.0 {
            None => Either::Left(circle::largest(grid).into_iter()),
            Some(_) => Either::Right(Box::new(circle::greedy(grid))),
        };
        self.ranked(circles, &|| (grid.clone(), [0, 0]))
    }

    fn of_part(&self, part: &Part<'static>) -> impl Iterator<Item = RankedCircle> + Send + use<> {
        self.ranked(part.circles(), &|| (part.grid(), [part.extent().top, part.extent().left]))
    }

    fn begin_row(&self, answer: Option<RankedCircle>, item: u64, out: &mut Rows) -> Result<()> {
        let found = answer.map(|answer| answer.circle);
        let centre = match (&self.map_columns, found) {
            (MapColumns::Placed(map), Some(circle)) => Some(map.centre(circle.row, circle.col)?),
            _ => None,
        };
        out.begin(item).put(self.shape).put(Found {
            radius: found.map_or(0.0, Circle::radius),
            squared: found.map_or(0, |circle| circle.squared),
            row: found.map(|circle| circle.row),
            col: found.map(|circle| circle.col),
        });
        self.ranking.put_rank(answer.map(|answer| answer.rank), out);
        if !matches!(self.map_columns, MapColumns::Unwanted) {
            let map_radius = answer.and_then(|answer| answer.map_radius);
            out.put(map_radius.map(|map_radius| MapRadius { map_radius })).put(centre);
        }
        Ok(())
    }

    fn figure(answer: RankedCircle) -> Option<Figure> {
        Some(Figure::Circle(answer.circle))
    }

    fn progress(&self, answer: RankedCircle) -> f64 {
        answer.rank as f64 / self.ranking.most() as f64
    }
}
