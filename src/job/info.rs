//! The `info` table.

use std::sync::Arc;

use super::{Describe, GridJob, JobPlan, MoreRows, Work, item_schema};
use crate::Result;
use crate::read::grids::GridItem;
use crate::read::{GameOptions, GridOptions};
use crate::write::table::{Fields, Rows, Schema, columns};

/// The options of [`Job::Info`](super::Job::Info).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InfoOptions {
    /// How files become grids.
    pub grids: GridOptions,
}

columns! {
    struct Understood<'a> {
        format: &'a str,
        rows: usize,
        cols: usize,
        bands: usize,
        sample: &'a str,
        rule: &'a str,
        set: u64,
        share: f64,
        crs: Option<String>,
    }
}

impl Describe for InfoOptions {
    fn plan(&self) -> Result<JobPlan> {
        let work = Work::Grids(self.grids.clone(), Arc::new(self.clone()));
        Ok(JobPlan::new("info", [], Self::widest_schema(), work))
    }

    fn plain(grids: &GridOptions, _: &GameOptions) -> Option<Self> {
        Some(Self { grids: grids.clone() })
    }

    fn widest_schema() -> Schema {
        item_schema(&[Understood::COLUMNS], None)
    }
}

impl GridJob for InfoOptions {
    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        let (rows, cols) = (stored.grid.rows(), stored.grid.cols());
        let set = stored.grid.count_set();
        let understood = Understood {
            format: &stored.format,
            rows,
            cols,
            bands: stored.bands,
            sample: &stored.sample,
            rule: &stored.rule,
            set,
            share: (set as f64 / (rows * cols) as f64 * 1e6).round() / 1e6,
            crs: stored.georef.as_ref().and_then(|georef| georef.crs()).map(Into::into),
        };
        out.begin(item).put(understood).end();
        Ok(None)
    }
}
