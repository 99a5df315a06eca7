//! Where a window is wholly set: the AND of its rows, eroded by its width.
//!
//! Rows come in groups as high as the window, so a window is the end of one group and the start
//! of the next. With the ANDs of both kept, a row costs three passes whatever the height, as in
//! van Herk's filter.

use super::plan::Footprint;
use crate::grid::words::{all_clear, intersect, straddle};

pub(super) struct Solid {
    footprint: Footprint,
    /// A slot for each row of a group. The first `filled` hold the rows of the current group. Each
    /// other holds the AND of the group before, from that row to its end.
    slots: Vec<u64>,
    filled: usize,
    /// The AND of the rows of the current group.
    prefix: Vec<u64>,
    eroded: Vec<u64>,
    spare: Vec<u64>,
}

impl Solid {
    /// For rows of `words` words.
    pub(super) fn new(footprint: Footprint, words: usize) -> Self {
        Self {
            footprint,
            slots: vec![0; footprint.height * words],
            filled: 0,
            prefix: vec![u64::MAX; words],
            eroded: vec![0; words],
            spare: vec![0; words],
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, row: &[u64]) {
        let words = row.len();
        self.slots[self.filled * words..][..words].copy_from_slice(row);
        intersect(&mut self.prefix, row);
        self.filled += 1;
        if self.filled == self.footprint.height {
            for slot in (1..self.filled).rev() {
                let (above, below) = self.slots.split_at_mut(slot * words);
                intersect(&mut above[(slot - 1) * words..], below);
            }
            self.prefix.fill(u64::MAX);
            self.filled = 0;
        }
    }

    /// The lefts at which the window that ends on the last row is set, or no words if there is none.
    #[inline(always)]
    pub(super) fn fits(&mut self) -> &[u64] {
        let mut words = self.prefix.len();
        let suffix = &self.slots[self.filled * words..][..words];
        for ((eroded, prefix), suffix) in self.eroded.iter_mut().zip(&self.prefix).zip(suffix) {
            *eroded = prefix & suffix;
        }
        if all_clear(&self.eroded) {
            return &[];
        }
        // Each bit stands for `covered` cells from its own, and words past `words` are clear.
        let mut covered = 1;
        while covered < self.footprint.width {
            let step = covered.min(self.footprint.width - covered);
            let (ahead, shift) = (&self.eroded[step / 64..words], step % 64);
            words = ahead.len();
            let pairs = ahead.iter().zip(&ahead[1..]);
            for ((out, own), (&first, &second)) in
                self.spare.iter_mut().zip(&self.eroded).zip(pairs)
            {
                *out = own & straddle(first, second, shift);
            }
            self.spare[words - 1] = self.eroded[words - 1] & ahead[words - 1] << shift;
            std::mem::swap(&mut self.eroded, &mut self.spare);
            covered += step;
        }
        &self.eroded[..words]
    }
}
