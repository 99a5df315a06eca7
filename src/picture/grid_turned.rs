//! Drawing a figure that does not follow the cells.

use super::grid_image::{Colour, Image};
use super::grid_shape::decimal;
use super::grid_view::{Axis, Cells};
use crate::figure::{Turned, TurnedSize};

/// In pixels, so that a small figure can be found.
const SHORTEST_ARM: f64 = 4.5;

/// How far a figure with these arms reaches from its centre, down and across.
fn reach(size: TurnedSize, [one, other]: [[f64; 2]; 2]) -> [f64; 2] {
    [0, 1].map(|axis| match size {
        TurnedSize::Rect { .. } => one[axis].abs() + other[axis].abs(),
        TurnedSize::Circle { .. } => one[axis].hypot(other[axis]),
    })
}

fn cross(one: [f64; 2], other: [f64; 2]) -> f64 {
    one[0] * other[1] - one[1] * other[0]
}

/// About how far inside a figure a point lies, at this offset from its centre.
fn depth(size: TurnedSize, arms: [[f64; 2]; 2], offset: [f64; 2]) -> f64 {
    let area = cross(arms[0], arms[1]).abs();
    // For each arm: the offset in units of it, and how far the side that it ends on is.
    let [(one, its_side), (other, other_side)] = [arms[1], arms[0]]
        .map(|side| (cross(offset, side).abs() / area, area / side[0].hypot(side[1])));
    match size {
        TurnedSize::Rect { .. } => ((1.0 - one) * its_side).min((1.0 - other) * other_side),
        TurnedSize::Circle { .. } => (1.0 - one.hypot(other)) * its_side.min(other_side),
    }
}

impl Turned {
    /// The cells that it lies on.
    pub(super) fn cells(&self) -> Cells {
        let reach = reach(self.size, self.arms);
        [0, 1].map(|axis| {
            let (centre, length) = (self.centre[axis], self.grid_shape[axis]);
            let start = ((centre - reach[axis]) as usize).min(length - 1);
            start..((centre + reach[axis]).ceil() as usize).clamp(start + 1, length)
        })
    }

    /// Whether it holds a cell's centre.
    pub(super) fn holds(&self, row: usize, col: usize) -> bool {
        let offset = [row as f64 + 0.5 - self.centre[0], col as f64 + 0.5 - self.centre[1]];
        depth(self.size, self.arms, offset) >= 0.0
    }

    /// A number that grows with its area, and is more than 0.
    pub(super) fn bulk(&self) -> u64 {
        cross(self.arms[0], self.arms[1]).abs().to_bits() + 1
    }

    pub(super) fn size_in_words(&self) -> String {
        let unit = if self.is_in_metres { " m" } else { "" };
        match self.size {
            TurnedSize::Rect { length, breadth, .. } => {
                format!("{} x {}{unit}", decimal(length), decimal(breadth))
            }
            TurnedSize::Circle { radius } => format!("radius {}{unit}", decimal(radius)),
        }
    }

    pub(super) fn position_in_words(&self) -> String {
        // Nine digits, which suit metres in the millions and degrees alike.
        let [x, y] = self.position.map(|at| format!("{at:.8e}").parse().unwrap_or(at));
        match self.size {
            TurnedSize::Rect { angle, .. } => format!("angle {angle:.1}, x {x}, y {y}"),
            TurnedSize::Circle { .. } => format!("x {x}, y {y}"),
        }
    }

    /// Tints it, and draws a border just inside it.
    pub(super) fn draw(
        &self,
        image: &mut Image,
        axes: [Axis; 2],
        colour: Colour,
        thickness: usize,
    ) {
        let scale = axes.map(Axis::pixels_per_cell);
        let centre = [0, 1].map(|axis| (self.centre[axis] - axes[axis].first as f64) * scale[axis]);
        let arms = self.arms.map(|[down, across]| {
            let arm = [down * scale[0], across * scale[1]];
            arm.map(|pixels| pixels * (SHORTEST_ARM / arm[0].hypot(arm[1])).max(1.0))
        });
        let reach = reach(self.size, arms);
        let span = |axis: usize, end: usize| {
            (centre[axis] - reach[axis]) as usize
                ..end.min((centre[axis] + reach[axis]).ceil() as usize)
        };
        for y in span(0, image.height) {
            for x in span(1, image.width) {
                let offset = [y as f64 + 0.5 - centre[0], x as f64 + 0.5 - centre[1]];
                image.tint_by_depth(y, x, colour, depth(self.size, arms, offset), thickness);
            }
        }
    }
}
