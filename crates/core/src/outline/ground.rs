//! The ground that shapes must lie on: a polygon less what is excluded, ready to be searched.

use super::doubled::without_doubled_edges;
use super::stop::{IsStopped, unless_stopped};
use super::tree::{Id, Join, Tree};
use super::vector::{Frame, minus, norm};
use super::{MOST_COORDINATE, MOST_POINTS, Point, Polygon, Ring};
use crate::support::memory::ask_for;
use crate::{Error, Result};

/// How many capsules a search starts from.
const SUMMARY: usize = 16;

/// Fails unless the system has the memory for an outline of so many points.
pub(super) fn ask_for_points(points: usize) -> Result<()> {
    const BYTES_A_POINT: u64 = 200;
    let refusal =
        || format!("an outline of {points} points takes more memory than the system gives");
    ask_for(0, BYTES_A_POINT * points as u64, &refusal)
}

/// All positions in it are measured from `origin`.
#[derive(Clone, Debug, Default)]
pub(super) struct Ground {
    pub(super) tree: Tree,
    /// A point near the polygon whose subtraction from each of its points is exact.
    pub(super) origin: Point,
    /// More than the rounding of a position once `origin` is added to it again.
    pub(super) output_grain: f64,
    own: Option<Id>,
    excluded: Vec<Id>,
    own_summary: Vec<Id>,
    /// Capsules that stand for all edges, the excluded polygons' too.
    pub(super) summary: Vec<Id>,
}

/// Whether edges of a polygon may lie on each other. Those of a grid's never do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edges {
    /// Those that lie exactly on each other cancel.
    MayOverlap,
    /// They are taken as they are, which is faster.
    Distinct,
}

impl Ground {
    pub(super) fn new(polygon: &Polygon, edges: Edges, is_stopped: IsStopped<'_>) -> Result<Self> {
        let [low, high] = polygon.bounds().unwrap_or_default();
        // The difference of two numbers within a factor of 2 of each other is exact.
        let origin = [0, 1].map(|axis| match (low[axis], high[axis]) {
            (low, high) if high <= 2.0 * low || low >= 2.0 * high => low,
            _ => 0.0,
        });
        let mut ground = Self { origin, ..Self::default() };
        ground.own = ground.add(polygon, edges, is_stopped)?;
        ground.own_summary = ground.own.map_or(Vec::new(), |id| ground.tree.summary(id, SUMMARY));
        ground.summary = ground.own_summary.clone();
        Ok(ground)
    }

    pub(super) fn exclude(
        &mut self,
        polygons: &mut dyn Iterator<Item = &Polygon>,
        is_stopped: IsStopped<'_>,
    ) -> Result<()> {
        let mut roots = Vec::new();
        for polygon in polygons {
            roots.extend(self.add(polygon, Edges::MayOverlap, is_stopped)?);
        }
        let root = self.tree.add_group(&mut roots, Join::Union);
        self.excluded.extend(root);
        self.summary.extend(root);
        Ok(())
    }

    fn add(
        &mut self,
        polygon: &Polygon,
        edges: Edges,
        is_stopped: IsStopped<'_>,
    ) -> Result<Option<Id>> {
        let points = polygon.rings().map(Vec::len).sum::<usize>();
        if self.tree.len() / 2 + points > MOST_POINTS {
            return Err(Error::limit(format!("the polygon has more than {MOST_POINTS} points")));
        }
        ask_for_points(points)?;
        let (mut most, mut most_moved) = (0.0, 0.0);
        for point in polygon.points() {
            for (value, moved) in point.into_iter().zip(minus(point, self.origin)) {
                if !value.is_finite() {
                    return Err(Error::malformed(format!("a coordinate is {value}")));
                }
                (most, most_moved) = (value.abs().max(most), moved.abs().max(most_moved));
            }
        }
        if most > MOST_COORDINATE {
            return Err(Error::limit(format!("a coordinate is beyond {MOST_COORDINATE:e}")));
        }
        let grain = |size: f64| f64::EPSILON * size.max(1.0 / MOST_COORDINATE);
        self.output_grain = self.output_grain.max(2.0 * grain(most));
        self.tree.grain = self.tree.grain.max(16.0 * grain(most_moved));
        // Adding 0 turns -0 into 0, so that equal points sort together.
        let moved = |point: &Point| minus(*point, self.origin).map(|value| value + 0.0);
        let mut rings: Vec<Ring> = polygon.rings().map(|r| r.iter().map(moved).collect()).collect();
        unless_stopped(is_stopped)?;
        if edges == Edges::MayOverlap {
            rings = without_doubled_edges(rings, self.tree.grain);
        }
        let root = self.tree.add_rings(rings, is_stopped);
        unless_stopped(is_stopped).map(|()| root)
    }

    pub(super) fn contains(&self, point: Point) -> bool {
        self.own.is_some_and(|root| self.tree.encloses(root, point))
            && !self.excluded.iter().any(|&root| self.tree.encloses(root, point))
    }

    /// A few directions in degrees, from 0 up to 90, that large rectangles often have.
    pub(super) fn likely_angles(&self) -> Vec<f64> {
        let chords = self.own_summary.iter().map(|&id| self.tree[id].ends);
        let mut chords: Vec<Point> = chords.map(|[from, to]| minus(to, from)).collect();
        chords.sort_by(|a, b| norm(*b).total_cmp(&norm(*a)));
        let angles = chords.iter().take(4).map(|[x, y]| y.atan2(*x).to_degrees().rem_euclid(90.0));
        let mut angles: Vec<f64> = angles.chain([0.0]).collect();
        angles.sort_by(f64::total_cmp);
        angles.dedup();
        angles
    }

    /// The corners of a box around the polygon in these axes, unless it is empty.
    pub(super) fn bounds(&self, frame: &Frame) -> Option<[Point; 2]> {
        let around = |&id: &Id| {
            let slack = self.tree[id].slack + self.tree.grain;
            let ends = self.tree[id].ends.map(|end| frame.inward(end));
            ends.map(|[x, y]| [[x - slack, y - slack], [x + slack, y + slack]])
        };
        self.own_summary.iter().flat_map(around).reduce(|[low, high], [from, to]| {
            [[0, 1].map(|i| low[i].min(from[i])), [0, 1].map(|i| high[i].max(to[i]))]
        })
    }
}
