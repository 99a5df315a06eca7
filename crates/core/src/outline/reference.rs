//! Plain counterparts of the searches. They try a lattice of shapes, so each gives a size that is
//! sure to fit, and that every bound must reach.

use super::shapes::direction;
use super::vector::{Frame, cross, from_segment, minus, norm};
use super::{Point, Polygon, TurnedRect};

/// Whether `point` is inside, by the even-odd rule.
pub fn contains(polygon: &Polygon, point: Point) -> bool {
    let crosses = |&[from, to]: &[Point; 2]| {
        let is_left = cross(minus(to, from), minus(point, from)) > 0.0;
        (from[1] > point[1]) != (to[1] > point[1]) && is_left == (to[1] > from[1])
    };
    polygon.edges().filter(crosses).count() % 2 == 1
}

/// The distance from `point` to the nearest edge, which is negative outside.
pub fn clearance(polygon: &Polygon, point: Point) -> f64 {
    let gap = polygon.edges().map(|edge| norm(from_segment(edge, point))).fold(f64::MAX, f64::min);
    if contains(polygon, point) { gap } else { -gap }
}

/// Whether the rectangle's centre is inside, and no edge enters it.
pub fn holds(polygon: &Polygon, rect: &TurnedRect) -> bool {
    let frame = Frame { origin: rect.centre, axis: direction(rect.angle) };
    let half = [rect.length / 2.0, rect.breadth / 2.0];
    let enters = |edge: [Point; 2]| {
        let [from, to] = edge.map(|end| frame.inward(end));
        let [x, y] = minus(to, from);
        (0..2).all(|i| from[i].min(to[i]) < half[i] && from[i].max(to[i]) > -half[i])
            && cross(from, [x, y]).abs() < y.abs() * half[0] + x.abs() * half[1]
    };
    contains(polygon, rect.centre) && !polygon.edges().any(enters)
}

/// The greatest clearance on a lattice of `steps` by `steps` points.
pub fn largest_radius(polygon: &Polygon, steps: usize) -> f64 {
    let Some([low, high]) = polygon.bounds() else { return 0.0 };
    let at = |axis: usize, step| low[axis] + (high[axis] - low[axis]) * step as f64 / steps as f64;
    let points = (0..steps * steps).map(|index| [at(0, index % steps), at(1, index / steps)]);
    points.map(|point| clearance(polygon, point)).fold(0.0, f64::max)
}

/// Rectangles at this angle that lie inside, with their corners on a lattice of `steps` by `steps`
/// cells. Every such rectangle that cannot be extended is among them.
pub fn rectangles(polygon: &Polygon, angle: f64, steps: usize) -> Vec<TurnedRect> {
    let frame =
        Frame { origin: polygon.points().next().unwrap_or_default(), axis: direction(angle) };
    let upright = Polygon::new(vec![polygon.points().map(|point| frame.inward(point)).collect()]);
    let [low, high] = upright.bounds().unwrap_or_default();
    let [width, height] = minus(high, low).map(|side| side / steps as f64);
    let block = |top: usize, left: usize, rows: usize, cols: usize| {
        let (along, across) = (cols as f64 * width, rows as f64 * height);
        let [x, y] = [low[0] + left as f64 * width, low[1] + top as f64 * height];
        TurnedRect::new(frame.outward([x + along / 2.0, y + across / 2.0]), along, across, angle)
    };
    let row = |top| (0..steps).map(|left| holds(polygon, &block(top, left, 1, 1))).collect();
    let cells: Vec<Vec<bool>> = (0..steps).map(row).collect();
    let mut found = Vec::new();
    for top in 0..steps {
        let mut shared = vec![true; steps];
        for (bottom, row) in cells.iter().enumerate().skip(top) {
            shared.iter_mut().zip(row).for_each(|(shared, cell)| *shared &= cell);
            let mut left = 0;
            for run in shared.chunk_by(|a, b| a == b) {
                found.extend(run[0].then(|| block(top, left, bottom + 1 - top, run.len())));
                left += run.len();
            }
        }
    }
    found
}
