//! Fours that cannot be blocked, and the fouls that make or mar them.
//!
//! A *finish* is a legal four with two gaps, or with one that the defender may not play. It is a
//! forced win of length 2, so a threat is a position with a finish.
//!
//! A judgement of a foul reads only the points within [`JUDGE_REACH`] of its *hinges*: the stone
//! itself, and those that it imagines. A stone anywhere else cannot change it.

use super::board::{are_several, bits_at};
use super::state::{Duty, Four, Search};
use crate::game::Colour;
use crate::solve::forced::budget::Halted;
use crate::solve::forced::focus::JUDGE_REACH;
use crate::solve::forced::spot::{Spot, SpotSet, spots_along};
use crate::solve::referee::DIRECTIONS;
use crate::solve::referee::fouls::FoulJudge;

impl Search<'_> {
    /// The duty that the defender's fours on these lines lay on the attacker.
    #[inline(always)]
    pub(super) fn duty(&self, lines: &[usize]) -> Duty {
        let mut duty = Duty::Nothing;
        for &line in lines {
            for gap in self.board.spots(line, self.board.shapes(line).five, self.defender()) {
                let is_only = duty == Duty::Nothing || duty == Duty::Block(gap);
                duty = if is_only { Duty::Block(gap) } else { Duty::Impossible };
            }
        }
        duty
    }

    /// Lists the attacker's fours in `self.fours`, each stone once.
    #[inline(always)]
    pub(super) fn list_fours(&mut self) {
        self.fours.clear();
        for line in self.board.lines_with_fours(self.attacker) {
            for stone in self.board.spots(line, self.board.shapes(line).four, self.attacker) {
                let directions = self.board.directions(stone, self.attacker, |shapes| shapes.four);
                if stone.lines()[directions.trailing_zeros() as usize % 4] == line {
                    self.fours.extend(self.four_in(stone, directions));
                }
            }
        }
    }

    /// The four that a stone makes in these directions. A banned one is left out unless it is
    /// straight, since only then could a later stone make a finish of it: where two fours are a
    /// foul, the other side has no fouls.
    #[inline(always)]
    pub(super) fn four_in(&self, stone: Spot, directions: u32) -> Option<Four> {
        let is_open = self.board.directions(stone, self.attacker, |shapes| shapes.open_four) != 0;
        if !is_open && self.board.is_banned(stone, self.attacker) {
            return None;
        }
        if is_open || are_several(directions) {
            return Some(Four { stone, gap: Spot::NONE });
        }
        let (line, bit) = bits_at(stone, self.attacker)[directions.trailing_zeros() as usize % 4];
        let gap = self.board.shapes(line).gaps_after(bit).trailing_zeros() as usize;
        Some(Four { stone, gap: self.board.finder.spot(line, gap) })
    }

    /// Whether a four is a finish. `self.hinges` gains those of each judgement that another stone
    /// could turn round.
    #[inline(always)]
    pub(super) fn is_finish(&mut self, four: Four) -> Result<bool, Halted> {
        if four.gap != Spot::NONE {
            if !self.board.may_be_foul(four.gap, self.defender()) {
                return Ok(false);
            }
            let judge = |search: &mut Self| search.judge(four.gap, search.defender());
            if !self.imagine(four.stone, self.attacker, judge)? {
                return Ok(false);
            }
        }
        Ok(!self.board.may_be_foul(four.stone, self.attacker)
            || !self.judge(four.stone, self.attacker)?)
    }

    /// As [`Self::is_finish`], after one more stone that is not in the four's spans. If that stone
    /// is the attacker's, it may be true wrongly.
    pub(super) fn is_finish_after(
        &mut self,
        four: Four,
        spot: Spot,
        colour: Colour,
    ) -> Result<bool, Halted> {
        let is_finish = self.imagine(spot, colour, |search| search.is_finish(four));
        self.hinges.clear();
        is_finish
    }

    /// The empty points in reach of `self.hinges`, but for the four's own.
    pub(super) fn points_near_hinges(&self, four: Four) -> Vec<Spot> {
        let mut seen = SpotSet::default();
        let mut points = Vec::new();
        for (hinge, direction) in self.hinges.iter().flat_map(|&it| DIRECTIONS.map(|way| (it, way)))
        {
            for (_, spot) in spots_along(hinge, direction, JUDGE_REACH, self.board.finder.size) {
                let is_empty = self.board.words.stone(spot.point()).is_none();
                if is_empty && spot != four.stone && spot != four.gap && seen.add(spot) {
                    points.push(spot);
                }
            }
        }
        points
    }

    /// Whether a stone on this empty point, which makes no five, is a foul.
    #[inline(always)]
    pub(super) fn is_foul(&mut self, spot: Spot, colour: Colour) -> Result<bool, Halted> {
        if !self.board.may_be_foul(spot, colour) {
            return Ok(false);
        }
        Ok(self.board.is_banned(spot, colour) || self.judge(spot, colour)?)
    }

    #[inline(always)]
    fn imagine<T>(&mut self, spot: Spot, colour: Colour, work: impl FnOnce(&mut Self) -> T) -> T {
        self.board.words.toggle(spot.point(), colour);
        let result = work(self);
        self.board.words.toggle(spot.point(), colour);
        result
    }

    /// Each imagined stone counts as a node, so that tangled threes cannot outlast the budget.
    #[inline(never)]
    fn judge(&mut self, spot: Spot, colour: Colour) -> Result<bool, Halted> {
        let before = self.hinges.len();
        let mut judge = FoulJudge::new(&mut self.board.words, self.board.finder.rule);
        judge.trail = Some(&mut self.hinges);
        let is_foul = judge.foul_at(spot.point(), colour).map_err(|_| Halted)?.is_some();
        let imagined = self.hinges.len() - before;
        // Opposing stones make no foul of a stone that has too few threes to need imagining.
        if is_foul || imagined > 0 {
            self.hinges.push(spot.point());
        }
        self.budget.count(imagined as u64)?;
        Ok(is_foul)
    }
}
