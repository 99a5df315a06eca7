//! A slow, plain search that follows the wording of the definition, on the plain referee's board.
//! The fast one is tested against it.

use std::collections::HashMap;

pub use super::threes::reference::wins_by_threats;
use crate::Result;
use crate::game::{Colour, Move, Rule};
use crate::solve::referee::Reason;
use crate::solve::referee::reference::{PlainBoard, replay};

/// The length that [`shortest`](super::shortest) finds, or `None` if there is no forced win.
///
/// It has no budget, and takes time exponential in the number of fours that can be made.
///
/// # Errors
///
/// If the size or the number of moves is out of range.
pub fn length(moves: &[Move], rule: Rule, size: usize) -> Result<Option<usize>> {
    length_within(moves, rule, size, usize::MAX)
}

/// As [`length`], but it visits only so many positions. If they run out, the answer means nothing.
#[doc(hidden)]
pub fn length_within(
    moves: &[Move],
    rule: Rule,
    size: usize,
    allowance: usize,
) -> Result<Option<usize>> {
    let undecided = replay(moves, rule, size)?.ply.map_or(moves.len(), |ply| ply - 1);
    Ok(PlainSearch { allowance, ..PlainSearch::after(&moves[..undecided], rule, size) }.length())
}

pub(super) struct PlainSearch {
    board: PlainBoard,
    attacker: Colour,
    known: HashMap<PlainBoard, Option<usize>>,
    /// How many more positions it may visit. Once that is 0, its answers mean nothing.
    pub(super) allowance: usize,
}

impl PlainSearch {
    /// The moves must all be possible.
    pub(super) fn after(moves: &[Move], rule: Rule, size: usize) -> Self {
        let mut board = PlainBoard::new(rule, size);
        for (index, &played) in moves.iter().enumerate() {
            board.put(played, Some(Colour::of_move(index)));
        }
        Self {
            board,
            attacker: Colour::of_move(moves.len()),
            known: HashMap::new(),
            allowance: usize::MAX,
        }
    }

    pub(super) fn length(&mut self) -> Option<usize> {
        if let Some(&length) = self.known.get(&self.board) {
            return length;
        }
        self.allowance = self.allowance.checked_sub(1)?;
        let length = if self.winning_points().is_empty() {
            let mut stones = self.board.empty_points();
            stones.retain(|&stone| self.board.most_in_line(stone, self.attacker) >= 3);
            stones.into_iter().filter_map(|stone| self.length_with(stone)).min()
        } else {
            Some(1)
        };
        self.known.insert(self.board.clone(), length);
        length
    }

    /// The length of the shortest win that begins with this move, a pass or on an empty point.
    pub(super) fn length_with(&mut self, stone: Move) -> Option<usize> {
        let ending = if stone == Move::PASS { None } else { self.board.play(stone, self.attacker) };
        let length = match ending {
            Some(Reason::Five) => Some(1),
            Some(_) => None,
            None => self.longest_defence().map(|length| length + 1),
        };
        self.board.put(stone, None);
        length
    }

    /// Tries every point for the defender. `None` if one of them holds, or there is no four.
    fn longest_defence(&mut self) -> Option<usize> {
        let fives = self.winning_points();
        if fives.is_empty() {
            return None;
        }
        let mut longest = 1;
        for defence in self.board.empty_points() {
            let length = match self.board.play(defence, self.attacker.opponent()) {
                Some(Reason::Five | Reason::Full) => None,
                Some(_foul) => Some(1),
                None if fives.iter().any(|&five| self.board.would_win(five, self.attacker)) => {
                    Some(1)
                }
                None => self.length(),
            };
            self.board.put(defence, None);
            longest = longest.max(length?);
        }
        Some(longest)
    }

    fn winning_points(&mut self) -> Vec<Move> {
        let mut points = self.board.empty_points();
        points.retain(|&point| self.board.would_win(point, self.attacker));
        points
    }
}
