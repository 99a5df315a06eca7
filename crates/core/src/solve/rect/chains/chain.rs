//! One chain of runs, and the search of the rectangles that end in its last few rows.
//!
//! Each lane takes one bottom row and climbs from it, narrowing its columns by every run. Heights
//! at which even the widest lane would be too small are leapt over. Leaving runs out only makes a
//! lane look wider, and not at all between walls that keep their direction, so the width is a
//! bound. The few bottom rows whose bound could win are then climbed exactly.
//!
//! Working a leap out waits for a division, so a chain keeps its leaps and the next block tries them
//! again. They stay valid, since the area to beat never falls.

use fearless_simd::prelude::*;

use super::leap::Leap;
use crate::solve::rect::Rect;
use crate::solve::rect::goal::Goal;

/// Bottom rows that are searched together: `VECTORS` of the widest vectors.
pub(super) const BLOCK: usize = 64;
const VECTORS: usize = 4;
/// The work of a leap that is tried again, and of one that is worked out.
const KEPT_LEAP_WORK: u64 = 3;
const NEW_LEAP_WORK: u64 = 15;

/// The lanes of a block at one height.
struct Block {
    first: usize,
    first_row: usize,
    height: usize,
    /// The left and the right edge of each lane.
    edges: [[i32; BLOCK]; 2],
}

#[derive(Clone)]
pub(super) struct Chain {
    /// The start and end of each run, after `BLOCK` rows that end any rectangle.
    lefts: Vec<i32>,
    rights: Vec<i32>,
    /// The index of the first run that has not been searched as a bottom row.
    first_unsettled: usize,
    /// Those of the last block. The first starts at a height of 1, and each where the last one ends.
    leaps: Vec<Leap>,
    /// The grid's columns.
    cols: i32,
    /// The columns that all its runs share from the one above its last join.
    pub(super) core: [u32; 2],
    /// Whether it comes first among the chains on its last run.
    pub(super) is_first_on_run: bool,
}

impl Chain {
    pub(super) fn new(cols: usize) -> Box<Self> {
        let padded = |edge: i32| {
            let mut edges = Vec::with_capacity(4 * BLOCK);
            edges.resize(BLOCK, edge);
            edges
        };
        let (lefts, rights) = (padded(cols as i32), padded(0));
        Box::new(Self {
            lefts,
            rights,
            first_unsettled: BLOCK,
            leaps: Vec::new(),
            cols: cols as i32,
            core: [0; 2],
            is_first_on_run: true,
        })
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

    /// Adds the first `count` of some runs, given their starts and their ends.
    #[inline(always)]
    pub(super) fn extend(&mut self, starts: &[i32], ends: &[i32], count: usize) {
        // Copying whole vectors and dropping the rest takes no call.
        let len = self.len() + count;
        for (edges, added) in [(&mut self.lefts, starts), (&mut self.rights, ends)] {
            edges.extend_from_slice(added);
            edges.truncate(len);
        }
    }

    /// Leaves the rectangles that end above its last run to another stripe.
    pub(super) fn skip_all_but_last(&mut self) {
        self.first_unsettled = self.len() - 1;
    }

    /// Offers `goal` the rectangles that end in the unsettled runs, the last of which is in the row
    /// above `end_row`. Gives the work that took.
    #[inline(always)]
    pub(super) fn settle<S: Simd>(&mut self, simd: S, end_row: usize, goal: &mut Goal) -> u64 {
        self.settle_up_to(simd, self.len(), end_row, goal)
    }

    /// The same for only so many runs as make whole blocks.
    #[inline(always)]
    pub(super) fn settle_whole_blocks<S: Simd>(
        &mut self,
        simd: S,
        end_row: usize,
        goal: &mut Goal,
    ) -> u64 {
        let end = self.len() - (self.len() - self.first_unsettled) % BLOCK;
        self.settle_up_to(simd, end, end_row, goal)
    }

    #[inline(always)]
    fn settle_up_to<S: Simd>(
        &mut self,
        simd: S,
        end: usize,
        end_row: usize,
        goal: &mut Goal,
    ) -> u64 {
        if end == self.first_unsettled {
            return 0;
        }
        // A call of its own keeps the callers small, and the kernel in registers.
        simd.vectorize(
            #[inline(always)]
            || {
                let (len, lanes) = (self.len(), VECTORS * S::i32s::LEN);
                if !(end - self.first_unsettled).is_multiple_of(lanes) {
                    self.lefts.resize(len + lanes, self.cols);
                    self.rights.resize(len + lanes, 0);
                }
                let (mut work, mut first_needed) = (0, 0);
                for first in (self.first_unsettled..end).step_by(lanes) {
                    first_needed =
                        self.search(simd, first, end_row - (len - first), goal, &mut work);
                }
                self.lefts.truncate(len);
                self.rights.truncate(len);
                if first_needed > BLOCK + (len - first_needed) {
                    self.lefts.drain(BLOCK..first_needed);
                    self.rights.drain(BLOCK..first_needed);
                }
                self.first_unsettled = self.len() - (len - end);
                work
            },
        )
    }

    /// Offers `goal` the rectangles that end in a block of runs, the first of which has the index
    /// `first` and lies in `first_row`. Gives an index above which no rectangle from it reaches.
    #[inline(always)]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        first: usize,
        first_row: usize,
        goal: &mut Goal,
        work: &mut u64,
    ) -> usize {
        let lanes = S::i32s::LEN;
        let least_left =
            || self.lefts[first..][..VECTORS * lanes].iter().fold(i32::MAX, |a, &b| a.min(b));
        // Rectangles up to this area lose. Old leaps may pass over one that would win a tie.
        let mut losing_area = goal.area();
        if goal.may_lose_a_tie(first_row.saturating_sub(first - BLOCK), least_left) {
            losing_area -= 1;
            self.leaps.clear();
        }
        if let Some(first_needed) = self.leaps_hold_by_one_wall(simd, first) {
            *work += self.leaps.len() as u64;
            return first_needed;
        }
        let mut lefts = [S::i32s::splat(simd, 0); VECTORS];
        let mut rights = [S::i32s::splat(simd, self.cols); VECTORS];
        let (mut height, mut step, mut climbed) = (1, 0, 0);
        while height <= first + 1 {
            let at = first + 1 - height;
            let starts = &self.lefts[at..at + VECTORS * lanes];
            let ends = &self.rights[at..at + VECTORS * lanes];
            let mut widths = S::i32s::splat(simd, 0);
            for vector in 0..VECTORS {
                let own = vector * lanes..(vector + 1) * lanes;
                lefts[vector] = lefts[vector].max(S::i32s::from_slice(simd, &starts[own.clone()]));
                rights[vector] = rights[vector].min(S::i32s::from_slice(simd, &ends[own]));
                widths = widths.max(rights[vector] - lefts[vector]);
            }
            let leap = match self.leaps.get(step) {
                Some(&leap) if !widths.simd_gt(leap.most_width).any_true() => leap,
                _ => {
                    let widest = widths.as_slice().iter().fold(0, |widest, &it| widest.max(it));
                    let leap = Leap::new(height, widest, losing_area, goal).unwrap_or_else(|| {
                        let mut edges = [[0; BLOCK]; 2];
                        for vector in 0..VECTORS {
                            lefts[vector].store_slice(&mut edges[0][vector * lanes..][..lanes]);
                            rights[vector].store_slice(&mut edges[1][vector * lanes..][..lanes]);
                        }
                        let block = Block { first, first_row, height, edges };
                        *work += self.climb_contenders(&block, &mut climbed, goal);
                        losing_area = goal.area().saturating_sub(1);
                        Leap::that_never_holds(height)
                    });
                    self.leaps.truncate(step);
                    self.leaps.push(leap);
                    *work += NEW_LEAP_WORK;
                    leap
                }
            };
            step += 1;
            if leap.most_width == 0 {
                *work += KEPT_LEAP_WORK * step as u64;
                return at + 1;
            }
            height = leap.to_height as usize;
        }
        *work += KEPT_LEAP_WORK * step as u64;
        0
    }

    /// What `search` gives, if the old leaps hold for this block even when only the wall that
    /// overhangs it narrows the lanes. That takes half the loads, and no branch.
    #[inline(always)]
    fn leaps_hold_by_one_wall<S: Simd>(&self, simd: S, first: usize) -> Option<usize> {
        let lanes = S::i32s::LEN;
        let last = first + VECTORS * lanes - 1;
        let leans_right = self.rights[first] < self.rights[last];
        let (wall, floor) =
            if leans_right { (&self.rights, &self.lefts) } else { (&self.lefts, &self.rights) };
        // Complements turn the columns round, so that the wall is on the right either way.
        let turn = S::i32s::splat(simd, if leans_right { 0 } else { -1 });
        // For each lane, the least left edge at which every leap so far holds.
        let mut least_lefts = [S::i32s::splat(simd, i32::MIN); VECTORS];
        let (mut at, mut leaps) = (first, self.leaps.iter());
        let first_needed = loop {
            let leap = leaps.next().filter(|leap| leap.most_width >= 0)?;
            let edges = &wall[at..at + VECTORS * lanes];
            for vector in 0..VECTORS {
                let rights = S::i32s::from_slice(simd, &edges[vector * lanes..][..lanes]) ^ turn;
                least_lefts[vector] = least_lefts[vector].max(rights - leap.most_width);
            }
            match (first + 1).checked_sub(leap.to_height as usize) {
                Some(next) => at = next,
                None => break if leap.most_width == 0 { at + 1 } else { 0 },
            }
        };
        let mut holds = true;
        for vector in 0..VECTORS {
            let lefts = S::i32s::from_slice(simd, &floor[first + vector * lanes..][..lanes]) ^ turn;
            holds &= lefts.simd_ge(least_lefts[vector]).all_true();
        }
        holds.then_some(first_needed)
    }

    /// Climbs the lanes whose bounds could win, the widest first, but for those that are flagged in
    /// `climbed`. Gives the work that took.
    #[inline(never)]
    fn climb_contenders(&self, block: &Block, climbed: &mut u64, goal: &mut Goal) -> u64 {
        let Block { first, first_row, height, edges: [lefts, rights] } = *block;
        let mut work = 0;
        loop {
            work += BLOCK as u64;
            let open =
                (0..BLOCK).filter(|&lane| *climbed >> lane & 1 == 0 && lefts[lane] < rights[lane]);
            let bounds = open.map(|lane| {
                let (top, left) = ((first_row + lane + 1).saturating_sub(height), lefts[lane]);
                (lane, Rect::new(height, (rights[lane] - left) as usize, top, left as usize))
            });
            let winners = bounds.filter(|&(_, bound)| goal.is_beaten_by(bound));
            let Some((lane, _)) = winners.max_by_key(|(_, bound)| bound.rank()) else {
                return work;
            };
            *climbed |= 1 << lane;
            work += self.climb(first + lane, first_row + lane, goal);
        }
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
            if found.area() >= goal.area() && goal.is_beaten_by(found) {
                goal.offer(found);
            }
        }
        unreachable!("the padding ends every rectangle")
    }
}
