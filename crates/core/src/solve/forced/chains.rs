//! Lists every four that could ever be made, each with the earlier fours that it needs.
//!
//! This is a simpler game, in which nothing is a foul, the defender's fours do not count, and each
//! four is blocked in its gap. Fours that do not need one another are never combined, so the list
//! grows with their sum, where the real search grows with their product.
//!
//! Under the caro rules that game has far too many fours that the real one never gets to. There a
//! four has only the blocks that have *held* against its stone in the search. If none of them is
//! sure to stop it, it is on the *frontier*.
//!
//! **Invariant.** For each four of any real line with such blocks, the list has a chain with that
//! stone and gap for each such block, all of whose earlier stones the line has played by then. By
//! induction: the other stones of its span have such chains, and when the last of these is extended
//! it is joined with the rest. A chain is left out only for one that needs a subset of its stones.
//! If the four is on the frontier, so are its stone and the attacker's stones that it needs.

use std::iter;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::held::HeldBlocks;
use super::spans::{Span, SpanFinder};
use super::spot::{Spot, SpotSet};
use crate::game::Colour;
use crate::solve::referee::lines::{LineWords, places};

/// About 4 MiB of them.
const MOST_CHAINS: usize = 1 << 14;

/// The stones that some fours and their blocks add to the board.
#[derive(Clone, Copy, Default)]
pub(super) struct Added {
    pub(super) attacks: SpotSet,
    pub(super) blocks: SpotSet,
}

impl Added {
    pub(super) fn holds(&self, spot: Spot) -> bool {
        self.attacks.contains(spot) || self.blocks.contains(spot)
    }

    /// Whether no point would hold both colours.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        !self.attacks.meets(&other.blocks) && !self.blocks.meets(&other.attacks)
    }

    fn is_within(&self, other: &Self) -> bool {
        self.attacks.is_within(&other.attacks) && self.blocks.is_within(&other.blocks)
    }
}

/// A four, and one way to get to it.
pub(super) struct FourChain {
    pub(super) stone: Spot,
    pub(super) gap: Spot,
    pub(super) block: Spot,
    /// With this stone and its block.
    pub(super) added: Added,
}

/// The listing ran out of steps or room, or was told to stop.
pub(super) struct TooManyChains;

/// How many more comparisons of chains may be made.
pub(super) struct Steps<'a> {
    pub(super) left: u64,
    pub(super) stop: Option<&'a AtomicBool>,
}

impl Steps<'_> {
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), TooManyChains> {
        self.left = self.left.saturating_sub(steps as u64);
        let is_stopped = self.stop.is_some_and(|stop| stop.load(Relaxed));
        if self.left == 0 || is_stopped { Err(TooManyChains) } else { Ok(()) }
    }
}

pub(super) struct Chains {
    pub(super) all: Vec<FourChain>,
    /// By spot, the rising indices of the chains with that stone, and with that gap.
    by_stone: Vec<Vec<usize>>,
    by_gap: Vec<Vec<usize>>,
    /// Under the caro rules, the only blocks that chains have.
    pub(super) held: HeldBlocks,
    ends_matter: bool,
    /// The attacker's stones of each four that no block in `held` is sure to stop, with those that it needs.
    pub(super) frontier: SpotSet,
}

/// A four that a span would give if its other gaps were filled.
struct Prospective<'a> {
    span: &'a Span,
    /// Either is the stone, and the other the gap.
    pair: [Spot; 2],
    /// The chain being extended. Only earlier ones join it, so that each set is tried once.
    latest: usize,
}

impl Chains {
    pub(super) fn new() -> Self {
        let by_spot = vec![Vec::new(); Spot::COUNT];
        Self {
            all: Vec::new(),
            by_stone: by_spot.clone(),
            by_gap: by_spot,
            held: HeldBlocks::new(),
            ends_matter: false,
            frontier: SpotSet::default(),
        }
    }

    pub(super) fn with_stone(&self, stone: Spot) -> impl ExactSizeIterator<Item = &FourChain> {
        self.by_stone[stone.index()].iter().map(|&index| &self.all[index])
    }

    pub(super) fn with_gap(&self, gap: Spot) -> impl ExactSizeIterator<Item = &FourChain> {
        self.by_gap[gap.index()].iter().map(|&index| &self.all[index])
    }

    /// Lists the chains of a board afresh.
    pub(super) fn list(
        &mut self,
        finder: &SpanFinder,
        board: &LineWords,
        attacker: Colour,
        steps: &mut Steps,
    ) -> Result<(), TooManyChains> {
        for chain in self.all.drain(..) {
            self.by_stone[chain.stone.index()].clear();
            self.by_gap[chain.gap.index()].clear();
        }
        self.ends_matter = finder.rule.ends_matter();
        self.frontier = SpotSet::default();
        for line in finder.survey(board, attacker).threes {
            for span in finder.spans_with_gaps(board, line, attacker, 2) {
                let pair = [span.gaps()[0], span.gaps()[1]];
                self.add_fours(&span, pair, &Added::default(), steps)?;
            }
        }
        let mut latest = 0;
        while let Some(chain) = self.all.get(latest) {
            for place in places(chain.stone.point()) {
                for span in finder.spans_through(board, place, attacker) {
                    self.extend(latest, &span, steps)?;
                }
            }
            latest += 1;
        }
        Ok(())
    }

    /// Adds the fours of a span that holds the stone of the chain `latest`.
    fn extend(
        &mut self,
        latest: usize,
        span: &Span,
        steps: &mut Steps,
    ) -> Result<(), TooManyChains> {
        steps.spend(1)?;
        let gaps = span.gaps();
        // Bit masks over the gaps: those that this chain fills, and those that no chain can.
        let mut filled = 0u32;
        let mut unfillable = 0u32;
        for (at, &gap) in gaps.iter().enumerate() {
            let added = &self.all[latest].added;
            if added.blocks.contains(gap) {
                return Ok(());
            }
            filled |= u32::from(added.attacks.contains(gap)) << at;
            unfillable |= u32::from(self.by_stone[gap.index()].is_empty()) << at;
        }
        if unfillable.count_ones() > 2 {
            return Ok(());
        }
        for second in 1..gaps.len() {
            for first in 0..second {
                let chosen = 1 << first | 1 << second;
                if filled & chosen == 0 && unfillable & !chosen == 0 {
                    let four = Prospective { span, pair: [gaps[first], gaps[second]], latest };
                    let added = self.all[latest].added;
                    self.fill(&four, &added, steps)?;
                }
            }
        }
        Ok(())
    }

    /// Joins chains to `added` in every way that fills the span but for its pair.
    fn fill(
        &mut self,
        four: &Prospective,
        added: &Added,
        steps: &mut Steps,
    ) -> Result<(), TooManyChains> {
        let is_spoilt = four.span.sixth_points().any(|end| added.attacks.contains(end));
        if is_spoilt || four.pair.iter().any(|&spot| added.holds(spot)) {
            return Ok(());
        }
        let is_open = |gap: &&Spot| !four.pair.contains(gap) && !added.attacks.contains(**gap);
        let Some(open) = four.span.gaps().iter().find(is_open) else {
            return self.add_fours(four.span, four.pair, added, steps);
        };
        let earlier = self.by_stone[open.index()].partition_point(|&index| index < four.latest);
        steps.spend(earlier)?;
        for at in 0..earlier {
            let other = &self.all[self.by_stone[open.index()][at]].added;
            if other.agrees_with(added) {
                let mut joined = *added;
                joined.attacks.insert_all(&other.attacks);
                joined.blocks.insert_all(&other.blocks);
                self.fill(four, &joined, steps)?;
            }
        }
        Ok(())
    }

    /// Adds a chain for each way to make a four of a span that lacks only this pair, and to block it.
    fn add_fours(
        &mut self,
        span: &Span,
        [a, b]: [Spot; 2],
        before: &Added,
        steps: &mut Steps,
    ) -> Result<(), TooManyChains> {
        let closed_ends = if self.ends_matter { span.closed_ends(&before.blocks) } else { 0 };
        if closed_ends == 2 {
            return Ok(());
        }
        // Where six in a row win, a stone of the attacker on the far end leaves only the gap.
        let is_far_end_sure = closed_ends == 1 && span.is_spoilt_by_sixth();
        for (stone, gap) in [(a, b), (b, a)] {
            let mut is_stopped = false;
            for block in iter::once(gap).chain(span.empty_ends()) {
                let is_listed = match self.ends_matter {
                    true => self.held.contains(stone, block) && !before.holds(block),
                    false => block == gap,
                };
                if is_listed {
                    is_stopped |= block == gap || is_far_end_sure;
                    let mut added = *before;
                    added.attacks.insert(stone);
                    added.blocks.insert(block);
                    self.add(FourChain { stone, gap, block, added }, steps)?;
                }
            }
            if !is_stopped {
                self.frontier.insert(stone);
                self.frontier.insert_all(&before.attacks);
            }
        }
        Ok(())
    }

    fn add(&mut self, chain: FourChain, steps: &mut Steps) -> Result<(), TooManyChains> {
        steps.spend(1 + self.by_stone[chain.stone.index()].len())?;
        let needs_less =
            |known: &FourChain| known.gap == chain.gap && known.added.is_within(&chain.added);
        if self.with_stone(chain.stone).any(needs_less) {
            return Ok(());
        }
        if self.all.len() == MOST_CHAINS {
            return Err(TooManyChains);
        }
        self.by_stone[chain.stone.index()].push(self.all.len());
        self.by_gap[chain.gap.index()].push(self.all.len());
        self.all.push(chain);
        Ok(())
    }
}
