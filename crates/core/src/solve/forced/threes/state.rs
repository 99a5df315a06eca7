//! What the steps of one search for threats share.

use super::board::Board;
use super::table::{Effort, Table};
use crate::game::Colour;
use crate::solve::forced::budget::Budget;
use crate::solve::forced::refuted::{StoneKeys, StonesKey};
use crate::solve::forced::spans::SpanFinder;
use crate::solve::forced::spot::{Spot, SpotSet};
use crate::solve::referee::lines::{LineWords, RowCol};

/// A stone with which the attacker would make a four, legal or not.
#[derive(Clone, Copy)]
pub(super) struct Four {
    pub(super) stone: Spot,
    /// The one point that would then make five, or [`Spot::NONE`] if there are several.
    pub(super) gap: Spot,
}

/// What the defender's fours ask of the attacker.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Duty {
    Nothing,
    Block(Spot),
    /// They have two gaps.
    Impossible,
}

/// A move to search.
#[derive(Clone, Copy)]
pub(super) struct Try {
    pub(super) stone: Spot,
    /// For an attacker's four, the block that must follow. Else [`Spot::NONE`].
    pub(super) block: Spot,
}

impl Try {
    #[inline(always)]
    pub(super) fn alone(stone: Spot) -> Self {
        Self { stone, block: Spot::NONE }
    }
}

/// A position, as it is reached.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) key: StonesKey,
    /// How many more moves the attacker may make. At least 2.
    pub(super) left: u8,
    /// The attacker's last stone, or [`Spot::NONE`].
    pub(super) last: Spot,
}

/// A move of a position on the path, and the effort of that position if it is played.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub(super) next: Try,
    pub(super) effort: Effort,
}

/// The search of one position, in which the attacker has no five to make.
pub(in crate::solve::forced) struct Search<'a> {
    pub(super) board: Board<'a>,
    pub(super) attacker: Colour,
    pub(super) depth: u8,
    pub(in crate::solve::forced) budget: Budget<'a>,
    pub(super) table: &'a mut Table,
    pub(super) stone_keys: StoneKeys,
    /// The moves of each position on the path from the first.
    pub(super) branches: Vec<Branch>,
    /// The attacker's stones that have won some position.
    pub(super) has_won: SpotSet,
    /// Lists for the position at hand, kept so that none allocates: its moves, the attacker's fours,
    /// the finishes that rest on a judgement, and the hinges of the last judgements.
    pub(super) tries: Vec<Try>,
    pub(super) fours: Vec<Four>,
    pub(super) hinged: Vec<Four>,
    pub(super) hinges: Vec<RowCol>,
}

impl<'a> Search<'a> {
    pub(in crate::solve::forced) fn new(
        finder: &'a SpanFinder,
        table: &'a mut Table,
        words: &LineWords,
        attacker: Colour,
        depth: u8,
        budget: Budget<'a>,
    ) -> Self {
        table.restart();
        Self {
            board: Board::new(finder, words),
            attacker,
            depth,
            budget,
            table,
            stone_keys: StoneKeys::new(),
            branches: Vec::new(),
            has_won: SpotSet::default(),
            tries: Vec::new(),
            fours: Vec::new(),
            hinged: Vec::new(),
            hinges: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn defender(&self) -> Colour {
        self.attacker.opponent()
    }
}
