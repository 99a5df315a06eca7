//! The depth-first search through fours and their defences.
//!
//! A node is a position with the attacker to move and no five for it to make. Its threes are its
//! parent's, but for the lines that the last two stones changed.

use std::ops::Range;

use super::budget::{Budget, Halted};
use super::refuted::{StoneKeys, StonesKey};
use super::spans::Defences;
use super::spot::Spot;
use super::workspace::{Four, Workspace};
use crate::game::Colour;
use crate::solve::referee::Reason;
use crate::solve::referee::fouls::{FoulJudge, may_be_foul};
use crate::solve::referee::lines::{LineWords, set_bits};

/// The length of a win that does not exist.
pub(super) const NEVER: u16 = u16::MAX;
/// A limit on the length that no win reaches.
pub(super) const ANY_LENGTH: u16 = NEVER - 1;

/// Which fours the search tries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Breadth {
    /// All of them, until the search proves long enough to be worth a focus.
    Unsettled,
    /// All of them.
    Everything,
    /// Those in the workspace's focus.
    Focused,
}

/// The search of one position, and of those that follow from it.
pub(super) struct Attack<'a> {
    pub(super) space: &'a mut Workspace,
    pub(super) board: LineWords,
    pub(super) attacker: Colour,
    /// The stones that have been added to the first position.
    pub(super) key: StonesKey,
    pub(super) breadth: Breadth,
    pub(super) budget: Budget<'a>,
    stone_keys: StoneKeys,
    /// The first move of the win that was last found, with its legal defences.
    pub(super) winning_four: Four,
}

impl<'a> Attack<'a> {
    pub(super) fn new(
        space: &'a mut Workspace,
        board: &LineWords,
        attacker: Colour,
        budget: Budget<'a>,
    ) -> Self {
        space.refuted.restart();
        space.focus.held().clear();
        Self {
            space,
            board: board.clone(),
            attacker,
            key: StonesKey::default(),
            breadth: Breadth::Unsettled,
            budget,
            stone_keys: StoneKeys::new(),
            winning_four: Four {
                stone: Spot::NONE,
                gap: Spot::NONE,
                defences: Defences([Spot::NONE; 2]),
            },
        }
    }

    /// Puts a stone on the board, or takes it off again.
    #[inline(always)]
    pub(super) fn toggle(&mut self, spot: Spot, colour: Colour) {
        self.board.toggle(spot.point(), colour);
        self.key = self.stone_keys.with(self.key, spot, colour);
    }

    /// One pass over the fours within its breadth, from a board where the attacker has no five to make.
    ///
    /// A result within `limit` is the length of some win. Any other is a length that no win is
    /// shorter than, and [`NEVER`] if there is none. The board is as it was afterwards, even if the
    /// pass halts.
    pub(super) fn pass(&mut self, limit: u16) -> Result<u16, Halted> {
        let Workspace { finder, threes, fours, focus, .. } = &mut *self.space;
        let survey = finder.survey(&self.board, self.attacker);
        debug_assert_eq!(survey.fours.count(), 0);
        threes.clear();
        fours.clear();
        for line in survey.threes {
            finder.threes(&self.board, line, self.attacker, threes);
        }
        if threes.is_empty() {
            return Ok(NEVER);
        }
        let defender = self.attacker.opponent();
        let counter = finder.threat(&self.board, survey.opposing_fours, defender);
        if counter.is_some() && self.breadth == Breadth::Focused {
            focus.watch_fours(finder, &self.board, survey.opposing_fours, defender);
        }
        self.expand(0, counter.map(|threat| threat.defences), limit)
    }

    /// As [`Self::pass`], for the node whose threes are those from `first_three` on. If the
    /// defender has a four, the attacker must play one of the `duty`.
    fn expand(
        &mut self,
        first_three: usize,
        duty: Option<Defences>,
        limit: u16,
    ) -> Result<u16, Halted> {
        self.budget.count(1)?;
        let threes = first_three..self.space.threes.len();
        let fours = self.list_fours(threes.clone(), duty);
        let length = self.try_fours(fours.clone(), threes, limit)?;
        self.space.fours.truncate(fours.start);
        Ok(length)
    }

    /// Lists each stone that makes a four once. Those of the newest threes come first, since a
    /// win usually builds on the last stone.
    #[inline(always)]
    fn list_fours(&mut self, threes: Range<usize>, duty: Option<Defences>) -> Range<usize> {
        let Workspace { threes: all_threes, fours, four_at, focus, .. } = &mut *self.space;
        let first = fours.len();
        for three in all_threes[threes].iter().rev() {
            let [a, b] = three.gaps;
            for (stone, gap) in [(a, b), (b, a)] {
                if duty.is_some_and(|duty| !duty.contains(stone))
                    || (self.breadth == Breadth::Focused && !focus.holds(stone))
                {
                    continue;
                }
                let defences = Defences([gap, three.far_end]);
                let at = four_at[stone.index()] as usize;
                match fours.get_mut(at) {
                    Some(four) if at >= first && four.stone == stone => {
                        four.defences = four.defences.shared_with(defences);
                        if four.gap != gap {
                            four.gap = Spot::NONE;
                        }
                    }
                    _ => {
                        four_at[stone.index()] = fours.len() as u32;
                        fours.push(Four { stone, gap, defences });
                    }
                }
            }
        }
        first..fours.len()
    }

    #[inline(always)]
    fn try_fours(
        &mut self,
        fours: Range<usize>,
        threes: Range<usize>,
        limit: u16,
    ) -> Result<u16, Halted> {
        for at in fours.clone() {
            let four = self.without_foul_defences(self.space.fours[at])?;
            self.space.fours[at] = four;
            if four.defences.is_empty() && !self.is_foul(four.stone, self.attacker)? {
                self.winning_four = four;
                return Ok(2);
            }
        }
        if limit <= 2 && !fours.is_empty() {
            return Ok(3);
        }
        let mut least = NEVER;
        for at in fours {
            let four = self.space.fours[at];
            let length = self.try_four(four, threes.clone(), limit)?;
            if length <= limit {
                self.winning_four = four;
                return Ok(length);
            }
            least = least.min(length);
        }
        Ok(least)
    }

    /// As [`Self::pass`], for the wins that begin with this four. It does not win outright.
    #[inline(always)]
    fn try_four(&mut self, four: Four, threes: Range<usize>, limit: u16) -> Result<u16, Halted> {
        let defender = self.attacker.opponent();
        let refuted = &self.space.refuted;
        let key = self.stone_keys.with(self.key, four.stone, self.attacker);
        for defence in four.defences.iter() {
            let known = refuted.least_length(self.stone_keys.with(key, defence, defender));
            if known >= limit {
                self.watch_defence(four, defence);
                return Ok(known.saturating_add(1));
            }
        }
        if four.defences.is_empty() || self.is_foul(four.stone, self.attacker)? {
            return Ok(NEVER);
        }
        self.toggle(four.stone, self.attacker);
        let longest = self.try_defences(four, threes, limit);
        self.toggle(four.stone, self.attacker);
        longest
    }

    /// As [`Self::try_four`], once the four is on the board.
    #[inline(always)]
    fn try_defences(
        &mut self,
        four: Four,
        threes: Range<usize>,
        limit: u16,
    ) -> Result<u16, Halted> {
        let defender = self.attacker.opponent();
        let mut longest = 0;
        for defence in self.in_order(four).iter() {
            self.toggle(defence, defender);
            let key = self.key;
            let length = self.descend(four.stone, defence, threes.clone(), limit - 1);
            self.toggle(defence, defender);
            let length = length?;
            longest = longest.max(length.saturating_add(1));
            if length >= limit {
                self.space.refuted.store(key, length);
                self.watch_defence(four, defence);
                break;
            }
        }
        Ok(longest)
    }

    /// Tells the focus of a defence that the answer rests on. Only the caro rules have a choice.
    #[inline(always)]
    fn watch_defence(&mut self, four: Four, defence: Spot) {
        if self.ends_matter() {
            let Workspace { finder, focus, .. } = &mut *self.space;
            focus.held().insert(four.stone, defence);
            let may_be_taken = defence != four.gap && finder.rule.wins(self.attacker, true, false);
            if may_be_taken && self.breadth == Breadth::Focused {
                focus.watch_far_end(defence);
            }
        }
    }

    /// The defences of a four that is on the board, with the likelier to hold first. Keeping to one
    /// that has held leads to positions that are known, and to few chains.
    #[inline(always)]
    fn in_order(&mut self, Four { stone, defences, .. }: Four) -> Defences {
        if defences.contains(Spot::NONE) {
            return defences;
        }
        let Workspace { finder, focus, .. } = &mut *self.space;
        let [first, second] = defences.0;
        let prefers_second = match defences.0.map(|block| focus.held().contains(stone, block)) {
            [a, b] if a != b => b,
            _ => {
                let [a, b] = finder.worth_of_blocks(&self.board, defences.0, self.attacker);
                b > a
            }
        };
        if prefers_second { Defences([second, first]) } else { defences }
    }

    #[inline(always)]
    pub(super) fn ends_matter(&self) -> bool {
        self.space.finder.rule.ends_matter()
    }

    /// Searches the node that these two stones, already on the board, lead to.
    #[inline(always)]
    fn descend(
        &mut self,
        stone: Spot,
        defence: Spot,
        inherited: Range<usize>,
        limit: u16,
    ) -> Result<u16, Halted> {
        let Workspace { finder, threes, focus, .. } = &mut *self.space;
        let changed = finder.around(&self.board, [stone, defence], self.attacker);
        let defender = self.attacker.opponent();
        let counter = match changed.has_opposing_four {
            true => finder.threat(&self.board, defence.lines(), defender),
            false => None,
        };
        if counter.is_some() && self.breadth == Breadth::Focused {
            focus.watch_fours(finder, &self.board, defence.lines(), defender);
        }
        let duty = counter.map(|threat| threat.defences);
        if duty.is_some_and(Defences::is_empty) {
            return self.budget.count(1).map(|()| NEVER);
        }
        // A defence changes the spans that hold it, and where ends matter, those beside it too.
        let ends_matter = finder.rule.ends_matter();
        let (own, others) = (stone.lines(), defence.lines());
        let read_again =
            [own, if ends_matter { others } else { own }].map(|it| it.map(|line| line as u16));
        let first_three = threes.len();
        threes.extend_from_within(inherited);
        let mut kept = first_three;
        for at in first_three..threes.len() {
            let three = threes[at];
            let is_changed =
                read_again.as_flattened().iter().fold(false, |is, &line| is | (line == three.line));
            threes[kept] = three;
            kept += usize::from(
                !(is_changed | (three.gaps[0] == defence) | (three.gaps[1] == defence)),
            );
        }
        threes.truncate(kept);
        // The stone's threes come last, as the newest, so the halves of the lanes are swapped. The
        // line that the two points share counts as the stone's.
        let shared = (0..4).fold(0, |shared, at| shared | u64::from(own[at] == others[at]) << at);
        let beside_defence = if ends_matter { changed.with_threes >> 4 & !shared } else { 0 };
        for at in set_bits(beside_defence | (changed.with_threes & 0xf) << 4) {
            let lane = at ^ 4;
            let (line, starts) = (changed.lines[lane], changed.threes[lane]);
            finder.push_threes(&self.board, line, self.attacker, starts, threes);
        }
        let length = self.expand(first_three, duty, limit)?;
        self.space.threes.truncate(first_three);
        Ok(length)
    }

    /// Drops the defences that the defender may not play once the four is on the board.
    #[inline(always)]
    fn without_foul_defences(&mut self, mut four: Four) -> Result<Four, Halted> {
        let defender = self.attacker.opponent();
        let rule = self.space.finder.rule;
        if !rule.has_fouls(defender) {
            return Ok(four);
        }
        for defence in &mut four.defences.0 {
            if *defence != Spot::NONE && may_be_foul(&self.board, defence.point(), defender, rule) {
                self.board.toggle(four.stone.point(), self.attacker);
                let is_foul = self.judge(*defence, defender);
                self.board.toggle(four.stone.point(), self.attacker);
                if is_foul? {
                    *defence = Spot::NONE;
                }
            }
        }
        Ok(four)
    }

    /// Whether a stone on this empty point, which makes no five, is a foul.
    #[inline(always)]
    pub(super) fn is_foul(&mut self, spot: Spot, colour: Colour) -> Result<bool, Halted> {
        let rule = self.space.finder.rule;
        if rule.has_fouls(colour) && may_be_foul(&self.board, spot.point(), colour, rule) {
            return self.judge(spot, colour);
        }
        Ok(false)
    }

    /// Each imagined stone counts as a node, so that tangled threes cannot outlast the budget.
    #[inline(never)]
    fn judge(&mut self, spot: Spot, colour: Colour) -> Result<bool, Halted> {
        let Workspace { finder, focus, trail, .. } = &mut *self.space;
        trail.clear();
        let mut judge = FoulJudge::new(&mut self.board, finder.rule);
        judge.trail = Some(trail);
        let foul = judge.foul_at(spot.point(), colour).map_err(|_| Halted)?;
        let hinders_attacker = foul.is_some() == (colour == self.attacker);
        if hinders_attacker && self.breadth == Breadth::Focused {
            if foul == Some(Reason::DoubleFour) {
                self.board.toggle(spot.point(), colour);
                focus.watch_fours(finder, &self.board, spot.lines(), colour);
                self.board.toggle(spot.point(), colour);
            } else if !trail.is_empty() {
                focus.watch_around(spot.point(), finder.size);
                trail.iter().for_each(|&point| focus.watch_around(point, finder.size));
            }
        }
        let imagined = trail.len() as u64;
        self.budget.count(imagined)?;
        Ok(foul.is_some())
    }
}
