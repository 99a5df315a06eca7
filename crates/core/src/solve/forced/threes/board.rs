//! A position that keeps the [`Shapes`] of every line up to date.

use super::shapes::{RuleBits, Shapes, bits_of};
use crate::game::Colour;
use crate::solve::forced::spans::SpanFinder;
use crate::solve::forced::spot::Spot;
use crate::solve::referee::lines::{LineWords, WORDS, places, set_bits};

/// For each colour, a bit for each line.
type LineSets = [[u64; WORDS / 64]; 2];

/// The lines worth reading, so that no step reads them all.
#[derive(Clone, Copy, Default)]
struct BusyLines {
    /// Those with a point that makes a four, or is banned.
    fours: LineSets,
    open_threes: LineSets,
}

pub(super) struct Board<'a> {
    pub(super) finder: &'a SpanFinder,
    /// A stone may be imagined here alone, to judge a foul. The shapes then lag behind.
    pub(super) words: LineWords,
    rule: RuleBits,
    shapes: [Shapes; WORDS],
    busy: BusyLines,
}

/// What a stone overwrote.
pub(super) struct Undo {
    shapes: [Shapes; 4],
    busy: BusyLines,
}

/// In how many of its four lines a stone would make each shape. A line counts for its best alone.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    pub(super) fours: i32,
    pub(super) open_threes: i32,
    pub(super) closed_threes: i32,
    pub(super) open_twos: i32,
}

impl<'a> Board<'a> {
    pub(super) fn new(finder: &'a SpanFinder, words: &LineWords) -> Self {
        let mut board = Self {
            finder,
            words: words.clone(),
            rule: RuleBits::new(finder.rule),
            shapes: [Shapes::default(); WORDS],
            busy: BusyLines::default(),
        };
        finder.long_lines.iter().for_each(|&line| board.read_line(line));
        board
    }

    #[inline(always)]
    fn read_line(&mut self, line: usize) {
        let shapes = Shapes::new(self.words.word(line), self.finder.places(line), self.rule);
        self.shapes[line] = shapes;
        for colour in [Colour::Black, Colour::White] {
            let note = |sets: &mut LineSets, points: u64| {
                let word = &mut sets[colour as usize][line / 64];
                let is_busy = u64::from(points & bits_of(colour) != 0);
                *word = *word & !(1 << (line % 64)) | is_busy << (line % 64);
            };
            note(&mut self.busy.fours, shapes.four | shapes.banned);
            note(&mut self.busy.open_threes, shapes.open_three);
        }
    }

    #[inline(always)]
    pub(super) fn play(&mut self, spot: Spot, colour: Colour) -> Undo {
        let lines = spot.lines();
        let [a, b, c, d] = lines;
        let shapes = [self.shapes[a], self.shapes[b], self.shapes[c], self.shapes[d]];
        let undo = Undo { shapes, busy: self.busy };
        self.words.toggle(spot.point(), colour);
        for line in lines {
            self.read_line(line);
        }
        undo
    }

    #[inline(always)]
    pub(super) fn take_back(&mut self, spot: Spot, colour: Colour, undo: &Undo) {
        self.words.toggle(spot.point(), colour);
        for (line, shapes) in spot.lines().into_iter().zip(&undo.shapes) {
            self.shapes[line] = *shapes;
        }
        self.busy = undo.busy;
    }

    #[inline(always)]
    pub(super) fn shapes(&self, line: usize) -> &Shapes {
        &self.shapes[line]
    }

    /// The lines where `colour` can make a four, or has a banned point.
    #[inline(always)]
    pub(super) fn lines_with_fours(&self, colour: Colour) -> Lines {
        Lines::new(self.busy.fours[colour as usize])
    }

    #[inline(always)]
    pub(super) fn lines_with_open_threes(&self, colour: Colour) -> Lines {
        Lines::new(self.busy.open_threes[colour as usize])
    }

    /// The spots of one colour's bits in a mask of a line.
    #[inline(always)]
    pub(super) fn spots(
        &self,
        line: usize,
        points: u64,
        colour: Colour,
    ) -> impl Iterator<Item = Spot> + use<'a> {
        let finder = self.finder;
        set_bits(points & bits_of(colour)).map(move |bit| finder.spot(line, bit))
    }

    /// A bit for each direction in which a stone on `spot` would make this shape.
    #[inline(always)]
    pub(super) fn directions(
        &self,
        spot: Spot,
        colour: Colour,
        shape: impl Fn(&Shapes) -> u64,
    ) -> u32 {
        let mut directions = 0;
        for (direction, (line, bit)) in bits_at(spot, colour).into_iter().enumerate() {
            directions |= ((shape(&self.shapes[line]) >> bit & 1) as u32) << direction;
        }
        directions
    }

    #[inline(always)]
    pub(super) fn tally(&self, spot: Spot, colour: Colour) -> Tally {
        let mut tally = Tally { fours: 0, open_threes: 0, closed_threes: 0, open_twos: 0 };
        for (line, bit) in bits_at(spot, colour) {
            let Shapes { four, open_three, three, open_two, .. } = self.shapes[line];
            let count = |points: u64| (points >> bit & 1) as i32;
            tally.fours += count(four);
            tally.open_threes += count(open_three & !four);
            tally.closed_threes += count(three & !open_three & !four);
            tally.open_twos += count(open_two & !three);
        }
        tally
    }

    /// False only if a stone on `spot` is no foul, and would be none after more opposing stones.
    #[inline(always)]
    pub(super) fn may_be_foul(&self, spot: Spot, colour: Colour) -> bool {
        let rule = self.finder.rule;
        rule.has_fouls(colour)
            && (are_several(self.directions(spot, colour, |shapes| shapes.open_three))
                || self.is_banned(spot, colour))
    }

    /// Whether a stone on `spot` is a foul by an overline or two fours, which needs no judge.
    #[inline(always)]
    pub(super) fn is_banned(&self, spot: Spot, colour: Colour) -> bool {
        self.finder.rule.bans_double_four_and_overline(colour)
            && (self.directions(spot, colour, |shapes| shapes.banned) != 0
                || are_several(self.directions(spot, colour, |shapes| shapes.four)))
    }
}

#[inline(always)]
pub(super) fn are_several(bits: u32) -> bool {
    bits & bits.wrapping_sub(1) != 0
}

/// The four lines through a spot, each with the bit that stands for a stone of `colour` on it.
#[inline(always)]
pub(super) fn bits_at(spot: Spot, colour: Colour) -> [(usize, usize); 4] {
    let [a, b, c, d] = places(spot.point());
    let bit = |(line, place): (usize, usize)| (line, 2 * place + colour as usize);
    [bit(a), bit(b), bit(c), bit(d)]
}

/// The indices of some lines, rising.
pub(super) struct Lines {
    straight: u64,
    diagonal: u128,
}

impl Lines {
    #[inline(always)]
    fn new([straight, falling, rising]: [u64; 3]) -> Self {
        Self { straight, diagonal: u128::from(rising) << 64 | u128::from(falling) }
    }
}

impl Iterator for Lines {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.straight != 0 {
            let line = self.straight.trailing_zeros() as usize;
            self.straight &= self.straight - 1;
            return Some(line);
        }
        let line = (self.diagonal != 0).then(|| 64 + self.diagonal.trailing_zeros() as usize);
        self.diagonal &= self.diagonal.wrapping_sub(1);
        line
    }
}
