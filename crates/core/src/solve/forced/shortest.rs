//! What is asked of one position: the shortest win, its line, and whether a move kept a win.

use super::budget::Halted;
use super::chains::Steps;
use super::finding::Prospect;
use super::focus::Earlier;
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
/// Widening a focus is allowed this many steps, however short the search has been.
const FEWEST_STEPS: u64 = 1 << 9;

/// The nodes that a search without a limit may take before short wins are sought. The slowest of
/// 156,000 real positions took half as many.
const PATIENCE: u64 = 1 << 16;
/// What that allowance starts at where a search is lost more easily: under the caro rules, and
/// after a move that passed a five by.
const SHORT_PATIENCE: u64 = 1 << 6;

/// Under the caro rules, how many first trials a focused pass may take before the focus is renewed.
const TRIALS_FOR_FOCUS: u64 = 16;
/// Under the caro rules, how many a pass with a limit may take before it gets a focus. Near a win
/// there are many chains, and few fours to leave out.
const TRIALS_WITH_LIMIT: u64 = 64;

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
        let patience = if self.ends_matter() { SHORT_PATIENCE } else { PATIENCE };
        let (length, is_least) = self.some_length(patience)?;
        if is_least || length == NEVER { Ok(length) } else { self.deepen(length) }
    }

    /// The length of some win, and whether it is known to be the least. A search without a limit
    /// may be lost in long lines and pass a short win by, so those are sought once it takes long.
    fn some_length(&mut self, mut patience: u64) -> Result<(u16, bool), Halted> {
        // Caro's long searches mostly find no win, so the hunt for a short one gets a smaller share.
        let (share, growth) = if self.ends_matter() { (1, 4) } else { (8, 32) };
        while patience <= PATIENCE {
            if let Some(length) = self.trial(patience, |attack| attack.search(ANY_LENGTH))? {
                return Ok((length, false));
            }
            if let Some(length) = self.trial(share * patience, |attack| attack.deepen(NEVER))? {
                return Ok((length, true));
            }
            patience *= growth;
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
            let found = match (self.ends_matter(), line.is_empty()) {
                (true, is_first) => self.first_win(left, is_first)?,
                // The breadth may have been settled since this length was found, and lack its win.
                (false, true) => self.search(left)?,
                (false, false) => self.pass(left)?,
            };
            debug_assert_eq!(found, left);
            let four = self.winning_four;
            self.toggle(four.stone, self.attacker);
            line.push(four.stone);
            let mut defences = four.defences.iter();
            let Some(mut defence) = defences.next() else { break };
            if let Some(other) = defences.next()
                && left > 3
                && self.after(defence, |attack| attack.search_anew(left - 2))? < left - 1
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

    /// Finds the four that a search without a focus would, where the shortest win has this length.
    fn first_win(&mut self, length: u16, is_first_board: bool) -> Result<u16, Halted> {
        let found = if is_first_board { self.search(length)? } else { self.search_anew(length)? };
        if self.breadth != Breadth::Focused {
            return Ok(found);
        }
        // Once shorter wins are ruled out, the first four of any shortest one is in focus.
        if length > 2 {
            self.line_pass(length - 1)?;
        }
        self.line_pass(length)
    }

    /// As [`Self::search`], on a board that no focus belongs to yet.
    fn search_anew(&mut self, limit: u16) -> Result<u16, Halted> {
        if self.breadth == Breadth::Focused {
            self.start_afresh();
        }
        self.search(limit)
    }

    /// As [`Self::pass`], but every four that it finds to fail does so without a focus too. The
    /// focus only grows, so what one call rules out for the fours outside it holds in the next.
    fn line_pass(&mut self, limit: u16) -> Result<u16, Halted> {
        loop {
            let length = self.pass(limit)?;
            if !self.widen(Earlier::Stay)? {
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
        self.space.focus.held().clear();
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
        let first_trial = self.space.first_trial;
        let is_slow_to_aim = self.ends_matter() && limit != ANY_LENGTH;
        let mut allowance = first_trial * if is_slow_to_aim { TRIALS_WITH_LIMIT } else { 1 };
        let mut focused_allowance = first_trial * TRIALS_FOR_FOCUS;
        loop {
            let length = match self.breadth {
                Breadth::Unsettled => {
                    if let Some(length) = self.trial(allowance, |attack| attack.pass(limit))? {
                        return Ok(length);
                    }
                    self.aim(allowance)?;
                    allowance *= 4;
                    continue;
                }
                // Blocks that hold may take fours out of the focus, so a long pass stops to renew it.
                Breadth::Focused if self.ends_matter() => {
                    let length = self.trial(focused_allowance, |attack| attack.pass(limit))?;
                    focused_allowance *= if length.is_none() { 2 } else { 1 };
                    length
                }
                _ => Some(self.pass(limit)?),
            };
            let is_win = length.is_some_and(|length| length <= limit);
            if (is_win || !self.widen(Earlier::MayGo)?)
                && let Some(length) = length
            {
                return Ok(length);
            }
        }
    }

    /// Tries to find a focus, after a search without one has used up this allowance of nodes.
    fn aim(&mut self, allowance: u64) -> Result<(), Halted> {
        // Caro's chains are few or else very many, so more steps seldom help.
        let share = if self.ends_matter() { 1 } else { 4 };
        let Workspace { finder, focus, refuted, .. } = &mut *self.space;
        let allowed = MOST_STEPS.min(share * STEPS_PER_NODE * allowance);
        let mut steps = Steps { left: allowed, stop: self.budget.stop };
        if focus.aim(finder, &self.board, self.attacker, &mut steps).is_ok() {
            self.breadth = Breadth::Focused;
            // A focused pass must meet each hindrance itself, to watch its points.
            refuted.restart();
        } else if allowed == MOST_STEPS {
            self.breadth = Breadth::Everything;
        }
        self.budget.count((allowed - steps.left) / STEPS_PER_NODE)
    }

    /// Adds to a focus the fours that touch what the passes have watched. Returns whether there
    /// were any, in which case what those passes refuted is forgotten.
    fn widen(&mut self, earlier: Earlier) -> Result<bool, Halted> {
        if self.breadth != Breadth::Focused {
            return Ok(false);
        }
        let Workspace { finder, focus, refuted, .. } = &mut *self.space;
        // Caro's chains are listed again for each new block, so each listing gets fewer steps.
        let (steps_per_node, without_focus) = match finder.rule.ends_matter() {
            true => (2, Breadth::Unsettled),
            false => (4 * STEPS_PER_NODE, Breadth::Everything),
        };
        let allowed = (steps_per_node * self.budget.nodes).clamp(FEWEST_STEPS, MOST_STEPS);
        let mut steps = Steps { left: allowed, stop: self.budget.stop };
        let widened = focus.widen(finder, earlier, &mut steps);
        if widened.is_err() {
            self.breadth = without_focus;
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
