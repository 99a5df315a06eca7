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
const HALVES: [u64; 2] = [0xffff_ffff, 0xffff_ffff << 32];

pub(super) struct Timeline {
    /// For each row, a bit a column: 32 bits for black and 32 for white.
    rows: [u64; ROWS],
    /// The index of the move on each point. Points without a stone hold anything.
    indices: [[u16; 32]; 32],
    /// By direction and half row, the columns where five in a row begin.
    starts: [[u32; 64]; 4],
}

impl Timeline {
    pub(super) fn new() -> Self {
        Self { rows: [0; ROWS], indices: [[0; 32]; 32], starts: [[0; 64]; 4] }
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
        let (mut passes, mut stop) = (0, None);
        for (index, &played) in moves.iter().enumerate().skip(self.place_plain_turns(moves, size)) {
            match played.point_on(size) {
                Some((row, col)) if self.put(index, row, col, index % 2) => {}
                Some(_) => stop = Some((index, Reason::Occupied)),
                None if played == Move::PASS => passes += 1,
                None => stop = Some((index, Reason::OffBoard)),
            }
            if stop.is_some() {
                break;
            }
        }
        let placed = &moves[..stop.map_or(moves.len(), |(index, _)| index)];
        if placed.len() - passes == size * size {
            let last_stone = placed.iter().rposition(|&played| played != Move::PASS);
            return Verdict::at(last_stone.unwrap_or_default(), Reason::Full);
        }
        stop.map_or(Verdict::UNFINISHED, |(index, reason)| Verdict::at(index, reason))
    }

    /// Places two moves at a time while both are possible stones. Returns how many it placed.
    #[inline(always)]
    fn place_plain_turns(&mut self, moves: &[Move], size: usize) -> usize {
        const EACH_BYTE: u32 = 0x0101_0101;
        let (turns, _) = bytemuck::cast_slice::<Move, u8>(moves).as_chunks();
        let mut index = 0;
        for &turn in turns {
            // A byte's top bit shows that it is below 0, or that it is not below the size.
            let bytes = u32::from_le_bytes(turn).wrapping_sub(EACH_BYTE);
            let outside = bytes | bytes.wrapping_add((0x80 - size as u32) * EACH_BYTE);
            let byte = |at: u32| (bytes >> (8 * at)) as usize % 32;
            if outside & (0x80 * EACH_BYTE) != 0 || !self.put(index, byte(0), byte(1), 0) {
                return index;
            }
            if !self.put(index + 1, byte(2), byte(3), 1) {
                return index + 1;
            }
            index += 2;
        }
        index
    }

    /// Whether the point was free.
    #[inline(always)]
    fn put(&mut self, index: usize, row: usize, col: usize, side: usize) -> bool {
        let point = BOTH_COLOURS << col;
        let is_free = self.rows[row] & point == 0;
        if is_free {
            self.rows[row] |= point & HALVES[side];
            self.indices[row][col] = index as u16;
        }
        is_free
    }

    #[inline(always)]
    fn first_five<S: Simd>(&mut self, simd: S, rule: Rule, size: usize) -> Option<usize> {
        let halves: &[u32] = bytemuck::cast_slice(&self.rows);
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
            for (found, starts) in found.iter().zip(&mut self.starts) {
                found.store_slice(&mut starts[at..at + 8]);
            }
            let any = found[0] | found[1] | found[2] | found[3];
            halves_with_starts |= (any.simd_eq(0).to_bitmask() ^ 0xff) << at;
        }

        let mut first = usize::MAX;
        for half in set_bits(halves_with_starts) {
            let directions =
                (0..4).fold(0, |set, way| set | u64::from(self.starts[way][half] != 0) << way);
            for direction in set_bits(directions) {
                for col in set_bits(u64::from(self.starts[direction][half])) {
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
