//! The `omok` table.

mod elo;
mod groups;
mod in_order;
mod judging;
mod matrix;
mod opening;
mod results;
mod summary;
mod tournament;
mod unique;

use std::sync::Arc;

use gridmill_io::GameOptions;
use gridmill_io::options::at_most_one;
use gridmill_io::table::{Column, Fields, Label, Schema, Word, columns};

use super::stage::MakeStage;
use super::{Describe, JobPlan, Stage, Work, item_schema, only_if};
use crate::Result;
pub use groups::GroupBy;
use groups::{Groups, Member};
use in_order::InOrder;
use judging::Judging;
use tournament::{Pairing, Tournament};

pub(super) const EXAMPLES: &str = "\
Examples:
  echo 'h8 a1 i8 a2 j8 a3 k8 a4 l8' | gridmill omok -
  gridmill omok tournament.zip --check           records that disagree with the replay
  gridmill omok games/ --rule renju --details    with players, winning lines and fouls
  gridmill omok games.omk --summary --unique     totals, and how many games are repeats
  gridmill omok games/ --position 'h8 h9 j10'    the games with this opening, and the next move
  gridmill omok tournament.zip --standings       scores and Elo ratings
  gridmill omok games/ --by opening              how each opening scores";

gridmill_io::options! {
    /// The options of [`Job::Omok`](crate::batch::Job::Omok).
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct OmokOptions {
        /// How files become games, and which of them. With a `position`, the column `next` has the
        /// move that followed, as seen from those moves.
        pub games: GameOptions,
        /// List only games whose record disagrees with the replay, and exit 3 if there are any.
        pub check: bool,
        /// Add players, date, result, event, opening, the winning line or foul, and open fives.
        pub details: bool,
        /// Add the game as a move string.
        pub moves: bool,
        /// Mark games that repeat an earlier one, turned or mirrored or not.
        pub unique: bool,
        /// Give wins, reasons and lengths for each rule instead of a row for each game.
        pub summary: bool,
        /// Give each player's results, score and Elo rating instead of a row for each game.
        pub standings: bool,
        /// Give each player's results against each opponent instead of a row for each game.
        pub crosstable: bool,
        /// Give the results for each opening, next move, event or rule instead of a row for each
        /// game. The tables of players can be by event too.
        pub by: Option<GroupBy> => takes("KEY"),
    }
    check = Self::refuse_contradictions;
}

gridmill_io::values! {
    GroupBy: by choice "";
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

impl OmokOptions {
    fn is_by_player(&self) -> bool {
        self.standings || self.crosstable
    }

    /// `for_unique` are the columns of `--unique`: `Fingerprint` in the workers' rows, and
    /// `Duplicate` in the table.
    fn schema(&self, for_unique: &'static [Column]) -> Schema {
        if self.is_by_player() {
            return item_schema(&[Pairing::COLUMNS], None);
        }
        if self.by.is_some() {
            return item_schema(&[Member::COLUMNS], None);
        }
        let own = [
            Ending::COLUMNS,
            only_if(self.check, Disagreement::COLUMNS),
            only_if(self.details, Particulars::COLUMNS),
            only_if(self.unique, for_unique),
            only_if(self.details, Catalogued::COLUMNS),
            only_if(self.moves, Sequence::COLUMNS),
            only_if(self.games.position.is_some(), Continuation::COLUMNS),
        ];
        item_schema(&own, Some("ply"))
    }

    /// The first flag that needs a stage, because its table depends on all the games.
    fn staged_by(&self) -> Option<&'static str> {
        let staged = [
            ("--unique", self.unique),
            ("--summary", self.summary),
            ("--standings", self.standings),
            ("--crosstable", self.crosstable),
            ("--by", self.by.is_some()),
        ];
        staged.into_iter().find_map(|(flag, is_on)| is_on.then_some(flag))
    }

    /// A table of totals has no row for a game, so it takes no flag that adds to such a row.
    fn refuse_contradictions(&self) -> Result<()> {
        let totals = [
            ("--summary", self.summary),
            ("--standings", self.standings),
            ("--crosstable", self.crosstable),
            (
                "--by",
                self.by.is_some() && !(self.is_by_player() && self.by == Some(GroupBy::Event)),
            ),
        ];
        let by_player = &totals[1..];
        for (flag, tables) in [
            (("--details", self.details), &totals[..]),
            (("--moves", self.moves), &totals),
            (("--check", self.check), by_player),
            (("--unique", self.unique), by_player),
        ] {
            at_most_one(&[&[flag], tables].concat())?;
        }
        Ok(())
    }

    fn stage(&self) -> Box<dyn Stage> {
        if self.is_by_player() {
            Box::new(Tournament::new(self.crosstable, self.by.is_some()))
        } else if let Some(by) = self.by {
            Box::new(Groups::new(by))
        } else {
            Box::new(InOrder::new(self))
        }
    }
}

impl Describe for OmokOptions {
    fn plan(&self) -> Result<JobPlan> {
        let options = self.clone();
        let make_stage: MakeStage = Box::new(move || options.stage());
        let work = Work::Games(self.games.clone(), Arc::new(Judging::new(self)?));
        Ok(JobPlan {
            stage: self.staged_by().map(|flag| (flag, make_stage)),
            ..JobPlan::new(self.schema(Fingerprint::COLUMNS), work)
        })
    }

    fn widest_schema(&self) -> Schema {
        let mut every_flag =
            Self { check: true, details: true, unique: true, moves: true, ..Self::default() };
        every_flag.games.position = Some(Vec::new());
        every_flag.schema(Duplicate::COLUMNS)
    }
}
