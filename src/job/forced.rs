//! The `forced` table.

use std::sync::Arc;

use super::{Describe, GameJob, GamePart, JobPlan, Work, item_schema};
use crate::Result;
use crate::game::{Game, Move};
use crate::read::GameOptions;
use crate::solve::forced::{DEFAULT_NODES, GameSearch};
use crate::write::table::{Fields, Rows, Schema, Word, columns};

/// The options of [`Job::Forced`](super::Job::Forced).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ForcedOptions {
    /// How files become games.
    pub games: GameOptions,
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
}

impl Describe for ForcedOptions {
    fn plan(&self) -> Result<JobPlan> {
        self.games.validate()?;
        let work = Work::Games(self.games.clone(), Arc::new(self.clone()));
        Ok(JobPlan {
            has_long_items: true,
            ..JobPlan::new("forced", [], Self::widest_schema(), work)
        })
    }

    fn widest_schema() -> Schema {
        item_schema(&[Searched::COLUMNS], Some("length"))
    }
}

impl GameJob for ForcedOptions {
    fn answer(&self, part: &GamePart<'_>, out: &mut Rows) {
        for (item, game) in (part.first_item..).zip(part.games.iter()) {
            match game.map_err(Clone::clone).and_then(|game| self.search(game, part)) {
                Ok(searched) => out.begin(item).put(searched).end(),
                Err(error) => out.fail(item, &error),
            }
            part.answered(1);
        }
    }
}

impl ForcedOptions {
    fn search(&self, game: Game, part: &GamePart<'_>) -> Result<Searched> {
        let (rule, size) = self.games.terms(game);
        let search = GameSearch::new(game.moves, game.set_up, rule, size, DEFAULT_NODES)?
            .stop_on(part.input().control().cancel_flag());
        let found = search.at(search.plies().end.saturating_sub(1))?;
        Ok(Searched {
            rule: Word(rule.name()),
            size,
            ply: found.ply,
            attacker: Word(found.attacker.name()),
            length: found.length(),
            line: found.line().iter().map(Move::to_string).collect::<Vec<_>>().join(" "),
        })
    }
}
