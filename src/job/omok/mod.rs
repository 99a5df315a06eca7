//! The `omok` table.

mod in_order;
mod summary;
mod unique;

use std::sync::Arc;

use super::plan::MakeStage;
use super::{
    Counter, Describe, GameJob, GamePart, JobPlan, Report, Work, flag, item_schema, only_if,
};
use crate::Result;
use crate::game::{Colour, Game, GameResult, Move, Notes, Rule, fingerprint};
use crate::read::{GameOptions, GridOptions, TextEncoding};
use crate::solve::referee::{self, Details, Reason, Verdict};
use crate::write::table::{Column, Fields, Label, Rows, Schema, Word, columns};
use in_order::InOrder;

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
    /// Add players, date, the winning line or foul, and the points that would make five.
    pub details: bool,
    /// Add `duplicate_path` and `duplicate_item` for games that repeat an earlier one.
    pub unique: bool,
    /// Write one row a rule instead of one a game.
    pub summary: bool,
    /// The encoding of records that declare none. Without it they are UTF-8.
    pub encoding: Option<TextEncoding>,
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
}

/// Indices in `COUNTED`.
const DISAGREEMENTS: usize = 0;
const OVERLINES: usize = 1;
const COUNTED: [Counter; 2] = [
    Counter { name: "disagreements", report: Report::Disagreements },
    Counter { name: "overlines", report: Report::Warning(overline_warning) },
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
        GameOptions { rule: self.rule, size: self.size, encoding: self.encoding }
    }

    fn schema(&self, for_unique: &'static [Column]) -> Schema {
        let own = [
            Ending::COLUMNS,
            only_if(self.check, Disagreement::COLUMNS),
            only_if(self.details, Particulars::COLUMNS),
            only_if(self.unique, for_unique),
        ];
        item_schema(&own, Some("ply"))
    }

    /// The flag, if any, whose table needs every game in one place.
    fn staged_by(&self) -> Option<&'static str> {
        let flags = [(self.unique, "--unique"), (self.summary, "--summary")];
        flags.into_iter().find(|&(on, _)| on).map(|(_, flag)| flag)
    }
}

impl Describe for OmokOptions {
    fn plan(&self) -> Result<JobPlan> {
        let reading = self.reading();
        reading.validate()?;
        let flags = [
            flag(self.check, "--check"),
            flag(self.details, "--details"),
            flag(self.unique, "--unique"),
            flag(self.summary, "--summary"),
        ];
        let options = self.clone();
        let make_stage: MakeStage = Box::new(move || Box::new(InOrder::new(&options)));
        let judging = Judging {
            lists_all: !self.check || self.staged_by().is_some(),
            reading: reading.clone(),
            options: self.clone(),
        };
        let work = Work::Games(reading, Arc::new(judging));
        Ok(JobPlan {
            counters: &COUNTED,
            stage: self.staged_by().map(|flag| (flag, make_stage)),
            ..JobPlan::new("omok", flags, self.schema(Fingerprint::COLUMNS), work)
        })
    }

    fn plain(_: &GridOptions, games: &GameOptions) -> Option<Self> {
        let GameOptions { rule, size, encoding } = *games;
        Some(Self { rule, size, encoding, ..Self::default() })
    }

    fn widest_schema() -> Schema {
        let every_flag = Self { check: true, details: true, unique: true, ..Self::default() };
        every_flag.schema(Duplicate::COLUMNS)
    }
}

struct Judging {
    options: OmokOptions,
    reading: GameOptions,
    /// Whether games that agree with their record get a row from the workers.
    lists_all: bool,
}

impl GameJob for Judging {
    fn answer(&self, part: &GamePart<'_>, out: &mut Rows) {
        if !self.options.check {
            out.reserve(part.games.len());
        }
        let mut scratch = Vec::new();
        for (item, game) in (part.first_item..).zip(part.games.iter()) {
            match game {
                Ok(game) => match self.judge(game, out) {
                    Ok(verdict) => self.row(item, game, verdict, &mut scratch, out),
                    Err(error) => out.fail(item, &error),
                },
                Err(error) => out.fail(item, error),
            }
            if item == part.first_item {
                // The first row shows roughly what the rest will take.
                out.bytes.reserve((out.bytes.len().min(200) + 8) * (part.games.len() - 1));
            }
        }
    }
}

impl Judging {
    #[inline(always)]
    fn judge(&self, game: Game, out: &mut Rows) -> Result<Verdict> {
        let (rule, size) = self.reading.terms(game);
        let is_stated = game.header.rule.is_some() && !game.header.rule_is_assumed;
        if self.reading.rule.is_some() || is_stated {
            return referee::replay_after(game.moves, game.set_up, rule, size);
        }
        let (verdict, rests_on_overline) = if game.set_up == 0 {
            referee::replay_noting_overline(game.moves, rule, size)?
        } else {
            let under = |rule| referee::replay_after(game.moves, game.set_up, rule, size);
            (under(rule)?, under(Rule::Standard)? != under(Rule::Freestyle)?)
        };
        out.tally.counts[OVERLINES] += u64::from(rests_on_overline);
        Ok(verdict)
    }

    #[inline(always)]
    fn row(
        &self,
        item: u64,
        game: Game,
        verdict: Verdict,
        scratch: &mut Vec<Move>,
        out: &mut Rows,
    ) {
        let cause = if self.options.check { disagreement(game, verdict) } else { None };
        out.tally.counts[DISAGREEMENTS] += u64::from(cause.is_some());
        if cause.is_none() && !self.lists_all {
            return;
        }
        let (rule, size) = self.reading.terms(game);
        out.begin(item).put(Ending {
            rule: Word(rule.name()),
            size,
            moves: game.moves.len() - game.set_up,
            ply: verdict.ply.map_or(-1, |ply| ply as i64),
            winner: Word(verdict.winner.map_or("none", Colour::name)),
            reason: Word(verdict.reason.name()),
            recorded: game.header.recorded.map(|recorded| Word(recorded.name())),
        });
        if self.options.check {
            out.put(cause.map(|cause| Disagreement { cause }));
        }
        if self.options.details {
            put_particulars(
                game,
                &Details::after(game.moves, game.set_up, rule, size, verdict),
                out,
            );
        }
        if self.options.unique {
            let whole = fingerprint(game.moves, size, scratch);
            out.put(Fingerprint {
                fingerprint_high: (whole >> 64) as i64,
                fingerprint_low: whole as i64,
            });
        }
        out.end();
    }
}

/// Every way in which the record is at odds with the replay. A game that the moves leave
/// undecided may have ended by resignation, time or agreement, so any result fits it.
fn disagreement(game: Game, verdict: Verdict) -> Option<String> {
    let ply = verdict.ply?;
    let replayed = verdict.winner.map_or(GameResult::Draw, GameResult::Win);
    let causes = [
        (game.header.recorded.is_some_and(|recorded| recorded != replayed), "other-winner"),
        (game.set_up + ply < game.moves.len(), "moves-after-end"),
        (matches!(verdict.reason, Reason::Occupied | Reason::OffBoard), "impossible-move"),
    ];
    let found: Vec<_> =
        causes.into_iter().filter_map(|(holds, cause)| holds.then_some(cause)).collect();
    (!found.is_empty()).then(|| found.join(" "))
}

fn put_particulars(game: Game, details: &Details, out: &mut Rows) {
    let unstated = Notes::default();
    let notes = game.notes.unwrap_or(&unstated);
    let listed = |points: &[Move]| points.iter().map(Move::to_string).collect::<Vec<_>>().join(" ");
    out.put(Particulars {
        black: &notes.black,
        white: &notes.white,
        date: &notes.date,
        line: listed(&details.line),
        foul: listed(details.foul.as_slice()),
        black_fives: listed(&details.threats[0]),
        white_fives: listed(&details.threats[1]),
    });
}
