//! Grows a rectangle to a local optimum, by a linear program for each step.
//!
//! A rectangle misses a segment if one of its sides has both ends beyond it, or if all its corners
//! are on one side of the segment's line. With one of those chosen for each edge, the conditions on
//! the four sides are linear. They are only nearly so for a turn, so a step that turns is followed by
//! one that does not.

use std::collections::HashMap;

use super::goal::{FORGIVEN, Goal, Placed};
use crate::outline::Point;
use crate::outline::ground::Ground;
use crate::outline::hull::hull;
use crate::outline::simplex::{self, Program, Vector};
use crate::outline::tree::Id;
use crate::outline::vector::{dot, greater, lesser, minus, plus, times, unit};

/// How far a rectangle is grown.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    /// A capsule is opened if its slack is more than this share of the breadth.
    pub(super) detail: f64,
    /// Growth ends when a step promises less than this share.
    pub(super) least_gain: f64,
    /// The share of its half sides by which the first step may move each side.
    pub(super) first_stride: f64,
}

const MOST_STEPS: usize = 100;

pub(super) struct Grower<'a> {
    ground: &'a Ground,
    may_turn: bool,
    program: Program,
    hulls: HashMap<Id, Vec<Point>>,
    /// The capsules that were looked at.
    pub(super) looks: usize,
}

/// The freedom of one step. Its variables move the right, left, top and bottom sides outwards by up
/// to `moves`, and turn the rectangle by up to `turn` radians.
#[derive(Clone, Copy)]
struct Step {
    half: [f64; 2],
    moves: [f64; 2],
    turn: f64,
    /// Whether a corner should rather slide along an edge's line than a side along its end.
    slides: bool,
}

impl<'a> Grower<'a> {
    pub(super) fn new(ground: &'a Ground, may_turn: bool) -> Self {
        Self { ground, may_turn, program: Program::default(), hulls: HashMap::new(), looks: 0 }
    }

    /// A rectangle on the ground that is no worse than `start`, if that is on the ground too.
    pub(super) fn grow(&mut self, goal: &Goal, start: Placed, effort: Effort) -> Placed {
        let (mut best, mut stride) = (start, effort.first_stride);
        let (mut slides, mut was_stuck) = (true, false);
        for _ in 0..MOST_STEPS {
            let score = goal.score(&best);
            let mut step =
                |from: &Placed, turns| self.step(goal, from, stride, turns, slides, effort.detail);
            let mut next = step(&best, true);
            let promise = next.map_or(f64::INFINITY, |(_, promise)| promise);
            if let Some((turned, _)) = next.filter(|next| next.0.frame.axis != best.frame.axis) {
                next = step(&turned, false);
            }
            let reaches = |(next, _): &(Placed, f64), gain: f64| {
                let new = goal.score(next);
                new > goal.better(score, lesser(gain, 0.5))
                    || new == f64::NEG_INFINITY && new == score
            };
            let next = next
                .filter(|next| reaches(next, 1e-15) && self.ground.contains(next.0.frame.origin));
            best = next.map_or(best, |next| next.0);
            let is_stuck = promise < effort.least_gain && score > f64::NEG_INFINITY;
            if is_stuck && was_stuck || stride < effort.least_gain {
                break;
            }
            if is_stuck {
                slides = !slides;
            } else if next.is_some_and(|next| reaches(&next, promise / (2.0 + promise))) {
                stride = lesser(2.0 * stride, 1.0);
            } else {
                stride /= if next.is_some() { 2.0 } else { 4.0 };
            }
            was_stuck = is_stuck;
        }
        best
    }

    /// The best rectangle within one stride, and the gain that it promises.
    fn step(
        &mut self,
        goal: &Goal,
        from: &Placed,
        stride: f64,
        turns: bool,
        slides: bool,
        detail: f64,
    ) -> Option<(Placed, f64)> {
        let half = times(from.size, 0.5);
        let (short, long) = (lesser(half[0], half[1]), greater(half[0], half[1]));
        let turn = if turns && self.may_turn { lesser(stride, 0.25) * short / long } else { 0.0 };
        let step = Step { half, moves: times(half, stride), turn, slides };
        let [x, y] = step.moves;
        let inner = from.size.map(|side| side - goal.padding);
        let gains = match goal.target {
            Some(target) => {
                let [along, across] = times(unit(from.frame.inward(target)), 0.5 / goal.least[1]);
                [along * x, -along * x, across * y, -across * y, 0.0]
            }
            None => {
                let [length, breadth] = [0, 1].map(|axis| greater(inner[axis], 1e-3 * half[axis]));
                [x / length, x / length, y / breadth, y / breadth, 0.0]
            }
        };
        let scale = 1.0 / gains.iter().fold(0.0, |most, gain| greater(most, gain.abs()));
        // A least size is met with room for rounding if it can be, and else just missed.
        let spare = 16.0 * self.ground.output_grain;
        let tries = [
            goal.least.map(|side| side * (1.0 + 1e-11) + spare),
            times(goal.least, 1.0 - FORGIVEN),
        ];
        let tries = match goal.target {
            Some(_) => &[tries[0], goal.least][..],
            None => &tries[..1 + usize::from(goal.least != [0.0; 2])],
        };
        let moves = tries.iter().find_map(|&least| {
            self.program.clear();
            self.avoid_edges(from, &step, 2.0 * short * detail);
            self.keep_shape(goal, least, inner, step.moves);
            self.program.maximise(gains.map(|gain| gain * scale))
        })?;
        let [right, left, top, bottom, angle] = moves;
        let frame = from.frame.turned(unit([1.0, angle * turn]));
        let frame = frame.moved([x * (right - left) / 2.0, y * (top - bottom) / 2.0]);
        let size = plus(from.size, [x * (right + left), y * (top + bottom)]);
        (size[0] > 0.0 && size[1] > 0.0)
            .then(|| (Placed { frame, size }, simplex::dot(&gains, &moves)))
    }

    /// Requires the least size and the aspect, given the present size without the margin.
    fn keep_shape(&mut self, goal: &Goal, least: [f64; 2], size: [f64; 2], [x, y]: [f64; 2]) {
        let mut at_most = |along: f64, across: f64, most: f64| {
            let weights = [along * x, along * x, across * y, across * y, 0.0];
            self.program.require(weights, most - along * size[0] - across * size[1]);
        };
        for (along, across, least) in [(1.0, 0.0, least[0]), (0.0, 1.0, least[1])] {
            if goal.least != [0.0; 2] {
                at_most(-along, -across, -least);
            }
            if goal.target.is_some() {
                at_most(along, across, least);
            }
        }
        if let Some(aspect) = goal.aspect {
            at_most(1.0, -aspect, 0.0);
            at_most(-1.0, aspect, 0.0);
        }
    }

    fn avoid_edges(&mut self, from: &Placed, step: &Step, detail: f64) {
        let outer = plus(step.half, step.moves);
        let reach = plus(outer, times([outer[1], outer[0]], step.turn));
        self.ground.tree.descend(&self.ground.summary, &mut |id, capsule| {
            self.looks += 1;
            let ends = capsule.ends.map(|end| from.frame.inward(end));
            let Some(near) = clipped(ends, reach.map(|reach| reach + capsule.slack)) else {
                return false;
            };
            let require = &mut |row, most| self.program.require(row, most);
            if capsule.slack <= detail {
                step.avoid(near, capsule.slack, require);
            } else if self.ground.tree.is_long_stretch(id)
                && let Some(side) = step.side_facing(ends, capsule.slack)
            {
                // The stairs of a grid's outline would else give thousands of conditions.
                let corners = self.hulls.entry(id).or_insert_with(|| hull(&self.ground.tree, id));
                self.looks += corners.len();
                corners
                    .iter()
                    .for_each(|&at| step.keep_beyond(side, from.frame.inward(at), 0.0, require));
            } else {
                return true;
            }
            false
        });
    }
}

impl Step {
    /// Gives the conditions for keeping `slack` away from a segment.
    fn avoid(&self, [from, to]: [Point; 2], slack: f64, require: &mut impl FnMut(Vector, f64)) {
        let (half, moves) = (self.half, self.moves);
        let beyond = |side: usize| {
            let sign = [1.0, -1.0][side % 2];
            lesser(sign * from[side / 2], sign * to[side / 2]) - half[side / 2]
        };
        // Gaps are compared in strides, as a thin rectangle moves less across than along.
        let strides = |side: usize| beyond(side) / moves[side / 2];
        let side =
            (1..4).fold(0, |best, side| if strides(side) > strides(best) { side } else { best });
        let along = unit(minus(to, from));
        let normal = [along[1], -along[0]];
        let normal = if dot(normal, from) < 0.0 { times(normal, -1.0) } else { normal };
        let offset = dot(normal, from);
        let line_strides =
            (offset - dot(normal.map(f64::abs), half)) / dot(normal.map(f64::abs), moves);
        let is_oblique = lesser(normal[0].abs() * half[0], normal[1].abs() * half[1])
            > 1e-3 * lesser(half[0], half[1]);
        let slides = self.slides && is_oblique && line_strides > -1e-6;
        if from != to && (slides || line_strides > strides(side) + 1e-6) {
            for corner in 0..4 {
                let (col, row) = (corner % 2, corner / 2);
                let [x, y] = [normal[0] * [1.0, -1.0][col], normal[1] * [1.0, -1.0][row]];
                let mut weights = [0.0; 5];
                (weights[col], weights[2 + row]) = (x * moves[0], y * moves[1]);
                let lever =
                    normal[1] * [1.0, -1.0][col] * half[0] - normal[0] * [1.0, -1.0][row] * half[1];
                weights[4] = lever * self.turn;
                require(weights, offset - slack - x * half[0] - y * half[1]);
            }
        } else {
            self.keep_beyond(side, from, slack, require);
            self.keep_beyond(side, to, slack, require);
        }
    }

    fn keep_beyond(
        &self,
        side: usize,
        point: Point,
        slack: f64,
        require: &mut impl FnMut(Vector, f64),
    ) {
        let (axis, sign) = (side / 2, [1.0, -1.0][side % 2]);
        let mut weights = [0.0; 5];
        weights[side] = self.moves[axis];
        weights[4] = sign * [-point[1], point[0]][axis] * self.turn;
        require(weights, sign * point[axis] - slack - self.half[axis]);
    }

    /// The side that all of a thin capsule lies along, between its corners.
    fn side_facing(&self, [from, to]: [Point; 2], slack: f64) -> Option<usize> {
        (0..4).find(|side| {
            let (axis, sign) = (side / 2, [1.0, -1.0][side % 2]);
            lesser(sign * from[axis], sign * to[axis]) - slack > 0.9 * self.half[axis]
                && greater(from[1 - axis].abs(), to[1 - axis].abs()) + slack < self.half[1 - axis]
        })
    }
}

/// The part of a segment within `reach` of the origin along each axis.
fn clipped([from, to]: [Point; 2], reach: [f64; 2]) -> Option<[Point; 2]> {
    let misses = |axis: usize| {
        lesser(from[axis], to[axis]) >= reach[axis] || greater(from[axis], to[axis]) <= -reach[axis]
    };
    if misses(0) || misses(1) {
        return None;
    }
    let (along, mut first, mut last) = (minus(to, from), 0.0, 1.0);
    for axis in 0..2 {
        let scale = 1.0 / along[axis];
        let [a, b] = [-reach[axis], reach[axis]].map(|level| (level - from[axis]) * scale);
        (first, last) = (greater(first, lesser(a, b)), lesser(last, greater(a, b)));
    }
    (first <= last).then(|| [first, last].map(|share| plus(from, times(along, share))))
}
