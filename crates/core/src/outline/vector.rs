//! Arithmetic on points, and the turned axes in which a rectangle is upright.

use super::Point;

pub(super) fn plus(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1]]
}

pub(super) fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

pub(super) fn times(a: Point, factor: f64) -> Point {
    [a[0] * factor, a[1] * factor]
}

pub(super) fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

pub(super) fn cross(a: Point, b: Point) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

pub(super) fn norm(a: Point) -> f64 {
    dot(a, a).sqrt()
}

pub(super) fn distance(a: Point, b: Point) -> f64 {
    norm(minus(a, b))
}

/// The vector of length 1 in this direction, or the x axis if there is none.
pub(super) fn unit(a: Point) -> Point {
    let length = norm(a);
    if length > 0.0 { [a[0] / length, a[1] / length] } else { [1.0, 0.0] }
}

/// `f64::min` without its care for NaN, which costs three more instructions.
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// `f64::max` without its care for NaN.
pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The way from the nearest point of a segment to `point`.
pub(super) fn from_segment([from, to]: [Point; 2], point: Point) -> Point {
    let (along, offset) = (minus(to, from), minus(point, from));
    // A segment of no length gives NaN, which `greater` turns into 0.
    let share = lesser(greater(dot(offset, along) / dot(along, along), 0.0), 1.0);
    minus(offset, times(along, share))
}

/// Positive if `point` is on the left of the line, negative on its right, and 0 on it. The sign is
/// exact.
pub(super) fn side_of([from, to]: [Point; 2], point: Point) -> f64 {
    let coord = |[x, y]: Point| robust::Coord { x, y };
    robust::orient2d(coord(from), coord(to), coord(point))
}

/// The nearest multiple of a power of two that is about a billionth of `size`. It turns a result
/// that rounding has moved off a whole number back into that number.
pub(super) fn tidy(value: f64, size: f64) -> f64 {
    let step = (size.log2().floor() - 30.0).exp2();
    (value / step).round() * step
}

/// Axes that are moved and turned.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub(super) origin: Point,
    /// The direction of the x axis, of length 1.
    pub(super) axis: Point,
}

impl Frame {
    pub(super) fn inward(&self, point: Point) -> Point {
        let offset = minus(point, self.origin);
        [dot(self.axis, offset), cross(self.axis, offset)]
    }

    pub(super) fn outward(&self, point: Point) -> Point {
        plus(self.origin, self.direction(point))
    }

    /// The same axes about `point`, which is given in this frame.
    pub(super) fn moved(&self, point: Point) -> Self {
        Self { origin: self.outward(point), ..*self }
    }

    /// The axes whose x axis is the unit vector `by` of this frame.
    pub(super) fn turned(&self, by: Point) -> Self {
        Self { axis: self.direction(by), ..*self }
    }

    fn direction(&self, [x, y]: Point) -> Point {
        let [cos, sin] = self.axis;
        [x * cos - y * sin, x * sin + y * cos]
    }
}
