//! The `forced` table.

mod backlog;
mod deal;
mod options;
mod rows;

use std::sync::Arc;

use gridmill_io::select::GameFilter;
use gridmill_io::table::Schema;

use super::games::Backlog;
use super::{Describe, GameJob, JobPlan, Work};
use crate::Result;
use backlog::Positions;
pub use options::ForcedOptions;

pub(super) const EXAMPLES: &str = "\
Examples:
  echo 'h8 a1 i8 a15 j8 o1' | gridmill forced -
  gridmill forced games/ -o forced.csv           each game's last undecided position
  gridmill forced games.zip --every-ply          every forced win, and whether it was kept
  gridmill forced games.zip --threes --depth 8   wins by open threes too
  gridmill forced games.zip --missed --min-length 4 --details --puzzles missed.sgf";

impl Describe for ForcedOptions {
    fn plan(&self) -> Result<JobPlan> {
        let searching =
            Searching { options: Arc::new(self.clone()), filter: GameFilter::new(&self.games)? };
        let work = Work::Games(self.games.clone(), Arc::new(searching));
        let plan = JobPlan { has_long_items: true, ..JobPlan::new(rows::schema(self), work) };
        Ok(match &self.puzzles {
            Some(path) => plan.with_text_file("--puzzles", path),
            None => plan,
        })
    }

    fn widest_schema(&self) -> Schema {
        rows::schema(&Self { threes: true, every_ply: true, details: true, ..Self::default() })
    }
}

struct Searching {
    options: Arc<ForcedOptions>,
    filter: GameFilter,
}

impl GameJob for Searching {
    fn filter(&self) -> &GameFilter {
        &self.filter
    }

    fn backlog(&self) -> Option<Box<dyn Backlog>> {
        Some(Box::new(Positions::new(Arc::clone(&self.options))))
    }
}
