//! The fingerprints of the games seen so far, in little memory.
//!
//! A standard hash map doubles, and holds both copies while it does. Here 256 small tables each
//! grow by a quarter, so at least 70% of the slots are always in use.

const TABLES: usize = 256;

/// Tells games apart by 72 bits of their fingerprint, and keeps `N` bytes for the first of each.
pub struct Seen<const N: usize> {
    tables: Vec<Slots<N>>,
}

#[derive(Clone, Default)]
struct Slots<const N: usize> {
    /// A key of zeros marks a free slot.
    slots: Vec<([u8; 8], [u8; N])>,
    used: usize,
}

impl<const N: usize> Seen<N> {
    pub fn new() -> Self {
        Self { tables: vec![Slots::default(); TABLES] }
    }

    /// What was kept for an earlier game with this fingerprint. Without one, keeps `value`.
    pub fn earlier(&mut self, fingerprint: u128, value: [u8; N]) -> Option<[u8; N]> {
        let table = &mut self.tables[(fingerprint >> 64) as usize % TABLES];
        if 8 * (table.used + 1) > 7 * table.slots.len() {
            table.grow();
        }
        let key = (fingerprint as u64).max(1).to_le_bytes();
        let slot = table.slot_for(key);
        if slot.0 == key {
            return Some(slot.1);
        }
        *slot = (key, value);
        table.used += 1;
        None
    }
}

impl<const N: usize> Slots<N> {
    /// The slot that holds `key`, or else the free one where it belongs.
    fn slot_for(&mut self, key: [u8; 8]) -> &mut ([u8; 8], [u8; N]) {
        let length = self.slots.len();
        let mut at = ((u128::from(u64::from_le_bytes(key)) * length as u128) >> 64) as usize;
        while self.slots[at].0 != key && self.slots[at].0 != [0; 8] {
            at = if at + 1 == length { 0 } else { at + 1 };
        }
        &mut self.slots[at]
    }

    fn grow(&mut self) {
        let larger = vec![([0; 8], [0; N]); self.slots.len() * 5 / 4 + 2];
        for slot in std::mem::replace(&mut self.slots, larger) {
            if slot.0 != [0; 8] {
                *self.slot_for(slot.0) = slot;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gridmill_core::support::random::Random;

    #[test]
    fn keeps_the_first_of_each_in_under_28_bytes() {
        let fingerprint = |index| {
            let mut random = Random::stream(1, index);
            u128::from(random.next()) << 64 | u128::from(random.next())
        };
        let value = |index: u64| std::array::from_fn(|at| (u128::from(index) >> (8 * at)) as u8);
        let mut seen = Seen::<10>::new();
        for index in 0..100_000 {
            assert_eq!(seen.earlier(fingerprint(index), value(index)), None);
            assert_eq!(seen.earlier(fingerprint(index / 2), [0; 10]), Some(value(index / 2)));
            if index >= 20_000 && index % 1000 == 0 {
                let bytes: usize =
                    seen.tables.iter().map(|table| size_of_val(&table.slots[..])).sum();
                assert!(bytes < 28 * index as usize);
            }
        }
    }
}
