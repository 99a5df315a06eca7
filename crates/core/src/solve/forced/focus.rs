//! Narrows a search to the fours that can matter, without changing its answer.
//!
//! The focus is a set of points where the attacker may play. It starts with those that a *finish*
//! needs: two chains that make fours with one stone, a chain whose block could be a foul, or a four
//! on the frontier of [`Chains`]. It is closed: with a point, it holds all the attacker's stones of
//! every chain that ends there.
//!
//! Take any real win and drop its fours outside the focus, with their blocks. By the invariant of
//! [`Chains`], every move that is left still makes its four, and the finish is still there. So the
//! rest is a win that is no longer, unless something hinders it that a dropped stone had removed:
//!
//! - a four of the defender, which a stone in its gap or a sixth stone would have spoilt;
//! - a foul of the attacker, or a block that is no foul after all;
//! - where six in a row win under caro, a block at a far end, which the attacker could have taken.
//!
//! A search within the focus meets the first such hindrance, and *watches* the points that it
//! hangs on. If that search fails, every chain that puts a stone on a watched point joins the focus
//! and it runs again. When none is left to join, no stone can have been dropped from such a point,
//! so there is no win.
//!
//! To refute a win under the caro rules the defender needs only some answers, not all. It blocks a
//! four in focus as the search did, and a dropped one, which is not on the frontier, with a block
//! that is sure to stop it. All of these have held, so the invariant covers every such line. The
//! chains are listed again when a new block has held. That moves the frontier on, and the points that
//! only led to it leave the focus.

use super::chains::{Chains, FourChain, Steps, TooManyChains};
use super::foul_shapes::foul_points;
use super::held::HeldBlocks;
use super::spans::SpanFinder;
use super::spot::{Spot, SpotSet, spots_along};
use crate::game::Colour;
use crate::solve::referee::DIRECTIONS;
use crate::solve::referee::lines::{LineWords, RowCol};

/// Judging one stone reads this far along each of its lines.
pub(super) const JUDGE_REACH: usize = 5;

/// What looking for foul shapes round one point costs, in comparisons of chains.
const STEPS_FOR_SHAPES: usize = 32;

/// What becomes of the points of a focus that new chains no longer call for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Earlier {
    Stay,
    MayGo,
}

pub(super) struct Focus {
    chains: Chains,
    /// The position that the chains start from.
    board: LineWords,
    attacker: Colour,
    /// How many blocks had held when the chains were listed, if they were.
    listed_with: Option<usize>,
    /// Where the attacker may play.
    points: SpotSet,
    /// The watched points: where a stone of the attacker could matter, and where a block could.
    watched_attacks: SpotSet,
    watched_blocks: SpotSet,
}

impl Focus {
    pub(super) fn new() -> Self {
        let none = SpotSet::default();
        Self {
            chains: Chains::new(),
            board: LineWords::new(0),
            attacker: Colour::Black,
            listed_with: None,
            points: none,
            watched_attacks: none,
            watched_blocks: none,
        }
    }

    #[inline(always)]
    pub(super) fn holds(&self, stone: Spot) -> bool {
        self.points.contains(stone)
    }

    #[inline(always)]
    pub(super) fn held(&mut self) -> &mut HeldBlocks {
        &mut self.chains.held
    }

    /// Starts afresh on a board.
    pub(super) fn aim(
        &mut self,
        finder: &SpanFinder,
        board: &LineWords,
        attacker: Colour,
        steps: &mut Steps,
    ) -> Result<(), TooManyChains> {
        self.board.clone_from(board);
        self.attacker = attacker;
        self.points = SpotSet::default();
        self.watched_attacks = SpotSet::default();
        self.watched_blocks = SpotSet::default();
        self.listed_with = None;
        self.widen(finder, Earlier::MayGo, steps).map(drop)
    }

    fn find_finishes(
        &mut self,
        finder: &SpanFinder,
        steps: &mut Steps,
    ) -> Result<(), TooManyChains> {
        self.chains.list(finder, &self.board, self.attacker, steps)?;
        let defender = self.attacker.opponent();
        let must_be_straight = finder.rule.bans_double_four_and_overline(self.attacker);
        for index in 0..self.chains.all.len() {
            let chain = &self.chains.all[index];
            let mut spent = 0;
            if !self.watched_attacks.contains(chain.stone) {
                let mut others = self.chains.with_stone(chain.stone);
                spent += others.len();
                if others.any(|other| make_two_gaps(chain, other, must_be_straight)) {
                    self.watched_attacks.insert(chain.stone);
                }
            }
            if finder.rule.has_fouls(defender) {
                let (points, compared) =
                    foul_points(&self.chains, chain, &self.board, defender, finder.rule);
                spent += STEPS_FOR_SHAPES + compared;
                if let Some(points) = points {
                    self.watched_attacks.insert(chain.stone);
                    self.watched_blocks.insert_all(&points);
                }
            }
            steps.spend(spent)?;
        }
        Ok(())
    }

    /// Takes in the chains that touch a watched point, and those of new blocks. Returns whether that added a point.
    pub(super) fn widen(
        &mut self,
        finder: &SpanFinder,
        earlier: Earlier,
        steps: &mut Steps,
    ) -> Result<bool, TooManyChains> {
        let at_first = self.points;
        let held = Some(self.chains.held.count());
        if self.listed_with != held {
            self.find_finishes(finder, steps)?;
            self.listed_with = held;
            if earlier == Earlier::MayGo {
                self.points = SpotSet::default();
            }
            self.points.insert_all(&self.chains.frontier);
        }
        loop {
            let before = self.points;
            for chain in &self.chains.all {
                if self.points.contains(chain.stone)
                    || self.watched_attacks.contains(chain.stone)
                    || self.watched_blocks.contains(chain.block)
                {
                    self.points.insert_all(&chain.added.attacks);
                }
            }
            if self.points == before {
                return Ok(!self.points.is_within(&at_first));
            }
        }
    }

    /// Watches the points that would spoil the fours of `colour` on these lines.
    pub(super) fn watch_fours(
        &mut self,
        finder: &SpanFinder,
        board: &LineWords,
        lines: impl IntoIterator<Item = usize>,
        colour: Colour,
    ) {
        let (own, opposing) = if colour == self.attacker {
            (&mut self.watched_attacks, &mut self.watched_blocks)
        } else {
            (&mut self.watched_blocks, &mut self.watched_attacks)
        };
        for four in
            lines.into_iter().flat_map(|line| finder.spans_with_gaps(board, line, colour, 1))
        {
            // A stone of its own in the gap can only have come after a sixth.
            opposing.insert(four.gaps()[0]);
            four.sixth_points().for_each(|end| own.insert(end));
            if finder.rule.ends_matter() {
                four.empty_ends().for_each(|end| opposing.insert(end));
            }
        }
    }

    /// Watches a point that blocked a four at an end of its span.
    pub(super) fn watch_far_end(&mut self, end: Spot) {
        self.watched_attacks.insert(end);
    }

    /// Watches all that the judgement of a stone on `point` can hang on.
    pub(super) fn watch_around(&mut self, point: RowCol, size: usize) {
        for direction in DIRECTIONS {
            for (_, spot) in spots_along(point, direction, JUDGE_REACH, size) {
                self.watched_attacks.insert(spot);
                self.watched_blocks.insert(spot);
            }
        }
    }
}

/// Whether two chains with the same stone could make their fours at once, in different gaps.
fn make_two_gaps(one: &FourChain, other: &FourChain, must_be_straight: bool) -> bool {
    let is_straight = || {
        let ((row, col), (other_row, other_col)) = (one.gap.point(), other.gap.point());
        matches!((row.abs_diff(other_row), col.abs_diff(other_col)), (0 | 5, 0 | 5))
    };
    !one.added.holds(other.gap)
        && !other.added.holds(one.gap)
        && (!must_be_straight || is_straight())
        && one.added.agrees_with(&other.added)
}
