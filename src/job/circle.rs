//! The `circle` table.

use std::sync::Arc;

use gridmill_core::grid::Grid;
use gridmill_core::solve::circle::{self, Circle};
use gridmill_core::solve::regions::Part;
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Centre, Fields, Rows, Schema, columns};

use super::areas::Shape;
use super::map::{self, Chart, MapFlags};
use super::parts::Division;
use super::question::{Figure, Findings, Question};
use super::{
    Describe, GridJob, ItemName, JobPlan, MoreRows, Work, grid_job_options, item_schema, only_if,
};
use crate::Result;

pub(super) const EXAMPLES: &str = "\
Examples:
  gridmill circle masks/ -o circles.csv
  gridmill circle nuclei.tif --each label
  gridmill circle map.yaml --at x=1.5,y=-2 --world   in the room that holds this point";

grid_job_options! {
    /// The options of [`Job::Circle`](crate::batch::Job::Circle).
    pub struct CircleOptions with [parts, map] {}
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

fn schema(mapping: MapFlags, division: Division) -> Schema {
    let own = [
        Shape::COLUMNS,
        Found::COLUMNS,
        only_if(mapping.is_on(), MapRadius::COLUMNS),
        only_if(mapping.is_on(), Centre::COLUMNS),
        &division.columns(),
    ];
    item_schema(&own, Some("radius"))
}

impl CircleOptions {
    fn question(&self, stored: &GridItem, warn: &mut dyn FnMut(&str)) -> Result<Circles> {
        map::warn_unless_square(stored, "a circle", warn);
        Ok(Circles { shape: Shape::of(stored), chart: self.mapping().chart(stored, false, warn)? })
    }
}

impl Describe for CircleOptions {
    fn plan(&self) -> Result<JobPlan> {
        let schema = schema(self.mapping(), self.division());
        let work = Work::Grids(self.division().reading(&self.grids)?, Arc::new(self.clone()));
        Ok(JobPlan { has_long_items: self.each.is_some(), ..JobPlan::new(schema, work) })
    }

    fn widest_schema(&self) -> Schema {
        schema(MapFlags::WIDEST, Division::WIDEST)
    }
}

impl GridJob for CircleOptions {
    fn reads_columns(&self, _: &Grid<'_>) -> bool {
        false
    }

    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        self.question(stored, &mut |text| out.warn(text))?.rows(self.division(), stored, item, out)
    }

    fn findings(
        &self,
        stored: &GridItem,
        _: ItemName<'_>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Findings> {
        self.question(stored, warn)?.findings(self.division(), stored)
    }

    fn finding_noun(&self) -> &'static str {
        "circle"
    }
}

struct Circles {
    shape: Shape,
    chart: Chart,
}

impl Question for Circles {
    type Answer = Circle;

    const IS_SLOW: bool = true;

    fn of_grid(&self, grid: &Grid<'static>) -> impl Iterator<Item = Circle> + Send + use<> {
        circle::largest(grid).into_iter()
    }

    fn of_part(&self, part: &Part<'static>) -> impl Iterator<Item = Circle> + Send + use<> {
        part.circle().into_iter()
    }

    fn begin_row(&self, found: Option<Circle>, item: u64, out: &mut Rows) -> Result<()> {
        let mut map_radius = None;
        let mut centre = None;
        if let (Chart::Placed(map), Some(circle)) = (&self.chart, found) {
            let [centre_x, centre_y] = map.centre(circle.row, circle.col)?;
            centre = Some(Centre { centre_x, centre_y, crs: map.crs().map(Into::into) });
            map_radius = map.scale().map(|scale| scale.radius_of(circle.radius()));
        }
        out.begin(item).put(self.shape).put(Found {
            radius: found.map_or(0.0, Circle::radius),
            squared: found.map_or(0, |circle| circle.squared),
            row: found.map(|circle| circle.row),
            col: found.map(|circle| circle.col),
        });
        if !matches!(self.chart, Chart::Unwanted) {
            out.put(map_radius.map(|map_radius| MapRadius { map_radius })).put(centre);
        }
        Ok(())
    }

    fn figure(circle: Circle) -> Option<Figure> {
        Some(Figure::Circle(circle))
    }

    fn progress(&self, _: Circle) -> f64 {
        1.0
    }
}
