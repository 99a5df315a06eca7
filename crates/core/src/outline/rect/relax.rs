//! Bounds a narrow family by a linear program over its four sides and its turn.
//!
//! Narrowing takes the best case for each side alone, so its bound is too high by as much as the
//! ranges are wide. Here a side that moves out pushes a corner along its edge, and so pulls another
//! side in. That leaves only the square of the width, which matters where many rectangles are nearly
//! as large as the best, as in a triangle.

use super::family::{Demand, Family, Span};
use super::piece::Piece;
use crate::outline::Point;
use crate::outline::simplex::Program;
use crate::outline::vector::{dot, greater, minus, times};

/// The right, left, top and bottom sides lie at these signs of their axes.
const SIGNS: [f64; 2] = [1.0, -1.0];

/// No rectangle of the family that misses the pieces has a greater area. It stops early at one that
/// does not meet the demand. `blur` is how far the turn and rounding can move a point.
pub(super) fn most_area(
    family: &Family,
    demand: &Demand,
    pieces: &[Piece],
    blur: Point,
    grain: f64,
    program: &mut Program,
) -> f64 {
    let (outer, core) = (family.outer, family.core);
    // Each side's distance from the origin, outwards, is its middle plus its variable times `half`.
    let ranges: [Span; 4] = std::array::from_fn(|side| match side % 2 {
        0 => Span { low: core[side / 2].high, high: outer[side / 2].high },
        _ => Span { low: -core[side / 2].low, high: -outer[side / 2].low },
    });
    let (middle, half) = (ranges.map(Span::middle), ranges.map(|range| range.len() / 2.0));
    let (sine, versine) = (family.turn.sine, family.turn.versine);
    program.clear();
    for piece in pieces {
        let eased = [blur[0] + piece.slack, blur[1] + piece.slack];
        let held = [core[0].widened(-eased[0]), core[1].widened(-eased[1])];
        if held[0].len() <= 0.0 || held[1].len() <= 0.0 {
            continue;
        }
        // An end that faces a side within the core stays beyond that side.
        let end = piece.from;
        for axis in 0..2 {
            let across = held[1 - axis];
            if across.low < end[1 - axis] && end[1 - axis] < across.high {
                let side = 2 * axis + usize::from(end[axis] < held[axis].middle());
                let (sign, mut weights) = (SIGNS[side % 2], [0.0; 5]);
                (weights[side], weights[4]) = (half[side], sign * [-end[1], end[0]][axis] * sine);
                let room = sign * end[axis] + greater(-sign * end[axis], 0.0) * versine;
                program.require(weights, room + piece.slack + grain - middle[side]);
            }
        }
        // A segment right across the box that a corner lies in keeps it on the core's side.
        let passes: [bool; 4] = std::array::from_fn(|side| {
            let (axis, sign) = (side / 2, SIGNS[side % 2]);
            greater(sign * piece.from[axis], sign * piece.to[axis])
                >= ranges[side].low - eased[axis]
        });
        for (col, row) in [(0, 2), (1, 2), (0, 3), (1, 3)] {
            if !(passes[col] & passes[row]) {
                continue;
            }
            let flip = |point: Point| [SIGNS[col] * point[0], SIGNS[row - 2] * point[1]];
            let (from, to) = (flip(piece.from), flip(piece.to));
            let (cols, rows) = (ranges[col].widened(eased[0]), ranges[row].widened(eased[1]));
            let is_in_box =
                |[x, y]: Point| (cols.low < x) & (x < cols.high) & (rows.low < y) & (y < rows.high);
            let segment = Piece { from, to, slack: 0.0, ..*piece };
            if !segment.reaches(cols, rows) | is_in_box(from) | is_in_box(to) {
                continue;
            }
            let normal = [to[1] - from[1], from[0] - to[0]];
            let ahead = dot(normal, minus(from, [cols.low, rows.low]));
            let size = normal[0].abs() + normal[1].abs();
            if ahead.abs() <= grain * size {
                continue;
            }
            let normal @ [x, y] = times(normal, ahead.signum());
            let lever = SIGNS[col] * SIGNS[row - 2] * (y * middle[col] - x * middle[row]);
            let mut weights = [0.0; 5];
            (weights[col], weights[row], weights[4]) = (x * half[col], y * half[row], lever * sine);
            let reach = x.abs() * ranges[col].reach() + y.abs() * ranges[row].reach();
            let neglected = versine * reach + sine * (y.abs() * half[col] + x.abs() * half[row]);
            let room = dot(normal, from) + neglected + (piece.slack + grain) * size;
            program.require(weights, room - x * middle[col] - y * middle[row]);
        }
    }

    let goal = &demand.goal;
    let size = [middle[0] + middle[1] - goal.padding, middle[2] + middle[3] - goal.padding];
    let weights = |[x, y]: Point| [x * half[0], x * half[1], y * half[2], y * half[3], 0.0];
    let mut at_most =
        |by: Point, most: f64| program.require(weights(by), most + grain - dot(by, size));
    at_most([-1.0, 0.0], -demand.least[0]);
    at_most([0.0, -1.0], -demand.least[1]);
    if let Some(aspect) = goal.aspect {
        at_most([1.0 / aspect, -1.0], 0.0);
        at_most([-1.0 / aspect, 1.0], 0.0);
    }
    // A product is at most the square of the mean, with each factor over its usual size.
    let usual = goal.aspect.map_or(size, |aspect| [aspect * size[1], size[1]]);
    if usual[0] <= 0.0 || usual[1] <= 0.0 {
        return f64::INFINITY;
    }
    let (by, area) = ([0.5 / usual[0], 0.5 / usual[1]], usual[0] * usual[1]);
    let base = dot(by, size) + 1e-9;
    let gain = program.bound(weights(by), (demand.score / area).sqrt() - base);
    area * greater(base + gain, 0.0).powi(2)
}
