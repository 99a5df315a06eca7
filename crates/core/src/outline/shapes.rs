//! The shapes that are found in outlines.

use super::{Point, Polygon};

/// A rectangle at any angle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TurnedRect {
    /// Its middle.
    pub centre: Point,
    /// Its longer side.
    pub length: f64,
    /// Its shorter side.
    pub breadth: f64,
    /// The direction of its length in degrees, from the x axis towards the y axis, from 0 up to 180.
    pub angle: f64,
}

impl TurnedRect {
    /// The rectangle whose side `along` points at `angle` degrees. Either side may be the longer.
    pub fn new(centre: Point, along: f64, across: f64, angle: f64) -> Self {
        let (length, breadth, angle) =
            if along >= across { (along, across, angle) } else { (across, along, angle + 90.0) };
        // A tiny negative angle rounds to 180, and adding 0 clears the sign of -0.
        Self { centre, length, breadth, angle: angle.rem_euclid(180.0) % 180.0 + 0.0 }
    }

    /// Its length times its breadth.
    pub fn area(&self) -> f64 {
        self.length * self.breadth
    }

    /// Its corners, in the turning sense from the x axis to the y axis.
    pub fn corners(&self) -> [Point; 4] {
        let [cos, sin] = direction(self.angle);
        [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|[along, across]| {
            let (x, y) = (along * self.length, across * self.breadth);
            [self.centre[0] + (x * cos - y * sin), self.centre[1] + (x * sin + y * cos)]
        })
    }
}

/// A circle with all that it encloses.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Disc {
    /// Its middle.
    pub centre: Point,
    /// Its radius.
    pub radius: f64,
}

impl Disc {
    /// The disc of this radius about `centre`.
    pub const fn new(centre: Point, radius: f64) -> Self {
        Self { centre, radius }
    }
}

/// The unit vector at an angle in degrees, which is exact for whole right angles.
pub(crate) fn direction(degrees: f64) -> Point {
    let quarters = (degrees / 90.0).round();
    let (sin, cos) = (degrees - 90.0 * quarters).to_radians().sin_cos();
    [[cos, sin], [-sin, cos], [-cos, -sin], [sin, -cos]][quarters.rem_euclid(4.0) as usize]
}

impl From<TurnedRect> for Polygon {
    fn from(rect: TurnedRect) -> Self {
        Self::new(vec![rect.corners().to_vec()])
    }
}
