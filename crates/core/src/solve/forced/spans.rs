//! Finds the spans of five points that a side has nearly filled.
//!
//! A *span* is five neighbouring points of a line. It is *live* for a side if it holds no opposing
//! stone and would win once filled, given the stones now at its two ends. Stones are only ever
//! added, so a span that is not live never becomes so. A four is a live span with one gap.

use std::ops::{BitAnd, BitOr, BitXor};

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u64x8};

use super::spot::{Spot, SpotSet};
use crate::game::{Colour, Rule};
use crate::solve::referee::lines::{LineWords, WORDS, places, set_bits};
use crate::support::simd::{self, Level};

/// The lower bit of every place in a line's word.
pub(super) const PLACES: u64 = 0x5555_5555_5555_5555;

/// The lines that a survey reads at once.
const LANES: usize = 8;

/// A bit for each line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct LineSet([u64; WORDS / 64]);

impl Iterator for LineSet {
    type Item = usize;

    /// Takes out the lowest line.
    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let (at, word) = self.0.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
        let line = 64 * at + word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some(line)
    }
}

/// The lines of a board that one side's search has to read.
#[derive(Clone, Copy, Default)]
pub(super) struct Survey {
    pub(super) threes: LineSet,
    pub(super) fours: LineSet,
    pub(super) opposing_fours: LineSet,
}

/// The lines through two points, four for each, as one side sees them.
pub(super) struct Around {
    pub(super) lines: [usize; LANES],
    /// For each of them, where its threes start.
    pub(super) threes: [u64; LANES],
    /// A bit for each that has a three.
    pub(super) with_threes: u64,
    pub(super) has_opposing_four: bool,
}

/// The points where one stone stops a four, or all of several fours: a gap, and under the caro
/// rules perhaps a far end. A missing one is [`Spot::NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Defences(pub(super) [Spot; 2]);

impl Defences {
    #[inline(always)]
    pub(super) fn contains(self, spot: Spot) -> bool {
        self.0[0] == spot || self.0[1] == spot
    }

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.0 == [Spot::NONE; 2]
    }

    #[inline(always)]
    pub(super) fn shared_with(self, other: Self) -> Self {
        let shared = |spot| if other.contains(spot) { spot } else { Spot::NONE };
        Self([shared(self.0[0]), shared(self.0[1])])
    }

    #[inline(always)]
    pub(super) fn iter(self) -> impl Iterator<Item = Spot> {
        self.0.into_iter().filter(|&spot| spot != Spot::NONE)
    }
}

/// The fours that one side has on the board.
#[derive(Clone, Copy, Debug)]
pub(super) struct Threat {
    /// One of the points that win at once.
    pub(super) five: Spot,
    pub(super) defences: Defences,
}

/// A live span with two gaps. A stone in either makes a four.
#[derive(Clone, Copy, Debug)]
pub(super) struct Three {
    pub(super) gaps: [Spot; 2],
    /// The empty end where an opposing stone would spoil the span, or [`Spot::NONE`].
    pub(super) far_end: Spot,
    pub(super) line: u16,
}

/// Any live span.
#[derive(Clone, Copy)]
pub(super) struct Span {
    gaps: [Spot; 5],
    gap_count: usize,
    /// The empty points before and after it. A missing one is [`Spot::NONE`].
    ends: [Spot; 2],
    /// Whether an opposing stone stands at one end.
    is_half_closed: bool,
    is_spoilt_by_sixth: bool,
}

impl Span {
    pub(super) fn gaps(&self) -> &[Spot] {
        &self.gaps[..self.gap_count]
    }

    pub(super) fn empty_ends(&self) -> impl Iterator<Item = Spot> {
        self.ends.into_iter().filter(|&spot| spot != Spot::NONE)
    }

    /// How many of its ends hold an opposing stone, once these blocks are added.
    pub(super) fn closed_ends(&self, blocks: &SpotSet) -> usize {
        let added = self.empty_ends().filter(|&end| blocks.contains(end));
        usize::from(self.is_half_closed) + added.count()
    }

    pub(super) fn is_spoilt_by_sixth(&self) -> bool {
        self.is_spoilt_by_sixth
    }

    /// The empty ends where a sixth stone would spoil it.
    pub(super) fn sixth_points(&self) -> impl Iterator<Item = Spot> {
        self.empty_ends().filter(|_| self.is_spoilt_by_sixth)
    }
}

/// Where a line lies on the board.
#[derive(Clone, Copy, Default)]
struct Course {
    /// The spot at place 0, were the line that long, and the step to the next. Both wrap around.
    origin: u16,
    step: u16,
}

impl Course {
    #[inline(always)]
    fn spot(self, bit: usize) -> Spot {
        Spot(self.origin.wrapping_add(self.step.wrapping_mul(bit as u16 / 2)))
    }
}

/// One line as one side sees it. Each mask has the lower bit of a place; a span goes by its first.
struct SpanCounts {
    other: u64,
    empty: u64,
    /// The live spans.
    live: u64,
    /// The stones in each span, as a sum of three bits worth one, two and two.
    one: u64,
    twos: [u64; 2],
}

impl SpanCounts {
    #[inline(always)]
    fn with_four_stones(&self) -> u64 {
        self.live & !self.one & self.twos[0] & self.twos[1]
    }

    #[inline(always)]
    fn with_three_stones(&self) -> u64 {
        self.live & self.one & (self.twos[0] ^ self.twos[1])
    }

    /// The empty places of the span that starts at this bit.
    #[inline(always)]
    fn gaps(&self, start: usize) -> u64 {
        self.empty & 0b01_0101_0101 << start
    }
}

/// Reads spans off the lines of a board, under one rule and size.
pub(super) struct SpanFinder {
    pub(super) rule: Rule,
    pub(super) size: usize,
    pub(super) level: Level,
    courses: [Course; WORDS],
    /// By line, the lower bit of each place that is on the board.
    places: [u64; WORDS],
    /// The lines that are long enough to hold a span.
    pub(super) long_lines: Vec<usize>,
    /// The first line of each group of [`LANES`] that has a long one.
    groups: Vec<usize>,
    /// By colour, all ones if a sixth stone spoils a span.
    spoilt_by_sixth: [u64; 2],
    /// By colour, all ones if opposing stones at both ends do.
    spoilt_by_ends: [u64; 2],
}

impl SpanFinder {
    pub(super) fn new(rule: Rule, size: usize) -> Self {
        let mut courses = [Course::default(); WORDS];
        let mut on_board = [0u64; WORDS];
        for point in (0..size).flat_map(|row| (0..size).map(move |col| (row, col))) {
            for ((line, place), step) in places(point).into_iter().zip([1, 32, 33, 31]) {
                let origin = Spot::at(point).0.wrapping_sub(step * place as u16);
                courses[line] = Course { origin, step };
                on_board[line] |= 1 << (2 * place);
            }
        }
        let spoilt = |overline, blocked| {
            [Colour::Black, Colour::White]
                .map(|colour| if rule.wins(colour, overline, blocked) { 0 } else { u64::MAX })
        };
        let is_long = |&line: &usize| on_board[line].count_ones() >= 5;
        let has_long = |&first: &usize| (first..first + LANES).any(|line| is_long(&line));
        Self {
            rule,
            size,
            level: simd::level(),
            courses,
            places: on_board,
            long_lines: (0..WORDS).filter(is_long).collect(),
            groups: (0..WORDS).step_by(LANES).filter(has_long).collect(),
            spoilt_by_sixth: spoilt(true, false),
            spoilt_by_ends: spoilt(false, true),
        }
    }

    /// The lower bit of each place of a line that is on the board.
    #[inline(always)]
    pub(super) fn places(&self, line: usize) -> u64 {
        self.places[line]
    }

    /// The spot that either bit of a place stands for.
    #[inline(always)]
    pub(super) fn spot(&self, line: usize, bit: usize) -> Spot {
        self.courses[line].spot(bit)
    }

    #[inline(always)]
    fn counts(&self, board: &LineWords, line: usize, colour: Colour) -> SpanCounts {
        let word = board.word(line);
        let own = word >> colour as u32 & PLACES;
        let other = word >> colour.opponent() as u32 & PLACES;
        let free = self.places[line] & !other;
        let pairs = free & free >> 2;
        let sixth = (own << 2 | own >> 10) & self.spoilt_by_sixth[colour as usize];
        let ends = other << 2 & other >> 10 & self.spoilt_by_ends[colour as usize];
        let (first_three, carry) = add_bits(own, own >> 2, own >> 4);
        let (one, second_carry) = add_bits(first_three, own >> 6, own >> 8);
        SpanCounts {
            other,
            empty: free & !own,
            live: pairs & pairs >> 4 & free >> 8 & !sixth & !ends,
            one,
            twos: [carry, second_carry],
        }
    }

    /// The lines on which `colour` has a three or a four, and those on which its opponent has a four.
    pub(super) fn survey(&self, board: &LineWords, colour: Colour) -> Survey {
        dispatch!(self.level, simd => self.survey_with(simd, board, colour))
    }

    #[inline(always)]
    fn survey_with<S: Simd>(&self, simd: S, board: &LineWords, colour: Colour) -> Survey {
        let own_bits = PLACES << colour as u32;
        let mut survey = Survey::default();
        for &first in &self.groups {
            let words = u64x8::from_slice(simd, &board.words()[first..first + LANES]);
            let places = u64x8::from_slice(simd, &self.places[first..first + LANES]);
            let [_, threes, fours] = self.live_spans(words, places);
            for (lines, spans) in [
                (&mut survey.threes, threes & own_bits),
                (&mut survey.fours, fours & own_bits),
                (&mut survey.opposing_fours, fours & !own_bits),
            ] {
                lines.0[first / 64] |= lanes_with_any(spans) << (first % 64);
            }
        }
        survey
    }

    /// Reads the lines through two points for `colour`.
    #[inline(always)]
    pub(super) fn around(&self, board: &LineWords, spots: [Spot; 2], colour: Colour) -> Around {
        dispatch!(self.level, simd => self.around_with(simd, board, spots, colour))
    }

    #[inline(always)]
    fn around_with<S: Simd>(
        &self,
        simd: S,
        board: &LineWords,
        spots: [Spot; 2],
        colour: Colour,
    ) -> Around {
        let lines = bytemuck::cast([spots[0].lines(), spots[1].lines()]);
        let [_, threes, fours] = self.live_spans_on(simd, board, lines);
        let threes = threes >> colour as u32 & PLACES;
        Around {
            lines,
            threes: threes.into(),
            with_threes: lanes_with_any(threes),
            has_opposing_four: lanes_with_any(fours & PLACES << colour.opponent() as u32) != 0,
        }
    }

    /// A guess at how much a block on each of two empty points would hinder the attacker: 1 for each
    /// two that it stops, 4 for each three, and 128 for each four that it makes.
    pub(super) fn worth_of_blocks(
        &self,
        board: &LineWords,
        blocks: [Spot; 2],
        attacker: Colour,
    ) -> [u64; 2] {
        dispatch!(self.level, simd => self.worth_with(simd, board, blocks, attacker))
    }

    #[inline(always)]
    fn worth_with<S: Simd>(
        &self,
        simd: S,
        board: &LineWords,
        blocks: [Spot; 2],
        attacker: Colour,
    ) -> [u64; 2] {
        let (mut lines, mut through) = ([0; LANES], [0; LANES]);
        let both = [places(blocks[0].point()), places(blocks[1].point())];
        for (lane, &(line, place)) in both.as_flattened().iter().enumerate() {
            (lines[lane], through[lane]) = (line, starts_through(place));
        }
        let through = u64x8::from_slice(simd, &through);
        let [twos, threes, _] = self.live_spans_on(simd, board, lines);
        let stopped_twos = (twos >> attacker as u32 & through).count_ones();
        let stopped_threes = (threes >> attacker as u32 & through).count_ones();
        let made_fours = (threes >> attacker.opponent() as u32 & through).count_ones();
        let worth: [u64; LANES] = (stopped_twos + (stopped_threes << 2) + (made_fours << 7)).into();
        [worth[..4].iter().sum(), worth[4..].iter().sum()]
    }

    #[inline(always)]
    fn live_spans_on<S: Simd>(
        &self,
        simd: S,
        board: &LineWords,
        lines: [usize; LANES],
    ) -> [u64x8<S>; 3] {
        let words = u64x8::from_fn(simd, |lane| board.word(lines[lane]));
        self.live_spans(words, u64x8::from_fn(simd, |lane| self.places[lines[lane]]))
    }

    /// The starts of the live spans with two, three and four stones, given the words of some lines
    /// and their places on the board.
    ///
    /// This is [`Self::counts`] for both colours at once. Every shift is by whole places, so each
    /// colour's counts stay in its own bit of a place.
    #[inline(always)]
    fn live_spans<S: Simd>(&self, own: u64x8<S>, places: u64x8<S>) -> [u64x8<S>; 3] {
        let for_both = |[black, white]: [u64; 2]| black & PLACES | white & !PLACES;
        let other = (own >> 1) & PLACES | (own & PLACES) << 1;
        let free = (places | places << 1) & !other;
        let pairs = free & free >> 2;
        let sixth = (own << 2 | own >> 10) & for_both(self.spoilt_by_sixth);
        let ends = other << 2 & other >> 10 & for_both(self.spoilt_by_ends);
        let live = pairs & pairs >> 4 & free >> 8 & !(sixth | ends);
        let (first_three, carry) = add_bits(own, own >> 2, own >> 4);
        let (one, second_carry) = add_bits(first_three, own >> 6, own >> 8);
        let (even, one_two) = (live & !one, carry ^ second_carry);
        [even & one_two, live & one & one_two, even & carry & second_carry]
    }

    /// The empty end of a span whose other end holds an opposing stone, if both ends matter.
    #[inline(always)]
    fn far_end(&self, counts: &SpanCounts, line: usize, colour: Colour, start: usize) -> Spot {
        if self.spoilt_by_ends[colour as usize] == 0 {
            return Spot::NONE;
        }
        let ends = ends_of(start);
        if ends & counts.other == 0 || ends & counts.empty == 0 {
            return Spot::NONE;
        }
        self.courses[line].spot((ends & counts.empty).trailing_zeros() as usize)
    }

    /// The fours of `colour` on these lines.
    #[inline(always)]
    pub(super) fn threat(
        &self,
        board: &LineWords,
        lines: impl IntoIterator<Item = usize>,
        colour: Colour,
    ) -> Option<Threat> {
        let mut threat: Option<Threat> = None;
        for line in lines {
            let counts = self.counts(board, line, colour);
            for start in set_bits(counts.with_four_stones()) {
                let five = self.courses[line].spot(counts.gaps(start).trailing_zeros() as usize);
                let defences = Defences([five, self.far_end(&counts, line, colour, start)]);
                let known = threat.get_or_insert(Threat { five, defences });
                known.defences = known.defences.shared_with(defences);
            }
        }
        threat
    }

    /// The live spans of `colour` on one line that have so many gaps: 1 or 2.
    pub(super) fn spans_with_gaps(
        &self,
        board: &LineWords,
        line: usize,
        colour: Colour,
        gaps: usize,
    ) -> impl Iterator<Item = Span> {
        let counts = self.counts(board, line, colour);
        let starts = if gaps == 1 { counts.with_four_stones() } else { counts.with_three_stones() };
        set_bits(starts).map(move |start| self.span(&counts, line, colour, start))
    }

    /// The live spans of `colour` that hold a place of a line.
    #[inline(always)]
    pub(super) fn spans_through(
        &self,
        board: &LineWords,
        (line, place): (usize, usize),
        colour: Colour,
    ) -> impl Iterator<Item = Span> {
        let counts = self.counts(board, line, colour);
        set_bits(counts.live & starts_through(place))
            .map(move |start| self.span(&counts, line, colour, start))
    }

    #[inline(always)]
    fn span(&self, counts: &SpanCounts, line: usize, colour: Colour, start: usize) -> Span {
        let course = self.courses[line];
        let mut span = Span {
            gaps: [Spot::NONE; 5],
            gap_count: 0,
            ends: [Spot::NONE; 2],
            is_half_closed: ends_of(start) & counts.other != 0,
            is_spoilt_by_sixth: self.spoilt_by_sixth[colour as usize] != 0,
        };
        for bit in set_bits(counts.gaps(start)) {
            span.gaps[span.gap_count] = course.spot(bit);
            span.gap_count += 1;
        }
        for (point, bit) in span.ends.iter_mut().zip(set_bits(ends_of(start) & counts.empty)) {
            *point = course.spot(bit);
        }
        span
    }

    /// Appends the threes of `colour` on one line.
    #[inline(always)]
    pub(super) fn threes(
        &self,
        board: &LineWords,
        line: usize,
        colour: Colour,
        found: &mut Vec<Three>,
    ) {
        let starts = self.counts(board, line, colour).with_three_stones();
        self.push_threes(board, line, colour, starts, found);
    }

    /// As [`Self::threes`], given where they start.
    #[inline(always)]
    pub(super) fn push_threes(
        &self,
        board: &LineWords,
        line: usize,
        colour: Colour,
        starts: u64,
        found: &mut Vec<Three>,
    ) {
        let counts = self.counts(board, line, colour);
        for start in set_bits(starts) {
            let gaps = counts.gaps(start);
            debug_assert_eq!(gaps.count_ones(), 2);
            let course = self.courses[line];
            found.push(Three {
                gaps: [
                    course.spot(gaps.trailing_zeros() as usize),
                    course.spot(gaps.ilog2() as usize),
                ],
                far_end: self.far_end(&counts, line, colour, start),
                line: line as u16,
            });
        }
    }
}

/// The starts of the spans that hold a place.
#[inline(always)]
fn starts_through(place: usize) -> u64 {
    0b01_0101_0101 << 54 >> (62 - 2 * place)
}

/// A bit for each lane that is not zero.
#[inline(always)]
fn lanes_with_any<S: Simd>(spans: u64x8<S>) -> u64 {
    spans.simd_eq(0).to_bitmask() ^ 0xff
}

/// The places before and after the span that starts at this bit.
#[inline(always)]
fn ends_of(start: usize) -> u64 {
    (1 << start) >> 2 | (1 << start) << 10
}

/// A full adder in every bit: the sums and the carries.
#[inline(always)]
pub(super) fn add_bits<T>(a: T, b: T, c: T) -> (T, T)
where
    T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T>,
{
    (a ^ b ^ c, a & b | c & (a ^ b))
}
