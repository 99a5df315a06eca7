//! The largest box, by branch and bound over its first and last slice.
//!
//! A box on slices `a..=b` is a rectangle in the AND of those slices, which only loses cells as
//! the range widens. So for all boxes whose first slice is among `firsts` and whose last is among
//! `lasts`, the narrowest range's largest rectangle times the widest range's depth is a bound.
//! The candidate with the highest bound is halved, until none can match the best box found.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::plane::Plane;
use super::{Cuboid, Volume};
use crate::solve::rect::{self, Limits, Rect};
use crate::support::parallel::map_each;

/// Planes of fewer cells are solved one at a time, as sharing them out would cost more.
const SHARED_CELLS: u64 = 4096;

/// The ANDs of aligned blocks of 2, 4, 8 and more planes.
struct Blocks<'a> {
    planes: &'a [Plane],
    levels: Vec<Vec<Plane>>,
}

impl<'a> Blocks<'a> {
    fn new(planes: &'a [Plane]) -> Self {
        let mut blocks = Self { planes, levels: Vec::new() };
        while let below @ [_, _, ..] = blocks.level(blocks.levels.len()) {
            let pairs = below.as_chunks::<2>().0.iter().map(|[first, second]| first.and(second));
            blocks.levels.push(pairs.collect());
        }
        blocks
    }

    fn level(&self, level: usize) -> &[Plane] {
        level.checked_sub(1).map_or(self.planes, |index| &self.levels[index])
    }

    /// The AND of the planes `first..=last`.
    fn common(&self, mut first: usize, last: usize) -> Cow<'_, Plane> {
        let mut common: Option<Cow<'_, Plane>> = None;
        while first <= last && !common.as_ref().is_some_and(|plane| plane.is_blank()) {
            let level = first.trailing_zeros().min((last + 1 - first).ilog2()) as usize;
            let block = &self.level(level)[first >> level];
            common =
                Some(common.map_or(Cow::Borrowed(block), |plane| Cow::Owned(plane.and(block))));
            first += 1 << level;
        }
        common.unwrap_or_default()
    }
}

/// The boxes whose first plane is in `firsts` and whose last is in `lasts`, ends included. The two
/// ranges are the same, or else `firsts` ends before `lasts` starts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// No such box has more cells. Candidates are ordered by this first.
    bound: u64,
    /// Of equal bounds, the one that could win a tie comes first.
    firsts: Reverse<(usize, usize)>,
    lasts: (usize, usize),
    /// No such box has more cells in one slice.
    area: u64,
    /// Whether `area` is that of the narrowest range's own largest rectangle.
    is_solved: bool,
}

impl Candidate {
    fn new(firsts: (usize, usize), lasts: (usize, usize), area: u64, is_solved: bool) -> Self {
        let bound = area * (lasts.1 + 1 - firsts.0) as u64;
        Self { bound, firsts: Reverse(firsts), lasts, area, is_solved }
    }

    fn most_depth(self) -> usize {
        self.lasts.1 + 1 - self.firsts.0.0
    }

    /// The planes that all its boxes pass through, unless it has boxes that share none.
    fn shared(self) -> Option<(usize, usize)> {
        Some((self.firsts.0.1, self.lasts.0)).filter(|(first, last)| first <= last)
    }
}

fn halves((start, end): (usize, usize)) -> [(usize, usize); 2] {
    [(start, start.midpoint(end)), (start.midpoint(end) + 1, end)]
}

struct Search<'a> {
    volume: &'a Volume,
    blocks: Blocks<'a>,
    /// The set cells of each plane, which bound its rectangles.
    counts: Vec<u64>,
    least: [usize; 3],
    best: Option<Cuboid>,
    waiting: BinaryHeap<Candidate>,
}

impl Search<'_> {
    /// The fewest cells with which one of the candidate's boxes could be the answer.
    fn needed(&self, candidate: Candidate) -> u64 {
        let front = self.volume.front + candidate.firsts.0.0;
        self.best.map_or(1, |best| best.volume() + u64::from(front > best.front))
    }

    fn add(&mut self, candidate: Candidate) {
        if candidate.most_depth() >= self.least[0] && candidate.bound >= self.needed(candidate) {
            self.waiting.push(candidate);
        }
    }

    fn add_unsolved(&mut self, firsts: (usize, usize), lasts: (usize, usize)) {
        let most = |(start, end)| self.counts[start..=end].iter().copied().max().unwrap_or(0);
        self.add(Candidate::new(firsts, lasts, most(firsts).min(most(lasts)), false));
    }

    fn split(&mut self, candidate: Candidate) {
        let Candidate { firsts: Reverse(firsts), lasts, area, .. } = candidate;
        if candidate.shared().is_none() {
            let [near, far] = halves(firsts);
            for (firsts, lasts) in [(near, near), (near, far), (far, far)] {
                self.add_unsolved(firsts, lasts);
            }
        } else if firsts.1 - firsts.0 > lasts.1 - lasts.0 {
            // The inner half keeps the narrowest range, and so its rectangle.
            let [outer, inner] = halves(firsts);
            self.add(Candidate::new(outer, lasts, area, false));
            self.add(Candidate::new(inner, lasts, area, true));
        } else if lasts.0 < lasts.1 {
            let [inner, outer] = halves(lasts);
            self.add(Candidate::new(firsts, outer, area, false));
            self.add(Candidate::new(firsts, inner, area, true));
        }
    }

    /// The largest rectangle in the shared planes, unless it is too small to matter.
    fn solve(&self, candidate: Candidate) -> Option<Rect> {
        let (first, last) = candidate.shared()?;
        let plane = self.blocks.common(first, last);
        let area = self.needed(candidate).div_ceil(candidate.most_depth() as u64);
        if plane.count() < area {
            return None;
        }
        let against = |side: usize| area.div_ceil(side as u64) as usize;
        let height = self.least[1].max(against(plane.cols().len()));
        let limits =
            Limits::default().min_size(height, self.least[2].max(against(plane.rows.len())));
        let grid = plane.grid().stop_when(|| self.volume.stopped());
        let Rect { height, width, top, left } = rect::largest_within(&grid, limits)?;
        Some(Rect::new(height, width, plane.rows.start + top, plane.cols().start + left))
    }

    fn settle(&mut self, candidate: Candidate, found: Option<Rect>) {
        let Some(((first, last), rect)) = candidate.shared().zip(found) else { return };
        let size = [last + 1 - first, rect.height, rect.width];
        if size[0] >= self.least[0] {
            let found = Cuboid::new(size, [self.volume.front + first, rect.top, rect.left]);
            self.best = self.best.into_iter().chain([found]).max_by_key(Cuboid::rank);
        }
        self.add(Candidate::new(candidate.firsts.0, candidate.lasts, rect.area(), true));
    }

    /// The next candidates that need their rectangle, splitting those that have it.
    fn next_round(&mut self, size: usize) -> Vec<Candidate> {
        let mut round = Vec::new();
        while round.len() < size
            && let Some(candidate) = self.waiting.pop()
        {
            if candidate.bound < self.needed(candidate) {
                continue;
            }
            if candidate.is_solved || candidate.shared().is_none() {
                self.split(candidate);
            } else {
                round.push(candidate);
            }
        }
        round
    }
}

/// The box of set cells with the largest volume, unless no cell is set. Runs on the current rayon
/// pool.
pub fn largest_box(volume: &Volume) -> Option<Cuboid> {
    largest_box_within(volume, [1; 3])
}

/// The largest box of at least this depth, height and width, if there is any.
pub fn largest_box_within(volume: &Volume, least: [usize; 3]) -> Option<Cuboid> {
    let all = (0, volume.planes.len().checked_sub(1)?);
    let counts: Vec<_> = volume.planes.iter().map(Plane::count).collect();
    let is_shared = counts.iter().any(|&count| count >= SHARED_CELLS);
    let round_size = if is_shared { 4 * rayon::current_num_threads() - 3 } else { 1 };
    let (blocks, waiting) = (Blocks::new(&volume.planes), BinaryHeap::new());
    let mut search = Search { volume, blocks, counts, least, best: None, waiting };
    search.add_unsolved(all, all);
    loop {
        let round = search.next_round(round_size);
        let found = match round[..] {
            [] => return search.best,
            _ if volume.stopped() => return None,
            [only] => vec![search.solve(only)],
            _ => map_each(&round, |&candidate| search.solve(candidate)),
        };
        round.into_iter().zip(found).for_each(|(candidate, rect)| search.settle(candidate, rect));
    }
}
