//! Remembers the positions that one search has failed to win.

use std::sync::LazyLock;

use super::spot::Spot;
use crate::game::Colour;
use crate::support::random::Random;

/// Most searches visit a handful of positions, and stay within these 4 KiB.
const FEWEST_SLOTS: usize = 1 << 8;
/// 32 MiB. The entries set aside while it grows to that take at most 8 MiB more.
const MOST_SLOTS: usize = 1 << 21;
const GROWTH: usize = 4;

/// The low bits of a slot hold a length, and the other 112 a key.
const LENGTH_BITS: u32 = u16::BITS;

/// The stones added since the search began, as the XOR of a random number for each.
#[derive(Clone, Copy, Default)]
pub(super) struct StonesKey(u128);

impl StonesKey {
    /// The low 16 are 0.
    #[inline(always)]
    pub(super) fn bits(self) -> u128 {
        self.0
    }
}

/// The random number of each spot and colour.
#[derive(Clone, Copy)]
pub(super) struct StoneKeys(&'static [[u128; 2]]);

impl StoneKeys {
    pub(super) fn new() -> Self {
        Self(&STONE_KEYS)
    }

    /// The key after a stone is put on, or taken off again.
    #[inline(always)]
    pub(super) fn with(self, key: StonesKey, spot: Spot, colour: Colour) -> StonesKey {
        StonesKey(key.0 ^ self.0[spot.index()][colour as usize])
    }
}

static STONE_KEYS: LazyLock<Vec<[u128; 2]>> = LazyLock::new(|| {
    let mut random = Random::new(1);
    let mut key = || (u128::from(random.next()) << 64 | u128::from(random.next())) << LENGTH_BITS;
    (0..Spot::COUNT).map(|_| [key(), key()]).collect()
});

/// For each position, a length that no win from it is shorter than. An entry may be overwritten,
/// which costs only time.
///
/// Every search starts with the fewest slots, so what it finds here cannot depend on earlier ones.
pub(super) struct Refuted {
    /// A power of two of them.
    slots: Vec<u128>,
    stored: usize,
    /// The old slots while the table grows.
    spare: Vec<u128>,
}

impl Refuted {
    pub(super) fn new() -> Self {
        Self { slots: vec![0; FEWEST_SLOTS], stored: 0, spare: Vec::new() }
    }

    /// Forgets everything, and keeps the memory.
    pub(super) fn restart(&mut self) {
        if self.stored > 0 {
            self.slots.truncate(FEWEST_SLOTS);
            self.slots.fill(0);
            self.stored = 0;
        }
    }

    /// Gives back a table of more than 4 MiB, to leave room for the search for threats.
    pub(super) fn release_if_large(&mut self) {
        if self.slots.capacity() > MOST_SLOTS / 8 {
            *self = Self::new();
        }
    }

    /// What is known of the least length, or 0.
    #[inline(always)]
    pub(super) fn least_length(&self, key: StonesKey) -> u16 {
        let difference = self.slots[self.index(key.0)] ^ key.0;
        u16::try_from(difference).unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn store(&mut self, key: StonesKey, least_length: u16) {
        self.stored += 1;
        if 2 * self.stored > self.slots.len() && self.slots.len() < MOST_SLOTS {
            self.grow();
        }
        let index = self.index(key.0);
        self.slots[index] = key.0 | u128::from(least_length);
    }

    #[inline(always)]
    fn index(&self, slot: u128) -> usize {
        (slot >> 64) as usize & (self.slots.len() - 1)
    }

    #[cold]
    fn grow(&mut self) {
        let slots = MOST_SLOTS.min(GROWTH * self.slots.len());
        self.spare.clear();
        self.spare.extend(self.slots.drain(..).filter(|&slot| slot != 0));
        self.slots.reserve_exact(slots);
        self.slots.resize(slots, 0);
        for &slot in &self.spare {
            let index = self.index(slot);
            self.slots[index] = slot;
        }
    }
}
