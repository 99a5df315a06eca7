//! Finds the first five without looking for one after every move.
//!
//! All stones go on the board at once, unchecked. One vector pass then counts them, which shows
//! whether every move was possible, and finds the few places where five of a colour stand in a
//! row. Such a row was completed by its latest stone, and its neighbours count only if they were
//! played earlier.
//!
//! A *half* is one colour of one row: half `2 * row + colour`, with a bit a column. The invariants:
//!
//! 1. After a survey, `rows` holds exactly that game's stones, and `starts` is right for every half
//!    in the survey's `halves_with_starts`. Whatever else the tables hold is from earlier games.
//! 2. Stones are counted by point, within the board. So there are as many as moves only if no move
//!    was a pass, off the board or on a stone. Otherwise the game is cut before its first
//!    impossible move and surveyed again, and rows are only ever sought among possible moves.
//! 3. No stone moves, so any five that ever stood in a row still do at the end, and are a start.
//!    A longer row is several starts; the one that holds its last stone sees the overline.
//! 4. `indices` is never cleared. It is believed only where `rows` shows a stone.

use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u64x4};

use super::lines::set_bits;
use super::{DIRECTIONS, Reason, Verdict};
use crate::game::{Colour, Move, Rule};

/// Rows count from 1, as moves store them, and the vector pass reads four below the largest board.
/// That makes 37, rounded up to whole vectors.
const ROWS_READ: usize = 40;
/// The two colours of a row lie side by side, so a vector holds four rows.
const ROWS_PER_VECTOR: usize = 4;

/// The bit for each column as moves store it, or none.
static COLUMN_BITS: [u32; 256] = {
    let (mut bits, mut col) = ([0; 256], 0);
    while col < 32 {
        bits[col + 1] = 1 << col;
        col += 1;
    }
    bits
};

pub(super) struct Timeline {
    /// For each row and colour, a bit a column. Stray moves fall in rows that are never read.
    rows: [[u32; 2]; 256],
    /// By direction and half row, the columns where five in a row begin.
    starts: [[u32; 64]; 4],
    /// The index of the move on each point, counting as moves do. Points without a stone hold anything.
    indices: [[u16; 32]; 256],
}

struct Survey {
    /// The points of the board that hold a stone.
    stones: usize,
    /// A bit for each half row in which five in a row begin.
    halves_with_starts: u64,
}

/// The move that put the last of five stones in a row.
struct Completion {
    index: usize,
    /// A sixth stone of the mover was there already.
    overline: bool,
    /// Opposing stones were at both ends already.
    blocked: bool,
}

/// The index of a move that was not made.
const NEVER: usize = usize::MAX;

/// The indices of the first moves to make five or more, exactly five, and a row that wins.
struct FirstFives {
    any: usize,
    exact: usize,
    winning: usize,
}

impl Timeline {
    pub(super) fn new() -> Self {
        Self { rows: [[0; 2]; 256], starts: [[0; 64]; 4], indices: [[0; 32]; 256] }
    }

    /// The verdict, were there no fouls, and whether the first row of five or more is an overline.
    #[inline(always)]
    pub(super) fn replay<S: Simd>(
        &mut self,
        simd: S,
        mut moves: &[Move],
        rule: Rule,
        size: usize,
    ) -> (Verdict, bool) {
        let mut without_five = Verdict::UNFINISHED;
        let mut survey = self.survey(simd, moves, size);
        if survey.stones != moves.len() || survey.stones == size * size {
            let (possible, verdict) = possible_moves(moves, size);
            if possible < moves.len() {
                moves = &moves[..possible];
                survey = self.survey(simd, moves, size);
            }
            without_five = verdict;
        }
        debug_assert_eq!(
            survey.stones,
            moves.iter().filter(|&&played| played != Move::PASS).count()
        );
        if survey.halves_with_starts == 0 {
            return (without_five, false);
        }
        if !rule.ends_matter() && self.last_move_makes_only_five(moves, survey.halves_with_starts) {
            return (Verdict::at(moves.len() - 1, Reason::Five), false);
        }
        let first = self.first_fives(moves, survey.halves_with_starts, rule);
        let verdict = match first.winning {
            NEVER => without_five,
            index => Verdict::at(index, Reason::Five),
        };
        (verdict, first.any != first.exact)
    }

    #[inline(always)]
    fn survey<S: Simd>(&mut self, simd: S, moves: &[Move], size: usize) -> Survey {
        self.rows[..ROWS_READ].fill([0; 2]);
        for_each_move(moves, |index, row, col| {
            self.rows[usize::from(row)][index % 2] |= COLUMN_BITS[usize::from(col)];
        });

        debug_assert!(size <= 32);
        // The minimum changes nothing, but spares the bounds checks.
        let size = size.min(32);
        // Stray stones below the board must not be counted.
        self.rows[size + 1..][..ROWS_PER_VECTOR].fill([0; 2]);
        let halves = self.rows[1..ROWS_READ].as_flattened();
        let on_board = u32x8::splat(simd, u32::MAX >> (32 - size));
        let mut twice_stones = u32x8::splat(simd, 0);
        let mut halves_with_starts = 0;
        for vector in 0..size.div_ceil(ROWS_PER_VECTOR) {
            let at = 2 * ROWS_PER_VECTOR * vector;
            let a = u32x8::from_slice(simd, &halves[at..at + 8]);
            let b = u32x8::from_slice(simd, &halves[at + 2..at + 10]);
            let c = u32x8::from_slice(simd, &halves[at + 4..at + 12]);
            let d = u32x8::from_slice(simd, &halves[at + 6..at + 14]);
            let e = u32x8::from_slice(simd, &halves[at + 8..at + 16]);
            // `b` to `e` are the four rows below those of `a`, and a right shift looks a column on.
            let twos = a & (a >> 1);
            let across = twos & (twos >> 2) & (a >> 4);
            let down = a & b & c & d & e;
            let falling = a & (b >> 1) & (c >> 2) & (d >> 3) & (e >> 4);
            let rising = a & (b << 1) & (c << 2) & (d << 3) & (e << 4);
            across.store_slice(&mut self.starts[0][at..at + 8]);
            down.store_slice(&mut self.starts[1][at..at + 8]);
            falling.store_slice(&mut self.starts[2][at..at + 8]);
            rising.store_slice(&mut self.starts[3][at..at + 8]);
            halves_with_starts |=
                ((across | down | falling | rising).simd_eq(0).to_bitmask() ^ 0xff) << at;

            // Both halves of a row get the stones of both, so a point played twice counts once.
            let rows: u64x4<S> = a.bitcast();
            let either_colour: u32x8<S> = (rows | (rows << 32) | (rows >> 32)).bitcast();
            twice_stones += (either_colour & on_board).count_ones();
        }
        Survey { stones: twice_stones.reduce_sum() as usize / 2, halves_with_starts }
    }

    /// How most games end, and quick to see without knowing when each stone was played.
    #[inline(always)]
    fn last_move_makes_only_five(&self, moves: &[Move], halves_with_starts: u64) -> bool {
        let Some((row, col)) = moves.last().and_then(|last| last.point()) else { return false };
        debug_assert_ne!(halves_with_starts, 0);
        let half = halves_with_starts.trailing_zeros() as usize % 64;
        // That half's starts in all directions, as bit `32 * direction + col`.
        let starts_along =
            |direction: usize| u128::from(self.starts[direction][half]) << (32 * direction);
        let starts = starts_along(0) | starts_along(1) | starts_along(2) | starts_along(3);
        // A lone start is exactly five: a sixth stone would make another.
        let is_only_start = halves_with_starts.is_power_of_two() & starts.is_power_of_two();

        let start = starts.trailing_zeros() as usize % 128;
        let (step_down, step_right) = DIRECTIONS[start / 32];
        let down = row as isize - (half / 2) as isize;
        let right = col as isize - (start % 32) as isize;
        // Along a row only `right` grows. In the other directions `down` does, and no less.
        let steps = down.max(right);
        let is_in_row =
            (0..5).contains(&steps) & (down == steps * step_down) & (right == steps * step_right);
        is_only_start & is_in_row
    }

    #[inline(always)]
    fn first_fives(&mut self, moves: &[Move], halves_with_starts: u64, rule: Rule) -> FirstFives {
        for_each_move(moves, |index, row, col| {
            // Only passes lie outside the board here, and their row is never read.
            self.indices[usize::from(row)][usize::from(col) % 32] = index as u16;
        });
        let mut first = FirstFives { any: NEVER, exact: NEVER, winning: NEVER };
        for half in set_bits(halves_with_starts) {
            let directions =
                (0..4).fold(0, |set, way| set | u64::from(self.starts[way][half] != 0) << way);
            for direction in set_bits(directions) {
                for col in set_bits(u64::from(self.starts[direction][half])) {
                    let Completion { index, overline, blocked } =
                        self.completion(half, col, direction);
                    let wins = rule.wins(Colour::of_move(index), overline, blocked);
                    first.any = first.any.min(index);
                    first.exact = first.exact.min(if overline { NEVER } else { index });
                    first.winning = first.winning.min(if wins { index } else { NEVER });
                }
            }
        }
        first
    }

    /// The move that completed these five stones, and what stood beside them at that moment.
    #[inline(always)]
    fn completion(&self, half: usize, col: usize, direction: usize) -> Completion {
        let (down, right) = DIRECTIONS[direction];
        let point = |step: isize| {
            ((half / 2).wrapping_add_signed(step * down), col.wrapping_add_signed(step * right))
        };
        let index = |(row, col): (usize, usize)| {
            usize::from(self.indices[row % 32 + 1][col.wrapping_add(1) % 32])
        };
        let completed = (0..5).fold(0, |latest, step| latest.max(index(point(step))));
        debug_assert_eq!(completed % 2, half % 2, "a row is completed by its own colour");
        // Whether the point held a stone of the mover, and whether one of the opponent.
        let held = |(row, col): (usize, usize)| {
            let [black, white] = self.rows[row % 32 + 1];
            let stone = (row | col < 32) & ((black | white) >> (col % 32) & 1 == 1);
            let earlier = stone & (index((row, col)) < completed);
            let own = index((row, col)) % 2 == completed % 2;
            (earlier & own, earlier & !own)
        };
        let (own_before, other_before) = held(point(-1));
        let (own_after, other_after) = held(point(5));
        Completion {
            index: completed,
            overline: own_before | own_after,
            blocked: other_before & other_after,
        }
    }
}

/// Visits each move's index, row and column, some of them twice.
///
/// Eight moves are loaded at once. On processors that make a load wait until the addresses of
/// earlier stores are known, loading them one by one would chain every move to the one before.
#[inline(always)]
fn for_each_move(moves: &[Move], mut visit: impl FnMut(usize, u8, u8)) {
    let Some(last) = moves.last_chunk() else {
        for (index, played) in moves.iter().enumerate() {
            visit(index, played.one_based()[0], played.one_based()[1]);
        }
        return;
    };
    let mut visit_eight = |first: usize, eight: [Move; 8]| {
        let bytes = u128::from_le_bytes(bytemuck::cast(eight));
        for at in 0..8 {
            visit(first + at, (bytes >> (16 * at)) as u8, (bytes >> (16 * at + 8)) as u8);
        }
    };
    for (group, &eight) in moves.as_chunks().0.iter().enumerate() {
        visit_eight(8 * group, eight);
    }
    visit_eight(moves.len() - 8, *last);
}

/// How many moves are played before one is impossible or the board is full, and the verdict then.
fn possible_moves(moves: &[Move], size: usize) -> (usize, Verdict) {
    let mut taken = [0u32; 32];
    let mut free = size * size;
    for (index, &played) in moves.iter().enumerate().filter(|(_, played)| **played != Move::PASS) {
        let Some((row, col)) = played.point_on(size) else {
            return (index, Verdict::at(index, Reason::OffBoard));
        };
        if taken[row] >> col & 1 == 1 {
            return (index, Verdict::at(index, Reason::Occupied));
        }
        taken[row] |= 1 << col;
        free -= 1;
        if free == 0 {
            return (index + 1, Verdict::at(index, Reason::Full));
        }
    }
    (moves.len(), Verdict::UNFINISHED)
}
