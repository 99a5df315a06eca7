//! The forbidden moves of renju and omok.
//!
//! A table of the patterns within a line clears nearly every move. The rest are judged exactly.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use super::lines::{Centred, LineView, LineWords, RowCol, point_at};
use super::{Reason, Verdict};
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

/// The first foul among moves that are all possible and make no five.
#[inline(always)]
pub(super) fn first(moves: &[Move], rule: Rule, size: usize) -> Result<Option<Verdict>> {
    let mut lines = LineWords::new(size);
    let mut judge = FoulJudge::new(&mut lines, rule);
    let found = if rule.has_fouls(Colour::White) {
        play_all::<true>(&mut judge, moves, size)
    } else {
        play_all::<false>(&mut judge, moves, size)
    };
    found.break_value().transpose()
}

/// The bits of a summed score that may mean a foul.
#[inline(always)]
fn banned_scores(rule: Rule, colour: Colour) -> u8 {
    let threes = if rule.bans_double_three(colour) { SEVERAL_THREES } else { 0 };
    let fours = if rule.bans_double_four_and_overline(colour) { SEVERAL_FOURS } else { 0 };
    threes | fours
}

#[inline(always)]
fn play_all<const WHITE_TOO: bool>(
    judge: &mut FoulJudge,
    moves: &[Move],
    size: usize,
) -> ControlFlow<Result<Verdict>> {
    let banned =
        banned_scores(judge.rule, Colour::Black) | banned_scores(judge.rule, Colour::White);
    let screen = &**SCREEN;
    let (fours, rest) = moves.as_chunks();
    let mut last = [Move::PASS; 4];
    last[..rest.len()].copy_from_slice(rest);
    // Four moves a load, for the reason given at `timeline::for_each_move`.
    for group in 0..=fours.len() {
        let word = u64::from_le_bytes(bytemuck::cast(*fours.get(group).unwrap_or(&last)));
        play::<WHITE_TOO>(judge, screen, banned, size, 4 * group, word)?;
        play::<WHITE_TOO>(judge, screen, banned, size, 4 * group + 1, word >> 16)?;
        play::<WHITE_TOO>(judge, screen, banned, size, 4 * group + 2, word >> 32)?;
        play::<WHITE_TOO>(judge, screen, banned, size, 4 * group + 3, word >> 48)?;
    }
    ControlFlow::Continue(())
}

/// Plays the move in the low bytes of `word`.
#[inline(always)]
fn play<const WHITE_TOO: bool>(
    judge: &mut FoulJudge,
    screen: &Screen,
    banned: u8,
    size: usize,
    index: usize,
    word: u64,
) -> ControlFlow<Result<Verdict>> {
    let played: Move = bytemuck::cast((word as u16).to_le_bytes());
    let colour = Colour::of_move(index);
    if let Some(point) = played.point() {
        let lines = judge.lines.toggle(point, colour);
        if (WHITE_TOO || colour == Colour::Black) && is_suspect(screen, banned, lines, point, size)
        {
            return judge.examine(index, point);
        }
    }
    ControlFlow::Continue(())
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

    #[cold]
    fn examine(&mut self, index: usize, point: RowCol) -> ControlFlow<Result<Verdict>> {
        let colour = Colour::of_move(index);
        match self.foul(point, colour, self.lines.through(point, colour)).transpose() {
            Some(foul) => ControlFlow::Break(foul.map(|reason| Verdict::at(index, reason))),
            None => ControlFlow::Continue(()),
        }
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
