//! The `omok` table.

mod elo;
mod in_order;
mod judging;
mod opening;
mod summary;
mod tournament;
mod unique;

use std::path::PathBuf;
use std::sync::Arc;

use gridmill_core::game::{Move, Rule};
use gridmill_io::table::{Column, Fields, Label, Schema, Word, columns};
use gridmill_io::{GameOptions, GridOptions, TextEncoding};

use super::plan::MakeStage;
use super::{Counter, Describe, JobPlan, Report, Stage, Work, item_schema, only_if};
use crate::{Error, Result};
use in_order::InOrder;
use judging::Judging;
use tournament::{Pairing, Tournament};

/// The options of [`Job::Omok`](super::Job::Omok).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OmokOptions {
    /// The rule for every game, whatever its record states.
    pub rule: Option<Rule>,
    /// The board size for every game, whatever its record states.
    pub size: Option<usize>,
    /// List only the games whose record disagrees with the replay, with the `cause`.
    pub check: bool,
    /// Add players, date, result, event, opening, the winning line or foul, and the points that
    /// would make five.
    pub details: bool,
    /// Add `duplicate_path` and `duplicate_item` for games that repeat an earlier one.
    pub unique: bool,
    /// Write one row a rule instead of one a game.
    pub summary: bool,
    /// The encoding of records that declare none. Without it they are UTF-8.
    pub encoding: Option<TextEncoding>,
    /// Add `sequence`, the game as a move string.
    pub moves: bool,
    /// As [`GameOptions::position`], and add `next`: the move that followed, as seen from these.
    pub position: Option<Vec<Move>>,
    /// As [`GameOptions::select`].
    pub select: Option<PathBuf>,
    /// Write one row for each rule and player, with a score and an Elo rating.
    pub standings: bool,
    /// Write one row for each rule, player and opponent.
    pub crosstable: bool,
}

columns! {
    struct Ending {
        rule: Word,
        size: usize,
        moves: usize,
        ply: i64,
        winner: Word,
        reason: Word,
        recorded: Option<Word>,
    }

    struct Disagreement {
        cause: String,
    }

    struct Particulars<'a> {
        black: &'a str,
        white: &'a str,
        date: &'a str,
        line: String,
        foul: String,
        black_fives: String,
        white_fives: String,
    }

    /// What the workers write for `--unique`. The stage puts `Duplicate` in its place.
    struct Fingerprint {
        fingerprint_high: i64,
        fingerprint_low: i64,
    }

    struct Duplicate<'a> {
        duplicate_path: Label<'a>,
        duplicate_item: u64,
    }

    struct Catalogued<'a> {
        result: Option<Word>,
        event: &'a str,
        opening: Option<String>,
    }

    struct Sequence {
        sequence: String,
    }

    struct Continuation {
        next: Option<Word>,
    }
}

/// Indices in `COUNTED`.
const DISAGREEMENTS: usize = 0;
const OVERLINES: usize = 1;
const COUNTED: [Counter; 2] = [
    Counter { report: Report::Disagreements },
    Counter { report: Report::Warning(overline_warning) },
];

fn overline_warning(games: u64) -> String {
    let subject = if games == 1 { "1 game states".into() } else { format!("{games} games state") };
    format!(
        "{subject} no rule, and an overline makes the verdict depend on the one assumed; \
         choose with --rule standard or --rule freestyle"
    )
}

impl OmokOptions {
    /// How files become games.
    pub(crate) fn reading(&self) -> GameOptions {
        let Self { rule, size, encoding, position, select, .. } = self.clone();
        let mut games = GameOptions::default();
        (games.rule, games.size, games.encoding) = (rule, size, encoding);
        (games.position, games.select) = (position, select);
        games
    }

    /// The plain table of the games that are read so.
    pub(crate) fn of_reading(games: GameOptions) -> Self {
        let GameOptions { rule, size, encoding, position, select, .. } = games;
        Self { rule, size, encoding, position, select, ..Self::default() }
    }

    fn is_by_player(&self) -> bool {
        self.standings || self.crosstable
    }

    fn schema(&self, for_unique: &'static [Column]) -> Schema {
        if self.is_by_player() {
            return item_schema(&[Pairing::COLUMNS], None);
        }
        let own = [
            Ending::COLUMNS,
            only_if(self.check, Disagreement::COLUMNS),
            only_if(self.details, Particulars::COLUMNS),
            only_if(self.unique, for_unique),
            only_if(self.details, Catalogued::COLUMNS),
            only_if(self.moves, Sequence::COLUMNS),
            only_if(self.position.is_some(), Continuation::COLUMNS),
        ];
        item_schema(&own, Some("ply"))
    }

    /// The flags that are on, in the order that saved journals have.
    fn flags(&self) -> Vec<&'static str> {
        let flags = [
            (self.check, "--check"),
            (self.details, "--details"),
            (self.unique, "--unique"),
            (self.summary, "--summary"),
            (self.moves, "--moves"),
            (self.standings, "--standings"),
            (self.crosstable, "--crosstable"),
        ];
        flags.into_iter().filter_map(|(on, flag)| on.then_some(flag)).collect()
    }

    /// The flag, if any, whose table needs every game in one place.
    fn staged_by(&self) -> Option<&'static str> {
        let staged = ["--unique", "--summary", "--standings", "--crosstable"];
        self.flags().into_iter().find(|flag| staged.contains(flag))
    }

    fn refuse_contradictions(&self) -> Result<()> {
        let (one, other) = match self.flags()[..] {
            [.., other, by_player] if self.is_by_player() => (by_player, other),
            _ if self.summary && self.moves => ("--summary", "--moves"),
            _ => return Ok(()),
        };
        Err(Error::usage(format!("{one} makes a table of its own, and cannot go with {other}")))
    }

    fn stage(&self) -> Box<dyn Stage> {
        if self.is_by_player() {
            Box::new(Tournament::new(self.crosstable))
        } else {
            Box::new(InOrder::new(self))
        }
    }
}

impl Describe for OmokOptions {
    fn plan(&self) -> Result<JobPlan> {
        self.refuse_contradictions()?;
        let flags = self.flags().into_iter().map(|flag| Some(flag.to_owned()));
        let options = self.clone();
        let make_stage: MakeStage = Box::new(move || options.stage());
        let work = Work::Games(self.reading(), Arc::new(Judging::new(self)?));
        Ok(JobPlan {
            counters: &COUNTED,
            also_reads: self.select.iter().cloned().collect(),
            stage: self.staged_by().map(|flag| (flag, make_stage)),
            ..JobPlan::new("omok", flags, self.schema(Fingerprint::COLUMNS), work)
        })
    }

    fn plain(_: &GridOptions, games: &GameOptions) -> Option<Self> {
        Some(Self::of_reading(games.clone()))
    }

    fn widest_schema() -> Schema {
        let every_flag = Self {
            check: true,
            details: true,
            unique: true,
            moves: true,
            position: Some(Vec::new()),
            ..Self::default()
        };
        every_flag.schema(Duplicate::COLUMNS)
    }
}
