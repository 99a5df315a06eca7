//! A forced win as a tree of variations.

use super::budget::Halted;
use crate::game::Move;

/// The most moves that a [`Proof`] may have.
pub const MOST_PROOF_MOVES: usize = 1 << 20;

/// The attacker's move, the defender's replies to it, the attacker's move after each, and so on.
///
/// Every variation ends in a four that cannot be blocked, or is a five alone. Such a four also
/// beats any legal reply that is not listed, unless a five does. The first variation is the
/// finding's [`line`](super::Finding::line).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Proof {
    moves: Vec<(u16, Move)>,
}

impl Proof {
    /// Every move, depth first, with the number of moves before it in its variation. A move follows
    /// the nearest earlier one whose number is one less.
    pub fn moves(&self) -> impl ExactSizeIterator<Item = (usize, Move)> {
        self.moves.iter().map(|&(ply, next)| (ply.into(), next))
    }

    pub(super) fn push(&mut self, ply: usize, next: Move) -> Result<(), Halted> {
        if self.moves.len() == MOST_PROOF_MOVES {
            return Err(Halted);
        }
        self.moves.push((ply as u16, next));
        Ok(())
    }
}
