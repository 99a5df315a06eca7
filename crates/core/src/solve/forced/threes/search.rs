//! The depth-first proof-number search.
//!
//! Each position has an [`Effort`]. The side to move needs only one move to succeed, so its own
//! number is the least of its moves', and the other side's is their sum. The search stays in the
//! most promising move until another looks twice as good, since each return costs a node.

use super::state::{Branch, Duty, Node, Search, Try};
use super::table::{ENDLESS, Effort};
use crate::solve::forced::budget::Halted;
use crate::solve::forced::spot::Spot;

/// Limits that only a settled position reaches.
pub(super) const UNTIL_SETTLED: Effort = Effort { proof: ENDLESS, disproof: ENDLESS, length: 0 };

impl Search<'_> {
    /// Searches a position with the attacker to move, until a number reaches its limit.
    pub(super) fn attack(
        &mut self,
        node: Node,
        duty: Duty,
        limit: Effort,
    ) -> Result<Effort, Halted> {
        let known = self.table.get(node.key);
        if let Some(effort) = known.filter(|effort| effort.is_settled()) {
            return Ok(effort);
        }
        self.budget.count(1)?;
        let effort = if self.list_attacks(duty, node.left > 2)?.is_some() {
            Effort::won(2)
        } else {
            self.explore::<true>(node, known.is_some(), limit)?
        };
        self.table.put(node.key, effort);
        Ok(effort)
    }

    /// As [`Self::attack`], after a move of the attacker that makes no four.
    fn defend(&mut self, node: Node, limit: Effort) -> Result<Effort, Halted> {
        let known = self.table.get(node.key);
        if let Some(effort) = known.filter(|effort| effort.is_settled()) {
            return Ok(effort);
        }
        self.budget.count(1)?;
        let effort = if self.list_defences()? {
            self.explore::<false>(node, true, limit)?
        } else {
            Effort::FAILED
        };
        self.table.put(node.key, effort);
        Ok(effort)
    }

    /// Searches the moves in `self.tries`. Unless the position `was_seen`, they hardly can have been.
    #[inline(always)]
    fn explore<const ATTACKS: bool>(
        &mut self,
        node: Node,
        was_seen: bool,
        limit: Effort,
    ) -> Result<Effort, Halted> {
        let first = self.branches.len();
        for at in 0..self.tries.len() {
            let next = self.tries[at];
            let known = was_seen.then(|| self.recall::<ATTACKS>(node, next)).flatten();
            let effort = known.unwrap_or_else(|| match ATTACKS {
                true => self.guess_attack(node, next),
                false => self.guess_defence(node, next),
            });
            self.branches.push(Branch { next, effort });
        }
        let (own_limit, other_limit) = sides::<ATTACKS>(limit);
        let effort = loop {
            let branches = &self.branches[first..];
            let Ranking { best, own, second, other } = rank::<ATTACKS>(branches);
            if own >= own_limit || other >= other_limit || own == 0 {
                break match (ATTACKS, own, other) {
                    (true, 0, _) => self.win_by(node, branches[best])?,
                    (false, _, 0) => {
                        Effort::won(branches.iter().map(|it| it.effort.length).fold(2, u8::max))
                    }
                    (true, _, 0) | (false, 0, _) => Effort::FAILED,
                    _ => effort_of::<ATTACKS>(own, other),
                };
            }
            let Branch { next, effort } = branches[best];
            let limit = effort_of::<ATTACKS>(
                own_limit.min(2 * second + 1),
                if other_limit == ENDLESS {
                    ENDLESS
                } else {
                    sides::<ATTACKS>(effort).1 + (other_limit - other)
                },
            );
            self.branches[first + best].effort = match ATTACKS {
                true => self.try_attack(node, next, limit)?,
                false => self.try_defence(node, next.stone, limit)?,
            };
        };
        self.branches.truncate(first);
        Ok(effort)
    }

    #[inline(always)]
    fn recall<const ATTACKS: bool>(&self, node: Node, next: Try) -> Option<Effort> {
        let key = match ATTACKS {
            true => self.after_attack(node, next).key,
            false => self.stone_keys.with(node.key, next.stone, self.defender()),
        };
        self.table.get(key)
    }

    fn win_by(&mut self, node: Node, Branch { next, effort }: Branch) -> Result<Effort, Halted> {
        self.table.note_win(node.key, effort.length + 1, next.stone)?;
        self.has_won.insert(next.stone);
        Ok(Effort::won(effort.length + 1))
    }

    #[inline(always)]
    pub(super) fn after_attack(&self, node: Node, next: Try) -> Node {
        let mut key = self.stone_keys.with(node.key, next.stone, self.attacker);
        if next.block != Spot::NONE {
            key = self.stone_keys.with(key, next.block, self.defender());
        }
        Node { key, left: node.left - 1, last: next.stone }
    }

    /// Searches a threat, or a four and its block. The length does not count this move.
    #[inline(always)]
    pub(super) fn try_attack(
        &mut self,
        node: Node,
        next: Try,
        limit: Effort,
    ) -> Result<Effort, Halted> {
        let node = self.after_attack(node, next);
        let undo = self.board.play(next.stone, self.attacker);
        let effort = if next.block == Spot::NONE {
            self.defend(node, limit)
        } else {
            self.answer(node, next.block, limit)
        };
        self.board.take_back(next.stone, self.attacker, &undo);
        effort
    }

    #[inline(always)]
    fn try_defence(&mut self, node: Node, stone: Spot, limit: Effort) -> Result<Effort, Halted> {
        let key = self.stone_keys.with(node.key, stone, self.defender());
        self.answer(Node { key, ..node }, stone, limit)
    }

    /// Plays a stone of the defender, which the node's key already has, and searches on.
    fn answer(&mut self, node: Node, stone: Spot, limit: Effort) -> Result<Effort, Halted> {
        let undo = self.board.play(stone, self.defender());
        let effort = self.attack(node, self.duty(&stone.lines()), limit);
        self.board.take_back(stone, self.defender(), &undo);
        effort
    }
}

/// The moves of a position, as the side to move sees them.
struct Ranking {
    best: usize,
    /// Its effort to succeed by the best move, and by the next best.
    own: u32,
    second: u32,
    /// The other side's effort to beat them all. It is endless only if one cannot be beaten.
    other: u32,
}

#[inline(always)]
fn rank<const ATTACKS: bool>(branches: &[Branch]) -> Ranking {
    // The effort above an index, so that one comparison finds both. There are at most 1,024 moves.
    const INDEX_BITS: u32 = 10;
    let (mut best, mut second) = (u32::MAX, u32::MAX);
    let mut sum = 0;
    for (index, branch) in branches.iter().enumerate() {
        let (own, other) = sides::<ATTACKS>(branch.effort);
        let ranked = own << INDEX_BITS | index as u32;
        second = second.min(best.max(ranked));
        best = best.min(ranked);
        sum += other;
    }
    let own = best >> INDEX_BITS;
    Ranking {
        best: best as usize % (1 << INDEX_BITS),
        own,
        second: second >> INDEX_BITS,
        other: if own == 0 { ENDLESS } else { sum.min(ENDLESS - 1) },
    }
}

/// The number of the side to move, and then the other side's.
#[inline(always)]
fn sides<const ATTACKS: bool>(effort: Effort) -> (u32, u32) {
    if ATTACKS { (effort.proof, effort.disproof) } else { (effort.disproof, effort.proof) }
}

#[inline(always)]
fn effort_of<const ATTACKS: bool>(own: u32, other: u32) -> Effort {
    let (proof, disproof) = if ATTACKS { (own, other) } else { (other, own) };
    Effort { proof, disproof, length: 0 }
}
