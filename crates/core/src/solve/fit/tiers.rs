//! The blocks that tiers give, in order, found as they are asked for.
//!
//! A few tiers are open at once, and each pauses when it has a block ready. Where blocks are rare
//! the tiers so run in parallel, and where they abound no more than a block each piles up.

use std::collections::VecDeque;
use std::sync::Arc;

use super::plan::Plan;
use super::scan::TierScan;
use crate::solve::regions::Tier;
use crate::support::parallel::map_each;

/// What makes blocks of the rows of one tier.
pub(super) trait TierReader: Send {
    type Block: Send;

    /// Scans on until a block is full, or else takes `scan` at the tier's end.
    fn read(&mut self, plan: &Plan<'_>, scan: &mut Option<TierScan>) -> Option<Self::Block>;
}

pub(super) struct Blocks<'a, R: TierReader> {
    pub(super) plan: Arc<Plan<'a>>,
    waiting: VecDeque<(Tier, R)>,
    open: VecDeque<OpenTier<R>>,
}

struct OpenTier<R: TierReader> {
    /// Nothing once it has ended.
    scan: Option<TierScan>,
    reader: R,
    ready: Option<R::Block>,
}

impl<'a, R: TierReader> Blocks<'a, R> {
    pub(super) fn new(plan: Arc<Plan<'a>>, waiting: VecDeque<(Tier, R)>) -> Self {
        Self { plan, waiting, open: VecDeque::new() }
    }

    /// Opens the next tier if none is open, and more for idle threads.
    fn open_tiers(&mut self) {
        while let Some((tier, reader)) = self.waiting.pop_front_if(|(tier, _)| {
            self.open.is_empty()
                || self.plan.is_worth_sharing(tier)
                    && self.open.len() < rayon::current_num_threads()
        }) {
            let scan = Some(TierScan::new(&self.plan, &tier));
            self.open.push_back(OpenTier { scan, reader, ready: None });
        }
    }
}

impl<R: TierReader> Iterator for Blocks<'_, R> {
    type Item = R::Block;

    fn next(&mut self) -> Option<R::Block> {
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
            let read =
                |tier: &mut OpenTier<R>| tier.ready = tier.reader.read(&self.plan, &mut tier.scan);
            let is_idle = |tier: &&mut OpenTier<R>| tier.ready.is_none() && tier.scan.is_some();
            let mut idle: Vec<_> = self.open.iter_mut().filter(is_idle).collect();
            match &mut idle[..] {
                [] => break,
                [only] => read(only),
                _ => _ = map_each(idle, read),
            }
        }
        None
    }
}
