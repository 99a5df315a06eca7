//! The rectangle that a sweep has to beat, and the test of a vector of others against it.

use std::sync::Mutex;

use fearless_simd::prelude::*;

use super::Rect;
use super::min_sizes::MinSizes;
use super::rooms::Shortlist;

/// Areas are compared as floats first. Below this they are exact.
const EXACT_AREA: u64 = 1 << 24;
/// A float area is rounded three times, and the best's once, each by at most 2^-24 of itself.
/// This is four times their sum.
const FLOAT_ERROR: f32 = 1e-6;
/// Rooms are handed in by lots of this many, since the shortlist is shared between threads.
const LOT_ROOMS: usize = if cfg!(test) { 3 } else { 256 };
const RECENT_ROOMS: usize = 61;

/// The best rectangle so far, as the swept grid has it. In a listing of rooms, that is the best of
/// those that the shortlist has left out.
pub(super) struct Goal<'a> {
    min_sizes: MinSizes,
    transposed: bool,
    best: Rect,
    /// Float areas below the first lose, and those above the second win.
    unsure: (f32, f32),
    listing: Option<Box<Listing<'a>>>,
}

/// One thread's rooms on their way to the shortlist, as the original grid has them.
struct Listing<'a> {
    shortlist: &'a Mutex<Shortlist>,
    lot: Vec<Rect>,
    /// Some of the last rooms. The sweep offers a room from each column that has its top.
    recent: [Rect; RECENT_ROOMS],
}

impl<'a> Goal<'a> {
    /// `known` is a rectangle to beat, as the original grid has it.
    pub(super) fn new(min_sizes: MinSizes, transposed: bool, known: Option<Rect>) -> Self {
        let best = Rect::new(0, 0, 0, 0);
        let mut goal = Self { min_sizes, transposed, best, unsure: (0.5, 0.5), listing: None };
        if let Some(known) = known {
            goal.offer(known.transposed_if(transposed));
        }
        goal
    }

    /// One that hands in every rectangle that `shortlist` might keep.
    pub(super) fn listing(
        min_sizes: MinSizes,
        transposed: bool,
        shortlist: &'a Mutex<Shortlist>,
    ) -> Self {
        let goal = Self::new(min_sizes, transposed, None);
        let listing = Listing { shortlist, lot: Vec::new(), recent: [goal.best; RECENT_ROOMS] };
        Self { listing: Some(Box::new(listing)), ..goal }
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

    /// The least height allowed at this width, or `usize::MAX`.
    #[inline(always)]
    pub(super) fn least_height(&self, width: usize) -> usize {
        self.min_sizes.transposed().least_width(width).unwrap_or(usize::MAX)
    }

    /// Whether `found` is allowed, and better than the best.
    #[inline(always)]
    pub(super) fn is_beaten_by(&self, found: Rect) -> bool {
        self.min_sizes.allow(found.height, found.width)
            && self.upright(found).rank() > self.upright(self.best).rank()
    }

    /// Whether the best could lose to a rectangle as large, which starts no higher than `least_top`
    /// and no further left than `least_left`.
    #[inline(always)]
    pub(super) fn may_lose_a_tie(
        &self,
        least_top: usize,
        least_left: impl FnOnce() -> i32,
    ) -> bool {
        self.area() > 0
            && if self.transposed {
                least_left() as usize <= self.best.left
            } else {
                least_top <= self.best.top
            }
    }

    fn upright(&self, rect: Rect) -> Rect {
        rect.transposed_if(self.transposed)
    }

    #[inline(never)]
    pub(super) fn offer(&mut self, found: Rect) {
        let upright = self.upright(found);
        if upright.rank() <= self.upright(self.best).rank() {
            return;
        }
        let Some(listing) = &mut self.listing else { return self.raise_to(found) };
        let recent = &mut listing.recent[(found.top + found.left) % RECENT_ROOMS];
        if std::mem::replace(recent, upright) != upright {
            listing.lot.push(upright);
        }
        if listing.lot.len() == LOT_ROOMS {
            self.hand_in();
        }
    }

    /// Moves the rooms at hand to the shortlist, and learns what later ones must beat.
    pub(super) fn hand_in(&mut self) {
        let Some(listing) = &mut self.listing else { return };
        let mut shortlist = listing.shortlist.lock().expect("no worker has panicked");
        listing.lot.drain(..).for_each(|room| shortlist.add(room, room));
        if let Some(to_beat) = shortlist.to_beat() {
            self.raise_to(to_beat.transposed_if(self.transposed));
        }
    }

    fn raise_to(&mut self, best: Rect) {
        let area = best.area() as f32;
        let error = if best.area() < EXACT_AREA { 0.0 } else { FLOAT_ERROR };
        self.best = best;
        self.unsure = (area * (1.0 - error), area * (1.0 + error));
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
