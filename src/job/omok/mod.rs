//! The `omok` table.

mod summary;
mod unique;

use std::sync::Arc;

use rayon::prelude::*;

use super::grids::flag;
use super::{Rounds, Solver, Stage, Takes, with_common_columns};
use crate::Result;
use crate::game::{Colour, Game, GameResult, Games, Move, Rule, check_size, fingerprint};
use crate::read::bytes::Input;
use crate::read::games;
use crate::solve::referee::{Details, Reason, Verdict, replay};
use crate::write::table::{Column, Rows, Value};
use summary::Summary;
use unique::Originals;

const VERDICT: [Column; 7] = [
    Column::text("rule"),
    Column::int("size"),
    Column::int("moves"),
    Column::int("ply"),
    Column::text("winner"),
    Column::text("reason"),
    Column::text("recorded"),
];
const CAUSE: [Column; 1] = [Column::text("cause")];
const DETAILS: [Column; 7] = [
    Column::text("black"),
    Column::text("white"),
    Column::text("date"),
    Column::text("line"),
    Column::text("foul"),
    Column::text("black_fives"),
    Column::text("white_fives"),
];
/// What the workers write for `--unique`. The stage puts `DUPLICATE` in its place.
const FINGERPRINT: [Column; 2] = [Column::int("fingerprint_high"), Column::int("fingerprint_low")];
const DUPLICATE: [Column; 2] = [Column::path("duplicate_path"), Column::int("duplicate_item")];

/// The columns of a table with every option.
pub(super) fn all_columns() -> Vec<Column> {
    [&VERDICT[..], &CAUSE, &DETAILS, &DUPLICATE].concat()
}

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
    /// The encoding of records that declare none.
    pub encoding: Option<games::TextEncoding>,
}

impl OmokOptions {
    pub(crate) fn validated(&self) -> Result<Self> {
        self.size.map(check_size).transpose().map_err(crate::Error::usage)?;
        Ok(self.clone())
    }

    /// The rule and size that a game is judged under.
    pub(crate) fn terms(&self, game: Game) -> (Rule, usize) {
        (
            self.rule.or(game.header.rule).unwrap_or_default(),
            self.size.unwrap_or(game.header.size.into()),
        )
    }

    fn columns_with(&self, for_unique: &[Column]) -> Vec<Column> {
        let groups = [
            (true, &VERDICT[..]),
            (self.check, &CAUSE),
            (self.details, &DETAILS),
            (self.unique, for_unique),
        ];
        groups
            .into_iter()
            .filter(|(wanted, _)| *wanted)
            .flat_map(|(_, columns)| columns.to_vec())
            .collect()
    }

    fn needs_every_row(&self) -> bool {
        self.unique || self.summary
    }

    fn rows(&self, games: &Games, first_item: u64, mut out: Rows) -> Rows {
        if !self.check {
            out.reserve(games.len());
        }
        let mut scratch = Vec::new();
        games.warnings.iter().for_each(|warning| out.warn(warning));
        for (item, game) in (first_item..).zip(games.iter()) {
            let judged = game.map_err(Clone::clone).and_then(|game| {
                let (rule, size) = self.terms(game);
                Ok((game, replay(game.moves, rule, size)?))
            });
            match judged {
                Ok((game, verdict)) => self.row(item, game, verdict, &mut scratch, &mut out),
                Err(error) => out.fail(item, &error),
            }
            if item == first_item {
                // The first row shows roughly what the rest will take.
                out.bytes.reserve((out.bytes.len().min(200) + 8) * (games.len() - 1));
            }
        }
        out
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
        let cause = if self.check { disagreement(game, verdict) } else { None };
        out.tally.disagreements += u64::from(cause.is_some());
        if self.check && cause.is_none() && !self.needs_every_row() {
            return out.tally.items += 1;
        }
        let (rule, size) = self.terms(game);
        out.begin(item).word(rule.name()).count(size).count(game.moves.len());
        out.int(verdict.ply.map_or(-1, |ply| ply as i64));
        out.word(verdict.winner.map_or("none", Colour::name)).word(verdict.reason.name());
        match game.header.recorded {
            Some(recorded) => out.word(recorded.name()),
            None => out.null(),
        };
        if self.check {
            out.text(&cause.unwrap_or_default());
        }
        if self.details {
            write_details(game, &Details::of(game.moves, rule, size, verdict), out);
        }
        if self.unique {
            let fingerprint = fingerprint(game.moves, size, scratch);
            out.int((fingerprint >> 64) as i64).int(fingerprint as i64);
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
        (ply < game.moves.len(), "moves-after-end"),
        (matches!(verdict.reason, Reason::Occupied | Reason::OffBoard), "impossible-move"),
    ];
    let found: Vec<_> =
        causes.into_iter().filter_map(|(holds, cause)| holds.then_some(cause)).collect();
    (!found.is_empty()).then(|| found.join(" "))
}

fn write_details(game: Game, details: &Details, out: &mut Rows) {
    for note in game.notes.map_or([""; 3], |notes| [&notes.black, &notes.white, &notes.date]) {
        out.text(note);
    }
    for points in [&details.line, details.foul.as_slice(), &details.threats[0], &details.threats[1]]
    {
        out.text(&points.iter().map(Move::to_string).collect::<Vec<_>>().join(" "));
    }
}

impl Solver for OmokOptions {
    fn settings(&self) -> String {
        let words = [
            Some("omok".to_owned()),
            self.rule.map(|rule| format!("--rule {rule}")),
            self.size.map(|size| format!("--size {size}")),
            flag(self.check, "--check"),
            flag(self.details, "--details"),
            flag(self.unique, "--unique"),
            flag(self.summary, "--summary"),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn takes(&self) -> Takes<'_> {
        Takes::Games
    }

    fn columns(&self) -> Vec<Column> {
        self.columns_with(&FINGERPRINT)
    }

    fn solve(self: Arc<Self>, input: Input, empty: Rows) -> Result<Rounds> {
        let mut next_item = 0;
        Ok(Box::new(
            (games::best_guess(&input)?.open)(
                &input,
                &games::GameOptions { rule: self.rule, size: self.size, encoding: self.encoding },
            )?
            .map(move |round| {
                let parts = match round {
                    Ok(parts) => parts,
                    Err(error) => {
                        let mut rows = empty.fresh();
                        rows.fail(next_item, &error);
                        return vec![rows];
                    }
                };
                let number = |games: Games| {
                    next_item += games.len() as u64;
                    (next_item - games.len() as u64, games)
                };
                let solve = |(first_item, games): (u64, Games)| {
                    self.rows(&games, first_item, empty.fresh())
                };
                if parts.len() == 1 {
                    return parts.into_iter().map(number).map(solve).collect();
                }
                let numbered: Vec<_> = parts.into_iter().map(number).collect();
                numbered.into_par_iter().with_max_len(1).map(solve).collect()
            }),
        ))
    }

    fn stage(&self) -> Option<Box<dyn Stage>> {
        self.needs_every_row().then(|| -> Box<dyn Stage> {
            Box::new(InOrder {
                columns: with_common_columns(self.columns_with(&DUPLICATE)),
                check: self.check,
                originals: self.unique.then(Originals::new),
                summary: self.summary.then(|| Summary::new(self.check, self.unique)),
            })
        })
    }
}

/// Marks repeats and adds up the summary.
struct InOrder {
    columns: Vec<Column>,
    check: bool,
    originals: Option<Originals>,
    summary: Option<Summary>,
}

impl Stage for InOrder {
    fn columns(&self) -> Vec<Column> {
        self.summary.as_ref().map_or_else(|| self.columns.clone(), Summary::columns)
    }

    fn row(&mut self, values: &[Value<'_>], out: &mut Rows) -> Result<()> {
        use Value::{Int, Null, Text};
        let &[
            Text(path),
            Int(item),
            Text(rule),
            _,
            Int(moves),
            _,
            Text(winner),
            Text(reason),
            _,
            cause,
            ..,
        ] = values
        else {
            if self.summary.is_none() {
                out.values(values);
            }
            return Ok(());
        };
        let disagrees = self.check && matches!(cause, Text(_));
        let (own, original) = match (&mut self.originals, values) {
            (Some(originals), &[ref own @ .., Int(high), Int(low), Null]) => {
                let fingerprint = (high as u128) << 64 | u128::from(low as u64);
                (own, originals.earlier(fingerprint, path, item as u64)?)
            }
            _ => (values, None),
        };
        if let Some(summary) = &mut self.summary {
            summary.add(
                rule.parse()?,
                moves as usize,
                winner,
                reason,
                disagrees,
                original.is_some(),
            );
        } else if disagrees || !self.check {
            own.iter().for_each(|&value| _ = out.value(value));
            if let Some((path, item)) = original {
                out.text(path).int(item as i64);
            }
            out.end();
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Rows) {
        if let Some(summary) = &self.summary {
            summary.write(out);
        }
    }
}
