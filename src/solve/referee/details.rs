//! What stands on the board when a game ends.

use super::lines::{Lines, point_at};
use super::{Reason, Verdict};
use crate::game::{Colour, Move, Rule};

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Details {
    /// The stones of the winning row, in order.
    pub(crate) line: Vec<Move>,
    /// The move that lost by being forbidden or impossible.
    pub(crate) foul: Option<Move>,
    /// By colour, the points that would win an unfinished game at once.
    pub(crate) threats: [Vec<Move>; 2],
}

impl Details {
    pub(crate) fn of(moves: &[Move], rule: Rule, size: usize, verdict: Verdict) -> Self {
        let moves = &moves[..verdict.ply.unwrap_or(moves.len())];
        match verdict.reason {
            Reason::Five => Self { line: winning_row(moves, rule, size), ..Self::default() },
            Reason::Unfinished => Self { threats: threats(moves, rule, size), ..Self::default() },
            Reason::Full => Self::default(),
            _ => Self { foul: moves.last().copied(), ..Self::default() },
        }
    }
}

fn position(moves: &[Move], size: usize) -> Lines {
    let mut lines = Lines::new(size);
    for (index, played) in moves.iter().enumerate() {
        if let Some(point) = played.point() {
            lines.toggle(point, Colour::of_move(index));
        }
    }
    lines
}

fn winning_row(moves: &[Move], rule: Rule, size: usize) -> Vec<Move> {
    let Some(point) = moves.last().and_then(|last| last.point()) else { return Vec::new() };
    let colour = Colour::of_move(moves.len() - 1);
    let lines = position(moves, size).through(point, colour);
    let row = (0..4).find_map(|direction| {
        let bits = lines[direction].winning_row(rule, colour)?;
        Some(bits.map(move |bit| point_at(point, direction, bit)))
    });
    row.into_iter().flatten().map(|(row, col)| Move::new(row, col)).collect()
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
                let through = lines.through((row, col), colour);
                if through.iter().any(|line| line.winning_row(rule, colour).is_some()) {
                    threats[colour as usize].push(Move::new(row, col));
                }
            }
        }
    }
    threats
}
