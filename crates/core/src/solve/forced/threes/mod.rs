//! A win by continuous threats, known as a VCT.
//!
//! Each move of the attacker is legal, and wins at once, makes a four, or leaves a *threat*: were
//! the defender to pass, the attacker would have a forced win of length 2. That goes for its block
//! of a four too. The defender may play any legal move.
//!
//! Whether there is such a win within a depth is exact. The win found need not be the shortest.

mod board;
mod finishes;
mod guess;
mod moves;
pub(super) mod reference;
mod search;
mod shapes;
mod state;
mod table;
#[cfg(test)]
mod tests;
mod variations;

use super::budget::{Budget, Halted};
use super::finding::Prospect;
use super::proof::Proof;
use super::refuted::StonesKey;
use super::spot::Spot;
use crate::game::Move;
use search::UNTIL_SETTLED;
pub(super) use state::Search;
use state::{Duty, Node};
pub(super) use table::Table;
use variations::Replies;

impl Search<'_> {
    /// Some win within the depth, with the longest line of its proof.
    pub(super) fn prospect(&mut self) -> Result<Prospect, Halted> {
        let Some(length) = self.length()? else { return Ok(Prospect::NoWin) };
        let line = self.variations(Replies::Longest)?.moves().map(|(_, next)| next).collect();
        Ok(Prospect::Win { length: length.into(), line })
    }

    /// The whole proof of that win. It must have been found.
    pub(super) fn proof(&mut self) -> Result<Proof, Halted> {
        self.variations(Replies::All)
    }

    /// Whether this move begins a win within the depth. The attacker must have no finish.
    pub(super) fn keeps_win(&mut self, played: Move) -> Result<bool, Halted> {
        let (node, duty) = self.first_position();
        self.list_attacks(duty, node.left > 2)?;
        match self.tries.iter().find(|next| next.stone.to_move() == played) {
            Some(&next) => Ok(self.try_attack(node, next, UNTIL_SETTLED)?.proof == 0),
            None => Ok(false),
        }
    }

    fn length(&mut self) -> Result<Option<u8>, Halted> {
        if self.depth < 2 {
            return Ok(None);
        }
        let (node, duty) = self.first_position();
        let effort = self.attack(node, duty, UNTIL_SETTLED)?;
        Ok((effort.proof == 0).then_some(effort.length))
    }

    /// Reading the proof is no part of the search, and spends none of its nodes.
    fn variations(&mut self, replies: Replies) -> Result<Proof, Halted> {
        self.table.sort_wins();
        let reading = Budget::new(u64::MAX, self.budget.stop);
        let searching = std::mem::replace(&mut self.budget, reading);
        let (node, duty) = self.first_position();
        let mut proof = Proof::default();
        let read = self.read_proof(node, duty, 0, replies, &mut proof);
        self.budget = searching;
        read.map(|()| proof)
    }

    fn first_position(&self) -> (Node, Duty) {
        let node = Node { key: StonesKey::default(), left: self.depth, last: Spot::NONE };
        (node, self.duty(&self.board.finder.long_lines))
    }
}
