//! Forced wins: the shortest by continuous fours (VCF), or one by threats too (VCT).
//!
//! The side to move is the *attacker*. It has a forced win if it can make a winning row while each
//! of its earlier moves is legal, leaves it a point that wins at once, and leaves the defender
//! none. It must beat every legal answer that takes all such points away. There is at most one,
//! except under the caro rules, where a stone at the far end of a row may also defend.
//! [`GameSearch::with_threes`] lets it make weaker threats too.
//!
//! Answers are exact. They depend on the position and the budget of nodes alone.

mod budget;
mod chains;
mod finding;
mod focus;
mod foul_shapes;
mod game;
mod held;
mod proof;
pub mod reference;
mod refuted;
mod search;
mod shortest;
mod spans;
mod spot;
#[cfg(test)]
mod tests;
mod threes;
mod workspace;

pub use finding::{Finding, Kind, Prospect};
pub use game::{GameSearch, MOST_DEPTH};
pub use proof::{MOST_PROOF_MOVES, Proof};

use crate::Result;
use crate::game::{Move, Rule};

/// A budget for one position that takes a few seconds to use up. Of 156,000 positions from real
/// games, none needed a hundredth of it for fours.
pub const DEFAULT_NODES: u64 = 5_000_000;

/// The usual depth for [`GameSearch::with_threes`].
pub const DEFAULT_DEPTH: usize = 20;

/// Searches a game's last position that is not yet decided, visiting at most `nodes` others.
///
/// ```
/// # use gridmill_core as gridmill;
/// use gridmill::forced::{DEFAULT_NODES, shortest};
/// use gridmill::game::{Colour, Move, Rule};
///
/// // Black has three in a row with room on both sides, and white has played in the corners.
/// let points = [(7, 6), (0, 0), (7, 7), (0, 14), (7, 8), (14, 0)];
/// let moves = points.map(|(row, col)| Move::new(row, col));
/// let finding = shortest(&moves, Rule::Renju, 15, DEFAULT_NODES)?;
/// assert_eq!((finding.ply, finding.attacker), (6, Colour::Black));
/// assert_eq!((finding.length(), finding.line().len()), (2, 1));
/// # Ok::<(), gridmill::Error>(())
/// ```
///
/// # Errors
///
/// As for [`replay`](crate::omok::replay).
pub fn shortest(moves: &[Move], rule: Rule, size: usize, nodes: u64) -> Result<Finding> {
    GameSearch::new(moves, 0, rule, size, nodes)?.last()
}

/// Searches every undecided position of a game, each with its own budget of `nodes`, and lists in
/// order all but those with [`Prospect::NoWin`]. Finding [`kept`](Finding::kept) has that budget again.
///
/// # Errors
///
/// As for [`replay`](crate::omok::replay).
pub fn every_ply(moves: &[Move], rule: Rule, size: usize, nodes: u64) -> Result<Vec<Finding>> {
    let game = GameSearch::new(moves, 0, rule, size, nodes)?;
    game.list(game.plies())
}
