//! Which side to ask for next, given what this task and the others have found.
//!
//! # Why no answer is lost
//!
//! A task keeps a cursor, `top`. Its invariant: every square whose top the cursor has passed is
//! beaten by, or is, a square that some task has found. The cursor moves in only two ways.
//!
//! - A question for side k is answered at some top. That is the first top with a square of side
//!   k, so those passed hold only smaller ones.
//! - A question for the *least* side worth finding has no answer, so those passed hold nothing
//!   worth finding.
//!
//! A leap asks for more than the least. If it fails, it has shown nothing about the sides between,
//! and the cursor stays where it is.
//!
//! # Why threads do not change the answer
//!
//! The shared best only ever holds a square that exists, and only improves. A task that reads it
//! late asks for less than it might have, and finds a square that loses in the end. It never asks
//! for too much: up to and including the best's own top, an equal side is still wanted, since it
//! may lie higher up or further left. So the task that holds the true answer always asks for its
//! side or less, and finds it. Every task returns its own best, and they are compared by rank.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::Search;
use super::scan::Scanner;
use crate::solve::square::Square;

/// Tops that a leap looks at beyond where it expects a square, for outlines that are not smooth.
const LEAP_MARGIN: usize = 8;

/// What the tasks of one search share.
pub(super) struct Race {
    sides: RangeInclusive<usize>,
    /// The best side in the high half and its top, inverted, in the low half, so that the greater
    /// number is the better square.
    best: AtomicU64,
    /// Finding a side of `pause_at` or more pauses the race.
    paused: AtomicBool,
    pause_at: usize,
}

/// The least side worth finding at some top.
pub(super) struct Accepted {
    pub(super) side: usize,
    /// The first top at which that side is too small.
    until: usize,
}

impl Race {
    pub(super) fn new(sides: RangeInclusive<usize>, pause_at: usize) -> Self {
        Self { sides, best: AtomicU64::new(0), paused: AtomicBool::new(false), pause_at }
    }

    pub(super) fn allows(&self, side: usize) -> bool {
        self.sides.contains(&side)
    }

    pub(super) fn offer(&self, found: Square) {
        debug_assert!(self.allows(found.side));
        self.best.fetch_max((found.side as u64) << 32 | u64::from(!(found.top as u32)), Relaxed);
        if found.side >= self.pause_at {
            self.paused.store(true, Relaxed);
        }
    }

    pub(super) fn wanted_at(&self, top: usize) -> Accepted {
        let best = self.best.load(Relaxed);
        let side = (best >> 32) as usize;
        let best_top = !(best as u32) as usize;
        let least = *self.sides.start();
        if top <= best_top {
            Accepted { side: side.max(least), until: best_top + 1 }
        } else {
            Accepted { side: (side + 1).max(least), until: usize::MAX }
        }
    }

    pub(super) fn is_paused(&self) -> bool {
        self.paused.load(Relaxed)
    }

    /// Lets the race run to its end from now on, and says whether it had paused.
    pub(super) fn resume(&mut self) -> bool {
        self.pause_at = usize::MAX;
        std::mem::take(self.paused.get_mut())
    }
}

/// How far beyond the best side the next question goes. It doubles while questions succeed, and
/// from the first failure halves back to 1, so a side of k takes about 2 log k questions.
struct Gallop {
    /// 1 asks for the least side worth finding. More is a leap.
    step: usize,
    doubling: bool,
    /// How far the top moved for each unit of side, at the last find.
    rows_a_step: usize,
}

impl Gallop {
    fn leaps(&self) -> bool {
        self.step > 1
    }

    /// The tops that a leap looks at: twice as many as the last find suggests, and no more, since
    /// the work is wasted if it fails.
    fn reach(&self) -> usize {
        2 * self.step * self.rows_a_step + LEAP_MARGIN
    }

    fn found(&mut self, rows_down: usize, least_rows_a_step: usize) {
        self.rows_a_step = (rows_down / self.step).max(least_rows_a_step);
        self.doubling |= !self.leaps();
        self.step = if self.doubling { 2 * self.step } else { self.step / 2 };
    }

    fn fell_short(&mut self) {
        self.step /= 2;
        self.doubling = false;
    }
}

impl Search<'_> {
    /// The best square with its top in `tops`, unless another task has a better one.
    pub(super) fn climb(
        &self,
        scanner: &mut Scanner<'_>,
        race: &Race,
        tops: Range<usize>,
    ) -> Option<Square> {
        let mut top = tops.start;
        let mut best = None::<Square>;
        let mut gallop = Gallop { step: 1, doubling: true, rows_a_step: 0 };
        while top < tops.end && !race.is_paused() && !self.grid.stopped() {
            let accepted = race.wanted_at(top);
            // This task's own best is the first of its side, so only a larger one can beat it.
            let least = accepted.side.max(best.map_or(0, |best| best.side + 1));
            let side = least + gallop.step - 1;
            let end =
                tops.end.min(if gallop.leaps() { top + gallop.reach() } else { accepted.until });
            debug_assert!(side >= least && end > top, "every question makes progress");
            scanner.rereads = gallop.leaps();
            let place = if race.allows(side) {
                scanner.find(self.aspect.size(side), top..end)
            } else {
                None
            };
            match place {
                Some((found_top, left)) => {
                    debug_assert!((top..end).contains(&found_top));
                    let found = Square { side, top: found_top, left };
                    race.offer(found);
                    gallop.found(found_top - top, self.aspect.size(1).0.max(1));
                    best = Some(found);
                    top = found_top;
                }
                None if gallop.leaps() => gallop.fell_short(),
                None => top = end,
            }
        }
        best
    }
}
