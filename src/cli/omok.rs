//! `gridmill omok`.

use std::path::PathBuf;

use gridmill_core::game::{Move, Rule, parse_moves};
use gridmill_io::{GameOptions, TextEncoding};

use super::Status;
use super::table::{ANSWERS, TableArgs};
use crate::Result;
use crate::batch::{Control, Job, OmokOptions};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  echo 'h8 a1 i8 a2 j8 a3 k8 a4 l8' | gridmill omok -
  gridmill omok tournament.zip --check           records that disagree with the replay
  gridmill omok games/ --rule renju --details    with players, winning lines and fouls
  gridmill omok games.omk --summary --unique     totals, and how many games are repeats
  gridmill omok games/ --position 'h8 h9 j10'    the games with this opening, and the next move
  gridmill omok tournament.zip --standings       scores and Elo ratings")]
pub(super) struct Args {
    #[command(flatten)]
    games: PickArgs,
    /// List only games whose record disagrees with the replay, and exit 3 if there are any
    #[arg(long)]
    check: bool,
    /// Add players, date, result, event, opening, the winning line or foul, and open fives
    #[arg(long, conflicts_with = "summary")]
    details: bool,
    /// Add the game as a move string
    #[arg(long)]
    moves: bool,
    /// Mark games that repeat an earlier one, turned or mirrored or not
    #[arg(long)]
    unique: bool,
    /// Print wins, reasons and lengths for each rule instead of a row for each game
    #[arg(long)]
    summary: bool,
    /// Print each player's results, score and Elo rating instead of a row for each game
    #[arg(long)]
    standings: bool,
    /// Print each player's results against each opponent instead of a row for each game
    #[arg(long)]
    crosstable: bool,
    #[command(flatten)]
    table: TableArgs<ANSWERS>,
}

#[derive(clap::Args)]
pub(super) struct TermsArgs {
    /// The rule for every game [default: the record's, else standard]
    #[arg(long, ignore_case = true)]
    rule: Option<Rule>,
    /// The board size for every game, 5 to 32 [default: the record's, else the format's]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// The encoding of records that declare none, such as gbk or shift_jis [default: UTF-8]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<TextEncoding>,
}

impl TermsArgs {
    pub(super) fn options(&self) -> GameOptions {
        let mut games = GameOptions::default();
        (games.rule, games.size, games.encoding) = (self.rule, self.size, self.encoding);
        games
    }
}

/// Under another name than `Vec`, which clap would take for a flag that may be repeated.
type MoveString = Vec<Move>;

// How games are read, and which of them.
#[derive(clap::Args)]
pub(super) struct PickArgs {
    #[command(flatten)]
    terms: TermsArgs,
    /// Only games that reach this position in as many moves, in any order, turned or mirrored
    #[arg(long, value_name = "MOVES", value_parser = parse_moves)]
    position: Option<MoveString>,
    /// Only games whose path and item are in this table: CSV, TSV, JSON or Parquet
    #[arg(long, value_name = "TABLE")]
    select: Option<PathBuf>,
}

impl PickArgs {
    pub(super) fn options(&self) -> GameOptions {
        let (position, select) = (self.position.clone(), self.select.clone());
        let mut games = self.terms.options();
        (games.position, games.select) = (position, select);
        games
    }
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let Self { check, details, moves, unique, summary, standings, crosstable, .. } = *self;
        let reading = OmokOptions::of_reading(self.games.options());
        let options = OmokOptions {
            check,
            details,
            moves,
            unique,
            summary,
            standings,
            crosstable,
            ..reading
        };
        self.table.run(Job::Omok(options), control)
    }
}
