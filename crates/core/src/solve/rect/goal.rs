//! The best rectangle that a sweep has met, and the test of a vector of others against it.

use fearless_simd::prelude::*;

use super::Rect;
use super::min_sizes::MinSizes;

/// Areas are compared as floats first. Below this they are exact.
const EXACT_AREA: u64 = 1 << 24;
/// A float area is rounded three times, and the best's once, each by at most 2^-24 of itself.
/// This is four times their sum.
const FLOAT_ERROR: f32 = 1e-6;

/// The best rectangle so far, as the swept grid has it.
pub(super) struct Goal {
    min_sizes: MinSizes,
    transposed: bool,
    best: Rect,
    /// Float areas below the first lose, and those above the second win.
    unsure: (f32, f32),
}

impl Goal {
    /// `known` is a rectangle to beat, as the original grid has it.
    pub(super) fn new(min_sizes: MinSizes, transposed: bool, known: Option<Rect>) -> Self {
        let mut goal =
            Self { min_sizes, transposed, best: Rect::new(0, 0, 0, 0), unsure: (0.5, 0.5) };
        if let Some(known) = known {
            goal.offer(known.transposed_if(transposed));
        }
        goal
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

    /// That of the best, or 0.
    #[inline(always)]
    pub(super) fn area(&self) -> u64 {
        self.best.area()
    }

    #[inline(always)]
    pub(super) fn least_width(&self, height: usize) -> Option<usize> {
        self.min_sizes.least_width(height)
    }

    /// The least height at which a rectangle as large as the best may win, if it ends in `row`
    /// and starts no further left than `least_left`. It is 1 more for each row further down.
    #[inline(always)]
    pub(super) fn least_tying_height(&self, row: usize, least_left: impl FnOnce() -> i32) -> i64 {
        if self.area() == 0 {
            i64::MIN
        } else if !self.transposed {
            row as i64 + 1 - self.best.top as i64
        } else if least_left() as usize <= self.best.left {
            i64::MIN
        } else {
            i64::MAX
        }
    }

    fn upright(&self, rect: Rect) -> Rect {
        rect.transposed_if(self.transposed)
    }

    #[inline(never)]
    pub(super) fn offer(&mut self, found: Rect) {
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
        let MinSizes([one, other]) = self.min_sizes;
        let fits = height.simd_ge(one.0 as i32) & width.simd_ge(one.1 as i32)
            | height.simd_ge(other.0 as i32) & width.simd_ge(other.1 as i32);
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
