//! The convex hull of a long stretch of ring, which is all that a straight side can touch of it.

use super::Point;
use super::tree::{Id, Tree};
use super::vector::{cross, minus};

/// The corners of the hull of a capsule's edges, in no order.
pub(super) fn hull(tree: &Tree, id: Id) -> Vec<Point> {
    let mut points = Vec::new();
    tree.descend(&[id], &mut |_, capsule| {
        points.extend((capsule.slack == 0.0).then_some(capsule.ends[0]));
        capsule.slack > 0.0
    });
    points.push(tree[id].ends[1]);
    let ends = points.iter().fold([points[0]; 2], |[first, last], &point| {
        [if point < first { point } else { first }, if point > last { point } else { last }]
    });
    let [from, to] = ends;
    // Each task is a line between two corners, and the points that may lie on its left.
    let mut corners = vec![from, to];
    let mut tasks = vec![(from, to, points.clone()), (to, from, points)];
    while let Some((from, to, mut points)) = tasks.pop() {
        let height = |point: &Point| cross(minus(to, from), minus(*point, from));
        points.retain(|point| height(point) > 0.0 && *point != to);
        let Some(&apex) = points.iter().max_by(|a, b| height(a).total_cmp(&height(b))) else {
            continue;
        };
        corners.push(apex);
        tasks.extend([(from, apex, points.clone()), (apex, to, points)]);
    }
    corners
}
