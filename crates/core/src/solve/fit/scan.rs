//! One tier, a row of places at a time.

use std::iter::StepBy;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::plan::Plan;
use super::slider::Slider;
use crate::solve::regions::Tier;

/// The places among 64 lefts of one row.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlaceWord {
    pub(super) top: u32,
    /// The left of the top bit, a multiple of 64.
    pub(super) left: u32,
    /// The places of each footprint.
    pub(super) bits: [u64; 2],
}

impl PlaceWord {
    pub(super) fn count(&self) -> u64 {
        u64::from(self.bits[0].count_ones() + self.bits[1].count_ones())
    }

    /// Removes the first place, and returns its column in the word and its footprint.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<(usize, usize)> {
        let bit = (self.bits[0] | self.bits[1]).leading_zeros();
        let mask = (1_u64 << 63).checked_shr(bit)?;
        // With no index that varies, the word stays in registers.
        let of_first = self.bits[0] & mask;
        self.bits = [self.bits[0] ^ of_first, self.bits[1] ^ of_first ^ mask];
        Some((bit as usize, usize::from(of_first == 0)))
    }
}

/// One span of a tier, with a slider for each footprint that can lie there.
pub(super) struct SpanScan {
    pub(super) first_word: usize,
    sliders: [Option<Slider>; 2],
}

impl SpanScan {
    /// The places of each footprint in the current row, or no words if it has none.
    pub(super) fn found(&self) -> [&[u64]; 2] {
        self.sliders.each_ref().map(|slider| slider.as_ref().map_or(&[][..], Slider::found))
    }

    /// The words of the row `top`, which must be the current one, that hold a place.
    pub(super) fn words(&self, top: usize) -> impl Iterator<Item = PlaceWord> {
        let found = self.found();
        (0..found[0].len().max(found[1].len())).filter_map(move |index| {
            let bits = found.map(|words| words.get(index).copied().unwrap_or(0));
            let left = 64 * (self.first_word + index) as u32;
            (bits != [0, 0]).then_some(PlaceWord { top: top as u32, left, bits })
        })
    }

    /// The number of set cells at a place of the current row.
    pub(super) fn set(&self, footprint: usize, left: usize) -> u64 {
        let slider = self.sliders[footprint].as_ref().expect("a place has a slider");
        slider.set(left - 64 * self.first_word)
    }
}

/// A scan that can pause after any row.
pub(super) struct TierScan {
    tops: StepBy<Range<usize>>,
    pub(super) spans: Vec<SpanScan>,
}

impl TierScan {
    pub(super) fn new(plan: &Plan<'_>, tier: &Tier) -> Self {
        let down = plan.stride.0;
        let tops = tier.rows.start.next_multiple_of(down)..tier.rows.end.min(plan.grid.rows());
        let scan_span = |lefts: &Range<usize>| SpanScan {
            first_word: lefts.start / 64,
            sliders: [0, 1].map(|index| {
                Slider::new(plan, *plan.footprints.get(index)?, tops.clone(), lefts.clone())
            }),
        };
        let spans = tier.spans.iter().map(scan_span).collect();
        Self { tops: tops.step_by(down), spans }
    }

    /// Finds the places of the next row, and returns its number.
    pub(super) fn advance(&mut self, plan: &Plan<'_>) -> Option<usize> {
        let top = self.tops.next()?;
        let mut goes_on = false;
        for slider in self.spans.iter_mut().flat_map(|span| &mut span.sliders).flatten() {
            goes_on |= slider.slide_to(plan, top);
        }
        goes_on.then_some(top)
    }

    /// The number of places in the current row.
    pub(super) fn count(&self) -> u64 {
        self.spans.iter().flat_map(|span| &span.sliders).flatten().map(Slider::count).sum()
    }
}

impl Plan<'_> {
    /// The number of places in each tier.
    pub(super) fn count_each(&self, tiers: &[Tier]) -> Vec<u64> {
        let counts: Vec<_> = tiers.iter().map(|_| AtomicU64::new(0)).collect();
        self.for_each(tiers, |index, tier| {
            let mut scan = TierScan::new(self, tier);
            let mut count = 0;
            while scan.advance(self).is_some() {
                count += scan.count();
            }
            counts[index].store(count, Relaxed);
        });
        counts.into_iter().map(AtomicU64::into_inner).collect()
    }
}
