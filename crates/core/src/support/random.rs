//! The seeded generator behind datasets and property tests.

/// SplitMix64. Generated datasets depend on its exact sequence.
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// An independent stream for one row or item, so that any thread can make any part.
    pub fn stream(seed: u64, index: u64) -> Self {
        Self(Self(Self(seed).next() ^ index).next())
    }

    #[inline(always)]
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next()) * bound as u128) >> 64) as usize
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        ((self.next() >> 11) as f64) < probability * (1u64 << 53) as f64
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// `count` different numbers below `bound`, in order. They are the first different ones of a
/// sequence of uniform draws, so every set is equally likely.
pub(crate) fn distinct_below(bound: u64, count: usize, seed: u64) -> Vec<u64> {
    let mut random = Random::stream(seed, 0);
    // Rejecting what passes the bound leaves no bias, as scaling would.
    let mask = bound.next_power_of_two() - 1;
    let mut draws = std::iter::repeat_with(|| random.next() & mask).filter(|&draw| draw < bound);
    let mut numbers = Vec::with_capacity(count);
    while numbers.len() < count {
        numbers.extend(draws.by_ref().take(count - numbers.len()));
        // The stable sort merges the new ones into those already in order.
        numbers.sort();
        numbers.dedup();
    }
    numbers
}
