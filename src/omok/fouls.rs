//! The forbidden moves of renju and omok.
//!
//! Two small tables clear nearly every move without a branch. The rest are judged exactly.

use super::lines::{CENTRE, Line, Lines, Point, point_at};
use super::{Reason, Verdict};
use crate::game::{Colour, Move, Rule};
use crate::{Error, Result};

/// The stones that one game's threes may take to judge. Real games need a few dozen, but a
/// position can be built to need exponentially many.
const MAX_IMAGINED_STONES: u32 = 100_000;

/// The screen looks at the stone and four points on either side.
const SCREEN_POINTS: usize = 9;
/// A bit for each of the five spans of five points that could hold a four.
const FOUR_SPANS: u64 = 0x001f_001f_001f_001f;
/// A bit for each of the four spans of six points that could hold a three.
const THREE_SPANS: u64 = 0x0f00_0f00_0f00_0f00;
const THREE_CARRIES: u64 = 0x1000_1000_1000_1000;

/// By the mover's stones, the spans that hold enough of them.
static FILLED_SPANS: [u16; 1 << SCREEN_POINTS] = spans(true);
/// By the opponent's stones, the spans that hold none.
static OPEN_SPANS: [u16; 1 << SCREEN_POINTS] = spans(false);

const fn spans(own: bool) -> [u16; 1 << SCREEN_POINTS] {
    let mut table = [0; 1 << SCREEN_POINTS];
    let mut entry = 0;
    while entry < table.len() * 5 {
        let (stones, start) = (entry / 5, entry % 5);
        let (five, six) = (stones >> start & 0b11111, stones >> start & 0b11_1111);
        let four = if own { five.count_ones() >= 4 } else { five == 0 };
        let three = if own { six.count_ones() == 3 && six & 0b10_0001 == 0 } else { six == 0 };
        table[stones] |= (four as u16) << start | ((three && start < 4) as u16) << (8 + start);
        entry += 1;
    }
    table
}

/// False only if the stone on `point` is surely no foul. An overline fills two spans of five.
#[inline(always)]
fn is_suspect(lines: &Lines, point: Point, colour: Colour) -> bool {
    let (own, other) = (lines.stones(point, colour), lines.stones(point, colour.opponent()));
    let near =
        |stones: u32| (stones >> (CENTRE - SCREEN_POINTS / 2)) as usize % (1 << SCREEN_POINTS);
    let mut spans = 0;
    for direction in 0..4 {
        let found = FILLED_SPANS[near(own[direction])] & OPEN_SPANS[near(other[direction])];
        spans |= u64::from(found) << (16 * direction);
    }
    let fours = spans & FOUR_SPANS;
    let threes = ((spans & THREE_SPANS) + THREE_SPANS) & THREE_CARRIES;
    fours & fours.wrapping_sub(1) | threes & threes.wrapping_sub(1) != 0
}

/// The first foul among moves that are all possible and make no five.
#[inline(always)]
pub(super) fn first(moves: &[Move], rule: Rule, size: usize) -> Result<Option<Verdict>> {
    let mut judge = Judge { lines: Lines::new(size), rule, allowance: MAX_IMAGINED_STONES };
    for (turn, pair) in moves.chunks(2).enumerate() {
        if let Some(foul) = judge.play(pair[0], Colour::Black, true)? {
            return Ok(Some(Verdict::at(2 * turn, foul)));
        }
        if let Some(&white) = pair.get(1)
            && let Some(foul) = judge.play(white, Colour::White, rule == Rule::Omok)?
        {
            return Ok(Some(Verdict::at(2 * turn + 1, foul)));
        }
    }
    Ok(None)
}

struct Judge {
    lines: Lines,
    rule: Rule,
    allowance: u32,
}

impl Judge {
    #[inline(always)]
    fn play(&mut self, played: Move, colour: Colour, restricted: bool) -> Result<Option<Reason>> {
        let Some(point) = played.point() else { return Ok(None) };
        self.lines.toggle(point, colour);
        if restricted && is_suspect(&self.lines, point, colour) {
            return self.foul(point, colour, self.lines.through(point, colour));
        }
        Ok(None)
    }

    /// The foul made by the stone on `point`, which makes no five.
    fn foul(&mut self, point: Point, colour: Colour, lines: [Line; 4]) -> Result<Option<Reason>> {
        if self.rule == Rule::Renju {
            if lines.iter().any(|line| line.run() > 5) {
                return Ok(Some(Reason::Overline));
            }
            if lines.iter().map(|line| line.fours()).sum::<usize>() >= 2 {
                return Ok(Some(Reason::DoubleFour));
            }
        }
        let threes = lines.map(Line::straight_four_points);
        let mut unjudged = threes.iter().filter(|&&points| points != 0).count();
        let mut real = 0;
        for (direction, points) in threes.into_iter().enumerate() {
            if points != 0 && real < 2 && real + unjudged >= 2 {
                real += usize::from(self.is_real_three(point, colour, direction, points)?);
                unjudged -= 1;
            }
        }
        Ok((real == 2).then_some(Reason::DoubleThree))
    }

    /// Whether one of `points` may be played, and makes no five.
    fn is_real_three(
        &mut self,
        point: Point,
        colour: Colour,
        direction: usize,
        mut points: u32,
    ) -> Result<bool> {
        while points != 0 {
            self.allowance = self.allowance.checked_sub(1).ok_or_else(|| {
                Error::limit(format!(
                    "judging the threes is past the limit of {MAX_IMAGINED_STONES} imagined stones"
                ))
            })?;
            let next = point_at(point, direction, points.trailing_zeros() as usize);
            points &= points - 1;
            let lines = self.lines.through(next, colour);
            if lines.iter().any(|line| line.run() == 5) {
                continue;
            }
            self.lines.toggle(next, colour);
            let foul = self.foul(next, colour, lines)?;
            self.lines.toggle(next, colour);
            if foul.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn the_search_stops_when_its_allowance_runs_out() {
        let judge = |allowance| {
            let mut judge = Judge { lines: Lines::new(15), rule: Rule::Renju, allowance };
            for point in [(7, 5), (7, 6), (5, 7), (6, 7)] {
                judge.lines.toggle(point, Colour::Black);
            }
            judge.play(Move::new(7, 7), Colour::Black, true).map_err(|error| error.kind())
        };
        assert_eq!(judge(2), Ok(Some(Reason::DoubleThree)));
        assert_eq!(judge(1), Err(ErrorKind::Limit));
    }
}
