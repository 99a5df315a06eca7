//! Places in order, found as they are asked for.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use super::PlacementBlock;
use super::plan::Plan;
use super::sample::Picks;
use super::scan::TierScan;
use super::tiers::{Blocks, TierReader};
use crate::solve::regions::Tier;

/// Blocks of places, in order. Pulling one may run on the current rayon pool; between pulls
/// nothing runs.
pub struct PlacementStream<'a>(Blocks<'a, Option<Picks>>);

/// A tier's choice of places, if not all are wanted.
impl TierReader for Option<Picks> {
    type Block = PlacementBlock;

    fn read(&mut self, plan: &Plan<'_>, scan: &mut Option<TierScan>) -> Option<PlacementBlock> {
        let mut block = PlacementBlock::new(plan);
        while block.len() < plan.budget.block_places
            && let Some(rows) = scan
        {
            let is_spent = self.as_ref().is_some_and(Picks::is_spent);
            match if is_spent { None } else { rows.advance(plan) } {
                Some(top) => add_row(rows, top, self.as_mut(), &mut block),
                None => *scan = None,
            }
        }
        Some(block).filter(|block| !block.is_empty())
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
        Self(Blocks::new(plan, waiting))
    }
}

impl Iterator for PlacementStream<'_> {
    type Item = PlacementBlock;

    fn next(&mut self) -> Option<PlacementBlock> {
        self.0.next()
    }
}

impl fmt::Debug for PlacementStream<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PlacementStream({:?})", self.0.plan.grid)
    }
}
