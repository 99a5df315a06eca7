//! What is asked of one position: the shortest win, its line, and whether a move kept a win.

use super::budget::Halted;
use super::chains::Steps;
use super::finding::Prospect;
use super::proof::Proof;
use super::search::{ANY_LENGTH, Attack, Breadth, NEVER};
use super::spans::Threat;
use super::spot::Spot;
use super::workspace::Workspace;
use crate::game::{Colour, Move};

/// Listing chains takes about this many steps in the time of one node.
const STEPS_PER_NODE: u64 = 8;

/// Listing chains is given up for good after this many steps.
const MOST_STEPS: u64 = 1 << 23;

/// The nodes that a search without a limit may take before short wins are sought. The slowest of
/// 156,000 real positions took half as many.
const PATIENCE: u64 = 1 << 16;
/// What that allowance starts at where a search is lost more easily: under the caro rules, and
/// after a move that passed a five by.
const SHORT_PATIENCE: u64 = 1 << 6;

impl Attack<'_> {
    /// The shortest win. The board is as it was afterwards, unless the search halts.
    pub(super) fn shortest(&mut self) -> Result<Prospect, Halted> {
        if let Some(threat) = self.threat(self.attacker) {
            return Ok(Prospect::Win { length: 1, line: vec![threat.five.to_move()] });
        }
        let length = self.least_length()?;
        if length == NEVER {
            return Ok(Prospect::NoWin);
        }
        Ok(Prospect::Win { length: length.into(), line: self.line(length)? })
    }

    /// Most positions have no win, which one search without a limit shows. Only then is it worth
    /// raising a limit step by step.
    fn least_length(&mut self) -> Result<u16, Halted> {
        let patience = if self.space.finder.rule.ends_matter() { SHORT_PATIENCE } else { PATIENCE };
        let (length, is_least) = self.some_length(patience)?;
        if is_least || length == NEVER { Ok(length) } else { self.deepen(length) }
    }

    /// The length of some win, and whether it is known to be the least. A search without a limit
    /// may be lost in long lines and pass a short win by, so those are sought once it takes long.
    fn some_length(&mut self, mut patience: u64) -> Result<(u16, bool), Halted> {
        while patience <= PATIENCE {
            if let Some(length) = self.trial(patience, |attack| attack.search(ANY_LENGTH))? {
                return Ok((length, false));
            }
            if let Some(length) = self.trial(8 * patience, |attack| attack.deepen(NEVER))? {
                return Ok((length, true));
            }
            patience *= 32;
        }
        Ok((self.search(ANY_LENGTH)?, false))
    }

    /// The length of the shortest win, or `most` if that is less.
    fn deepen(&mut self, most: u16) -> Result<u16, Halted> {
        let mut least = 2;
        while least < most {
            let length = self.search(least)?;
            if length <= least {
                return Ok(length);
            }
            least = length;
        }
        Ok(most)
    }

    /// A line of the shortest win, which has this length, against the most stubborn defence.
    fn line(&mut self, length: u16) -> Result<Vec<Move>, Halted> {
        let defender = self.attacker.opponent();
        let mut line = Vec::new();
        for left in (2..=length).rev() {
            // The breadth may have been settled since this length was found, and lack its win.
            let mut found = if line.is_empty() { self.search(left)? } else { self.pass(left)? };
            if self.must_see_all_fours() {
                // Once shorter wins are ruled out, the first four of any shortest one is in focus.
                if left > 2 {
                    self.line_pass(left - 1)?;
                }
                found = self.line_pass(left)?;
            }
            debug_assert_eq!(found, left);
            let four = self.winning_four;
            self.toggle(four.stone, self.attacker);
            line.push(four.stone);
            four.defences.iter().for_each(|defence| self.watch_defence(four, defence));
            let mut defences = four.defences.iter();
            let Some(mut defence) = defences.next() else { break };
            if let Some(other) = defences.next()
                && left > 3
                && self.after(defence, |attack| attack.line_pass(left - 2))? < left - 1
            {
                defence = other;
            }
            self.toggle(defence, defender);
            line.push(defence);
        }
        for (&spot, colour) in line.iter().zip([self.attacker, defender].into_iter().cycle()) {
            self.toggle(spot, colour);
        }
        Ok(line.into_iter().map(Spot::to_move).collect())
    }

    /// Whether a line needs more than some win within the focus. Where a four has two defences,
    /// which lasts longer may hang on a four outside it.
    fn must_see_all_fours(&self) -> bool {
        self.breadth == Breadth::Focused && self.space.finder.rule.ends_matter()
    }

    /// As [`Self::pass`], but every four that it finds to fail does so without a focus too.
    fn line_pass(&mut self, limit: u16) -> Result<u16, Halted> {
        loop {
            let length = self.pass(limit)?;
            if !self.widen()? {
                return Ok(length);
            }
        }
    }

    /// Appends a line of fours that starts `ply` moves from the first position, and a variation for
    /// each other defence, which only the caro rules have.
    pub(super) fn prove(
        &mut self,
        line: &[Move],
        ply: usize,
        proof: &mut Proof,
    ) -> Result<(), Halted> {
        proof.push(ply, line[0])?;
        let [four, block, rest @ ..] = line else { return Ok(()) };
        let spot = |stone: &Move| Spot::at(stone.point().expect("a line of fours has no pass"));
        let (four, block) = (spot(four), spot(block));
        self.toggle(four, self.attacker);
        let defences = self.threat(self.attacker).expect("the line has a four").defences;
        proof.push(ply + 1, block.to_move())?;
        self.after(block, |attack| attack.prove(rest, ply + 2, proof))?;
        for other in defences.iter().filter(|&other| other != block) {
            self.after(other, |attack| {
                attack.start_afresh();
                match attack.shortest()? {
                    Prospect::Win { line, .. } if line.len() > 1 => {
                        proof.push(ply + 1, other.to_move())?;
                        attack.prove(&line, ply + 2, proof)
                    }
                    _ => Ok(()),
                }
            })?;
        }
        self.toggle(four, self.attacker);
        Ok(())
    }

    /// Whether this legal move, which does not end the game, begins a forced win.
    pub(super) fn keeps_win(&mut self, played: Move) -> Result<bool, Halted> {
        let defender = self.attacker.opponent();
        if let Some(point) = played.point() {
            self.toggle(Spot::at(point), self.attacker);
        }
        let Some(threat) = self.threat(self.attacker) else { return Ok(false) };
        if self.threat(defender).is_some() {
            return Ok(false);
        }
        for defence in threat.defences.iter() {
            self.start_afresh();
            if !self.is_foul(defence, defender)?
                && self.after(defence, |attack| attack.some_length(SHORT_PATIENCE))?.0 == NEVER
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Drops the focus, which belongs to another board, and what was refuted within it.
    fn start_afresh(&mut self) {
        self.space.refuted.restart();
        self.breadth = Breadth::Unsettled;
    }

    fn after<T>(
        &mut self,
        defence: Spot,
        search: impl FnOnce(&mut Self) -> Result<T, Halted>,
    ) -> Result<T, Halted> {
        self.toggle(defence, self.attacker.opponent());
        let length = search(self)?;
        self.toggle(defence, self.attacker.opponent());
        Ok(length)
    }

    /// As [`Self::pass`], but the result holds for all fours, tried or not. The breadth that it
    /// settles on belongs to this board.
    ///
    /// Either the search or the listing of chains can take exponential time where the other is
    /// quick, so they take turns with a growing allowance until one finishes.
    fn search(&mut self, limit: u16) -> Result<u16, Halted> {
        let mut allowance = self.space.first_trial;
        while self.breadth == Breadth::Unsettled {
            if let Some(length) = self.trial(allowance, |attack| attack.pass(limit))? {
                return Ok(length);
            }
            let Workspace { finder, focus, .. } = &mut *self.space;
            // Caro's long searches are on crowded boards, where the listing seldom finishes first.
            let share = if finder.rule.ends_matter() { 1 } else { 4 };
            let allowed = MOST_STEPS.min(share * STEPS_PER_NODE * allowance);
            let mut steps = Steps { left: allowed, stop: self.budget.stop };
            if focus.aim(finder, &self.board, self.attacker, &mut steps).is_ok() {
                self.breadth = Breadth::Focused;
                // A focused pass must meet each hindrance itself, to watch its points.
                self.space.refuted.restart();
            } else if allowed == MOST_STEPS {
                self.breadth = Breadth::Everything;
            }
            self.budget.count((allowed - steps.left) / STEPS_PER_NODE)?;
            allowance *= 4;
        }
        loop {
            let length = self.pass(limit)?;
            if length <= limit || !self.widen()? {
                return Ok(length);
            }
        }
    }

    /// Adds to a focus the fours that touch what the passes have watched. Returns whether there
    /// were any, in which case what those passes refuted is forgotten.
    fn widen(&mut self) -> Result<bool, Halted> {
        if self.breadth != Breadth::Focused {
            return Ok(false);
        }
        let Workspace { finder, focus, refuted, .. } = &mut *self.space;
        let allowed = MOST_STEPS.min(4 * STEPS_PER_NODE * self.budget.nodes);
        let mut steps = Steps { left: allowed, stop: self.budget.stop };
        let widened = focus.widen(finder, &mut steps);
        if widened.is_err() {
            self.breadth = Breadth::Everything;
        }
        let has_grown = widened.unwrap_or(true);
        if has_grown {
            refuted.restart();
        }
        self.budget.count((allowed - steps.left) / STEPS_PER_NODE)?;
        Ok(has_grown)
    }

    /// A search that is given up after so many nodes. What it has refuted by then stays known.
    fn trial(
        &mut self,
        nodes: u64,
        search: impl FnOnce(&mut Self) -> Result<u16, Halted>,
    ) -> Result<Option<u16>, Halted> {
        let most_nodes = self.budget.most_nodes;
        let end = self.budget.nodes + nodes;
        self.budget.most_nodes = most_nodes.min(end);
        let length = search(self);
        self.budget.most_nodes = most_nodes;
        if length.is_ok() || self.budget.nodes <= end || self.budget.nodes > most_nodes {
            return length.map(Some);
        }
        Ok(None)
    }

    fn threat(&self, colour: Colour) -> Option<Threat> {
        let finder = &self.space.finder;
        finder.threat(&self.board, finder.survey(&self.board, colour).fours, colour)
    }
}
