//! Remembers which blocks have held against which fours.

use super::spot::{Spot, SpotSet};

/// A block lies at most this many rows and columns from the stone that made the four.
const REACH: usize = 5;

/// The pairs of a four's stone and a block after which a search has failed.
pub(super) struct HeldBlocks {
    /// The stones that have any. Entries of `blocks` for other stones are from earlier searches.
    stones: SpotSet,
    /// By stone, a bit for each point of the square around it.
    blocks: Box<[u128; Spot::COUNT]>,
    count: usize,
}

impl HeldBlocks {
    pub(super) fn new() -> Self {
        Self { stones: SpotSet::default(), blocks: bytemuck::zeroed_box(), count: 0 }
    }

    pub(super) fn clear(&mut self) {
        (self.stones, self.count) = (SpotSet::default(), 0);
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub(super) fn contains(&self, stone: Spot, block: Spot) -> bool {
        self.stones.contains(stone) & (self.blocks[stone.index()] & bit(stone, block) != 0)
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, stone: Spot, block: Spot) {
        if !self.contains(stone, block) {
            let earlier = if self.stones.add(stone) { 0 } else { self.blocks[stone.index()] };
            self.blocks[stone.index()] = earlier | bit(stone, block);
            self.count += 1;
        }
    }
}

#[inline(always)]
fn bit(stone: Spot, block: Spot) -> u128 {
    let ((row, col), (block_row, block_col)) = (stone.point(), block.point());
    1 << ((REACH + block_row - row) * (2 * REACH + 1) + REACH + block_col - col)
}
