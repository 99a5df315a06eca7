//! The `chess` table.

use std::sync::Arc;

use gridmill_core::solve::chess::{self, Outcome};
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Fields, Rows, Schema, Word, columns};

use super::areas::GridShape;
use super::{Describe, GridJob, JobPlan, MoreRows, Work, grid_job_options, item_schema, only_if};
use crate::Result;

pub(super) const EXAMPLES: &str = "\
Examples:
  gridmill chess boards/ -o swaps.csv
  echo '[[0,1,1,0],[0,1,1,0],[1,0,0,1],[1,0,0,1]]' | gridmill chess - --plan";

grid_job_options! {
    /// The options of [`Job::Chess`](crate::batch::Job::Chess).
    pub struct ChessOptions with [] {
        /// List the swaps, as in `r0:3 c1:2`.
        pub plan: bool,
    }
}

columns! {
    #[derive(Default)]
    struct Swaps {
        swaps: i64,
        row_swaps: Option<usize>,
        col_swaps: Option<usize>,
        reason: Option<Word>,
        row: Option<usize>,
        col: Option<usize>,
    }

    struct SwapList {
        plan: String,
    }
}

fn schema(with_plan: bool) -> Schema {
    item_schema(
        &[GridShape::COLUMNS, Swaps::COLUMNS, only_if(with_plan, SwapList::COLUMNS)],
        Some("swaps"),
    )
}

impl Describe for ChessOptions {
    fn plan(&self) -> Result<JobPlan> {
        let work = Work::Grids(self.grids.clone(), Arc::new(self.clone()));
        Ok(JobPlan { noun: "board", ..JobPlan::new(schema(self.plan), work) })
    }

    fn widest_schema(&self) -> Schema {
        schema(true)
    }
}

impl GridJob for ChessOptions {
    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        let outcome = chess::solve(&stored.grid);
        out.begin(item).put(GridShape::of(stored)).put(match outcome {
            Outcome::Swaps { rows, cols } => Swaps {
                swaps: (rows + cols) as i64,
                row_swaps: Some(rows),
                col_swaps: Some(cols),
                ..Swaps::default()
            },
            _ => {
                let (row, col) = outcome.broken_cell().unzip();
                Swaps {
                    swaps: -1,
                    reason: outcome.reason().map(Word),
                    row,
                    col,
                    ..Swaps::default()
                }
            }
        });
        if self.plan {
            out.put(
                outcome.swaps().map(|_| SwapList { plan: chess::plan(&stored.grid).to_string() }),
            );
        }
        out.end();
        Ok(None)
    }
}
