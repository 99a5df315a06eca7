//! What the jobs on grids share.

use std::sync::Arc;

use gridmill_core::grid::Grid;
use gridmill_core::support::random::Random;
use gridmill_io::bytes::Input;
use gridmill_io::grids::{GridItem, PendingGrid};
use gridmill_io::table::Rows;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::question::Findings;
use super::rounds::{MoreRows, Solvers};
use crate::{Error, Result};

/// A grid this small is solved at once, and letting it be stopped would cost a share of that.
const UNSTOPPED_CELLS: usize = 128 * 128;

/// A question about each grid.
pub trait GridJob: Send + Sync {
    /// Whether `answer` reads a grid that is stored by columns in that order. If not, such a grid
    /// is transposed first.
    fn reads_columns(&self, _grid: &Grid<'_>) -> bool {
        true
    }

    /// Writes a grid's rows, if they are few. Else it returns what makes them.
    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>>;

    /// What its rows place on a grid, for a picture.
    fn findings(
        &self,
        _stored: &GridItem,
        _name: ItemName<'_>,
        _warn: &mut dyn FnMut(&str),
    ) -> Result<Findings> {
        Err(Error::usage("the answers of this job cannot be drawn"))
    }

    /// What a picture calls one of its findings.
    fn finding_noun(&self) -> &'static str {
        "answer"
    }

    /// A job whose findings are so many of this one's, taken at random, if there is such a job.
    fn sampled(&self, _count: u64) -> Option<Box<dyn GridJob>> {
        None
    }
}

/// The `path` and `item` of a grid's rows.
#[derive(Clone, Copy)]
pub struct ItemName<'a> {
    pub(crate) label: &'a str,
    pub(crate) item: u64,
}

impl ItemName<'_> {
    /// The seed of this item's own sample, the same in every run and shard.
    pub(super) fn seed(self, given: u64) -> u64 {
        let path = xxh3_64_with_seed(self.label.trim_start_matches("./").as_bytes(), self.item);
        Random::stream(given, path).next()
    }
}

impl Solvers for Vec<Arc<dyn GridJob>> {
    type Pending = PendingGrid;
    type Item = GridItem;

    fn cells(grid: &PendingGrid) -> u64 {
        grid.cells
    }

    fn load(&self, grid: PendingGrid, input: &Input) -> Result<GridItem> {
        let mut stored = (grid.load)()?;
        if !self.iter().all(|job| job.reads_columns(&stored.grid)) {
            stored = stored.by_rows(input)?;
        }
        if stored.grid.rows() * stored.grid.cols() > UNSTOPPED_CELLS {
            stored.grid = input.stoppable(stored.grid);
        }
        Ok(stored)
    }

    fn answer(
        &self,
        job: usize,
        stored: &GridItem,
        item: u64,
        out: &mut Rows,
    ) -> Result<Option<MoreRows>> {
        stored.warnings.iter().for_each(|warning| out.warn(warning));
        self[job].answer(stored, item, out)
    }
}
