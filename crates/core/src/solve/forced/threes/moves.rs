//! The moves of both sides that can matter.
//!
//! **Attacks.** Every legal four and threat is listed, and a few other moves, which the defender's
//! node then finds to threaten nothing. A stone makes a new finish in one of three ways: as an open
//! three; as a three with a gap on another four's stone, or on a point where the defender may foul;
//! or by turning round a judgement that stood in the way of a finish.
//!
//! **Defences.** Every legal move is listed that makes a four or stops all finishes. After any
//! other, and after a pass, a finish still stands. A stone stops one by lying in its spans, or by
//! turning round a judgement that it rests on.

use super::board::bits_at;
use super::state::{Duty, Four, Search, Try};
use crate::solve::forced::budget::Halted;
use crate::solve::forced::spot::{Spot, SpotSet};

impl Search<'_> {
    /// Returns a finish if the attacker has one. Else, if it has `room` for a longer win, lists its
    /// moves in `self.tries`. It must have no five to make.
    #[inline(always)]
    pub(super) fn list_attacks(&mut self, duty: Duty, room: bool) -> Result<Option<Spot>, Halted> {
        self.tries.clear();
        self.hinges.clear();
        match duty {
            Duty::Nothing => {}
            Duty::Block(stone) => return self.list_block(stone, room),
            Duty::Impossible => return Ok(None),
        }
        self.list_fours();
        for at in 0..self.fours.len() {
            if self.is_finish(self.fours[at])? {
                return Ok(Some(self.fours[at].stone));
            }
        }
        if !room {
            return Ok(None);
        }
        let is_hindered = !self.hinges.is_empty();
        let mut seen = SpotSet::default();
        for &Four { stone, gap } in &self.fours {
            seen.insert(stone);
            // A four with several gaps is a foul, or it would have been a finish.
            if gap != Spot::NONE {
                self.tries.push(Try { stone, block: gap });
            }
        }
        self.list_threes(&mut seen);
        if is_hindered {
            self.list_clearing_stones(&mut seen)?;
        }
        self.drop_fouls(true)?;
        Ok(None)
    }

    #[inline(always)]
    fn list_block(&mut self, stone: Spot, room: bool) -> Result<Option<Spot>, Halted> {
        let directions = self.board.directions(stone, self.attacker, |shapes| shapes.four);
        let four = if directions == 0 { None } else { self.four_in(stone, directions) };
        if let Some(four) = four
            && self.is_finish(four)?
        {
            return Ok(Some(stone));
        }
        if room && !self.is_foul(stone, self.attacker)? {
            self.tries.push(Try { stone, block: four.map_or(Spot::NONE, |four| four.gap) });
        }
        Ok(None)
    }

    #[inline(always)]
    fn list_threes(&mut self, seen: &mut SpotSet) {
        let (attacker, defender) = (self.attacker, self.defender());
        let Self { board, tries, fours, .. } = self;
        let mut add = |line, points| {
            let new = board.spots(line, points, attacker).filter(|&stone| seen.add(stone));
            new.for_each(|stone| tries.push(Try::alone(stone)));
        };
        for line in board.lines_with_open_threes(attacker) {
            add(line, board.shapes(line).open_three);
        }
        let mut add_beside = |spot| {
            for (line, bit) in bits_at(spot, attacker) {
                add(line, board.shapes(line).threes_beside(bit));
            }
        };
        let rule = board.finder.rule;
        if !rule.bans_double_four_and_overline(attacker) {
            fours.iter().for_each(|four| add_beside(four.stone));
        }
        if rule.bans_double_three(defender) {
            let mut once = SpotSet::default();
            for line in board.lines_with_open_threes(defender) {
                let points = board.spots(line, board.shapes(line).open_three, defender);
                points.filter(|&spot| !once.add(spot)).for_each(&mut add_beside);
            }
        }
        if rule.bans_double_four_and_overline(defender) {
            let mut once = SpotSet::default();
            for line in board.lines_with_fours(defender) {
                let shapes = board.shapes(line);
                let points = board.spots(line, shapes.four, defender);
                points.filter(|&spot| !once.add(spot)).for_each(&mut add_beside);
                board.spots(line, shapes.banned, defender).for_each(&mut add_beside);
            }
        }
    }

    /// Lists the stones that would make a finish of a four, by changing what is a foul.
    #[inline(never)]
    fn list_clearing_stones(&mut self, seen: &mut SpotSet) -> Result<(), Halted> {
        for at in 0..self.fours.len() {
            let four = self.fours[at];
            self.hinges.clear();
            self.is_finish(four)?;
            for stone in self.points_near_hinges(four) {
                if !seen.contains(stone) && self.is_finish_after(four, stone, self.attacker)? {
                    seen.insert(stone);
                    self.tries.push(Try::alone(stone));
                }
            }
        }
        Ok(())
    }

    /// Returns whether the attacker has a threat, and if so lists the defender's moves in
    /// `self.tries`. Neither side may have a five to make.
    #[inline(always)]
    pub(super) fn list_defences(&mut self) -> Result<bool, Halted> {
        self.tries.clear();
        self.list_fours();
        // Those that rest on a judgement come last, when few stones are left to judge it after.
        self.hinged.clear();
        let mut is_threat = false;
        for at in 0..self.fours.len() {
            let four = self.fours[at];
            self.hinges.clear();
            if !self.is_finish(four)? {
                continue;
            }
            if !self.hinges.is_empty() {
                self.hinged.push(four);
                continue;
            }
            let stops = self.stops_of(four);
            if is_threat {
                self.tries.retain(|it| stops.contains(&it.stone));
            } else {
                self.tries.extend(stops.into_iter().filter(|&it| it != Spot::NONE).map(Try::alone));
            }
            is_threat = true;
        }
        if !self.hinged.is_empty() {
            self.stop_hinged_finishes(is_threat)?;
        } else if !is_threat {
            return Ok(false);
        }
        let defender = self.defender();
        for line in self.board.lines_with_fours(defender) {
            for stone in self.board.spots(line, self.board.shapes(line).four, defender) {
                if self.tries.iter().all(|it| it.stone != stone) {
                    self.tries.push(Try::alone(stone));
                }
            }
        }
        self.drop_fouls(false)?;
        Ok(true)
    }

    /// The points in a finish's spans that stop it: its stone, and its gaps unless there are more
    /// than two. A missing one is [`Spot::NONE`].
    #[inline(always)]
    fn stops_of(&self, four: Four) -> [Spot; 3] {
        let mut stops = [four.stone, Spot::NONE, Spot::NONE];
        let mut count = 1;
        for (line, bit) in bits_at(four.stone, self.attacker) {
            let gaps = self.board.shapes(line).gaps_after(bit);
            for gap in self.board.spots(line, gaps, self.attacker) {
                let Some(stop) = stops.get_mut(count) else {
                    return [four.stone, Spot::NONE, Spot::NONE];
                };
                *stop = gap;
                count += 1;
            }
        }
        stops
    }

    /// Keeps the tries that stop each of `self.hinged`. Unless `is_listed`, it first lists some.
    #[inline(never)]
    fn stop_hinged_finishes(&mut self, is_listed: bool) -> Result<(), Halted> {
        if !is_listed {
            let four = self.hinged[0];
            self.hinges.clear();
            self.is_finish(four)?;
            let stops = self.stops_of(four);
            let near = self.points_near_hinges(four).into_iter().filter(|it| !stops.contains(it));
            let stones = stops.into_iter().filter(|&it| it != Spot::NONE).chain(near);
            self.tries.extend(stones.map(Try::alone));
        }
        for at in 0..self.hinged.len() {
            let four = self.hinged[at];
            let stops = self.stops_of(four);
            self.keep_tries(|search, stone| {
                Ok(stops.contains(&stone)
                    || !search.is_finish_after(four, stone, search.defender())?)
            })?;
        }
        Ok(())
    }

    #[inline(always)]
    fn drop_fouls(&mut self, is_attack: bool) -> Result<(), Halted> {
        let colour = if is_attack { self.attacker } else { self.defender() };
        if !self.board.finder.rule.has_fouls(colour) {
            return Ok(());
        }
        self.keep_tries(|search, stone| Ok(!search.is_foul(stone, colour)?))
    }

    #[inline(always)]
    fn keep_tries(
        &mut self,
        mut keeps: impl FnMut(&mut Self, Spot) -> Result<bool, Halted>,
    ) -> Result<(), Halted> {
        let mut kept = 0;
        for at in 0..self.tries.len() {
            let next = self.tries[at];
            self.tries[kept] = next;
            kept += usize::from(keeps(self, next.stone)?);
        }
        self.tries.truncate(kept);
        Ok(())
    }
}
