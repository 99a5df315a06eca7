//! The order in which a search takes up what is still open, and the limit on its work.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::ground::Ground;
use super::stop::IsStopped;

/// With this many entries, a queue goes depth first, which bounds its memory.
const MOST_SORTED: usize = 1 << 15;

/// Gives the entry with the highest bound first.
pub(super) struct Queue<T> {
    sorted: BinaryHeap<Key>,
    overflow: Vec<Key>,
    slots: Vec<Option<T>>,
    free: Vec<u32>,
}

#[derive(PartialEq)]
struct Key {
    bound: f64,
    slot: u32,
}

impl Eq for Key {}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bound.total_cmp(&other.bound)
    }
}

impl<T> Queue<T> {
    pub(super) fn new() -> Self {
        Self { sorted: BinaryHeap::new(), overflow: vec![], slots: vec![], free: vec![] }
    }

    pub(super) fn push(&mut self, bound: f64, entry: T) {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.slots[slot as usize] = Some(entry);
        if self.sorted.len() < MOST_SORTED {
            self.sorted.push(Key { bound, slot });
        } else {
            self.overflow.push(Key { bound, slot });
        }
    }

    pub(super) fn pop(&mut self) -> Option<(f64, T)> {
        let Key { bound, slot } = self.overflow.pop().or_else(|| self.sorted.pop())?;
        self.free.push(slot);
        Some((bound, self.slots[slot as usize].take()?))
    }

    pub(super) fn highest_bound(&self) -> f64 {
        let keys = self.overflow.iter().chain(self.sorted.peek());
        keys.map(|key| key.bound).fold(f64::NEG_INFINITY, f64::max)
    }
}

/// The work that a search may still do, counted in looks at a capsule. So whether it runs out does
/// not depend on the machine.
pub(super) struct Budget<'a> {
    left: i64,
    next_question: i64,
    is_stopped: IsStopped<'a>,
}

impl<'a> Budget<'a> {
    /// What one step of a search costs, apart from its capsules.
    const STEP: i64 = 16;

    /// Some seconds' worth, and more for many edges or a fine tolerance.
    pub(super) fn new(ground: &Ground, tolerance: f64, is_stopped: IsStopped<'a>) -> Self {
        let left = (3e8 + 2e3 * ground.tree.len() as f64) * (0.01 / tolerance).clamp(1.0, 10.0);
        Self { left: left as i64, next_question: left as i64, is_stopped }
    }

    pub(super) fn spend(&mut self, capsules: usize) {
        self.left -= Self::STEP + capsules as i64;
        if self.left < self.next_question {
            self.next_question = self.left - 100_000;
            self.left = if (self.is_stopped)() { 0 } else { self.left };
        }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.left <= 0
    }
}
