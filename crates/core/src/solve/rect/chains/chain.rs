//! One chain of runs, and the search of the rectangles that end in its last few rows.
//!
//! Each lane takes one bottom row and climbs from it, narrowing its columns by every run. Heights
//! at which even the widest lane would be too small are leapt over. Leaving runs out only makes a
//! lane look wider, and not at all between walls that keep their direction, so the result is a
//! bound. The few bottom rows whose bound could win are then climbed exactly.

use fearless_simd::prelude::*;

use crate::solve::rect::Rect;
use crate::solve::rect::goal::Goal;

/// Bottom rows that are searched together: `VECTORS` of the widest vectors.
pub(super) const BLOCK: usize = 64;
const VECTORS: usize = 4;
/// Heights between two leaps. A leap waits for a division.
const ROUND: usize = 6;
/// The work of taking the lanes up one row.
const STEP_WORK: u64 = 2;

#[derive(Clone)]
pub(super) struct Chain {
    /// The start and end of each run, after `BLOCK` rows that end any rectangle.
    lefts: Vec<i32>,
    rights: Vec<i32>,
    /// The index of the first run that has not been searched as a bottom row.
    first_unsettled: usize,
    /// The grid's columns.
    cols: i32,
    /// The columns that all its runs share from the one above its last join.
    pub(super) core: [u32; 2],
    /// Whether it comes first among the chains on its last run.
    pub(super) is_first_on_run: bool,
}

impl Chain {
    pub(super) fn new(cols: usize) -> Self {
        let padded = |edge: i32| {
            let mut edges = Vec::with_capacity(4 * BLOCK);
            edges.resize(BLOCK, edge);
            edges
        };
        let (lefts, rights) = (padded(cols as i32), padded(0));
        Self {
            lefts,
            rights,
            first_unsettled: BLOCK,
            cols: cols as i32,
            core: [0; 2],
            is_first_on_run: true,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.lefts.len()
    }

    #[inline(always)]
    pub(super) fn last(&self) -> [u32; 2] {
        [self.lefts[self.len() - 1] as u32, self.rights[self.len() - 1] as u32]
    }

    #[inline(always)]
    pub(super) fn push(&mut self, [start, end]: [u32; 2]) {
        self.lefts.push(start as i32);
        self.rights.push(end as i32);
    }

    #[inline(always)]
    pub(super) fn unsettled(&self) -> usize {
        self.len() - self.first_unsettled
    }

    /// Leaves the rectangles that end above its last run to another stripe.
    pub(super) fn skip_all_but_last(&mut self) {
        self.first_unsettled = self.len() - 1;
    }

    /// Offers `goal` the rectangles that end in the unsettled runs, the last of which is in the row
    /// above `end_row`. Gives the work that took.
    #[inline(always)]
    pub(super) fn settle<S: Simd>(&mut self, simd: S, end_row: usize, goal: &mut Goal) -> u64 {
        if self.unsettled() == 0 {
            return 0;
        }
        // A call of its own keeps the callers small, and the kernel in registers.
        simd.vectorize(
            #[inline(always)]
            || self.settle_blocks(simd, end_row, goal),
        )
    }

    #[inline(always)]
    fn settle_blocks<S: Simd>(&mut self, simd: S, end_row: usize, goal: &mut Goal) -> u64 {
        let (len, lanes) = (self.len(), VECTORS * S::i32s::LEN);
        self.lefts.resize(len + lanes, self.cols);
        self.rights.resize(len + lanes, 0);
        let (mut work, mut first_needed) = (0, 0);
        for first in (self.first_unsettled..len).step_by(lanes) {
            let first_row = end_row - (len - first);
            let mut bounds = [i32::MAX; BLOCK];
            let (bounds, area_before) = (&mut bounds[..lanes], goal.area());
            // Areas past 31 bits have no bound.
            if len as u64 * self.cols as u64 <= i32::MAX as u64 {
                first_needed = self.bound(simd, first, first_row, goal, bounds, &mut work);
            }
            let bounds = &mut bounds[..lanes.min(len - first)];
            loop {
                let most = bounds.iter().fold(i32::MIN, |most, &bound| most.max(bound));
                // A lane that would lose a tie with the old best may win one with a larger best.
                let reach = i64::from(most) + i64::from(goal.area() > area_before);
                if most < i32::MAX && reach < goal.area().max(1) as i64 {
                    break;
                }
                let lane =
                    bounds.iter().position(|&bound| bound == most).expect("it is one of them");
                bounds[lane] = i32::MIN;
                work += BLOCK as u64 + self.climb(first + lane, first_row + lane, goal);
            }
        }
        self.lefts.truncate(len);
        self.rights.truncate(len);
        if first_needed > BLOCK + (len - first_needed) / 4 {
            self.lefts.drain(BLOCK..first_needed);
            self.rights.drain(BLOCK..first_needed);
        }
        self.first_unsettled = self.len();
        work
    }

    /// Bounds the area of the rectangles that end in each run from `first` on, less 1 where they
    /// would lose a tie. A bound is left too low only if it is under the best's area. Gives an
    /// index above which no rectangle from these runs reaches.
    #[inline(always)]
    fn bound<S: Simd>(
        &self,
        simd: S,
        first: usize,
        first_row: usize,
        goal: &Goal,
        bounds: &mut [i32],
        work: &mut u64,
    ) -> usize {
        let lanes = S::i32s::LEN;
        let zero = S::i32s::splat(simd, 0);
        let least_left =
            || self.lefts[first..][..VECTORS * lanes].iter().fold(i32::MAX, |a, &b| a.min(b));
        let tying_height = goal.least_tying_height(first_row, least_left);
        let may_tie = tying_height <= (first + 1) as i64;
        let tying_height = tying_height.clamp(-(BLOCK as i64), i32::MAX.into()) as i32;
        let lane_numbers = S::i32s::from_fn(
            simd,
            #[inline(always)]
            |lane| lane as i32,
        );
        let area = goal.area().min(u32::MAX.into()) as u32;

        let (mut lefts, mut rights) = ([zero; VECTORS], [S::i32s::splat(simd, self.cols); VECTORS]);
        let mut most = [zero; VECTORS];
        let (all_lefts, all_rights) = (&self.lefts[..], &self.rights[..self.lefts.len()]);
        let (mut height, mut first_needed) = (1, 0);
        while height <= first + 1 {
            let round = height..(height + ROUND).min(first + 2);
            *work += STEP_WORK * (round.len() as u64 + 4);
            height = round.end;
            let least = goal.least_width(height - 1).map_or(i32::MAX, |least| least as i32);
            for height in round {
                let at = first + 1 - height;
                let (starts, ends) =
                    (&all_lefts[at..at + VECTORS * lanes], &all_rights[at..at + VECTORS * lanes]);
                for vector in 0..VECTORS {
                    let own = vector * lanes..(vector + 1) * lanes;
                    lefts[vector] =
                        lefts[vector].max(S::i32s::from_slice(simd, &starts[own.clone()]));
                    rights[vector] = rights[vector].min(S::i32s::from_slice(simd, &ends[own]));
                    let width = rights[vector] - lefts[vector];
                    let mut area = width.simd_ge(least).select(width * height as i32, zero);
                    if may_tie {
                        let ties = lane_numbers
                            .simd_le(height as i32 - tying_height - (vector * lanes) as i32);
                        area = ties.select(area + 1, area);
                    }
                    most[vector] = most[vector].max(area);
                }
            }
            let mut widths = rights[0] - lefts[0];
            for vector in 1..VECTORS {
                widths = widths.max(rights[vector] - lefts[vector]);
            }
            let widest = widths.as_slice().iter().fold(0, |widest, &width| widest.max(width));
            if widest == 0 {
                first_needed = first + 2 - height;
                break;
            }
            height = height.max((area / widest as u32) as usize);
        }
        for (most, bounds) in most.into_iter().zip(bounds.chunks_exact_mut(lanes)) {
            (most - 1).store_slice(bounds);
        }
        first_needed
    }

    /// Offers every rectangle that ends in one run, and gives how many rows that took.
    #[inline(never)]
    fn climb(&self, index: usize, row: usize, goal: &mut Goal) -> u64 {
        let (mut left, mut right) = (0, self.cols);
        for height in 1.. {
            left = left.max(self.lefts[index + 1 - height]);
            right = right.min(self.rights[index + 1 - height]);
            if left >= right {
                return height as u64;
            }
            let found = Rect::new(height, (right - left) as usize, row + 1 - height, left as usize);
            if found.area() >= goal.area()
                && goal.least_width(height).is_some_and(|least| least <= found.width)
            {
                goal.offer(found);
            }
        }
        unreachable!("the padding ends every rectangle")
    }
}
