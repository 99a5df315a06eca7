//! A game that is played, and taken back, one move at a time.

use std::fmt;

use super::fouls::{FoulJudge, MAX_IMAGINED_STONES};
use super::lines::{LineWords, RowCol};
use super::{Reason, Verdict};
use crate::game::{Colour, Move, Rule, check_length, check_size};
use crate::{Error, Result};

/// A board under a rule, with the moves that led to it.
///
/// It judges as [`replay`](super::replay) does, which is much faster for whole games.
///
/// ```
/// # use gridmill_core as gridmill;
/// use gridmill::game::{Colour, Move, Rule};
/// use gridmill::omok::{Position, Reason};
///
/// let mut position = Position::new(Rule::Renju, 15)?;
/// for (row, col) in [(7, 5), (7, 6), (5, 7), (6, 7)] {
///     position.play(Move::new(row, col))?;
///     position.play(Move::PASS)?;
/// }
/// let crossing = Move::new(7, 7);
/// assert_eq!(position.foul(crossing)?, Some(Reason::DoubleThree));
/// assert_eq!(position.play(crossing)?.winner, Some(Colour::White));
/// position.undo();
/// assert_eq!(position.verdict().reason, Reason::Unfinished);
/// # Ok::<(), gridmill::Error>(())
/// ```
///
/// # Errors
///
/// Each method that judges fouls fails if the threes hang on one another so deeply that the call
/// needs more than 100,000 imagined stones. The position is then unchanged.
#[derive(Clone)]
pub struct Position {
    rule: Rule,
    lines: LineWords,
    /// The set-up and then the moves played. Only the last can have decided the game.
    moves: Vec<Move>,
    set_up: usize,
    stones: usize,
    verdict: Verdict,
}

impl Position {
    /// An empty board of `size` by `size` points.
    ///
    /// # Errors
    ///
    /// If the size is outside [`SIZES`](crate::game::SIZES).
    pub fn new(rule: Rule, size: usize) -> Result<Self> {
        check_size(size)?;
        let lines = LineWords::new(size);
        Ok(Self {
            rule,
            lines,
            moves: Vec::new(),
            set_up: 0,
            stones: 0,
            verdict: Verdict::UNFINISHED,
        })
    }

    /// The position after a game's moves, as far as the one that decides it.
    ///
    /// # Errors
    ///
    /// As for [`replay`](super::replay).
    pub fn after(moves: &[Move], rule: Rule, size: usize) -> Result<Self> {
        Self::after_set_up(moves, 0, rule, size)
    }

    /// A board with stones on it that nobody played, such as a puzzle. Black's are at the even
    /// indices, and passes keep the colours in step and choose who is to move.
    ///
    /// Their order means nothing and none is a foul. A winning row among them, or a full board,
    /// decides the game at ply 0. If both sides have such a row, the one that is not to move wins.
    ///
    /// # Errors
    ///
    /// If the size is out of range, or a stone is off the board or on another.
    pub fn set_up(stones: &[Move], rule: Rule, size: usize) -> Result<Self> {
        check_length(stones.len())?;
        let mut position = Self::new(rule, size)?;
        for &stone in stones {
            if position.impossibility(stone).is_some() {
                return Err(Error::malformed(format!(
                    "the set-up stone {stone} is not on an empty point of a board of size {size}"
                )));
            }
            position.place(stone);
        }
        position.set_up = stones.len();
        let to_move = position.to_move();
        let winner = [to_move.opponent(), to_move].into_iter().find(|&side| position.has_row(side));
        if winner.is_some() {
            position.verdict = Verdict { ply: Some(0), winner, reason: Reason::Five };
        } else if position.stones == size * size {
            position.verdict = Verdict { ply: Some(0), winner, reason: Reason::Full };
        }
        Ok(position)
    }

    /// As [`Self::after`], when the first `set_up` moves are for [`Self::set_up`].
    #[doc(hidden)]
    pub fn after_set_up(moves: &[Move], set_up: usize, rule: Rule, size: usize) -> Result<Self> {
        check_length(moves.len())?;
        let (stones, played) = moves.split_at(set_up);
        let mut position = Self::set_up(stones, rule, size)?;
        let mut allowance = MAX_IMAGINED_STONES;
        for &next in played {
            if position.is_decided() {
                break;
            }
            position.play_within(next, &mut allowance)?;
        }
        Ok(position)
    }

    /// The rule that moves are judged by.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// The number of points along a side of the board.
    pub fn size(&self) -> usize {
        self.lines.size()
    }

    /// The moves played so far, without set-up stones.
    pub fn moves(&self) -> &[Move] {
        &self.moves[self.set_up..]
    }

    /// Whose turn it is.
    pub fn to_move(&self) -> Colour {
        Colour::of_move(self.moves.len())
    }

    /// The stone at a 0-based row and column. There is none outside the board.
    pub fn stone(&self, row: usize, col: usize) -> Option<Colour> {
        if row < self.size() && col < self.size() { self.lines.stone((row, col)) } else { None }
    }

    /// The verdict so far.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether the game is over.
    pub fn is_decided(&self) -> bool {
        self.verdict.ply.is_some()
    }

    /// Why this move would lose for the side to move: it is forbidden, or impossible.
    pub fn foul(&self, next: Move) -> Result<Option<Reason>> {
        match (self.impossibility(next), next.point()) {
            (None, Some(point)) => {
                let mut lines = self.lines.clone();
                let mut judge = FoulJudge::new(&mut lines, self.rule);
                judge.foul_unless_five(point, self.to_move())
            }
            (reason, _) => Ok(reason),
        }
    }

    /// Whether the game is still on and this move is no [`foul`](Self::foul). A pass is legal.
    pub fn is_legal(&self, next: Move) -> Result<bool> {
        Ok(!self.is_decided() && self.foul(next)?.is_none())
    }

    /// The empty points that `colour` may not play, each with its foul, in row-major order.
    pub fn forbidden_points(&self, colour: Colour) -> Result<Vec<(Move, Reason)>> {
        let mut lines = self.lines.clone();
        let mut judge = FoulJudge::new(&mut lines, self.rule);
        let mut forbidden = Vec::new();
        for (row, col) in self.points_holding(None) {
            if let Some(foul) = judge.foul_unless_five((row, col), colour)? {
                forbidden.push((Move::new(row, col), foul));
            }
        }
        Ok(forbidden)
    }

    /// The empty points where `colour` would win at once, in row-major order.
    pub fn winning_points(&self, colour: Colour) -> Vec<Move> {
        let wins = |&point: &RowCol| self.lines.wins_at(point, colour, self.rule);
        self.points_holding(None).filter(wins).map(|(row, col)| Move::new(row, col)).collect()
    }

    /// Plays a move and returns the verdict then. A foul is played too, and loses.
    ///
    /// # Errors
    ///
    /// If the game is over, or has [`MAX_MOVES`](crate::game::MAX_MOVES) moves.
    pub fn play(&mut self, next: Move) -> Result<Verdict> {
        if self.is_decided() {
            return Err(Error::usage(format!("{next} cannot be played, as the game is over")));
        }
        check_length(self.moves.len() + 1)?;
        let mut allowance = MAX_IMAGINED_STONES;
        self.play_within(next, &mut allowance)?;
        Ok(self.verdict)
    }

    /// Takes back the last move played, and returns it.
    pub fn undo(&mut self) -> Option<Move> {
        let last = *self.moves().last()?;
        self.moves.pop();
        let was_placed = !matches!(self.verdict.reason, Reason::Occupied | Reason::OffBoard);
        if was_placed && let Some(point) = last.point() {
            self.lines.toggle(point, self.to_move());
            self.stones -= 1;
        }
        self.verdict = Verdict::UNFINISHED;
        Some(last)
    }

    fn play_within(&mut self, next: Move, allowance: &mut u32) -> Result<()> {
        let index = self.moves.len();
        let mut ending = self.impossibility(next);
        if ending.is_some() {
            self.moves.push(next);
        } else {
            if let Some(point) = next.point() {
                ending = self.ending_at(point, allowance)?;
            }
            self.place(next);
        }
        if let Some(reason) = ending {
            let ply = Some(self.moves().len());
            self.verdict = Verdict { ply, ..Verdict::at(index, reason) };
        }
        Ok(())
    }

    /// How a stone of the side to move on this empty point would end the game.
    fn ending_at(&mut self, point: RowCol, allowance: &mut u32) -> Result<Option<Reason>> {
        let colour = self.to_move();
        if self.lines.wins_at(point, colour, self.rule) {
            return Ok(Some(Reason::Five));
        }
        let mut judge = FoulJudge::new(&mut self.lines, self.rule);
        judge.allowance = *allowance;
        let foul = judge.foul_at(point, colour)?;
        *allowance = judge.allowance;
        let fills_board = self.stones + 1 == self.size() * self.size();
        Ok(foul.or(fills_board.then_some(Reason::Full)))
    }

    fn impossibility(&self, next: Move) -> Option<Reason> {
        match next.point_on(self.size()) {
            Some(point) => self.lines.stone(point).map(|_| Reason::Occupied),
            None if next == Move::PASS => None,
            None => Some(Reason::OffBoard),
        }
    }

    /// Adds a pass, or a stone on an empty point.
    fn place(&mut self, next: Move) {
        if let Some(point) = next.point() {
            self.lines.toggle(point, self.to_move());
            self.stones += 1;
        }
        self.moves.push(next);
    }

    fn has_row(&self, colour: Colour) -> bool {
        self.points_holding(Some(colour)).any(|point| self.lines.wins_at(point, colour, self.rule))
    }

    fn points_holding(&self, stone: Option<Colour>) -> impl Iterator<Item = RowCol> {
        let size = self.size();
        let points = (0..size).flat_map(move |row| (0..size).map(move |col| (row, col)));
        points.filter(move |&point| self.lines.stone(point) == stone)
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Position")
            .field("rule", &self.rule)
            .field("size", &self.size())
            .field("set_up", &&self.moves[..self.set_up])
            .field("moves", &self.moves())
            .field("verdict", &self.verdict)
            .finish()
    }
}
