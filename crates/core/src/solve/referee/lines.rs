//! A position as one word for each row, column and diagonal, and the patterns within a line.
//!
//! A point has two neighbouring bits in each of its four words: the lower for a black stone and
//! the upper for a white one. Its *place* in a word is its column in a row, and else its row, so
//! the next place always lies one step of [`DIRECTIONS`] further on.
//!
//! ```text
//! words      line                 place
//!   0..32    row                  col
//!  32..64    col                  row
//!  65..128   row - col + 96       row      the falling diagonals
//! 128..191   row + col + 128      row      the rising diagonals
//! ```

use std::ops::{BitAnd, RangeInclusive, Shr};

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::DIRECTIONS;
use crate::game::{Colour, Move, Rule};

/// The bit of a [`LineView`] that stands for the point it was taken through. A line shows this many
/// points on either side, the most that fit 32 bits at two each. Patterns need five.
const CENTRE: usize = 7;

/// A point of the board, counted from 0.
pub(crate) type RowCol = (usize, usize);

/// Where the words of each direction are counted from.
const COLUMNS: usize = 32;
const FALLING: usize = 96;
const RISING: usize = 128;
pub const WORDS: usize = 192;

/// The stones on a board. No point holds two, and none lies outside the board, unless it was
/// [flipped](Self::flip) there.
#[derive(Clone)]
pub(crate) struct LineWords {
    size: usize,
    words: [u64; WORDS],
}

/// For each direction, the word of the line through a point and the point's place in it.
#[inline(always)]
pub fn places((row, col): RowCol) -> [(usize, usize); 4] {
    debug_assert!(row < 32 && col < 32);
    // The remainders change nothing, but spare the bounds checks.
    let (row, col) = (row % 32, col % 32);
    [(row, col), (COLUMNS + col, row), (FALLING + row - col, row), (RISING + row + col, row)]
}

impl LineWords {
    #[inline(always)]
    pub fn new(size: usize) -> Self {
        Self { size, words: [0; WORDS] }
    }

    /// Puts a stone on an empty point, or takes it off again.
    #[inline(always)]
    pub(crate) fn toggle(&mut self, point: RowCol, colour: Colour) {
        debug_assert!(point.0 < self.size && point.1 < self.size);
        debug_assert_ne!(self.stone(point), Some(colour.opponent()));
        self.flip(point, colour);
    }

    /// As [`Self::toggle`], for a move that may be impossible. Returns the lines through it.
    #[inline(always)]
    pub(super) fn flip(&mut self, point: RowCol, colour: Colour) -> [Centred; 4] {
        let [a, b, c, d] = places(point);
        let mut toggle = |(word, place): (usize, usize)| {
            self.words[word] ^= (1 << colour as u32) << (2 * place);
            Centred { word: self.words[word], place }
        };
        [toggle(a), toggle(b), toggle(c), toggle(d)]
    }

    /// What [`Self::flip`] would return for an empty point, which stays empty.
    #[inline(always)]
    pub(super) fn with_stone(&self, point: RowCol, colour: Colour) -> [Centred; 4] {
        let [a, b, c, d] = places(point);
        let centred = |(word, place): (usize, usize)| Centred {
            word: self.words[word] | (1 << colour as u32) << (2 * place),
            place,
        };
        [centred(a), centred(b), centred(c), centred(d)]
    }

    #[inline(always)]
    pub fn word(&self, index: usize) -> u64 {
        self.words[index]
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64; WORDS] {
        &self.words
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn stone(&self, (row, col): RowCol) -> Option<Colour> {
        match self.words[row] >> (2 * col) & 0b11 {
            0b01 => Some(Colour::Black),
            0b10 => Some(Colour::White),
            _ => None,
        }
    }

    /// The point of a move, if it is on the board and holds no stone.
    #[inline(always)]
    pub(super) fn empty_point(&self, played: Move) -> Option<RowCol> {
        let (row, col) = played.point_on(self.size)?;
        (self.words[row % 32] >> (2 * (col % 32)) & 0b11 == 0).then_some((row, col))
    }

    /// Whether just so many points of the board hold a stone, and no five of a colour are in a row.
    /// After that many flips, it shows that each was a possible move.
    #[inline(always)]
    pub(super) fn has_no_five_among<S: Simd>(&self, simd: S, stones: usize) -> bool {
        // The minimum changes nothing, but spares the bounds checks.
        let size = self.size.min(32);
        let columns = 0x5555_5555_5555_5555 >> (64 - 2 * size);
        let mut starts = u64x8::splat(simd, 0);
        let mut counts = u64x8::splat(simd, 0);
        let numbers = u64x8::from_fn(simd, |lane| lane as u64);
        for at in (0..size).step_by(8) {
            let rows = u64x8::from_slice(simd, &self.words[at..at + 8]);
            let is_on_board = numbers.simd_lt((size - at) as u64);
            counts += is_on_board
                .select((rows | rows >> 1) & columns, u64x8::splat(simd, 0))
                .count_ones();
            let (falling, rising) = (FALLING + at, RISING + 2 * at);
            for first in [at, COLUMNS + at, FALLING - 8 - at, falling, rising, rising + 8] {
                starts |= starts_of_five(u64x8::from_slice(simd, &self.words[first..first + 8]));
            }
        }
        (counts.reduce_sum() == stones as u64) & starts.simd_eq(0).all_true()
    }

    /// As [`Self::wins_at`], on a board without five in a row and under a rule that ignores the ends.
    #[inline(always)]
    pub(super) fn makes_first_five(&self, point: RowCol, colour: Colour, rule: Rule) -> bool {
        debug_assert!(!rule.ends_matter());
        let [exact, longer] = [rule.wins(colour, false, false), rule.wins(colour, true, false)];
        self.with_stone(point, colour).iter().fold(false, |wins, line| {
            let starts = starts_of_five(line.word);
            let is_longer = starts & starts >> 2 != 0;
            wins | (starts != 0) & if is_longer { longer } else { exact }
        })
    }

    /// Whether a stone of `colour` on `point` is part of a winning row.
    pub(super) fn wins_at(&self, point: RowCol, colour: Colour, rule: Rule) -> bool {
        self.through(point, colour).iter().any(|line| line.winning_row(rule, colour).is_some())
    }

    /// The four lines through a point, as `colour` sees them with a stone of its own there.
    pub(super) fn through(&self, point: RowCol, colour: Colour) -> [LineView; 4] {
        let places = places(point);
        let (up, left) = point;
        let (down, right) = (self.size - 1 - up, self.size - 1 - left);
        // By direction, how many points of the board lie behind this one and ahead of it.
        let room = [
            (left, right),
            (up, down),
            (up.min(left), down.min(right)),
            (up.min(right), down.min(left)),
        ];
        let mut lines = [LineView { own: 0, other: 0, empty: 0 }; 4];
        for (direction, line) in lines.iter_mut().enumerate() {
            let (behind, ahead) = room[direction];
            // The bits from the first point in sight to the last. This also hides what wrapped around.
            let first = CENTRE - behind.min(CENTRE);
            let last = CENTRE + ahead.min(CENTRE);
            let board = (1 << (last + 1)) - (1 << first);
            let (word, place) = places[direction];
            *line = LineView::new(
                Centred { word: self.words[word], place }.view(CENTRE),
                colour,
                board,
            );
        }
        lines
    }
}

/// The bits of a line's word at which five stones of one colour begin.
#[inline(always)]
fn starts_of_five<T: Copy + BitAnd<Output = T> + Shr<u32, Output = T>>(word: T) -> T {
    let twos = word & word >> 2;
    twos & twos >> 4 & word >> 8
}

/// A line's word, and the place of one point in it.
#[derive(Clone, Copy)]
pub(crate) struct Centred {
    word: u64,
    place: usize,
}

impl Centred {
    /// The line from `behind` points before that one. Past the ends of the word it wraps around.
    #[inline(always)]
    pub(super) fn view(self, behind: usize) -> u32 {
        self.word.rotate_right((2 * self.place).wrapping_sub(2 * behind) as u32) as u32
    }
}

/// The point that `bit` stands for in the line through `point`.
pub(super) fn point_at((row, col): RowCol, direction: usize, bit: usize) -> RowCol {
    let (down, right) = DIRECTIONS[direction];
    let step = bit as isize - CENTRE as isize;
    (row.wrapping_add_signed(step * down), col.wrapping_add_signed(step * right))
}

/// The points on either side of a stone, in one direction.
#[derive(Clone, Copy)]
pub(super) struct LineView {
    own: u32,
    other: u32,
    empty: u32,
}

/// Packs the even bits together.
#[inline(always)]
fn even_bits(word: u32) -> u32 {
    let steps = [(1, 0x3333_3333), (2, 0x0f0f_0f0f), (4, 0x00ff_00ff), (8, 0xffff)];
    steps.iter().fold(word & 0x5555_5555, |word, (shift, mask)| (word | word >> shift) & mask)
}

impl LineView {
    #[inline(always)]
    fn new(view: u32, colour: Colour, board: u32) -> Self {
        let stones = |colour: Colour| even_bits(view >> colour as u32) & board;
        let own = stones(colour) | 1 << CENTRE;
        let other = stones(colour.opponent());
        Self { own, other, empty: board & !own & !other }
    }

    /// The line that is empty but for a view that begins `behind` points before the stone.
    pub(super) fn of_view(view: u32, behind: usize, colour: Colour) -> Self {
        Self::new(view << (2 * (CENTRE - behind)), colour, u32::MAX)
    }

    /// How far the unbroken row reaches behind and ahead of the stone.
    fn reach(self) -> (usize, usize) {
        let behind = (self.own << (32 - CENTRE)).leading_ones();
        (behind as usize, (self.own >> (CENTRE + 1)).trailing_ones() as usize)
    }

    /// The length of the unbroken row through the stone.
    pub(super) fn run(self) -> usize {
        let (behind, ahead) = self.reach();
        behind + 1 + ahead
    }

    /// The bits of the unbroken row, if it wins.
    pub(super) fn winning_row(self, rule: Rule, colour: Colour) -> Option<RangeInclusive<usize>> {
        let (behind, ahead) = self.reach();
        let (first, last) = (CENTRE - behind, CENTRE + ahead);
        let run = self.run();
        let blocked = run == 5 && self.other >> (first - 1) & self.other >> (last + 1) & 1 == 1;
        (run >= 5 && rule.wins(colour, run > 5, blocked)).then_some(first..=last)
    }

    /// How many sets of four stones one more would turn into exactly five.
    pub(super) fn fours(self) -> usize {
        // Here and below, a bit stands for the span of points that begins at it.
        let through_stone = 0b11111 << (CENTRE - 4);
        let fours = self.lacking_one(5) & !(self.own << 1) & !(self.own >> 5) & through_stone;
        // A straight four is found from both sides, the first time with its gap at the start.
        (fours & !((fours & self.empty) << 1)).count_ones() as usize
    }

    /// The empty points that would make a straight four, whether or not they may be played.
    pub(super) fn straight_four_points(self) -> u32 {
        let through_stone = 0b1111 << (CENTRE - 3);
        let has_open_ends = self.empty << 1 & self.empty >> 4 & !(self.own << 2) & !(self.own >> 5);
        let spans = self.lacking_one(4) & has_open_ends & through_stone;
        (spans | spans << 1 | spans << 2 | spans << 3) & self.empty
    }

    /// The spans of this length that are all own stones but for one empty point.
    #[inline(always)]
    fn lacking_one(self, length: usize) -> u32 {
        let (mut whole, mut lacking) = (u32::MAX, 0);
        for step in 0..length {
            lacking = lacking & self.own >> step | whole & self.empty >> step;
            whole &= self.own >> step;
        }
        lacking
    }
}

#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}
