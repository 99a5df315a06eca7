//! The best rectangle that a sweep has met, and the test of a vector of others against it.

use fearless_simd::prelude::*;

use super::Rect;

/// Areas are compared as floats first. Below this they are exact.
const EXACT_AREA: u64 = 1 << 24;
/// A float area is rounded three times, and the best's once, each by at most 2^-24 of itself.
/// This is four times their sum.
const FLOAT_ERROR: f32 = 1e-6;

/// The best rectangle so far, as the swept grid has it.
pub(super) struct Goal {
    min_size: (i32, i32),
    transposed: bool,
    best: Rect,
    /// Float areas below the first lose, and those above the second win.
    unsure: (f32, f32),
}

impl Goal {
    pub(super) fn new((height, width): (usize, usize), transposed: bool) -> Self {
        let best = Rect { height: 0, width: 0, top: 0, left: 0 };
        Self { min_size: (height as i32, width as i32), transposed, best, unsure: (0.5, 0.5) }
    }

    /// As the original grid has it.
    pub(super) fn best(&self) -> Option<Rect> {
        (self.best.area() > 0).then(|| self.upright(self.best))
    }

    /// The least float area that may win.
    #[inline(always)]
    pub(super) fn threshold(&self) -> f32 {
        self.unsure.0
    }

    fn upright(&self, rect: Rect) -> Rect {
        if self.transposed { rect.transposed() } else { rect }
    }

    #[inline(never)]
    fn offer(&mut self, found: Rect) {
        if self.upright(found).rank() > self.upright(self.best).rank() {
            let area = found.area() as f32;
            let error = if found.area() < EXACT_AREA { 0.0 } else { FLOAT_ERROR };
            self.best = found;
            self.unsure = (area * (1.0 - error), area * (1.0 + error));
        }
    }

    /// Offers the `flagged` lanes, less those that are too small, lose a tie or are the best.
    #[inline(always)]
    pub(super) fn sift<S: Simd>(
        &mut self,
        flagged: S::mask32s,
        area: S::f32s,
        [top, left, height, width]: [S::i32s; 4],
    ) {
        let best =
            [self.best.top, self.best.left, self.best.height, self.best.width].map(|n| n as i32);
        let in_time = if self.transposed { left.simd_le(best[1]) } else { top.simd_le(best[0]) };
        let is_best = top.simd_eq(best[0])
            & left.simd_eq(best[1])
            & height.simd_eq(best[2])
            & width.simd_eq(best[3]);
        // Only an exact area can be known to tie.
        let may_win = if self.unsure.0 < self.unsure.1 {
            flagged
        } else {
            flagged & (area.simd_gt(self.unsure.1) | in_time)
        };
        let fits = height.simd_ge(self.min_size.0) & width.simd_ge(self.min_size.1);
        let mut lanes = (may_win & fits & !is_best).to_bitmask();
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            let [top, left, height, width] =
                [top[lane], left[lane], height[lane], width[lane]].map(|n| n as usize);
            self.offer(Rect { height, width, top, left });
            lanes &= lanes - 1;
        }
    }
}
