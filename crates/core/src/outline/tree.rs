//! The edges of an outline in a tree, so that a search sees only as much detail as it needs.

use super::stop::IsStopped;
use super::vector::{distance, dot, from_segment, greater, lesser, minus, side_of, times};
use super::{Point, Ring};

/// A stretch of up to this many points is added without asking whether to stop.
const UNCHECKED_POINTS: usize = 4096;

/// The number of a capsule in its tree.
pub(super) type Id = u32;

/// A segment that stands for some edges.
///
/// Every point of those edges is within `slack` of the segment, so a shape that keeps that far
/// from the segment misses them. And every point of the segment is within `slack` of them, so a
/// shape that holds the segment that deeply meets them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capsule {
    pub(super) ends: [Point; 2],
    /// 0 for a single edge, and only for that.
    pub(super) slack: f64,
    pub(super) children: [Id; 2],
    join: Join,
}

/// How the insides of a capsule's two children make its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Join {
    EvenOdd,
    Union,
}

/// A capsule is an edge, a stretch of a ring between its two ends, or whole rings about one of
/// their points.
#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    capsules: Vec<Capsule>,
    /// More than the rounding of any distance between the tree's points.
    pub(super) grain: f64,
}

impl std::ops::Index<Id> for Tree {
    type Output = Capsule;

    fn index(&self, id: Id) -> &Capsule {
        &self.capsules[id as usize]
    }
}

impl Tree {
    pub(super) fn len(&self) -> usize {
        self.capsules.len()
    }

    /// Whether it is a stretch of some dozens of edges or more. Those of its second child lie
    /// between its first child and itself.
    pub(super) fn is_long_stretch(&self, id: Id) -> bool {
        self[id].ends[0] != self[id].ends[1]
            && self[id].slack > 0.0
            && id - self[id].children[0] > 32
    }

    /// Adds a polygon, and gives its root unless it has no ring that encloses anything. Once
    /// `is_stopped`, edges are left out.
    pub(super) fn add_rings(&mut self, rings: Vec<Ring>, is_stopped: IsStopped<'_>) -> Option<Id> {
        self.capsules.reserve(2 * rings.iter().map(Vec::len).sum::<usize>());
        let add = |mut ring: Ring| {
            ring.push(*ring.first()?);
            ring.dedup();
            (ring.len() > 3).then(|| self.add_stretch(&ring, is_stopped))
        };
        let mut roots: Vec<Id> =
            rings.into_iter().take_while(|_| !is_stopped()).filter_map(add).collect();
        if is_stopped() {
            return None;
        }
        self.add_group(&mut roots, Join::EvenOdd)
    }

    fn add_stretch(&mut self, points: &[Point], is_stopped: IsStopped<'_>) -> Id {
        let last = points.len() - 1;
        let ends = [points[0], points[last]];
        if last == 1 || last > UNCHECKED_POINTS && is_stopped() {
            return self.push(Capsule { ends, slack: 0.0, children: [0; 2], join: Join::EvenOdd });
        }
        // This is `from_segment`, with its division taken out of the loop.
        let along = minus(ends[1], ends[0]);
        let scaled = times(along, 1.0 / dot(along, along));
        let farthest = |range: std::ops::Range<usize>| {
            let mut most = (0.0, range.start);
            for index in range {
                let offset = minus(points[index], ends[0]);
                let way =
                    minus(offset, times(along, lesser(greater(dot(offset, scaled), 0.0), 1.0)));
                if dot(way, way) > most.0 {
                    most = (dot(way, way), index);
                }
            }
            most
        };
        // A cut at the farthest point follows the shape best. Keeping it from the ends of a long
        // stretch keeps the tree shallow, and so does halving one that is straight.
        let rim = 1 + last / 64 * 8;
        let (squared, cut) = farthest(rim..last + 1 - rim);
        let cut = if squared.sqrt() <= self.grain { last / 2 } else { cut };
        let squared = squared.max(farthest(1..rim).0).max(farthest(last + 1 - rim..last).0);
        let children =
            [&points[..=cut], &points[cut..]].map(|half| self.add_stretch(half, is_stopped));
        let slack = squared.sqrt() + self.grain;
        self.push(Capsule { ends, slack, children, join: Join::EvenOdd })
    }

    /// Joins capsules of whole rings under one root, the nearest to each other first.
    pub(super) fn add_group(&mut self, roots: &mut [Id], join: Join) -> Option<Id> {
        if roots.len() <= 1 {
            return roots.first().copied();
        }
        let spread = |axis: usize| {
            let values = roots.iter().map(|&id| self[id].ends[0][axis]);
            values.clone().fold(f64::MIN, greater) + values.fold(f64::MIN, |a, b| greater(a, -b))
        };
        let (axis, half) = (usize::from(spread(1) > spread(0)), roots.len() / 2);
        let place = |id: &Id| self[*id].ends[0][axis];
        roots.select_nth_unstable_by(half, |a, b| place(a).total_cmp(&place(b)));
        let middle = self[roots[half]].ends[0];
        let reach = |&id: &Id| distance(self[id].ends[0], middle) + self[id].slack;
        let slack = roots.iter().map(reach).fold(0.0, greater) + self.grain;
        let (first, second) = roots.split_at_mut(half);
        let children = [self.add_group(first, join)?, self.add_group(second, join)?];
        Some(self.push(Capsule { ends: [middle; 2], slack, children, join }))
    }

    fn push(&mut self, capsule: Capsule) -> Id {
        self.capsules.push(capsule);
        (self.capsules.len() - 1) as Id
    }

    /// Up to `count` capsules that stand for all of `root`, with as little slack as they can.
    pub(super) fn summary(&self, root: Id, count: usize) -> Vec<Id> {
        let mut ids = vec![root];
        while ids.len() < count {
            let slack = |&index: &usize| self[ids[index]].slack;
            let loosest = (0..ids.len()).max_by(|a, b| slack(a).total_cmp(&slack(b)));
            let Some(index) = loosest.filter(|index| slack(index) > 0.0) else { break };
            let children = self[ids.swap_remove(index)].children;
            ids.extend(children);
        }
        ids
    }

    /// Visits these capsules, and the children of each for which `opens` returns true. It must
    /// return false for a single edge.
    #[inline(always)]
    pub(super) fn descend(&self, ids: &[Id], opens: &mut impl FnMut(Id, &Capsule) -> bool) {
        let (mut ids, mut later) = (ids.iter().copied(), Vec::new());
        let mut next = ids.next();
        while let Some(id) = next {
            let capsule = &self[id];
            next = if opens(id, capsule) {
                later.push(capsule.children[1]);
                Some(capsule.children[0])
            } else {
                later.pop().or_else(|| ids.next())
            };
        }
    }

    /// Whether `point` is inside the polygons under `root`. It is exact for a point on no edge.
    pub(super) fn encloses(&self, root: Id, point: Point) -> bool {
        let Capsule { ends, slack, children: [first, second], join } = self[root];
        let [from, to] = ends.map(|end| end[1] - point[1]);
        if from.min(to) > slack || from.max(to) < -slack {
            return false;
        }
        // Outside a capsule, a ray crosses its edges an odd number of times if it crosses the segment.
        let is_outside = || {
            let way = from_segment(ends, point);
            dot(way, way) > slack * slack
        };
        if slack == 0.0 || is_outside() {
            return (from > 0.0) != (to > 0.0) && (side_of(ends, point) > 0.0) == (to > 0.0);
        }
        match join {
            Join::EvenOdd => self.encloses(first, point) != self.encloses(second, point),
            Join::Union => self.encloses(first, point) || self.encloses(second, point),
        }
    }
}
