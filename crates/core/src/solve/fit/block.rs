//! Some consecutive places, kept as bits until they are listed.

use std::vec;

use super::Placement;
use super::plan::{Footprint, Plan};
use super::scan::{PlaceWord, SpanScan};

/// Some consecutive places. It borrows nothing, so any thread may list it.
#[derive(Clone, Debug)]
pub struct PlacementBlock {
    footprints: Vec<Footprint>,
    /// Each holds a place.
    words: Vec<PlaceWord>,
    /// The set cells of each place, or nothing if every place is wholly set.
    sets: Vec<u64>,
    len: usize,
}

impl PlacementBlock {
    pub(super) fn new(plan: &Plan<'_>) -> Self {
        Self { footprints: plan.footprints.clone(), words: Vec::new(), sets: Vec::new(), len: 0 }
    }

    /// Adds places of the current row of `span`.
    pub(super) fn push(&mut self, mut word: PlaceWord, span: &SpanScan) {
        self.words.push(word);
        self.len += word.count() as usize;
        if !self.footprints.iter().all(|footprint| footprint.is_solid()) {
            while let Some((bit, footprint)) = word.pop() {
                self.sets.push(span.set(footprint, word.left as usize + bit));
            }
        }
    }

    /// The number of its places.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no place, which is true of no block that a stream gives.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl IntoIterator for PlacementBlock {
    type Item = Placement;
    type IntoIter = Placements;

    fn into_iter(self) -> Placements {
        Placements {
            footprints: self.footprints,
            word: PlaceWord { top: 0, left: 0, bits: [0, 0] },
            later: self.words.into_iter(),
            sets: self.sets.into_iter(),
            remaining: self.len,
        }
    }
}

/// The places of one block, in order.
#[derive(Clone, Debug)]
pub struct Placements {
    footprints: Vec<Footprint>,
    /// What is left of the current word.
    word: PlaceWord,
    later: vec::IntoIter<PlaceWord>,
    sets: vec::IntoIter<u64>,
    remaining: usize,
}

impl Iterator for Placements {
    type Item = Placement;

    #[inline]
    fn next(&mut self) -> Option<Placement> {
        if self.word.bits[0] | self.word.bits[1] == 0 {
            self.word = self.later.next()?;
        }
        let (bit, footprint) = self.word.pop()?;
        let Footprint { height, width, needed } = self.footprints[footprint];
        self.remaining -= 1;
        Some(Placement {
            height,
            width,
            top: self.word.top as usize,
            left: self.word.left as usize + bit,
            set: self.sets.next().unwrap_or(needed),
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl ExactSizeIterator for Placements {}
