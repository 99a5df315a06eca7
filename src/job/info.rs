//! The `info` table.

use std::sync::Arc;

use super::grids::{any_order, each_grid, settings};
use super::{Rounds, Solver, Takes};
use crate::Result;
use crate::read::bytes::Input;
use crate::read::grids::GridOptions;
use crate::write::table::{Column, Rows};

pub(super) const COLUMNS: [Column; 9] = [
    Column::text("format"),
    Column::int("rows"),
    Column::int("cols"),
    Column::int("bands"),
    Column::text("sample"),
    Column::text("rule"),
    Column::int("set"),
    Column::float("share"),
    Column::text("crs"),
];

/// The options of [`Job::Info`](super::Job::Info).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InfoOptions {
    /// How files become grids.
    pub grids: GridOptions,
}

impl Solver for InfoOptions {
    fn settings(&self) -> String {
        settings("info", &[], &self.grids)
    }

    fn takes(&self) -> Takes<'_> {
        Takes::Grids(&self.grids)
    }

    fn columns(&self) -> Vec<Column> {
        COLUMNS.to_vec()
    }

    fn solve(self: Arc<Self>, input: Input, empty: Rows) -> Result<Rounds> {
        each_grid(input, &self.grids, empty, any_order, |grid, about, item, out| {
            let set = grid.count_set();
            let share = set as f64 / (grid.rows() * grid.cols()) as f64;
            out.begin(item).text(&about.format).count(grid.rows()).count(grid.cols());
            out.count(about.bands).text(&about.sample).text(&about.rule);
            out.int(set as i64).float((share * 1e6).round() / 1e6);
            if let Some(crs) = about.georef.as_ref().and_then(|georef| georef.crs()) {
                out.text(&crs);
            }
            out.end();
            Ok(())
        })
    }
}
