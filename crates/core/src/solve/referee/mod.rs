//! The referee: how a five-in-a-row game really ended.

mod details;
pub(super) mod fouls;
pub(super) mod lines;
mod position;
pub mod reference;
#[cfg(test)]
#[doc(hidden)]
pub mod tests;
mod timeline;

use std::cell::RefCell;
use std::fmt;

use fearless_simd::{Simd, dispatch};

#[doc(hidden)]
pub use details::Details;
pub use position::Position;

use crate::game::{
    Colour, GameHeader, GameResult, MAX_MOVES, Move, Rule, SIZES, check_length, check_size,
};
use crate::support::simd::{self, Level};
use crate::{Error, Result};
use fouls::Walk;
use timeline::Timeline;

/// The steps in row and column along a row, a column and the two diagonals.
pub(super) const DIRECTIONS: [(isize, isize); 4] = [(0, 1), (1, 0), (1, 1), (1, -1)];

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The winner made a row that counts under the rule.
    Five,
    /// Black made six or more in a row in renju.
    Overline,
    /// Black made two fours at once in renju.
    DoubleFour,
    /// The loser made two real threes at once.
    DoubleThree,
    /// The loser played on a stone.
    Occupied,
    /// The loser played outside the board.
    OffBoard,
    /// The board filled up.
    Full,
    /// The moves ran out first.
    Unfinished,
}

impl Reason {
    /// Every reason.
    pub const ALL: &[Self] = &[
        Self::Five,
        Self::Overline,
        Self::DoubleFour,
        Self::DoubleThree,
        Self::Occupied,
        Self::OffBoard,
        Self::Full,
        Self::Unfinished,
    ];

    /// The name in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Five => "five",
            Self::Overline => "overline",
            Self::DoubleFour => "double-four",
            Self::DoubleThree => "double-three",
            Self::Occupied => "occupied",
            Self::OffBoard => "off-board",
            Self::Full => "full",
            Self::Unfinished => "unfinished",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The 1-based move that decided the game, if one did. It is 0 if set-up stones did.
    pub ply: Option<usize>,
    /// Who won, if anyone.
    pub winner: Option<Colour>,
    /// Why the game ended.
    pub reason: Reason,
}

impl Verdict {
    #[doc(hidden)]
    pub const UNFINISHED: Self = Self { ply: None, winner: None, reason: Reason::Unfinished };

    /// The game's result: by the moves if they decide it, and else the `recorded` one.
    #[inline]
    #[doc(hidden)]
    pub fn result_or(self, recorded: Option<GameResult>) -> Option<GameResult> {
        self.ply.map(|_| self.winner.map_or(GameResult::Draw, GameResult::Win)).or(recorded)
    }

    /// As `result_or`, but fails if the result rests on words in the record that name no colour.
    #[inline]
    #[doc(hidden)]
    pub fn checked_result(self, header: GameHeader) -> Result<Option<GameResult>> {
        if header.has_unread_result && self.ply.is_none() {
            return Err(Error::unsupported(
                "the moves do not decide the game, and its recorded result names no colour",
            ));
        }
        Ok(self.result_or(header.recorded))
    }

    /// The verdict when the move with this 0-based index ends the game.
    #[inline(always)]
    #[doc(hidden)]
    pub fn at(index: usize, reason: Reason) -> Self {
        let mover = Colour::of_move(index);
        let winner = match reason {
            Reason::Five => Some(mover),
            Reason::Full | Reason::Unfinished => None,
            _ => Some(mover.opponent()),
        };
        Self { ply: Some(index + 1), winner, reason }
    }
}

/// Replays a game on a board of `size` by `size` points. Moves after the deciding one are ignored.
///
/// ```
/// # use gridmill_core as gridmill;
/// use gridmill::game::{Colour, Move, Rule};
/// use gridmill::omok::{Reason, replay};
///
/// // Black fills the top row from the left, and white the row below.
/// let moves: Vec<Move> = (0..9).map(|turn| Move::new(turn % 2, turn / 2)).collect();
/// let verdict = replay(&moves, Rule::Standard, 15)?;
/// assert_eq!(verdict.ply, Some(9));
/// assert_eq!((verdict.winner, verdict.reason), (Some(Colour::Black), Reason::Five));
/// # Ok::<(), gridmill::Error>(())
/// ```
///
/// # Errors
///
/// If the size is outside [`SIZES`], the game is longer than
/// [`MAX_MOVES`], or its threes hang on one another so deeply that
/// judging them takes more than 100,000 imagined stones.
#[inline]
pub fn replay(moves: &[Move], rule: Rule, size: usize) -> Result<Verdict> {
    check_game(moves, size)?;
    if has_fouls(rule) {
        return with_fouls(moves, rule, size);
    }
    Ok(REFEREE.with_borrow_mut(|referee| referee.without_fouls(moves, rule, size)).0)
}

/// As [`replay`], and whether a row of six or more makes the verdicts of `standard` and
/// `freestyle` differ, whichever `rule` is.
#[inline]
#[doc(hidden)]
pub fn replay_noting_overline(moves: &[Move], rule: Rule, size: usize) -> Result<(Verdict, bool)> {
    check_game(moves, size)?;
    let (verdict, overline_matters) =
        REFEREE.with_borrow_mut(|referee| referee.without_fouls(moves, rule, size));
    Ok((if has_fouls(rule) { with_fouls(moves, rule, size)? } else { verdict }, overline_matters))
}

/// As [`replay`], when the first `set_up` moves are set-up stones and the passes that keep their
/// colours in step. The verdict's `ply` counts the moves after them.
///
/// See [`Position::set_up`] for how those stones are judged.
#[inline]
#[doc(hidden)]
pub fn replay_after(moves: &[Move], set_up: usize, rule: Rule, size: usize) -> Result<Verdict> {
    if set_up == 0 {
        return replay(moves, rule, size);
    }
    Ok(Position::after_set_up(moves, set_up, rule, size)?.verdict())
}

thread_local!(static REFEREE: RefCell<Referee> = RefCell::new(Referee::new()));

/// Scratch boards, which cost more to clear than a short game does to replay.
struct Referee {
    level: Level,
    timeline: Timeline,
}

impl Referee {
    fn new() -> Self {
        Self { level: simd::level(), timeline: Timeline::new() }
    }

    /// The verdict, were there no fouls, and whether the first row of five or more is an overline.
    #[inline(always)]
    fn without_fouls(&mut self, moves: &[Move], rule: Rule, size: usize) -> (Verdict, bool) {
        let timeline = &mut self.timeline;
        dispatch!(self.level, simd => timeline.replay(simd, moves, rule, size))
    }

    #[inline(always)]
    fn with_fouls(&mut self, moves: &[Move], rule: Rule, size: usize) -> Result<Verdict> {
        dispatch!(self.level, simd => self.walk(simd, moves, rule, size))
    }

    /// The walk for fouls leaves a board, which mostly shows that nothing else ended the game first.
    #[inline(always)]
    fn walk<S: Simd>(
        &mut self,
        simd: S,
        moves: &[Move],
        rule: Rule,
        size: usize,
    ) -> Result<Verdict> {
        let Some(last) = moves.len().checked_sub(1) else { return Ok(Verdict::UNFINISHED) };
        let mut walk = Walk::new(size);
        // The last move is usually a five, which the screen would send to the judge.
        let mut ending = walk.through(&moves[..last], rule);
        let index = walk.played;
        let is_open = index + 1 < size * size && walk.lines.has_no_five_among(simd, index);
        let point = walk.lines.empty_point(moves[index]).filter(|_| is_open && !rule.ends_matter());
        if let Some(point) = point
            && walk.lines.makes_first_five(point, Colour::of_move(index), rule)
        {
            return Ok(Verdict::at(index, Reason::Five));
        }
        if index == last {
            ending = walk.finish(moves[last], rule);
        }
        let otherwise = match point {
            Some(_) => Verdict::UNFINISHED,
            None => self.without_fouls(moves, rule, size).0,
        };
        // A five is never a foul, but the stone that fills the board may be.
        let is_full = otherwise.reason == Reason::Full;
        if otherwise.ply.is_some_and(|ply| ply + usize::from(is_full) <= index + 1) {
            return Ok(otherwise);
        }
        Ok(ending?.map_or(otherwise, |reason| Verdict::at(index, reason)))
    }
}

#[inline(never)]
fn with_fouls(moves: &[Move], rule: Rule, size: usize) -> Result<Verdict> {
    REFEREE.with_borrow_mut(|referee| referee.with_fouls(moves, rule, size))
}

#[inline(always)]
fn has_fouls(rule: Rule) -> bool {
    rule.has_fouls(Colour::Black) || rule.has_fouls(Colour::White)
}

#[inline(always)]
fn check_game(moves: &[Move], size: usize) -> Result<()> {
    // Two calls a game would show in the profile, so they are made only to fail.
    if !SIZES.contains(&size) || moves.len() > MAX_MOVES {
        check_size(size)?;
        check_length(moves.len())?;
    }
    Ok(())
}
