//! The largest circle, by branch and bound over convex cells of centres.
//!
//! The distance to a segment is a convex function, and so is the mean of two such distances. So the
//! greatest mean at a cell's corners bounds the radius anywhere in the cell. Cells are cut along
//! edges as well as in halves, so that a sliver becomes one cell, for which that bound is tight.

mod grow;

use std::rc::Rc;

use super::ground::Ground;
use super::queue::{Budget, Queue};
use super::tree::Id;
use super::vector::{
    Frame, cross, distance, dot, from_segment, greater, lesser, minus, norm, plus, times, unit,
};
use super::{Disc, Point, Proved, Search};

/// The best centre that was found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Found {
    pub(super) centre: Point,
    /// A radius that fits there. It is 0 if nothing was found.
    pub(super) radius: f64,
    /// The direction of the nearest edge.
    pub(super) along: Point,
    /// No circle has a greater radius.
    pub(super) bound: f64,
}

/// A capsule, or a disc that is taken.
#[derive(Clone, Copy)]
struct Obstacle {
    id: Id,
    ends: [Point; 2],
    slack: f64,
    /// The radius of a disc, which is 0 for a capsule.
    radius: f64,
    /// The way from the segment to the middle of the current cell, and its length.
    way: Point,
    gap: f64,
}

impl Obstacle {
    fn most_distance(&self, point: Point) -> f64 {
        norm(from_segment(self.ends, point)) + self.slack - self.radius
    }

    /// How far the segment is, at least, from the convex hull of some points. It is negative by as
    /// much as the segment reaches into that.
    fn apart_from(&self, points: &[Point]) -> f64 {
        let frame = Frame { origin: self.ends[0], axis: unit(minus(self.ends[1], self.ends[0])) };
        let (mut low, mut high) = ([f64::MAX; 2], [f64::MIN; 2]);
        for point in points.iter().map(|&point| frame.inward(point)) {
            low = [lesser(low[0], point[0]), lesser(low[1], point[1])];
            high = [greater(high[0], point[0]), greater(high[1], point[1])];
        }
        let length = frame.inward(self.ends[1])[0];
        greater(greater(low[0] - length, -high[0]), greater(low[1], -high[1]))
    }
}

struct Cell {
    corners: Vec<Point>,
    /// Whether no edge crosses the cell, and it is on the ground.
    is_inside: bool,
    /// All that may be nearest to a point of the cell.
    near: Rc<[Obstacle]>,
}

/// The answer in the polygon's own coordinates, as `taken` is.
pub(super) fn largest(
    ground: &Ground,
    taken: &[Disc],
    wanted: &Search,
    budget: &mut Budget<'_>,
) -> Proved<Disc> {
    let moved = |disc: &Disc| Disc::new(minus(disc.centre, ground.origin), disc.radius);
    let taken: Vec<Disc> = taken.iter().map(moved).collect();
    let found = search(ground, &taken, wanted.margin, wanted.searched_tolerance(), budget);
    let start = (found.radius > 0.0).then_some(Disc::new(found.centre, found.radius));
    let shape = start.map(|start| grow::grown(ground, &taken, start));
    let shape = shape.map(|disc| Disc::new(disc.centre, disc.radius - wanted.margin));
    let shape = shape.filter(|disc| disc.radius > 0.0);
    let bound = found.bound - wanted.margin;
    let is_none = shape.is_none() && found.bound <= wanted.margin + thinnest(ground);
    Proved { shape, bound: if is_none { 0.0 } else { bound } }
}

/// A smaller radius cannot be told from rounding.
fn thinnest(ground: &Ground) -> f64 {
    8.0 * ground.tree.grain
}

/// The largest circle on the ground that overlaps none of `taken`. Its radius less `margin` is
/// within `tolerance` of the bound less `margin`, unless the budget runs out.
pub(super) fn search(
    ground: &Ground,
    taken: &[Disc],
    margin: f64,
    tolerance: f64,
    budget: &mut Budget<'_>,
) -> Found {
    let upright = Frame { origin: [0.0; 2], axis: [1.0, 0.0] };
    let Some([low, high]) = ground.bounds(&upright) else { return Found::default() };
    let mut search = Cells { ground, best: Found::default(), near: Vec::new(), open: Queue::new() };
    let disc = |disc: &Disc| Obstacle {
        id: 0,
        ends: [disc.centre; 2],
        slack: 0.0,
        radius: disc.radius,
        way: [0.0; 2],
        gap: 0.0,
    };
    let near = ground.summary.iter().map(|&id| search.obstacle(id)).chain(taken.iter().map(disc));
    let corners = vec![low, [high[0], low[1]], high, [low[0], high[1]]];
    let whole = Cell { corners, is_inside: false, near: near.collect() };
    search.open.push(lesser(high[0] - low[0], high[1] - low[1]) / 2.0, whole);
    let enough =
        |best: f64| margin + greater((best - margin) / (1.0 - tolerance), thinnest(ground));
    while !budget.is_spent()
        && let Some((bound, cell)) = search.open.pop()
    {
        if bound > enough(search.best.radius) {
            search.visit(bound, &cell, &enough);
            budget.spend(4 * cell.near.len() + 100);
        }
    }
    Found { bound: enough(search.best.radius).max(search.open.highest_bound()), ..search.best }
}

struct Cells<'a> {
    ground: &'a Ground,
    best: Found,
    near: Vec<Obstacle>,
    open: Queue<Cell>,
}

impl Cells<'_> {
    fn obstacle(&self, id: Id) -> Obstacle {
        let capsule = &self.ground.tree[id];
        let (ends, slack) = (capsule.ends, capsule.slack);
        Obstacle { id, ends, slack, radius: 0.0, way: [0.0; 2], gap: 0.0 }
    }

    fn visit(&mut self, bound: f64, cell: &Cell, enough: &dyn Fn(f64) -> f64) {
        let (corners, grain) = (&cell.corners[..], self.ground.tree.grain);
        let middle =
            times(corners.iter().copied().fold([0.0; 2], plus), 1.0 / corners.len() as f64);
        let ways = corners.iter().map(|&corner| minus(corner, middle));
        let longest = ways.fold([0.0; 2], |a, b| if dot(b, b) > dot(a, a) { b } else { a });
        let reach = norm(longest);
        self.gather(&cell.near, middle, reach, bound);
        let most_gap = |near: &Obstacle| near.gap + near.slack - near.radius;
        let by_gap = |a: &&Obstacle, b: &&Obstacle| most_gap(a).total_cmp(&most_gap(b));
        let Some(&nearest) = self.near.iter().min_by(by_gap) else { return };

        let is_on_ground = cell.is_inside || self.ground.contains(middle);
        let radius = self.near.iter().map(|near| near.gap - near.slack - near.radius);
        let radius = radius.fold(bound, lesser);
        if is_on_ground && radius > greater(self.best.radius, thinnest(self.ground)) {
            let along = unit(minus(nearest.ends[1], nearest.ends[0]));
            self.best = Found { centre: middle, radius, along, bound };
        }

        let opposite =
            self.near.iter().filter(|near| dot(near.way, nearest.way) < 0.0).min_by(by_gap);
        let mut most = [f64::MIN; 2];
        for &corner in corners {
            let one = nearest.most_distance(corner);
            let mean = opposite.map_or(one, |other| (one + other.most_distance(corner)) / 2.0);
            most = [greater(most[0], one), greater(most[1], mean)];
        }
        let bound = lesser(bound, lesser(most[0], most[1]) + grain);
        if bound <= enough(self.best.radius) {
            return;
        }

        let mut crossing = Vec::new();
        self.near.retain(|near| {
            let apart = near.apart_from(corners) - near.slack;
            if apart < -grain && near.radius == 0.0 && near.gap - near.slack < reach {
                crossing.push(*near);
            }
            apart - near.radius <= bound
        });
        if crossing.is_empty() && !is_on_ground {
            return;
        }
        // An edge makes a good cut if it spans the cell, or if few others would be left.
        let suits = |edge: &&Obstacle| {
            edge.slack == 0.0
                && (crossing.len() <= 4 || distance(edge.ends[0], edge.ends[1]) > reach)
        };
        let edge = crossing.iter().filter(suits).min_by(by_gap);
        let (through, along) = match edge.filter(|_| reach > 2.0 * self.best.radius) {
            Some(Obstacle { ends: [from, to], .. }) => (*from, unit(minus(*to, *from))),
            None => (middle, unit([-longest[1], longest[0]])),
        };
        let near: Rc<[Obstacle]> = self.near[..].into();
        for along in [along, times(along, -1.0)] {
            let corners = left_of(corners, through, along);
            if corners.len() >= 3 {
                let is_inside = cell.is_inside || crossing.is_empty();
                self.open.push(bound, Cell { corners, is_inside, near: near.clone() });
            }
        }
    }

    /// Fills `near` with what may be nearest to a point within `reach` of `middle`, where no radius
    /// is over `bound`. Capsules are opened until they are fine for that reach, or there are enough.
    fn gather(&mut self, from: &[Obstacle], middle: Point, reach: f64, bound: f64) {
        self.near.clear();
        self.near.extend(from);
        let (mut kept, mut next, mut limit) = (0, 0, bound + reach);
        while let Some(&(mut near)) = self.near.get(next) {
            next += 1;
            near.way = from_segment(near.ends, middle);
            near.gap = norm(near.way);
            limit = lesser(limit, near.gap + near.slack - near.radius + 2.0 * reach);
            let is_sparse = kept + self.near.len() - next < 12;
            // The first stays in any case, as the bound needs one.
            if near.gap - near.slack - near.radius > limit && kept > 0 {
                continue;
            } else if near.slack > reach / 8.0 || near.slack > 0.0 && is_sparse {
                let children = self.ground.tree[near.id].children.map(|id| self.obstacle(id));
                self.near.extend(children);
            } else {
                self.near[kept] = near;
                kept += 1;
            }
        }
        self.near.truncate(kept);
    }
}

/// The part of a convex polygon on the left of a line.
fn left_of(corners: &[Point], through: Point, along: Point) -> Vec<Point> {
    let mut kept = Vec::with_capacity(corners.len() + 1);
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let [start, end] = [from, to].map(|point| cross(along, minus(point, through)));
        if start >= 0.0 {
            kept.push(from);
        }
        if start * end < 0.0 {
            kept.push(plus(from, times(minus(to, from), start / (start - end))));
        }
    }
    kept
}
