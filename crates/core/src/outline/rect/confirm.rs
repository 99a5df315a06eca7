//! Turns a rectangle that a search found into an answer, which exact tests show to be inside.

use super::goal::{Goal, Placed};
use crate::outline::ground::Ground;
use crate::outline::shapes::direction;
use crate::outline::vector::{Frame, cross, dot, greater, lesser, minus, plus, side_of, tidy};
use crate::outline::{Point, TurnedRect};

/// The rectangle without its margin, in the polygon's own coordinates, and made smaller by as much
/// as rounding needs. Under a goal with a target it keeps its size, or there is none.
pub(super) fn confirmed(
    ground: &Ground,
    goal: &Goal,
    placed: &Placed,
    fixed_angle: Option<f64>,
) -> Option<TurnedRect> {
    let Placed { frame: Frame { origin: centre, axis }, size } = *placed;
    let short = lesser(size[0], size[1]);
    let answer = |centre: Point, size: [f64; 2], angle: f64| {
        let mut inner = if goal.target.is_some() { goal.least } else { goal.inner(size) };
        if cross(direction(angle), axis).abs() > dot(direction(angle), axis).abs() {
            inner.reverse();
        }
        let angle = if inner[0] == inner[1] { angle.rem_euclid(90.0) } else { angle };
        TurnedRect::new(plus(centre, ground.origin), inner[0], inner[1], angle)
    };
    let angle = fixed_angle.unwrap_or_else(|| axis[1].atan2(axis[0]).to_degrees());
    // An upright rectangle may have exact corners, and can then touch the edges.
    if (angle / 90.0 - (angle / 90.0).round()).abs() < 1e-10 {
        let tidied = |values: [f64; 2]| values.map(|value| tidy(value, short));
        let first = if goal.target == Some(centre) { centre } else { tidied(centre) };
        let exact = [first, centre].map(|centre| answer(centre, tidied(size), 0.0));
        let fits = |rect: &TurnedRect| {
            let outer = grown(rect, goal.padding);
            rect.breadth > 0.0 && has_exact_corners(&outer) && is_on_ground(ground, &outer)
        };
        if let Some(rect) = exact.into_iter().find(fits) {
            return Some(rect);
        }
    }
    // Otherwise a rectangle larger by the rounding of its corners must be inside.
    let spare = 2.0 * ground.output_grain;
    let cuts = std::iter::successors(Some(2.0 * spare), |cut| Some(4.0 * cut));
    let cuts = cuts.take_while(|&cut| cut < short).take(if goal.target.is_some() { 1 } else { 99 });
    let mut smaller = cuts.map(|cut| answer(centre, size.map(|side| side - cut), angle));
    smaller
        .find(|rect| rect.breadth > 0.0 && is_on_ground(ground, &grown(rect, goal.padding + spare)))
}

fn grown(rect: &TurnedRect, by: f64) -> TurnedRect {
    TurnedRect { length: rect.length + by, breadth: rect.breadth + by, ..*rect }
}

fn has_exact_corners(upright: &TurnedRect) -> bool {
    let about_zero = TurnedRect { centre: [0.0; 2], ..*upright }.corners();
    upright.corners().into_iter().zip(about_zero).all(|(corner, offset)| {
        minus(corner, upright.centre) == offset && minus(corner, offset) == upright.centre
    })
}

/// Whether the centre is on the ground and no edge enters the rectangle, by exact tests of its
/// corners as they are rounded.
fn is_on_ground(ground: &Ground, rect: &TurnedRect) -> bool {
    let corners = rect.corners().map(|corner| minus(corner, ground.origin));
    let frame = Frame { origin: minus(rect.centre, ground.origin), axis: direction(rect.angle) };
    let rounding = ground.tree.grain + ground.output_grain;
    let mut is_free = true;
    ground.tree.descend(&ground.summary, &mut |_, capsule| {
        let [from, to] = capsule.ends.map(|end| frame.inward(end));
        let is_clear = |axis: usize, side: f64| {
            let gap = greater(lesser(from[axis], to[axis]), -greater(from[axis], to[axis]));
            gap > side / 2.0 + capsule.slack + rounding
        };
        let is_near = is_free && !is_clear(0, rect.length) && !is_clear(1, rect.breadth);
        if is_near && capsule.slack == 0.0 {
            is_free = misses(capsule.ends, corners);
        }
        is_near && capsule.slack > 0.0
    });
    is_free && ground.contains(frame.origin)
}

/// Whether an edge stays out of the inside of a convex figure, whose corners turn left.
fn misses(edge: [Point; 2], corners: [Point; 4]) -> bool {
    let is_beyond = |side: usize| {
        edge.iter().all(|&end| side_of([corners[side], corners[(side + 1) % 4]], end) <= 0.0)
    };
    let sides = corners.map(|corner| side_of(edge, corner));
    sides.iter().all(|&side| side >= 0.0)
        || sides.iter().all(|&side| side <= 0.0)
        || (0..4).any(is_beyond)
}
