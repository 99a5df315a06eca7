//! What the workers of `omok` do with each game.

use std::sync::LazyLock;

use gridmill_core::game::{
    Colour, Game, Move, Notes, SIZES, check_decoded, fingerprint, move_string,
};
use gridmill_core::solve::referee::{Details, Reason, Verdict};
use gridmill_io::select::GameFilter;
use gridmill_io::table::{Rows, Word};

use super::groups::{GroupBy, Member};
use super::opening::opening;
use super::tournament::Pairing;
use super::{
    Catalogued, Continuation, Disagreement, Ending, Fingerprint, OmokOptions, Particulars, Sequence,
};
use crate::job::{GameJob, GamePart};
use crate::{Error, Result};

pub(super) struct Judging {
    options: OmokOptions,
    /// Whether games that agree with their record get a row from the workers.
    lists_all: bool,
    /// Whether rows have more columns than those of `Ending` and `Disagreement`.
    has_extras: bool,
    filter: GameFilter,
}

impl GameJob for Judging {
    fn filter(&self) -> &GameFilter {
        &self.filter
    }

    fn answer(&self, part: &GamePart<'_>, out: &mut Rows) {
        if self.filter.is_active() || self.options.is_by_player() || self.options.by.is_some() {
            return self.answer_chosen(part, out);
        }
        if !self.options.check {
            out.reserve(part.games.len());
        }
        let mut scratch = Vec::new();
        for (item, game) in (part.first_item..).zip(part.games.iter()) {
            self.answer_one(item, game, &mut scratch, out);
            if item == part.first_item {
                // The first row shows roughly what the rest will take.
                out.bytes.reserve((out.bytes.len().min(200) + 8) * (part.games.len() - 1));
            }
        }
    }
}

impl Judging {
    pub(super) fn new(options: &OmokOptions) -> Result<Self> {
        let mut picking = options.games.clone();
        if options.by == Some(GroupBy::Next) {
            picking.position.get_or_insert_default();
        }
        Ok(Self {
            lists_all: !options.check || options.staged_by().is_some(),
            has_extras: options.details
                || options.unique
                || options.moves
                || options.games.position.is_some(),
            filter: GameFilter::new(&picking)?,
            options: options.clone(),
        })
    }

    /// As `answer`, with a filter or for a table of totals. A plain run's loop then tests for neither.
    #[inline(never)]
    fn answer_chosen(&self, part: &GamePart<'_>, out: &mut Rows) {
        let mut scratch = Vec::new();
        for (item, game) in part.chosen() {
            match game {
                Ok(game) if self.options.is_by_player() || self.options.by.is_some() => {
                    self.put_for_totals(item, game, out)
                        .unwrap_or_else(|error| out.fail(item, &error));
                }
                _ => self.answer_one(item, game, &mut scratch, out),
            }
        }
    }

    #[inline(always)]
    fn answer_one(
        &self,
        item: u64,
        game: Result<Game, &Error>,
        scratch: &mut Vec<Move>,
        out: &mut Rows,
    ) {
        match game {
            Ok(game) => match self.judge(game) {
                Ok(verdict) => self.row(item, game, verdict, scratch, out),
                Err(error) => out.fail(item, &error),
            },
            Err(error) => out.fail(item, error),
        }
    }

    /// Writes what the tables of players and groups need of a game.
    fn put_for_totals(&self, item: u64, game: Game, out: &mut Rows) -> Result<()> {
        let (rule, size) = self.options.games.terms(game);
        let result = self.options.games.verdict(game)?.checked_result(game.header)?;
        let overruled = game.header.recorded.filter(|&recorded| Some(recorded) != result);
        let [result, overruled] = [result, overruled].map(|it| it.map(|it| Word(it.name())));
        let unstated = Notes::default();
        let Notes { black, white, event, .. } = game.notes.unwrap_or(&unstated);
        let event = if self.options.by == Some(GroupBy::Event) { event } else { "" };
        check_decoded(event)?;
        if self.options.is_by_player() {
            check_decoded(black).and(check_decoded(white))?;
            out.begin(item)
                .put(Pairing { event, rule: Word(rule.name()), black, white, result, overruled })
                .end();
            return Ok(());
        }
        let opening = (self.options.by == Some(GroupBy::Opening)).then(|| opening(game, size));
        let group = match self.options.by {
            Some(GroupBy::Rule) => rule.name(),
            Some(GroupBy::Next) => self.next(game).map_or("", |next| next.0),
            _ => opening.as_ref().map_or(event, |name| name.as_deref().unwrap_or("")),
        };
        out.begin(item).put(Member { group, result }).end();
        Ok(())
    }

    #[inline(always)]
    fn judge(&self, game: Game) -> Result<Verdict> {
        if self.options.details {
            game.notes.map_or(Ok(()), Notes::check_decoded)?;
        }
        self.options.games.verdict(game)
    }

    /// The move that followed the position.
    fn next(&self, game: Game) -> Option<Word> {
        self.filter.position()?.next(game).map(name_of)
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
        out.tally.disagreements += u64::from(cause.is_some());
        if cause.is_none() && !self.lists_all {
            return;
        }
        let (rule, size) = self.options.games.terms(game);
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
        if self.has_extras {
            self.put_extras(game, verdict, scratch, out);
        }
        out.end();
    }

    fn put_extras(&self, game: Game, verdict: Verdict, scratch: &mut Vec<Move>, out: &mut Rows) {
        let (rule, size) = self.options.games.terms(game);
        if self.options.details {
            let details = Details::after(game.moves, game.set_up, rule, size, verdict);
            put_particulars(game, &details, out);
        }
        if self.options.unique {
            let whole = fingerprint(game, size, scratch);
            out.put(Fingerprint {
                fingerprint_high: (whole >> 64) as i64,
                fingerprint_low: whole as i64,
            });
        }
        if self.options.details {
            out.put(Catalogued {
                result: verdict.result_or(game.header.recorded).map(|result| Word(result.name())),
                event: game.notes.map_or("", |notes| &notes.event),
                opening: opening(game, size),
            });
        }
        if self.options.moves {
            out.put(Sequence { sequence: move_string(game.moves) });
        }
        if self.filter.position().is_some() {
            out.put(Continuation { next: self.next(game) });
        }
    }
}

/// A move as it is displayed. Formatting it would take longer than the game's replay.
fn name_of(played: Move) -> Word {
    const SIDE: usize = *SIZES.end();
    static POINTS: LazyLock<Vec<String>> = LazyLock::new(|| {
        (0..SIDE * SIDE).map(|index| Move::new(index / SIDE, index % SIDE).to_string()).collect()
    });
    Word(match played.point() {
        Some((row, col)) => &POINTS[row * SIDE + col],
        None if played == Move::PASS => "pass",
        None => "off-board",
    })
}

/// Every way in which the record is at odds with the replay. A game that the moves leave
/// undecided may have ended by resignation, time or agreement, so any result fits it.
fn disagreement(game: Game, verdict: Verdict) -> Option<String> {
    let ply = verdict.ply?;
    let replayed = verdict.result_or(None)?;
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
    out.put(Particulars {
        black: &notes.black,
        white: &notes.white,
        date: &notes.date,
        line: move_string(&details.line),
        foul: details.foul.map(|foul| foul.to_string()).unwrap_or_default(),
        black_fives: move_string(&details.threats[0]),
        white_fives: move_string(&details.threats[1]),
    });
}
