//! Finds the first five without looking for one after every move.
//!
//! All stones go on the board at once, each with the index of its move. One vector pass then finds
//! the few places where five of a colour stand in a row. Such a row was completed by its latest
//! stone, and its neighbours count only if they were played earlier.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::{DIRECTIONS, Reason, Verdict};
use crate::game::{Colour, Move, Rule};

/// The largest board, and the empty rows that the vector pass reads below it.
const ROWS: usize = 40;
/// Two colours of a row share a word, so a vector holds four rows.
const ROWS_PER_VECTOR: usize = 4;
const BOTH_COLOURS: u64 = 1 << 32 | 1;
const BLACK_HALF: u64 = u64::from_ne_bytes([255, 255, 255, 255, 0, 0, 0, 0]);

pub(super) struct Timeline {
    /// For each row, a bit a column: black's 32 bits, then white's.
    rows: [u64; ROWS],
    /// The index of the move on each point. Points without a stone hold anything.
    indices: [[u16; 32]; 32],
}

impl Timeline {
    pub(super) fn new() -> Self {
        Self { rows: [0; ROWS], indices: [[0; 32]; 32] }
    }

    /// The verdict, were there no fouls.
    #[inline(always)]
    pub(super) fn replay<S: Simd>(
        &mut self,
        simd: S,
        moves: &[Move],
        rule: Rule,
        size: usize,
    ) -> Verdict {
        let without_five = self.place(moves, size);
        match self.first_five(simd, rule, size) {
            Some(index) => Verdict::at(index, Reason::Five),
            None => without_five,
        }
    }

    /// Places stones until one is impossible or fills the board.
    #[inline(always)]
    fn place(&mut self, moves: &[Move], size: usize) -> Verdict {
        self.rows = [0; ROWS];
        let mut passes = 0;
        let mut put = |index: usize, played: Move, half: u64| {
            let Some((row, col)) = played.point_on(size) else {
                std::hint::cold_path();
                passes += usize::from(played == Move::PASS);
                return if played == Move::PASS { Ok(()) } else { Err((index, Reason::OffBoard)) };
            };
            let (row, col) = (row % 32, col % 32);
            let point = BOTH_COLOURS << col;
            if self.rows[row] & point != 0 {
                std::hint::cold_path();
                return Err((index, Reason::Occupied));
            }
            self.rows[row] |= point & half;
            self.indices[row][col] = index as u16;
            Ok(())
        };
        let (pairs, last) = moves.as_chunks();
        let stop = 'stop: {
            for (turn, &[black, white]) in pairs.iter().enumerate() {
                if let Err(stop) = put(2 * turn, black, BLACK_HALF) {
                    break 'stop Some(stop);
                }
                if let Err(stop) = put(2 * turn + 1, white, !BLACK_HALF) {
                    break 'stop Some(stop);
                }
            }
            last.first().and_then(|&black| put(moves.len() - 1, black, BLACK_HALF).err())
        };
        let placed = &moves[..stop.map_or(moves.len(), |(index, _)| index)];
        if placed.len() - passes == size * size {
            let last_stone = placed.iter().rposition(|&played| played != Move::PASS);
            return Verdict::at(last_stone.unwrap_or_default(), Reason::Full);
        }
        stop.map_or(Verdict::UNFINISHED, |(index, reason)| Verdict::at(index, reason))
    }

    #[inline(always)]
    fn first_five<S: Simd>(&self, simd: S, rule: Rule, size: usize) -> Option<usize> {
        let halves: &[u32] = bytemuck::cast_slice(&self.rows);
        // By direction and half row, the columns where five in a row begin.
        let mut starts = [[0; 64]; 4];
        let mut halves_with_starts = 0;
        for top in (0..size.min(32)).step_by(ROWS_PER_VECTOR) {
            let at = 2 * top;
            let a = u32x8::from_slice(simd, &halves[at..at + 8]);
            let b = u32x8::from_slice(simd, &halves[at + 2..at + 10]);
            let c = u32x8::from_slice(simd, &halves[at + 4..at + 12]);
            let d = u32x8::from_slice(simd, &halves[at + 6..at + 14]);
            let e = u32x8::from_slice(simd, &halves[at + 8..at + 16]);
            let twos = a & (a >> 1);
            let found = [
                twos & (twos >> 2) & (a >> 4),
                a & b & c & d & e,
                a & (b >> 1) & (c >> 2) & (d >> 3) & (e >> 4),
                a & (b << 1) & (c << 2) & (d << 3) & (e << 4),
            ];
            for (found, starts) in found.iter().zip(&mut starts) {
                found.store_slice(&mut starts[at..at + 8]);
            }
            let any = found[0] | found[1] | found[2] | found[3];
            halves_with_starts |= (any.simd_eq(0).to_bitmask() ^ 0xff) << at;
        }

        let mut first = usize::MAX;
        for half in set_bits(halves_with_starts) {
            let directions =
                (0..4).fold(0, |set, way| set | u64::from(starts[way][half] != 0) << way);
            for direction in set_bits(directions) {
                for col in set_bits(u64::from(starts[direction][half])) {
                    first = first.min(self.win(half, col, direction, rule).unwrap_or(usize::MAX));
                }
            }
        }
        (first != usize::MAX).then_some(first)
    }

    /// The move that completed these five stones, if they won at that moment.
    #[inline(always)]
    fn win(&self, half: usize, col: usize, direction: usize, rule: Rule) -> Option<usize> {
        let (down, right) = DIRECTIONS[direction];
        let point = |step: isize| {
            ((half / 2).wrapping_add_signed(step * down), col.wrapping_add_signed(step * right))
        };
        let index = |(row, col): (usize, usize)| usize::from(self.indices[row % 32][col % 32]);
        let completed = (0..5).fold(0, |latest, step| latest.max(index(point(step))));
        // Whether the point held a stone of the mover, and whether one of the opponent.
        let held = |(row, col): (usize, usize)| {
            let stone = (row | col < 32) & (self.rows[row % 32] >> (col % 32) & BOTH_COLOURS != 0);
            let earlier = stone & (index((row, col)) < completed);
            let own = index((row, col)) % 2 == completed % 2;
            (earlier & own, earlier & !own)
        };
        let (before, after) = (held(point(-1)), held(point(5)));
        rule.wins(Colour::of_move(completed), before.0 | after.0, before.1 & after.1)
            .then_some(completed)
    }
}

#[inline(always)]
fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}
