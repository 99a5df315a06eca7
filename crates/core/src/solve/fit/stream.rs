//! Places in order, found as they are asked for.
//!
//! A few tiers are open at once, and each pauses when it has a block ready. Where places are rare
//! the tiers so run in parallel, and where they abound no more than a block each piles up.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;

use super::PlacementBlock;
use super::plan::Plan;
use super::sample::Picks;
use super::scan::TierScan;
use crate::solve::regions::Tier;

/// Blocks of places, in order. Pulling one may run on the current rayon pool; between pulls
/// nothing runs.
pub struct PlacementStream<'a> {
    plan: Arc<Plan<'a>>,
    /// Each with its choice of places, if not all are wanted.
    waiting: VecDeque<(Tier, Option<Picks>)>,
    open: VecDeque<OpenTier>,
}

struct OpenTier {
    /// Nothing once it has ended.
    scan: Option<TierScan>,
    picks: Option<Picks>,
    ready: Option<PlacementBlock>,
}

impl OpenTier {
    /// Scans on until a block is ready or the tier ends.
    fn prepare(&mut self, plan: &Plan<'_>) {
        if self.ready.is_some() {
            return;
        }
        let mut block = PlacementBlock::new(plan);
        while block.len() < plan.budget.block_places
            && let Some(scan) = &mut self.scan
        {
            let is_spent = self.picks.as_ref().is_some_and(Picks::is_spent);
            match if is_spent { None } else { scan.advance(plan) } {
                Some(top) => add_row(scan, top, self.picks.as_mut(), &mut block),
                None => self.scan = None,
            }
        }
        self.ready = Some(block).filter(|block| !block.is_empty());
    }
}

fn add_row(scan: &TierScan, top: usize, mut picks: Option<&mut Picks>, block: &mut PlacementBlock) {
    if picks.as_mut().is_some_and(|picks| picks.skip(scan.count())) {
        return;
    }
    for span in &scan.spans {
        for word in span.words(top) {
            let word = picks.as_mut().map_or(word, |picks| picks.filter(word));
            if word.bits != [0, 0] {
                block.push(word, span);
            }
        }
    }
}

impl<'a> PlacementStream<'a> {
    pub(super) fn new(plan: Arc<Plan<'a>>, waiting: VecDeque<(Tier, Option<Picks>)>) -> Self {
        Self { plan, waiting, open: VecDeque::new() }
    }

    /// Opens the next tier if none is open, and more for idle threads.
    fn open_tiers(&mut self) {
        while let Some((tier, picks)) = self.waiting.pop_front_if(|(tier, _)| {
            self.open.is_empty()
                || self.plan.is_worth_sharing(tier)
                    && self.open.len() < rayon::current_num_threads()
        }) {
            let scan = Some(TierScan::new(&self.plan, &tier));
            self.open.push_back(OpenTier { scan, picks, ready: None });
        }
    }
}

impl Iterator for PlacementStream<'_> {
    type Item = PlacementBlock;

    fn next(&mut self) -> Option<PlacementBlock> {
        while !self.plan.grid.stopped() {
            if let Some(first) = self.open.front_mut() {
                if first.ready.is_some() {
                    return first.ready.take();
                }
                if first.scan.is_none() {
                    self.open.pop_front();
                    continue;
                }
            }
            self.open_tiers();
            let is_idle = |tier: &&mut OpenTier| tier.ready.is_none() && tier.scan.is_some();
            let mut idle: Vec<_> = self.open.iter_mut().filter(is_idle).collect();
            match &mut idle[..] {
                [] => break,
                [only] => only.prepare(&self.plan),
                several => several.par_iter_mut().for_each(|tier| tier.prepare(&self.plan)),
            }
        }
        None
    }
}

impl fmt::Debug for PlacementStream<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PlacementStream({:?})", self.plan.grid)
    }
}
