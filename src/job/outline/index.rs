//! Finds those of many polygons that are near another.

use gridmill_core::outline::{Point, Polygon, Ring};
use gridmill_geo::CoordinateSystem;

use crate::Result;

/// The least x and y of a box, and the greatest.
type Bounds = [Point; 2];

/// A tree of bounding boxes, stored in one list. The middle node of a range is its root: it holds
/// the box around the whole range, and the nodes before and after it are its two subtrees.
pub struct PolygonIndex {
    nodes: Vec<Node>,
    system: CoordinateSystem,
}

struct Node {
    index: usize,
    polygon: Polygon,
    own: Bounds,
    around: Bounds,
}

impl PolygonIndex {
    /// Indexes polygons that are all in `system`.
    pub fn new(polygons: Vec<Polygon>, system: CoordinateSystem) -> Self {
        let node = |(index, polygon): (usize, Polygon)| {
            let own = polygon.bounds()?;
            Some(Node { index, polygon, own, around: own })
        };
        let mut nodes: Vec<_> = polygons.into_iter().enumerate().filter_map(node).collect();
        arrange(&mut nodes);
        Self { nodes, system }
    }

    /// The polygons near `polygon`, converted to its `system` and without their distant points. The
    /// one with the index `except` is left out.
    pub fn near(
        &self,
        polygon: &Polygon,
        system: &CoordinateSystem,
        except: Option<usize>,
    ) -> Result<Vec<Polygon>> {
        if self.nodes.is_empty() {
            return Ok(Vec::new());
        }
        let [low, high] = system.convert(polygon, &self.system)?.bounds().unwrap_or_default();
        let room = (high[0] - low[0]).max(high[1] - low[1]) / 16.0;
        let bounds = [low.map(|value| value - room), high.map(|value| value + room)];
        let (mut found, mut ranges) = (Vec::new(), vec![&self.nodes[..]]);
        while let Some(range) = ranges.pop() {
            let middle = range.len() / 2;
            let Some(node) = range.get(middle).filter(|node| meet(node.around, bounds)) else {
                continue;
            };
            ranges.extend([&range[..middle], &range[middle + 1..]]);
            if meet(node.own, bounds) && Some(node.index) != except {
                let rings = node.polygon.rings().map(|ring| cropped(ring, bounds)).collect();
                found.push(self.system.convert(&Polygon::new(rings), system)?);
            }
        }
        Ok(found)
    }
}

/// Puts nodes in the order of the tree, splitting each range across its longer side.
fn arrange(nodes: &mut [Node]) {
    let boxes = nodes.iter().map(|node| node.own);
    let Some(around @ [low, high]) = boxes.reduce(|[low, high], [from, to]| {
        [[0, 1].map(|axis| low[axis].min(from[axis])), [0, 1].map(|axis| high[axis].max(to[axis]))]
    }) else {
        return;
    };
    let axis = usize::from(high[1] - low[1] > high[0] - low[0]);
    let (before, middle, after) = nodes
        .select_nth_unstable_by(nodes.len() / 2, |a, b| a.own[0][axis].total_cmp(&b.own[0][axis]));
    middle.around = around;
    arrange(before);
    arrange(after);
}

fn meet([low, high]: Bounds, [from, to]: Bounds) -> bool {
    (0..2).all(|axis| low[axis] <= to[axis] && from[axis] <= high[axis])
}

/// The ring with fewer points, unchanged within the box. A point is dropped if it and both its
/// neighbours lie beyond the same side, since the edge that replaces it then does too.
fn cropped(ring: &Ring, [low, high]: Bounds) -> Ring {
    let sides = |[x, y]: Point| {
        u8::from(x < low[0])
            | u8::from(x > high[0]) << 1
            | u8::from(y < low[1]) << 2
            | u8::from(y > high[1]) << 3
    };
    let mut kept = Ring::new();
    for (index, &point) in ring.iter().enumerate() {
        let neighbours = kept.last().zip(ring.get(index + 1));
        if neighbours.is_none_or(|(&last, &next)| sides(last) & sides(point) & sides(next) == 0) {
            kept.push(point);
        }
    }
    kept
}
