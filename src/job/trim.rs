//! The `trim` table.

use gridmill_core::grid::Grid;
use gridmill_core::solve::rect::Rect;
use gridmill_core::solve::regions::{Extent, Part};
use gridmill_core::solve::trim::bounding_box;
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Fields, Rows, Schema};

use super::areas::{AreaOnMap, GridShape};
use super::map::{MapColumns, MapFlags};
use super::parts::{ChoosesParts, PartChoice};
use super::question::{AsksGrids, Figure, Question};
use super::rect::Found;
use super::{Describe, ItemName, JobPlan, Work, grid_job_options, item_schema};
use crate::Result;

pub(super) const EXAMPLES: &str = "\
Examples:
  gridmill trim masks/ -o boxes.csv
  gridmill trim nuclei.tif --each label --source photo.tif --cut cells
  gridmill trim scene.tif --valid --world        where the scene has data";

grid_job_options! {
    /// The options of [`Job::Trim`](crate::batch::Job::Trim).
    pub struct TrimOptions with [parts, map, cuts] {}
}

fn schema(map_flags: MapFlags, part_choice: PartChoice) -> Schema {
    let own = [
        GridShape::COLUMNS,
        Found::COLUMNS,
        &AreaOnMap::columns(map_flags),
        &part_choice.columns(),
    ];
    item_schema(&own, Some("area"))
}

impl Describe for TrimOptions {
    fn plan(&self) -> Result<JobPlan> {
        let schema = schema(self.map_flags(), self.part_choice());
        let work = Work::on_grids(self, &self.grids)?;
        Ok(JobPlan { has_long_items: self.each.is_some(), ..JobPlan::new(schema, work) })
    }

    fn widest_schema(&self) -> Schema {
        schema(MapFlags::WIDEST, PartChoice::WIDEST)
    }
}

impl AsksGrids for TrimOptions {
    const NOUN: &str = "rectangle";

    fn reads_columns(&self, _: &Grid<'_>) -> bool {
        self.each.is_none()
    }

    fn question(
        &self,
        stored: &GridItem,
        _: ItemName<'_>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<impl Question + use<>> {
        Ok(Boxes {
            shape: GridShape::of(stored),
            map_columns: self.map_flags().map_columns(stored, false, warn)?,
        })
    }
}

struct Boxes {
    shape: GridShape,
    map_columns: MapColumns,
}

impl Question for Boxes {
    type Answer = Rect;

    const IS_SLOW: bool = false;

    fn of_grid(&self, grid: &Grid<'static>) -> impl Iterator<Item = Rect> + Send + use<> {
        bounding_box(grid).into_iter()
    }

    fn of_part(&self, part: &Part<'static>) -> impl Iterator<Item = Rect> + Send + use<> {
        let Extent { height, width, top, left, .. } = part.extent();
        std::iter::once(Rect::new(height, width, top, left))
    }

    fn begin_row(&self, found: Option<Rect>, item: u64, out: &mut Rows) -> Result<()> {
        let on_map = AreaOnMap::of(found, &self.map_columns)?;
        out.begin(item).put(self.shape).put(Found::of(found));
        AreaOnMap::put(on_map, out);
        Ok(())
    }

    fn figure(found: Rect) -> Option<Figure> {
        Some(Figure::Box(found))
    }

    fn progress(&self, _: Rect) -> f64 {
        1.0
    }
}
