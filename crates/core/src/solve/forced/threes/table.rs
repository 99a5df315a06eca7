//! Remembers how far each position of one search has got, and the moves that won.

use crate::solve::forced::budget::Halted;
use crate::solve::forced::refuted::StonesKey;
use crate::solve::forced::spot::Spot;

/// Most searches stay within these 4 KiB.
const FEWEST_BUCKETS: usize = 1 << 6;
/// 32 MiB.
const MOST_BUCKETS: usize = 1 << 19;
/// A table of more than 4 MiB is given back, to leave room for the search for fours.
const MOST_KEPT_BUCKETS: usize = 1 << 16;
/// 16 MiB. A search that wins more positions than this is undecided.
const MOST_WINS: usize = 1 << 20;

/// A slot holds two numbers in its low bits, and 84 bits of a key above them.
const NUMBER_BITS: u32 = 22;
const VALUE_BITS: u32 = 2 * NUMBER_BITS;

/// The effort to reach an answer that is false.
pub(super) const ENDLESS: u32 = (1 << NUMBER_BITS) - 1;

/// Estimates of the work that is left to show that the attacker wins, and that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Effort {
    pub(super) proof: u32,
    pub(super) disproof: u32,
    /// Once it is won, the most attacker moves that the proof needs.
    pub(super) length: u8,
}

impl Effort {
    pub(super) const FAILED: Self = Self { proof: ENDLESS, disproof: 0, length: 0 };

    pub(super) fn won(length: u8) -> Self {
        Self { proof: 0, disproof: ENDLESS, length }
    }

    #[inline(always)]
    pub(super) fn is_settled(self) -> bool {
        self.proof == 0 || self.disproof == 0
    }

    #[inline(always)]
    fn of_slot(slot: u128) -> Self {
        let (proof, other) = ((slot >> NUMBER_BITS) as u32 & ENDLESS, slot as u32 & ENDLESS);
        if proof == 0 { Self::won(other as u8) } else { Self { proof, disproof: other, length: 0 } }
    }

    #[inline(always)]
    fn to_bits(self) -> u128 {
        let other = if self.proof == 0 { self.length.into() } else { self.disproof };
        u128::from(self.proof) << NUMBER_BITS | u128::from(other)
    }
}

/// One cache line of slots, the newest first. An empty one is 0.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bucket([u128; 4]);

/// A position's stones tell whose turn it is and how many moves are left, so they alone are its
/// key. An entry may be overwritten, which costs only time.
///
/// Every search starts with the fewest buckets, so what it finds cannot depend on earlier ones.
#[derive(Default)]
pub(in crate::solve::forced) struct Table {
    /// A power of two of them.
    buckets: Vec<Bucket>,
    entries: usize,
    /// The key, length and first move of each win longer than 2. None is ever dropped, so that the
    /// proof can be read back.
    wins: Vec<u128>,
}

impl Table {
    pub(super) fn restart(&mut self) {
        self.buckets.clear();
        // Untouched room costs no memory, and spares a copy as the table grows.
        self.buckets.reserve_exact(MOST_BUCKETS);
        self.buckets.resize(FEWEST_BUCKETS, Bucket::default());
        self.entries = 0;
        self.wins.clear();
    }

    pub(in crate::solve::forced) fn release_if_large(&mut self) {
        if self.buckets.len() > MOST_KEPT_BUCKETS {
            *self = Self::default();
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, key: StonesKey) -> Option<Effort> {
        let key = slot_key(key);
        let Bucket(slots) = &self.buckets[self.index(key)];
        slots
            .iter()
            .find(|&&slot| (slot ^ key) >> VALUE_BITS == 0)
            .map(|&slot| Effort::of_slot(slot))
    }

    #[inline(always)]
    pub(super) fn put(&mut self, key: StonesKey, effort: Effort) {
        let key = slot_key(key);
        let index = self.index(key);
        let Bucket(slots) = &mut self.buckets[index];
        if let Some(slot) = slots.iter_mut().find(|slot| (**slot ^ key) >> VALUE_BITS == 0) {
            *slot = key | effort.to_bits();
            return;
        }
        *slots = [key | effort.to_bits(), slots[0], slots[1], slots[2]];
        self.entries += 1;
        if self.entries > self.buckets.len() && self.buckets.len() < MOST_BUCKETS {
            self.grow();
        }
    }

    #[inline(always)]
    fn index(&self, slot: u128) -> usize {
        (slot >> 64) as usize & (self.buckets.len() - 1)
    }

    /// Splits each bucket in two, by one more bit of its keys.
    #[cold]
    fn grow(&mut self) {
        let half = self.buckets.len();
        self.buckets.resize(2 * half, Bucket::default());
        for index in 0..half {
            let Bucket(slots) = std::mem::take(&mut self.buckets[index]);
            let mut counts = [0; 2];
            for slot in slots.into_iter().take_while(|&slot| slot != 0) {
                let target = self.index(slot);
                let count = &mut counts[usize::from(target != index)];
                self.buckets[target].0[*count] = slot;
                *count += 1;
            }
        }
    }

    pub(super) fn note_win(
        &mut self,
        key: StonesKey,
        length: u8,
        stone: Spot,
    ) -> Result<(), Halted> {
        if self.wins.len() == MOST_WINS {
            return Err(Halted);
        }
        self.wins.push(slot_key(key) | u128::from(length) << u16::BITS | u128::from(stone.0));
        Ok(())
    }

    /// Must come between the last [`Self::note_win`] and [`Self::win`].
    pub(super) fn sort_wins(&mut self) {
        self.wins.sort_unstable();
    }

    /// The length and first move of a position's longest win within `most` moves. It has several
    /// if it was forgotten and won again, and this is the one that its parent's length counted.
    pub(super) fn win(&self, key: StonesKey, most: u8) -> Option<(u8, Spot)> {
        let key = slot_key(key);
        let past = key | (u128::from(most) + 1) << u16::BITS;
        let win = *self.wins[..self.wins.partition_point(|&win| win < past)].last()?;
        (win >= key).then_some(((win >> u16::BITS) as u8, Spot(win as u16)))
    }
}

/// The bits of a key that a slot holds. They are inverted, so that the first position, whose key
/// is 0, does not match an empty slot.
#[inline(always)]
fn slot_key(key: StonesKey) -> u128 {
    !key.bits() >> VALUE_BITS << VALUE_BITS
}
