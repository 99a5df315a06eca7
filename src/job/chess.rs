//! The `chess` table.

use std::sync::Arc;

use super::grids::{any_order, each_grid, flag, settings};
use super::{Rounds, Solver, Takes};
use crate::Result;
use crate::read::bytes::Input;
use crate::read::grids::GridOptions;
use crate::solve::chess::{self, Outcome};
use crate::write::table::{Column, Rows};

pub(super) const COLUMNS: [Column; 9] = [
    Column::int("rows"),
    Column::int("cols"),
    Column::int("swaps"),
    Column::int("row_swaps"),
    Column::int("col_swaps"),
    Column::text("reason"),
    Column::int("row"),
    Column::int("col"),
    Column::text("plan"),
];

/// The options of [`Job::Chess`](super::Job::Chess).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ChessOptions {
    /// How files become boards.
    pub grids: GridOptions,
    /// Add the `plan` column.
    pub plan: bool,
}

impl Solver for ChessOptions {
    fn settings(&self) -> String {
        settings("chess", &[flag(self.plan, "--plan")], &self.grids)
    }

    fn takes(&self) -> Takes<'_> {
        Takes::Grids(&self.grids)
    }

    fn columns(&self) -> Vec<Column> {
        COLUMNS[..COLUMNS.len() - usize::from(!self.plan)].to_vec()
    }

    fn solve(self: Arc<Self>, input: Input, empty: Rows) -> Result<Rounds> {
        let with_plan = self.plan;
        each_grid(input, &self.grids, empty, any_order, move |grid, _, item, out| {
            let outcome = chess::solve(grid);
            out.begin(item).count(grid.rows()).count(grid.cols());
            match outcome {
                Outcome::Swaps { rows, cols } => {
                    out.count(rows + cols).count(rows).count(cols).null().null().null();
                    if with_plan {
                        out.text(&chess::plan(grid).to_string());
                    }
                }
                Outcome::Pattern { row, col } => {
                    _ = out.int(-1).null().null().word("pattern").count(row).count(col)
                }
                Outcome::Balance => _ = out.int(-1).null().null().word("balance"),
            }
            out.end();
            Ok(())
        })
    }
}
