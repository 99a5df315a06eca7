//! Moves a circle to a local optimum, and measures it against the true edges.

use crate::outline::ground::Ground;
use crate::outline::simplex::Program;
use crate::outline::vector::{distance, from_segment, minus, norm, plus, tidy, times};
use crate::outline::{Disc, Point};

const MOST_STEPS: usize = 60;

/// The largest disc that steps from `start` lead to, with `origin` added to its centre. It lies on
/// the ground and overlaps none of `taken`, even after rounding.
pub(super) fn grown(ground: &Ground, taken: &[Disc], start: Disc) -> Disc {
    let mut program = Program::default();
    let (mut disc, mut stride) = (start, start.radius / 64.0);
    for _ in 0..MOST_STEPS {
        // A distance is convex, so its tangent never promises too much, and every step is safe.
        program.clear();
        let mut require = |way: Point, room: f64| {
            let [x, y] = times(way, -1.0 / norm(way));
            program.require([x, y, 2.0, 0.0, 0.0], (norm(way) - room - disc.radius) / stride);
        };
        edges_within(ground, disc.centre, disc.radius + 4.0 * stride, &mut |ends| {
            require(from_segment(ends, disc.centre), 0.0);
        });
        taken.iter().for_each(|other| require(minus(disc.centre, other.centre), other.radius));
        let Some([x, y, gain, ..]) = program.maximise([0.0, 0.0, 1.0, 0.0, 0.0]) else { break };
        if 2.0 * gain * stride <= ground.tree.grain {
            break;
        }
        disc.centre = plus(disc.centre, times([x, y], stride));
        disc.radius += 2.0 * gain * stride;
        if x.abs().max(y.abs()) > 0.99 {
            stride = (2.0 * stride).min(disc.radius / 2.0);
        }
    }
    let [exact, tidied] = [disc.centre, disc.centre.map(|value| tidy(value, disc.radius))]
        .map(|centre| measured(ground, taken, plus(centre, ground.origin), 2.0 * disc.radius));
    if tidied.radius >= exact.radius { tidied } else { exact }
}

/// The largest disc about `centre`, up to a radius of `most`, with every rounding downwards.
fn measured(ground: &Ground, taken: &[Disc], centre: Point, most: f64) -> Disc {
    let (moved, grain) = (minus(centre, ground.origin), ground.tree.grain);
    let mut radius = if ground.contains(moved) { most } else { 0.0 };
    edges_within(ground, moved, most, &mut |[from, to]| {
        let rounded = norm(from_segment([from, to], moved)) - grain;
        // The distance to the line of an upright edge is one difference, which is often exact.
        let exact = (0..2).filter(|&axis| from[axis] == to[axis]).map(|axis| {
            let gap = from[axis] - moved[axis];
            let is_exact = moved[axis] + gap == from[axis] && from[axis] - gap == moved[axis];
            if is_exact { gap.abs() } else { 0.0 }
        });
        radius = radius.min(exact.fold(rounded, f64::max));
    });
    let gaps = taken.iter().map(|other| distance(moved, other.centre) - other.radius - grain);
    Disc::new(centre, gaps.fold(radius, f64::min))
}

fn edges_within(ground: &Ground, centre: Point, reach: f64, visit: &mut dyn FnMut([Point; 2])) {
    ground.tree.descend(&ground.summary, &mut |_, capsule| {
        let is_near = norm(from_segment(capsule.ends, centre)) - capsule.slack <= reach;
        if is_near && capsule.slack == 0.0 {
            visit(capsule.ends);
        }
        is_near && capsule.slack > 0.0
    });
}
