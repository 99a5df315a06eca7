//! The `forced` table.

mod backlog;
mod deal;

use std::sync::Arc;

use gridmill_core::solve::forced::DEFAULT_NODES;
use gridmill_io::select::GameFilter;
use gridmill_io::table::{Fields, Schema, Word, columns};
use gridmill_io::{GameOptions, GridOptions};

use super::games::Backlog;
use super::{Describe, GameJob, JobPlan, Work, flag, item_schema, only_if};
use crate::{Error, Result};
use backlog::Positions;

/// The options of [`Job::Forced`](super::Job::Forced).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ForcedOptions {
    /// How files become games, and which of them.
    pub games: GameOptions,
    /// List every undecided position whose `length` is not 0, with `kept`, instead of each game's
    /// last.
    pub every_ply: bool,
    /// The budget for each position, in place of [`DEFAULT_NODES`].
    pub nodes: Option<u64>,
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
    fn budget(&self) -> u64 {
        self.nodes.unwrap_or(DEFAULT_NODES)
    }

    fn schema(&self) -> Schema {
        let own = [Searched::COLUMNS, only_if(self.every_ply, Followed::COLUMNS)];
        item_schema(&own, Some("length"))
    }
}

impl Describe for ForcedOptions {
    fn plan(&self) -> Result<JobPlan> {
        let nodes = self.budget();
        if nodes == 0 {
            return Err(Error::usage("--nodes must be at least 1"));
        }
        let flags = [
            flag(self.every_ply, "--every-ply"),
            (nodes != DEFAULT_NODES).then(|| format!("--nodes {nodes}")),
        ];
        let searching =
            Searching { options: Arc::new(self.clone()), filter: GameFilter::new(&self.games)? };
        let work = Work::Games(self.games.clone(), Arc::new(searching));
        Ok(JobPlan {
            has_long_items: true,
            also_reads: self.games.select.iter().cloned().collect(),
            ..JobPlan::new("forced", flags, self.schema(), work)
        })
    }

    fn plain(_: &GridOptions, games: &GameOptions) -> Option<Self> {
        Some(Self { games: games.clone(), ..Self::default() })
    }

    fn widest_schema() -> Schema {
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
