//! A generated game, with the answers that its plan fixes.

use gridmill_core::game::Move;
use gridmill_core::solve::referee::{Reason, Verdict};

pub(in crate::generate) struct Planned {
    pub(in crate::generate) moves: Vec<Move>,
    pub(in crate::generate) verdict: Verdict,
    /// The length of the shortest forced win in the last undecided position, if the plan fixes it.
    pub(in crate::generate) forced_length: Option<usize>,
}

impl Planned {
    pub(super) fn ending_in(verdict: Verdict, moves: Vec<Move>) -> Self {
        Self { moves, verdict, forced_length: (verdict.reason == Reason::Five).then_some(1) }
    }
}
