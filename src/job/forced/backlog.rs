//! The positions of one file that wait to be searched. They are numbered through all its games,
//! and dealt out singly, since the slow ones tend to follow one another.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use gridmill_core::game::{Move, Rule, move_string};
use gridmill_core::solve::forced::{Finding, GameSearch};
use gridmill_io::bytes::Input;
use gridmill_io::table::{Rows, Word};
use rayon::prelude::*;

use super::{Followed, ForcedOptions, Searched, deal};
use crate::job::GamePart;
use crate::job::games::Backlog;
use crate::{Error, Result};

/// How far the reading runs ahead: work for a few seconds, which the slowest position may take.
const FULL_BYTES: usize = 12 << 20;
/// What a game counts for besides its moves, and what an error does.
const GAME_BYTES: usize = 80;
const ERROR_BYTES: usize = 400;
/// The rows that a thread may hold, at about 100 bytes each.
const MOST_ROWS: usize = 1 << 16;
const ROWS_A_TASK: usize = 1024;
/// The progress bar moves after so many positions, and after any that took so many nodes.
const POSITIONS_A_STEP: usize = 256;
const NODES_A_STEP: u64 = 10_000;

pub(super) struct Positions {
    options: Arc<ForcedOptions>,
    games: VecDeque<WaitingGame>,
    bytes: usize,
    /// The numbers of the positions that have not been searched.
    waiting: Range<usize>,
    /// The items that have been read, chosen or not, and not yet counted in a tally.
    uncounted: Range<u64>,
}

struct WaitingGame {
    item: u64,
    positions: Range<usize>,
    read: Result<HeldGame>,
}

struct HeldGame {
    moves: Box<[Move]>,
    set_up: usize,
    rule: Rule,
    size: usize,
}

impl WaitingGame {
    fn bytes(&self) -> usize {
        self.read.as_ref().map_or(ERROR_BYTES, |played| GAME_BYTES + size_of_val(&*played.moves))
    }
}

/// What one thread has found.
#[derive(Default)]
struct Searcher<'a> {
    /// The index of the game that it was last on, and that game replayed.
    current: Option<(usize, Result<GameSearch<'a>>)>,
    found: Vec<Found>,
}

struct Found {
    position: usize,
    /// An index among the waiting games.
    game: usize,
    finding: Result<Finding>,
}

impl Positions {
    pub(super) fn new(options: Arc<ForcedOptions>) -> Self {
        Self { options, games: VecDeque::new(), bytes: 0, waiting: 0..0, uncounted: 0..0 }
    }

    fn replay<'a>(&self, game: &'a WaitingGame, input: &'a Input) -> Result<GameSearch<'a>> {
        let HeldGame { moves, set_up, rule, size } = game.read.as_ref().map_err(Error::clone)?;
        let search = GameSearch::new(moves, *set_up, *rule, *size, self.options.budget())?;
        Ok(search.stop_on(input.control().cancel_flag()))
    }

    /// The index of the game that has this position.
    fn game_of(&self, position: usize) -> usize {
        if self.options.every_ply {
            self.games.partition_point(|game| game.positions.end <= position)
        } else {
            position - self.waiting.start
        }
    }

    /// The row of a position, if it has one.
    fn search<'a>(
        &'a self,
        searcher: &mut Searcher<'a>,
        position: usize,
        input: &'a Input,
    ) -> Option<Found> {
        searcher.current.take_if(|(game, _)| !self.games[*game].positions.contains(&position));
        let (game, search) = searcher.current.get_or_insert_with(|| {
            let game = self.game_of(position);
            (game, self.replay(&self.games[game], input))
        });
        let ply = position - self.games[*game].positions.start;
        let finding = match search {
            Err(error) => (ply == 0).then(|| Err(error.clone())),
            Ok(search) if self.options.every_ply => {
                search.list(ply..ply + 1).map(|mut listed| listed.pop()).transpose()
            }
            Ok(search) => Some(match search.plies().last() {
                Some(last) => search.at(last),
                None => Err(Error::malformed("the set-up stones already decide the game")),
            }),
        };
        finding.map(|finding| Found { position, game: *game, finding })
    }

    fn write(&self, found: &Found, out: &mut Rows) {
        let game = &self.games[found.game];
        match (&found.finding, &game.read) {
            (Ok(finding), Ok(played)) => {
                out.begin(game.item).put(Searched {
                    rule: Word(played.rule.name()),
                    size: played.size,
                    ply: finding.ply,
                    attacker: Word(finding.attacker.name()),
                    length: finding.length(),
                    line: move_string(finding.line()),
                });
                if self.options.every_ply {
                    out.put(Followed { kept: finding.kept.map(i64::from) });
                }
                out.end();
            }
            (Err(error), _) | (_, Err(error)) => out.fail(game.item, error),
        }
    }
}

impl Backlog for Positions {
    fn add(&mut self, part: &GamePart<'_>) {
        for (item, game) in part.chosen() {
            let count = match game {
                Ok(game) if self.options.every_ply => game.moves.len() - game.set_up + 1,
                _ => 1,
            };
            let read = game.map_err(Error::clone).and_then(|game| {
                let (rule, size) = self.options.games.checked_terms(game)?;
                Ok(HeldGame { moves: game.moves.into(), set_up: game.set_up, rule, size })
            });
            let positions = self.waiting.end..self.waiting.end + count;
            let game = WaitingGame { item, positions, read };
            self.waiting.end += count;
            self.bytes += game.bytes();
            self.games.push_back(game);
        }
        self.uncounted.end = part.first_item + part.games.len() as u64;
    }

    fn is_full(&self) -> bool {
        self.bytes >= FULL_BYTES
    }

    fn is_done(&self) -> bool {
        self.uncounted.is_empty()
    }

    fn work(&mut self, input: &Input, out: &mut Rows) {
        let shown = input.progress().shown();
        let (next, searchers) = deal::some_of(self.waiting.clone(), |searcher, position| {
            let found = self.search(searcher, position, input);
            let finding = found.as_ref().and_then(|found| found.finding.as_ref().ok());
            let was_slow = finding.is_some_and(|finding| finding.nodes >= NODES_A_STEP);
            if was_slow || position.is_multiple_of(POSITIONS_A_STEP) {
                let share = (position + 1 - self.waiting.start) as f64 / self.waiting.len() as f64;
                input.progress().worked(shown, share);
            }
            searcher.found.extend(found);
            searcher.found.len() < MOST_ROWS && !input.control().cancelled()
        });
        let mut found: Vec<_> = searchers.iter().flat_map(|searcher| &searcher.found).collect();
        // Each thread's are in order, which a stable sort makes use of.
        found.sort_by_key(|found| found.position);
        let rows_of = |found: &[&Found]| {
            let mut rows = out.fresh();
            found.iter().for_each(|found| self.write(found, &mut rows));
            rows
        };
        let blocks: Vec<_> = found.par_chunks(ROWS_A_TASK).map(rows_of).collect();
        blocks.into_iter().for_each(|rows| out.append(rows));

        self.waiting.start = next;
        while let Some(game) = self.games.pop_front_if(|game| game.positions.end <= next) {
            self.bytes -= game.bytes();
        }
        let counted = self.games.front().map_or(self.uncounted.end, |game| game.item);
        out.tally.items = counted - self.uncounted.start;
        self.uncounted.start = counted;
    }
}
