//! The positions of one file that wait to be searched. They are numbered through all its games,
//! and dealt out singly, since the slow ones tend to follow one another.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use gridmill_core::solve::forced::{Finding, GameSearch, Proof};
use gridmill_core::support::parallel::map_each;
use gridmill_io::bytes::Input;
use gridmill_io::table::Rows;

use super::deal;
use super::options::ForcedOptions;
use super::rows::HeldGame;
use crate::job::GamePart;
use crate::job::games::Backlog;
use crate::{Error, Result};

/// The games that are read ahead. They keep the other threads busy while one is on a slow position.
const FULL_BYTES: usize = 12 << 20;
/// The memory of a waiting game besides its moves and names, and that of an error.
const GAME_BYTES: usize = 80;
const ERROR_BYTES: usize = 400;
/// The rows that a thread may hold, at about 100 bytes each.
const MOST_ROWS: usize = 1 << 16;
/// The moves of a proof that take as much memory as a row, once they are written out.
const PROOF_MOVES_A_ROW: usize = 8;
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

impl WaitingGame {
    fn bytes(&self) -> usize {
        self.read.as_ref().map_or(ERROR_BYTES, |game| GAME_BYTES + game.bytes())
    }
}

/// What one thread has found.
#[derive(Default)]
struct Searcher<'a> {
    /// The index of the game that it was last on, and that game replayed.
    current: Option<(usize, Result<GameSearch<'a>>)>,
    found: Vec<Found>,
    /// The memory of `found`, in rows.
    held_rows: usize,
}

struct Found {
    position: usize,
    /// An index among the waiting games.
    game: usize,
    outcome: Result<Outcome>,
}

enum Outcome {
    /// A row, with the proof of its puzzle if it has one.
    Listed(Finding, Option<Proof>),
    /// The nodes ran out before it was known whether the position passes the filters.
    Undecided,
}

impl Positions {
    pub(super) fn new(options: Arc<ForcedOptions>) -> Self {
        Self { options, games: VecDeque::new(), bytes: 0, waiting: 0..0, uncounted: 0..0 }
    }

    fn replay<'a>(&self, game: &'a WaitingGame, input: &'a Input) -> Result<GameSearch<'a>> {
        let HeldGame { moves, set_up, rule, size, .. } =
            game.read.as_ref().map_err(Error::clone)?;
        let search = self.options.search(moves, *set_up, *rule, *size)?;
        Ok(search.stop_on(input.control().cancel_flag()))
    }

    /// The index of the game that has this position.
    fn game_of(&self, position: usize) -> usize {
        if self.options.searches_every_ply() {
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
        let outcome = match search {
            Err(error) => (ply == 0).then(|| Err(error.clone())),
            Ok(search) => self.outcome(search, ply).transpose(),
        };
        outcome.map(|outcome| Found { position, game: *game, outcome })
    }

    /// `ply` counts only where every ply is searched.
    fn outcome(&self, search: &GameSearch, ply: usize) -> Result<Option<Outcome>> {
        let finding = match self.options.searches_every_ply() {
            true => search.list(ply..ply + 1)?.pop(),
            false => Some(search.last()?),
        };
        let Some(finding) = finding else { return Ok(None) };
        Ok(match self.options.lists(&finding) {
            Some(true) => {
                let is_puzzle = self.options.puzzles.is_some() && finding.length() > 0;
                let proof = if is_puzzle { search.proof(finding.ply)? } else { None };
                Some(Outcome::Listed(finding, proof))
            }
            Some(false) => None,
            None => Some(Outcome::Undecided),
        })
    }

    fn write(&self, found: &Found, out: &mut Rows) {
        let WaitingGame { item, read, .. } = &self.games[found.game];
        let written = match (&found.outcome, read) {
            (Ok(Outcome::Listed(finding, proof)), Ok(game)) => {
                game.write(*item, (finding, proof.as_ref()), &self.options, out)
            }
            (Ok(Outcome::Undecided), _) => Ok(()),
            (Err(error), _) | (_, Err(error)) => Err(error.clone()),
        };
        written.unwrap_or_else(|error| out.fail(*item, &error));
    }
}

impl Backlog for Positions {
    fn add(&mut self, part: &GamePart<'_>) {
        for (item, game) in part.chosen() {
            let count = match game {
                Ok(game) if self.options.searches_every_ply() => game.moves.len() - game.set_up + 1,
                _ => 1,
            };
            let read =
                game.map_err(Error::clone).and_then(|game| HeldGame::new(game, &self.options));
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
            let (nodes, proof_moves) = match found.as_ref().map(|found| &found.outcome) {
                Some(Ok(Outcome::Listed(finding, proof))) => {
                    (finding.nodes, proof.as_ref().map_or(0, |proof| proof.moves().len()))
                }
                _ => (0, 0),
            };
            // Any position may be slow in a search for threats, listed or not.
            let was_slow = nodes >= NODES_A_STEP || self.options.threes;
            if was_slow || position.is_multiple_of(POSITIONS_A_STEP) {
                let share = (position + 1 - self.waiting.start) as f64 / self.waiting.len() as f64;
                input.progress().worked(shown, share);
            }
            searcher.held_rows += usize::from(found.is_some()) + proof_moves / PROOF_MOVES_A_ROW;
            searcher.found.extend(found);
            searcher.held_rows < MOST_ROWS && !input.control().cancelled()
        });
        let mut found: Vec<_> = searchers.iter().flat_map(|searcher| &searcher.found).collect();
        // Each thread's are in order, which a stable sort makes use of.
        found.sort_by_key(|found| found.position);
        let rows_of = |found: &[&Found]| {
            let mut rows = out.fresh();
            found.iter().for_each(|found| self.write(found, &mut rows));
            rows
        };
        let blocks = map_each(found.chunks(ROWS_A_TASK), rows_of);
        blocks.into_iter().for_each(|rows| out.append(rows));
        let undecided =
            found.iter().filter(|it| matches!(it.outcome, Ok(Outcome::Undecided))).count();
        if undecided > 0 {
            out.warn(format!("positions left out because --nodes ran out: {undecided}"));
        }

        self.waiting.start = next;
        while let Some(game) = self.games.pop_front_if(|game| game.positions.end <= next) {
            self.bytes -= game.bytes();
        }
        let counted = self.games.front().map_or(self.uncounted.end, |game| game.item);
        out.tally.items = counted - self.uncounted.start;
        self.uncounted.start = counted;
    }
}
