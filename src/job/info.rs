//! The `info` table.

use std::borrow::Cow;

use gridmill_core::grid::Grid;
use gridmill_core::solve::rect::Rect;
use gridmill_core::solve::regions::{Extent, Extents};
use gridmill_geo::{Georef, Sides};
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Fields, Rows, Schema, columns};
use rayon::iter::Either;

use super::areas::GridShape;
use super::listing::Lister;
use super::parts::{ChoosesParts, PartChoice, PartNames};
use super::question::{Figure, Finding, Findings};
use super::{
    Describe, GridJob, ItemName, JobPlan, MoreRows, Work, grid_job_options, item_schema, only_if,
};
use crate::{Error, Result};

pub(super) const EXAMPLES: &str = "\
Examples:
  gridmill info masks/
  gridmill info elevation.tif --threshold 1200   how much of it lies that high
  gridmill info cells.png --each label,region    the size and box of each part";

grid_job_options! {
    /// The options of [`Job::Info`](crate::batch::Job::Info). With `each`, a part's row has its size and
    /// its bounding box.
    pub struct InfoOptions with [parts] {}
}

columns! {
    struct GridInfo<'a> {
        format: &'a str,
        rows: usize,
        cols: usize,
        bands: usize,
        sample: &'a str,
        rule: &'a str,
        set: u64,
        share: f64,
        crs: Option<&'a str>,
        cell_height: Option<f64>,
        cell_width: Option<f64>,
    }

    struct BoundingBox {
        height: usize,
        width: usize,
        top: Option<usize>,
        left: Option<usize>,
    }
}

fn schema(part_choice: PartChoice) -> Schema {
    let bounds = only_if(part_choice.each.is_some(), BoundingBox::COLUMNS);
    item_schema(&[GridInfo::COLUMNS, &part_choice.columns(), bounds], None)
}

impl Describe for InfoOptions {
    fn plan(&self) -> Result<JobPlan> {
        let work = Work::on_grids(self, &self.grids)?;
        let plan = JobPlan::new(schema(self.part_choice()), work);
        Ok(JobPlan { has_long_items: self.each.is_some(), ..plan })
    }

    fn widest_schema(&self) -> Schema {
        schema(PartChoice::WIDEST)
    }
}

impl GridJob for InfoOptions {
    fn reads_columns(&self, _: &Grid<'_>) -> bool {
        self.each.is_none()
    }

    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        let facts = Facts::of(stored);
        let Some(extents) = self.part_choice().extents_of(&stored.grid)? else {
            out.begin(item).put(facts.with_set(stored.grid.count_set())).end();
            return Ok(None);
        };
        let names = PartNames::new(self.part_choice(), &extents, stored);
        let mut parts = names.with_empty_features(0..extents.len(), |&part| part);
        ExtentLister { facts, extents, names, item }.list(parts.next(), parts.map(Some), out)
    }

    fn findings(
        &self,
        stored: &GridItem,
        _: ItemName<'_>,
        _: &mut dyn FnMut(&str),
    ) -> Result<Findings> {
        let no_parts = || Error::usage("--job info draws the box of each part, so it needs --each");
        let extents = self.part_choice().extents_of(&stored.grid)?.ok_or_else(no_parts)?;
        Ok(Box::new((0..extents.len()).map(move |part| {
            let extent @ Extent { height, width, top, left, .. } = extents.get(part);
            Finding { figure: Figure::Box(Rect::new(height, width, top, left)), part: Some(extent) }
        })))
    }

    fn finding_noun(&self) -> &'static str {
        "part"
    }
}

/// The columns that are the same in every row of a grid.
struct Facts {
    format: Cow<'static, str>,
    shape: GridShape,
    bands: usize,
    sample: Cow<'static, str>,
    rule: Cow<'static, str>,
    crs: Option<String>,
    cell: Option<Sides>,
}

impl Facts {
    fn of(stored: &GridItem) -> Self {
        Self {
            format: stored.format.clone(),
            shape: GridShape::of(stored),
            bands: stored.bands,
            sample: stored.sample.clone(),
            rule: stored.rule.clone(),
            crs: stored.georef.as_ref().and_then(Georef::crs).map(Into::into),
            cell: stored.georef.as_ref().map(Sides::on_map),
        }
    }

    fn with_set(&self, set: u64) -> GridInfo<'_> {
        let GridShape { rows, cols } = self.shape;
        GridInfo {
            format: &self.format,
            rows,
            cols,
            bands: self.bands,
            sample: &self.sample,
            rule: &self.rule,
            set,
            share: (set as f64 / (rows * cols) as f64 * 1e6).round() / 1e6,
            crs: self.crs.as_deref(),
            cell_height: self.cell.map(|cell| cell.height),
            cell_width: self.cell.map(|cell| cell.width),
        }
    }
}

struct ExtentLister {
    facts: Facts,
    extents: Extents,
    names: PartNames,
    item: u64,
}

impl Lister for ExtentLister {
    /// The index of a part, a feature without cells, or `None` for a grid with neither.
    type RowData = Option<Either<usize, i64>>;

    fn write(&self, row: &Self::RowData, out: &mut Rows) -> Result<()> {
        let part = row.and_then(Either::left);
        let extent = part.map(|part| self.extents.get(part));
        out.begin(self.item).put(self.facts.with_set(extent.map_or(0, |extent| extent.cells)));
        match row.and_then(Either::right) {
            Some(feature) => self.names.put_empty_feature(feature, out),
            None => self.names.put(part.zip(extent), out),
        }
        out.put(BoundingBox {
            height: extent.map_or(0, |extent| extent.height),
            width: extent.map_or(0, |extent| extent.width),
            top: extent.map(|extent| extent.top),
            left: extent.map(|extent| extent.left),
        });
        out.end();
        Ok(())
    }

    fn progress(&self, row: &Self::RowData) -> f64 {
        row.and_then(Either::left).map_or(0.0, |part| part as f64 / self.extents.len() as f64)
    }
}
