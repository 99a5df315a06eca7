//! What stands on the board when a game ends.

use super::lines::{LineWords, point_at};
use super::{Reason, Verdict};
use crate::game::{Colour, Move, Rule};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Details {
    /// The stones of the winning row, in order.
    pub line: Vec<Move>,
    /// The move that lost by being forbidden or impossible.
    pub foul: Option<Move>,
    /// By colour, the points that would win an unfinished game at once.
    pub threats: [Vec<Move>; 2],
}

impl Details {
    #[cfg(test)]
    pub(crate) fn of(moves: &[Move], rule: Rule, size: usize, verdict: Verdict) -> Self {
        Self::after(moves, 0, rule, size, verdict)
    }

    /// For the verdict that [`replay_after`](super::replay_after) gave.
    pub fn after(moves: &[Move], set_up: usize, rule: Rule, size: usize, verdict: Verdict) -> Self {
        let moves = &moves[..verdict.ply.map_or(moves.len(), |ply| set_up + ply)];
        match verdict.reason {
            Reason::Five => {
                Self { line: winning_row(moves, rule, size, verdict), ..Self::default() }
            }
            Reason::Unfinished => Self { threats: threats(moves, rule, size), ..Self::default() },
            Reason::Full => Self::default(),
            Reason::Overline
            | Reason::DoubleFour
            | Reason::DoubleThree
            | Reason::Occupied
            | Reason::OffBoard => Self { foul: moves.last().copied(), ..Self::default() },
        }
    }
}

fn position(moves: &[Move], size: usize) -> LineWords {
    let mut lines = LineWords::new(size);
    for (index, played) in moves.iter().enumerate() {
        if let Some(point) = played.point() {
            lines.toggle(point, Colour::of_move(index));
        }
    }
    lines
}

/// The row through the winner's latest stone that has one. Only in a set-up is that not the last.
fn winning_row(moves: &[Move], rule: Rule, size: usize, verdict: Verdict) -> Vec<Move> {
    let lines = position(moves, size);
    for (index, played) in moves.iter().enumerate().rev() {
        let colour = Colour::of_move(index);
        let Some(point) = played.point().filter(|_| verdict.winner == Some(colour)) else {
            continue;
        };
        for (direction, line) in lines.through(point, colour).into_iter().enumerate() {
            if let Some(bits) = line.winning_row(rule, colour) {
                let points = bits.map(|bit| point_at(point, direction, bit));
                return points.map(|(row, col)| Move::new(row, col)).collect();
            }
        }
    }
    Vec::new()
}

fn threats(moves: &[Move], rule: Rule, size: usize) -> [Vec<Move>; 2] {
    let lines = position(moves, size);
    // A winning point touches a stone. Row 0 of the board is entry 1 here.
    let mut taken = [0u64; 34];
    for (row, col) in moves.iter().filter_map(|played| played.point()) {
        taken[row + 1] |= 1 << col;
    }
    let mut threats = [Vec::new(), Vec::new()];
    for row in 0..size {
        let around = taken[row] | taken[row + 1] | taken[row + 2];
        let open = (around << 1 | around | around >> 1) & !taken[row + 1];
        for col in (0..size).filter(|col| open >> col & 1 == 1) {
            for colour in [Colour::Black, Colour::White] {
                if lines.wins_at((row, col), colour, rule) {
                    threats[colour as usize].push(Move::new(row, col));
                }
            }
        }
    }
    threats
}
