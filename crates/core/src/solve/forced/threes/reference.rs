//! A slow, plain search for wins by threats, which tries every move and every reply.

use std::collections::HashMap;

use crate::Result;
use crate::game::{Colour, Move, Rule};
use crate::solve::referee::Reason;
use crate::solve::referee::reference::{PlainBoard, replay};

/// Whether the side to move in a game's last undecided position wins by threats within `depth`
/// moves of its own. It takes time exponential in the depth.
///
/// # Errors
///
/// If the size or the number of moves is out of range.
pub fn wins_by_threats(moves: &[Move], rule: Rule, size: usize, depth: usize) -> Result<bool> {
    let undecided = replay(moves, rule, size)?.ply.map_or(moves.len(), |ply| ply - 1);
    Ok(PlainThreats::after(&moves[..undecided], rule, size).wins(depth))
}

pub(super) struct PlainThreats {
    pub(super) board: PlainBoard,
    attacker: Colour,
    known: HashMap<(PlainBoard, usize), bool>,
}

impl PlainThreats {
    /// The moves must all be possible.
    pub(super) fn after(moves: &[Move], rule: Rule, size: usize) -> Self {
        let mut board = PlainBoard::new(rule, size);
        for (index, &played) in moves.iter().enumerate() {
            board.put(played, Some(Colour::of_move(index)));
        }
        Self { board, attacker: Colour::of_move(moves.len()), known: HashMap::new() }
    }

    /// Whether the attacker, if it is to move, wins within so many moves.
    pub(super) fn wins(&mut self, moves: usize) -> bool {
        let mut points = self.board.empty_points();
        if moves <= 1 {
            let makes_five = |point| self.board.would_win(point, self.attacker);
            return moves == 1 && points.into_iter().any(makes_five);
        }
        let key = (self.board.clone(), moves);
        if let Some(&wins) = self.known.get(&key) {
            return wins;
        }
        if moves == 2 {
            points.retain(|&point| self.board.most_in_line(point, self.attacker) >= 3);
        }
        let wins = self.wins(moves - 1) || points.into_iter().any(|it| self.wins_with(it, moves));
        self.known.insert(key, wins);
        wins
    }

    /// Whether a stone on this empty point begins a win within so many moves, at least 2.
    pub(super) fn wins_with(&mut self, stone: Move, moves: usize) -> bool {
        let wins = match self.board.play(stone, self.attacker) {
            Some(ending) => ending == Reason::Five,
            // The first test is the threat, and beats a pass as well.
            None => self.wins(2.min(moves - 1)) && self.beats_every_reply(moves - 1),
        };
        self.board.put(stone, None);
        wins
    }

    fn beats_every_reply(&mut self, moves: usize) -> bool {
        self.board.empty_points().into_iter().all(|reply| {
            let is_beaten = match self.board.play(reply, self.attacker.opponent()) {
                Some(Reason::Five | Reason::Full) => false,
                Some(_foul) => true,
                None => self.wins(moves),
            };
            self.board.put(reply, None);
            is_beaten
        })
    }
}
