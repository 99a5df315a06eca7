//! What a search reports of one position.

use crate::game::{Colour, Move};

/// Whether the attacker has a forced win.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prospect {
    /// It has one.
    #[non_exhaustive]
    Win {
        /// The attacker's moves, the five included: 1 is a five at once, 2 a straight four. By
        /// fours it is the fewest, and by threes the most that the proof found needs.
        length: usize,
        /// A line of that length, both sides in turn, up to the four that cannot be blocked,
        /// which makes `2 * length - 3` moves. For a length of 1, the five alone.
        line: Vec<Move>,
    },
    /// It has none: by fours, of any length, and by threes, within the depth.
    NoWin,
    /// The budget of nodes ran out.
    Undecided,
}

/// Which search a [`Prospect`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// The one in which every attack is a four.
    Fours,
    /// The one that allows threats too. It runs only where the other finds no win.
    Threes,
}

impl Kind {
    /// The name in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fours => "fours",
            Self::Threes => "threes",
        }
    }
}

/// What the search found in one position of a game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// How many moves had been played.
    pub ply: usize,
    /// The side to move.
    pub attacker: Colour,
    /// Whether it has a forced win.
    pub prospect: Prospect,
    /// The search that says so.
    pub kind: Kind,
    /// The move played next, unless the record ends here.
    pub played: Option<Move>,
    /// From [`every_ply`](super::every_ply), whether the move played next won or began some forced
    /// win that this kind of search allows, shortest or not. It is unknown if the record ends here or the nodes run out.
    pub kept: Option<bool>,
    /// The nodes spent on the prospect. Another release may need another number.
    pub nodes: u64,
}

impl Finding {
    /// The length as tables give it: 0 without a win, and -1 if undecided.
    pub fn length(&self) -> i64 {
        match self.prospect {
            Prospect::Win { length, .. } => length as i64,
            Prospect::NoWin => 0,
            Prospect::Undecided => -1,
        }
    }

    /// The line of the win, or no moves.
    pub fn line(&self) -> &[Move] {
        match &self.prospect {
            Prospect::Win { line, .. } => line,
            Prospect::NoWin | Prospect::Undecided => &[],
        }
    }
}
