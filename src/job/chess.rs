//! The `chess` table.

use std::sync::Arc;

use gridmill_core::solve::chess::{self, Outcome};
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Fields, Rows, Schema, Word, columns};
use gridmill_io::{GameOptions, GridOptions};

use super::areas::Shape;
use super::{Describe, GridJob, JobPlan, MoreRows, Work, flag, item_schema, only_if};
use crate::Result;

/// The options of [`Job::Chess`](super::Job::Chess).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ChessOptions {
    /// How files become boards.
    pub grids: GridOptions,
    /// Add the `plan` column.
    pub plan: bool,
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
        &[Shape::COLUMNS, Swaps::COLUMNS, only_if(with_plan, SwapList::COLUMNS)],
        Some("swaps"),
    )
}

impl Describe for ChessOptions {
    fn plan(&self) -> Result<JobPlan> {
        let work = Work::Grids(self.grids.clone(), Arc::new(self.clone()));
        let plan = JobPlan::new("chess", [flag(self.plan, "--plan")], schema(self.plan), work);
        Ok(JobPlan { noun: "board", ..plan })
    }

    fn plain(grids: &GridOptions, _: &GameOptions) -> Option<Self> {
        Some(Self { grids: grids.clone(), ..Self::default() })
    }

    fn widest_schema() -> Schema {
        schema(true)
    }
}

impl GridJob for ChessOptions {
    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        let outcome = chess::solve(&stored.grid);
        out.begin(item).put(Shape::of(stored)).put(match outcome {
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
