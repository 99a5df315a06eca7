//! What a stone on each empty point of a line would make there, for both colours at once.
//!
//! Every mask is laid out like the line's word: a place's lower bit is for black, and its upper
//! one for white. Shifts by whole places keep the two apart. A span goes by its first place.

use crate::game::{Colour, Rule};
use crate::solve::forced::spans::{PLACES, add_bits};

/// The bits that stand for one colour.
#[inline(always)]
pub(super) fn bits_of(colour: Colour) -> u64 {
    PLACES << colour as u32
}

/// The colours that each part of a rule holds for.
#[derive(Clone, Copy)]
pub(super) struct RuleBits {
    spoilt_by_sixth: u64,
    bans_double_four: u64,
}

impl RuleBits {
    pub(super) fn new(rule: Rule) -> Self {
        debug_assert!(!rule.ends_matter());
        let colours = |holds: &dyn Fn(Colour) -> bool| {
            [Colour::Black, Colour::White].into_iter().filter(|&it| holds(it)).map(bits_of).sum()
        };
        Self {
            spoilt_by_sixth: colours(&|colour| !rule.wins(colour, true, false)),
            bans_double_four: colours(&|colour| rule.bans_double_four_and_overline(colour)),
        }
    }
}

/// The empty points of one line, by what a stone would make in that line.
#[derive(Clone, Copy, Default)]
pub(super) struct Shapes {
    pub(super) five: u64,
    pub(super) four: u64,
    /// Fours with two gaps that the rule allows, such as the straight four.
    pub(super) open_four: u64,
    /// An overline or two fours, where those are fouls.
    pub(super) banned: u64,
    /// Three stones in a live span.
    pub(super) three: u64,
    /// A three that one more stone turns into an open four.
    pub(super) open_three: u64,
    /// Two stones that one more turns into an open three. It serves only to rank moves.
    pub(super) open_two: u64,
    /// The live spans that hold three stones now, and two.
    spans_of_three: u64,
    spans_of_two: u64,
}

impl Shapes {
    /// `places` has the lower bit of each place that is on the board.
    #[inline(always)]
    pub(super) fn new(own: u64, places: u64, rule: RuleBits) -> Self {
        let other = (own & PLACES) << 1 | own >> 1 & PLACES;
        let free = (places | places << 1) & !other;
        let empty = free & !own;
        let pairs = free & free >> 2;
        let unblocked = pairs & pairs >> 4 & free >> 8;
        let sixth = (own << 2 | own >> 10) & rule.spoilt_by_sixth;
        let live = unblocked & !sixth;

        // The stones in each span, as a sum of three bits worth one, two and two.
        let (first_three, carry) = add_bits(own, own >> 2, own >> 4);
        let (odd, second_carry) = add_bits(first_three, own >> 6, own >> 8);
        let of_four = !odd & carry & second_carry;
        let of_three = live & odd & (carry ^ second_carry);
        let of_two = live & !odd & (carry ^ second_carry);
        let of_one = live & odd & !(carry | second_carry);

        // Two spans with equally many stones, 1 to 4 places apart. Once the places that they share
        // are filled, each must have a gap of its own left.
        let neighbours = |spans: u64| cover((spans & spans >> 2 & empty) << 2, 4);
        let half_empty = empty ^ empty >> 2;
        let two_apart = |spans: u64| cover((spans & spans >> 4 & half_empty) << 4, 3);
        let three_apart = |spans: u64, shared: u64| cover((spans & spans >> 6) << 6 & shared, 2);
        let split_fours = two_apart(of_three)
            | three_apart(of_three, half_empty)
            | (of_three & of_three >> 8) << 8;
        let split_threes = two_apart(of_two) | three_apart(of_two, empty & empty >> 2);
        let overlines = cover(unblocked & sixth & of_four, 5);
        Self {
            five: empty & cover(live & of_four, 5),
            four: empty & cover(of_three, 5),
            open_four: empty & (neighbours(of_three) | split_fours & !rule.bans_double_four),
            banned: empty & (split_fours | overlines) & rule.bans_double_four,
            three: empty & cover(of_two, 5),
            open_three: empty & (neighbours(of_two) | split_threes & !rule.bans_double_four),
            open_two: empty & neighbours(of_one),
            spans_of_three: of_three,
            spans_of_two: of_two,
        }
    }

    /// The points that would make five after a stone on this bit.
    #[inline(always)]
    pub(super) fn gaps_after(&self, bit: usize) -> u64 {
        cover(self.spans_of_three & spans_over(bit), 5) & self.four & !(1 << bit)
    }

    /// The points that would make a three with a gap on this bit.
    #[inline(always)]
    pub(super) fn threes_beside(&self, bit: usize) -> u64 {
        cover(self.spans_of_two & spans_over(bit), 5) & self.three & !(1 << bit)
    }
}

/// The starts of the spans that hold this bit, for its colour.
#[inline(always)]
fn spans_over(bit: usize) -> u64 {
    0b01_0101_0101 << 55 >> (63 - bit)
}

/// So many places, from 2 to 5, from each of these starts on.
#[inline(always)]
fn cover(starts: u64, places: u32) -> u64 {
    let two = starts | starts << 2;
    let most = two | two << (2 * (places.min(4) - 2));
    if places == 5 { most | starts << 8 } else { most }
}
