//! The `forced` table.

mod backlog;
mod deal;

use std::sync::Arc;

use gridmill_core::solve::forced::DEFAULT_NODES;
use gridmill_io::GameOptions;
use gridmill_io::select::GameFilter;
use gridmill_io::table::{Fields, Schema, Word, columns};

use super::games::Backlog;
use super::{Describe, GameJob, JobPlan, Work, item_schema, only_if};
use crate::{Error, Result};
use backlog::Positions;

pub(super) const EXAMPLES: &str = "\
Examples:
  echo 'h8 a1 i8 a15 j8 o1' | gridmill forced -
  gridmill forced games/ -o forced.csv           each game's last undecided position
  gridmill forced games.zip --every-ply          every forced win, and whether it was kept";

gridmill_io::options! {
    /// The options of [`Job::Forced`](crate::batch::Job::Forced).
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct ForcedOptions {
        /// How files become games, and which of them.
        pub games: GameOptions,
        /// List every position that has a forced win, and whether the next move kept it.
        pub every_ply: bool,
        /// Give up on a position after searching this many others, with a length of -1.
        ///
        /// `None` stands for the default, [`DEFAULT_NODES`].
        pub nodes: Option<u64> = Some(DEFAULT_NODES) => takes("N").drawn(),
    }
    check = Self::check;
}

columns! {
    struct Searched {
        rule: Word,
        size: usize,
        ply: usize,
        attacker: Word,
        length: i64,
        line: String,
    }

    struct Followed {
        kept: Option<i64>,
    }
}

impl ForcedOptions {
    fn check(&self) -> Result<()> {
        if self.budget() == 0 { Err(Error::usage("--nodes must be at least 1")) } else { Ok(()) }
    }

    pub(crate) fn budget(&self) -> u64 {
        self.nodes.unwrap_or(DEFAULT_NODES)
    }

    fn schema(&self) -> Schema {
        let own = [Searched::COLUMNS, only_if(self.every_ply, Followed::COLUMNS)];
        item_schema(&own, Some("length"))
    }
}

impl Describe for ForcedOptions {
    fn plan(&self) -> Result<JobPlan> {
        let searching =
            Searching { options: Arc::new(self.clone()), filter: GameFilter::new(&self.games)? };
        let work = Work::Games(self.games.clone(), Arc::new(searching));
        Ok(JobPlan { has_long_items: true, ..JobPlan::new(self.schema(), work) })
    }

    fn widest_schema(&self) -> Schema {
        Self { every_ply: true, ..Self::default() }.schema()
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
