//! `gridmill omok`.

use super::Status;
use super::table::{ANSWERS, TableArgs};
use crate::Result;
use crate::batch::{Control, Job, OmokOptions};
use crate::game::Rule;
use crate::read::{GameOptions, TextEncoding};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  echo 'h8 a1 i8 a2 j8 a3 k8 a4 l8' | gridmill omok -
  gridmill omok tournament.zip --check           records that disagree with the replay
  gridmill omok games/ --rule renju --details    with players, winning lines and fouls
  gridmill omok games.omk --summary --unique     totals, and how many games are repeats")]
pub(super) struct Args {
    #[command(flatten)]
    terms: TermsArgs,
    /// List only games whose record disagrees with the replay, and exit 3 if there are any
    #[arg(long)]
    check: bool,
    /// Add players, date, the winning line or foul, and the points that would make five
    #[arg(long, conflicts_with = "summary")]
    details: bool,
    /// Mark games that repeat an earlier one, turned or mirrored or not
    #[arg(long)]
    unique: bool,
    /// Print wins, reasons and lengths for each rule instead of a row for each game
    #[arg(long)]
    summary: bool,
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
        GameOptions { rule: self.rule, size: self.size, encoding: self.encoding }
    }
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let Self { check, details, unique, summary, .. } = *self;
        let TermsArgs { rule, size, encoding } = self.terms;
        let options = OmokOptions { rule, size, check, details, unique, summary, encoding };
        self.table.run(Job::Omok(options), control)
    }
}
