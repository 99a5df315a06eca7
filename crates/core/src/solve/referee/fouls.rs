//! The forbidden moves of renju and omok.
//!
//! A table of the patterns within a line clears nearly every move. The rest are judged exactly.

use std::sync::LazyLock;

use super::Reason;
use super::lines::{Centred, LineView, LineWords, RowCol, point_at};
use crate::game::{Colour, Move, Rule};
use crate::{Error, Result};

/// The stones that one game's threes may take to judge. Real games need a few dozen, but a
/// position can be built to need exponentially many.
pub(super) const MAX_IMAGINED_STONES: u32 = 100_000;

/// The screen sees this many points on either side of a stone: as far as a five through it goes.
const REACH: usize = 4;
const VIEWS: usize = 1 << (2 * (2 * REACH + 1));
/// On larger boards, a view that crosses the edge wraps around onto real stones.
const LARGEST_UNWRAPPED: usize = 32 - REACH;

/// Scores that add up over the four directions, and the bits that show two or more. A line scores
/// at most two fours and one three, so neither half of the byte carries.
const FOUR: u8 = 0x01;
const THREE: u8 = 0x10;
const SEVERAL_FOURS: u8 = 0x0e;
const SEVERAL_THREES: u8 = 0xe0;

type Screen = [u8; VIEWS];

/// For each view of a line, the most that the stone at its centre could make in it. What lies out
/// of sight can only spoil a three or a four. Few views are possible, so little of this is touched.
static SCREEN: LazyLock<Box<Screen>> = LazyLock::new(|| {
    let mut screen: Box<Screen> = bytemuck::zeroed_box();
    for view in (0..VIEWS as u32).filter(|view| view & view >> 1 & 0x5555_5555 == 0) {
        let colour = match view >> (2 * REACH) & 3 {
            1 => Colour::Black,
            2 => Colour::White,
            _ => continue,
        };
        let line = LineView::of_view(view, REACH, colour);
        // Five or more may be an overline, which scores as a foul by itself.
        let fours = if line.run() >= 5 { 2 } else { line.fours() as u8 };
        debug_assert!(fours <= 2);
        screen[view as usize] = FOUR * fours + THREE * u8::from(line.straight_four_points() != 0);
    }
    screen
});

/// Plays moves onto a board and judges each for fouls. It may pass by a five or an impossible move,
/// and what it finds means nothing after one of those.
pub(super) struct Walk {
    /// The stones of the moves before `played`.
    pub(super) lines: LineWords,
    pub(super) played: usize,
    allowance: u32,
}

impl Walk {
    #[inline(always)]
    pub(super) fn new(size: usize) -> Self {
        Self { lines: LineWords::new(size), played: 0, allowance: MAX_IMAGINED_STONES }
    }

    /// Goes on to the end of `moves`, or stops before the first that it finds to end the game, or
    /// cannot judge.
    #[inline(always)]
    pub(super) fn through(&mut self, moves: &[Move], rule: Rule) -> Result<Option<Reason>> {
        let banned = banned_scores(rule, Colour::Black) | banned_scores(rule, Colour::White);
        let size = self.lines.size();
        loop {
            let suspect = if rule.has_fouls(Colour::White) || size > LARGEST_UNWRAPPED {
                play_to_suspect::<true>(&mut self.lines, moves, self.played, banned, size)
            } else {
                play_to_suspect::<false>(&mut self.lines, moves, self.played, banned, 0)
            };
            self.played = suspect.unwrap_or(moves.len());
            let Some(index) = suspect else { return Ok(None) };
            let ending = self.judge(moves[index], rule);
            if !matches!(ending, Ok(None)) {
                self.flip(moves[index]);
                return ending;
            }
            self.played += 1;
        }
    }

    /// Ends the walk with one more move, and gives the ending that it finds there.
    #[inline(always)]
    pub(super) fn finish(&mut self, next: Move, rule: Rule) -> Result<Option<Reason>> {
        let colour = Colour::of_move(self.played);
        let is_suspect =
            next.point().is_some_and(|point| may_be_foul(&self.lines, point, colour, rule));
        if !is_suspect {
            return Ok(None);
        }
        self.flip(next);
        self.judge(next, rule)
    }

    #[inline(always)]
    fn flip(&mut self, next: Move) {
        if let Some(point) = next.point() {
            self.lines.flip(point, Colour::of_move(self.played));
        }
    }

    #[inline(never)]
    fn judge(&mut self, next: Move, rule: Rule) -> Result<Option<Reason>> {
        let colour = Colour::of_move(self.played);
        let stands = |&point: &RowCol| self.lines.stone(point) == Some(colour);
        let point =
            next.point_on(self.lines.size()).filter(stands).filter(|_| rule.has_fouls(colour));
        let Some(point) = point else { return Ok(None) };
        let (lines, allowance) = (self.lines.through(point, colour), self.allowance);
        if lines.iter().any(|line| line.winning_row(rule, colour).is_some()) {
            return Ok(Some(Reason::Five));
        }
        let mut judge = FoulJudge { allowance, ..FoulJudge::new(&mut self.lines, rule) };
        let foul = judge.foul(point, colour, lines);
        self.allowance = judge.allowance;
        foul
    }
}

/// The bits of a summed score that may mean a foul.
#[inline(always)]
fn banned_scores(rule: Rule, colour: Colour) -> u8 {
    let threes = if rule.bans_double_three(colour) { SEVERAL_THREES } else { 0 };
    let fours = if rule.bans_double_four_and_overline(colour) { SEVERAL_FOURS } else { 0 };
    threes | fours
}

/// Plays the moves from index `from` on, up to and with the first that the screen does not clear.
///
/// The loop keeps all but the board in registers, and loads moves a pair ahead. Processors that
/// make a load wait for the addresses of earlier stores would else chain each move to the last.
#[inline(always)]
fn play_to_suspect<const WHITE_TOO: bool>(
    lines: &mut LineWords,
    moves: &[Move],
    from: usize,
    banned: u8,
    size: usize,
) -> Option<usize> {
    let screen = &**SCREEN;
    let mut play = |point: RowCol, colour: Colour| {
        let through = lines.flip(point, colour);
        (WHITE_TOO || colour == Colour::Black) && is_suspect(screen, banned, through, point, size)
    };
    let (pairs, _) = moves.as_chunks::<2>();
    // Rows and columns from 0. A move outside every board leaves one of 32 or more.
    let word = |pair: [Move; 2]| u32::from_le_bytes(bytemuck::cast(pair)).wrapping_sub(0x0101_0101);
    let mut index = from;
    while index < moves.len() {
        if index.is_multiple_of(2)
            && let Some(&first) = pairs.get(index / 2)
        {
            let mut next = word(first);
            for &later in &pairs[index / 2 + 1..] {
                let pair = std::mem::replace(&mut next, word(later));
                if pair & 0xe0e0_e0e0 != 0 {
                    break;
                }
                let [row, col, white_row, white_col] = pair.to_le_bytes().map(usize::from);
                if play((row, col), Colour::Black) {
                    return Some(index);
                }
                if play((white_row, white_col), Colour::White) {
                    return Some(index + 1);
                }
                index += 2;
            }
        }
        if moves[index].point().is_some_and(|point| play(point, Colour::of_move(index))) {
            return Some(index);
        }
        index += 1;
    }
    None
}

#[inline(always)]
fn is_suspect(
    screen: &Screen,
    banned: u8,
    lines: [Centred; 4],
    point: RowCol,
    size: usize,
) -> bool {
    let [a, b, c, d] = lines;
    let score = |line: Centred| screen[line.view(REACH) as usize % VIEWS];
    let is_inner = |place: usize| (REACH..LARGEST_UNWRAPPED).contains(&place);
    (score(a) + score(b) + score(c) + score(d)) & banned != 0
        || (size > LARGEST_UNWRAPPED && !(is_inner(point.0) && is_inner(point.1)))
}

/// Judges fouls exactly. The stones that it imagines are taken off again, even after an error.
pub(crate) struct FoulJudge<'a> {
    lines: &'a mut LineWords,
    rule: Rule,
    /// How many more stones it may imagine.
    pub(super) allowance: u32,
    /// Where to list the points that it considers for a stone.
    pub(crate) trail: Option<&'a mut Vec<RowCol>>,
}

/// False only if a stone on the empty `point` is no foul, and would be none after more stones of
/// the opponent. Far quicker than a [`FoulJudge`].
#[inline(always)]
pub(crate) fn may_be_foul(lines: &LineWords, point: RowCol, colour: Colour, rule: Rule) -> bool {
    let through = lines.with_stone(point, colour);
    is_suspect(&SCREEN, banned_scores(rule, colour), through, point, lines.size())
}

impl<'a> FoulJudge<'a> {
    #[inline(always)]
    pub fn new(lines: &'a mut LineWords, rule: Rule) -> Self {
        Self { lines, rule, allowance: MAX_IMAGINED_STONES, trail: None }
    }

    /// The foul that a stone on the empty `point` would be.
    pub(super) fn foul_unless_five(
        &mut self,
        point: RowCol,
        colour: Colour,
    ) -> Result<Option<Reason>> {
        if self.lines.wins_at(point, colour, self.rule) {
            return Ok(None);
        }
        self.foul_at(point, colour)
    }

    /// The foul that a stone on the empty `point` would be, given that it makes no five.
    pub(crate) fn foul_at(&mut self, point: RowCol, colour: Colour) -> Result<Option<Reason>> {
        self.imagine(point, colour, self.lines.through(point, colour))
    }

    fn imagine(
        &mut self,
        point: RowCol,
        colour: Colour,
        lines: [LineView; 4],
    ) -> Result<Option<Reason>> {
        self.lines.toggle(point, colour);
        let foul = self.foul(point, colour, lines);
        self.lines.toggle(point, colour);
        foul
    }

    /// The foul made by the stone on `point`, which makes no five.
    fn foul(
        &mut self,
        point: RowCol,
        colour: Colour,
        lines: [LineView; 4],
    ) -> Result<Option<Reason>> {
        if self.rule.bans_double_four_and_overline(colour) {
            if lines.iter().any(|line| line.run() > 5) {
                return Ok(Some(Reason::Overline));
            }
            if lines.iter().map(|line| line.fours()).sum::<usize>() >= 2 {
                return Ok(Some(Reason::DoubleFour));
            }
        }
        if !self.rule.bans_double_three(colour) {
            return Ok(None);
        }
        let threes = lines.map(LineView::straight_four_points);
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
        point: RowCol,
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
            if let Some(trail) = &mut self.trail {
                trail.push(next);
            }
            // The screen scores a five as two fours, so a stone that it clears makes none.
            let through = self.lines.with_stone(next, colour);
            if !is_suspect(
                &SCREEN,
                SEVERAL_FOURS | SEVERAL_THREES,
                through,
                next,
                self.lines.size(),
            ) {
                return Ok(true);
            }
            let lines = self.lines.through(next, colour);
            if lines.iter().any(|line| line.run() == 5) {
                continue;
            }
            if self.imagine(next, colour, lines)?.is_none() {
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
            let mut lines = LineWords::new(15);
            for point in [(7, 5), (7, 6), (5, 7), (6, 7)] {
                lines.toggle(point, Colour::Black);
            }
            let mut judge = FoulJudge { allowance, ..FoulJudge::new(&mut lines, Rule::Renju) };
            judge.foul_at((7, 7), Colour::Black).map_err(|error| error.kind())
        };
        assert_eq!(judge(2), Ok(Some(Reason::DoubleThree)));
        assert_eq!(judge(1), Err(ErrorKind::Limit));
    }
}
