//! A uniform choice of places, by their ranks in row-major order.
//!
//! One pass counts the places of each tier. Ranks are then drawn from the seed and the total
//! alone, and a second pass scans only the tiers that hold one.

use std::collections::VecDeque;

use super::plan::Plan;
use super::scan::PlaceWord;
use crate::solve::regions::Tier;
use crate::support::random::{Random, distinct_below};

/// Which places of one tier are chosen.
pub(super) struct Picks {
    /// Those that are still to come, in order.
    ranks: VecDeque<u64>,
    /// Whether the places with these ranks are the chosen ones, or the only ones left out.
    are_chosen: bool,
    /// The rank of the next place.
    next: u64,
}

impl Picks {
    /// Whether no more places of the tier are chosen.
    pub(super) fn is_spent(&self) -> bool {
        self.are_chosen && self.ranks.is_empty()
    }

    /// Passes the next `count` places if none of them is chosen, and tells whether it did.
    pub(super) fn skip(&mut self, count: u64) -> bool {
        let is_skipped = self.are_chosen && !self.has_rank_within(count);
        if is_skipped {
            self.next += count;
        }
        is_skipped
    }

    fn has_rank_within(&self, count: u64) -> bool {
        self.ranks.front().is_some_and(|&rank| rank < self.next + count)
    }

    /// The chosen ones among the next places.
    pub(super) fn filter(&mut self, word: PlaceWord) -> PlaceWord {
        let mut bits = if self.are_chosen { [0, 0] } else { word.bits };
        let mut rest = word;
        while self.has_rank_within(rest.count())
            && let Some((bit, footprint)) = rest.pop()
        {
            if self.ranks.pop_front_if(|rank| *rank == self.next).is_some() {
                bits[footprint] ^= 1 << (63 - bit);
            }
            self.next += 1;
        }
        self.next += rest.count();
        PlaceWord { bits, ..word }
    }
}

/// The tiers that hold the chosen places, each with its share of the choice.
pub(super) fn choose(plan: &Plan<'_>, count: u64, seed: u64) -> VecDeque<(Tier, Option<Picks>)> {
    let tiers = plan.tiers_in_order();
    let counts = plan.count_each(&tiers);
    let total: u64 = counts.iter().sum();
    let (ranks, are_chosen) = draw(plan, total, count, seed);
    let mut rest = &ranks[..];
    let mut first = 0;
    let mut chosen = VecDeque::new();
    for (tier, places) in tiers.into_iter().zip(counts) {
        let (own, later) = rest.split_at(rest.partition_point(|&rank| rank < first + places));
        let picks = Picks { ranks: own.to_vec().into(), are_chosen, next: first };
        if places > 0 && !picks.is_spent() {
            chosen.push_back((tier, Some(picks)));
        }
        rest = later;
        first += places;
    }
    chosen
}

/// Chooses `count` of `total` ranks. Returns them in order and true, or else those left out and false.
pub(super) fn draw(plan: &Plan<'_>, total: u64, count: u64, seed: u64) -> (Vec<u64>, bool) {
    let count = count.min(total);
    // With the total in the seed, masks that differ draw differently even from one seed.
    let seed = Random::stream(Random::stream(seed, plan.stream).next(), total).next();
    // Drawing the smaller side keeps repeats rare.
    (distinct_below(total, count.min(total - count) as usize, seed), count <= total - count)
}
