//! The `circle` table.

use std::sync::Arc;

use gridmill_core::grid::Grid;
use gridmill_core::solve::circle::{self, Circle};
use gridmill_core::solve::regions::{Each, Part};
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Centre, Fields, Rows, Schema, columns};
use gridmill_io::{GameOptions, GridOptions};

use super::areas::Shape;
use super::map::{self, Chart, Crs, MapFlags};
use super::parts::Division;
use super::question::{Figure, Findings, Question};
use super::{Describe, GridJob, JobPlan, MoreRows, Work, item_schema, only_if};
use crate::Result;

/// The options of [`Job::Circle`](super::Job::Circle).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CircleOptions {
    /// How files become grids.
    pub grids: GridOptions,
    /// Add the radius in metres, and the centre in map units.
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
    fn division(&self) -> Division {
        Division { each: self.each, min_cells: self.min_cells }
    }

    fn mapping(&self) -> MapFlags {
        MapFlags { world: self.world, crs: self.crs }
    }

    fn question(&self, stored: &GridItem, warn: &mut dyn FnMut(&str)) -> Result<Circles> {
        map::warn_unless_square(stored, "a circle", warn);
        Ok(Circles { shape: Shape::of(stored), chart: self.mapping().chart(stored, false, warn)? })
    }

    pub(super) fn findings(
        &self,
        stored: &GridItem,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Findings> {
        self.question(stored, warn)?.findings(self.division(), stored)
    }
}

impl Describe for CircleOptions {
    fn plan(&self) -> Result<JobPlan> {
        let flags = [self.mapping().flags(), self.division().flags()].concat();
        let schema = schema(self.mapping(), self.division());
        let work = Work::Grids(self.division().reading(&self.grids)?, Arc::new(self.clone()));
        let plan = JobPlan::new("circle", flags, schema, work);
        Ok(JobPlan { has_long_items: self.each.is_some(), ..plan })
    }

    fn plain(grids: &GridOptions, _: &GameOptions) -> Option<Self> {
        Some(Self { grids: grids.clone(), ..Self::default() })
    }

    fn widest_schema() -> Schema {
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
