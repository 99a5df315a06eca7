//! Some consecutive places, kept as bits until they are listed.

use super::Placement;
use super::plan::{Footprint, Plan};
use super::scan::{PlaceWord, SpanScan};

/// Some consecutive places. It borrows nothing, so any thread may list it.
#[derive(Clone, Debug)]
pub struct PlacementBlock {
    footprints: Vec<Footprint>,
    /// None is without a place.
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
        Placements { block: self, word: 0, listed: 0 }
    }
}

/// The places of one block, in order.
#[derive(Clone, Debug)]
pub struct Placements {
    block: PlacementBlock,
    /// The first word that has places left.
    word: usize,
    listed: usize,
}

impl Iterator for Placements {
    type Item = Placement;

    #[inline]
    fn next(&mut self) -> Option<Placement> {
        let word = self.block.words.get_mut(self.word)?;
        let (bit, footprint) = word.pop()?;
        self.word += usize::from(word.bits == [0, 0]);
        let Footprint { height, width, needed } = self.block.footprints[footprint];
        let set = self.block.sets.get(self.listed).copied().unwrap_or(needed);
        self.listed += 1;
        Some(Placement {
            height,
            width,
            top: word.top as usize,
            left: word.left as usize + bit,
            set,
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.block.len - self.listed;
        (left, Some(left))
    }
}

impl ExactSizeIterator for Placements {}
