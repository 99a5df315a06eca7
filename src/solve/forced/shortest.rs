//! What is asked of one position: the shortest win, its line, and whether a move kept a win.

use super::Prospect;
use super::search::{ANY_LENGTH, Attack, Halted, NEVER};
use super::spans::{Spot, Threat};
use crate::game::{Colour, Move};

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

    /// Most positions have no win, which one pass without a limit shows. Only then is it worth
    /// raising a limit step by step.
    fn least_length(&mut self) -> Result<u16, Halted> {
        let some_length = self.search(ANY_LENGTH)?;
        let mut least = 2;
        while least < some_length && some_length != NEVER {
            let length = self.search(least)?;
            if length <= least {
                return Ok(length);
            }
            least = length;
        }
        Ok(some_length)
    }

    /// A line of the shortest win, which has this length, against the most stubborn defence.
    fn line(&mut self, length: u16) -> Result<Vec<Move>, Halted> {
        let defender = self.attacker.opponent();
        let mut line = Vec::new();
        for left in (2..=length).rev() {
            let found = self.search(left)?;
            debug_assert_eq!(found, left);
            let four = self.winning_four;
            self.toggle(four.stone, self.attacker);
            line.push(four.stone);
            let mut defences = four.defences.iter();
            let Some(mut defence) = defences.next() else { break };
            if let Some(other) = defences.next()
                && left > 3
                && self.loses_within(defence, left - 2)?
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
            if !self.is_foul(defence, defender)? && !self.loses_within(defence, ANY_LENGTH)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn loses_within(&mut self, defence: Spot, limit: u16) -> Result<bool, Halted> {
        self.toggle(defence, self.attacker.opponent());
        let length = self.search(limit)?;
        self.toggle(defence, self.attacker.opponent());
        Ok(length <= limit)
    }

    fn threat(&self, colour: Colour) -> Option<Threat> {
        let finder = &self.space.finder;
        finder.threat(&self.board, &finder.long_lines, colour)
    }
}
