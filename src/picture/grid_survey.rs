//! One pass over any number of shapes, which keeps what a picture has room for.

use std::cmp::Reverse;

use super::grid_image::{Colour, Image};
use super::grid_view::{Axis, Cells};
use crate::figure::{Figure, Finding};

/// Up to this many shapes are all outlined.
const MOST_OUTLINES: usize = 1000;
/// Of more than that, this many are.
const OUTLINES_IN_CROWD: usize = 20;

pub(super) struct Survey {
    pub(super) count: u64,
    /// The cells that hold them all.
    pub(super) bounds: Option<Cells>,
    /// The largest first, and equal ones in the order in which they came.
    pub(super) largest: Vec<Finding>,
    pub(super) has_runners_up: bool,
    pub(super) cover: Cover,
}

impl Survey {
    pub(super) fn of(shapes: impl Iterator<Item = Finding>, axes: [Axis; 2]) -> Self {
        let cover = Cover::new(axes);
        let mut survey =
            Self { count: 0, bounds: None, largest: Vec::new(), has_runners_up: false, cover };
        let mut least_bulk = 0;
        for shape in shapes {
            survey.count += 1;
            survey.has_runners_up |= shape.is_runner_up();
            survey.cover.add(&shape);
            let cells = shape.cells();
            let bounds = survey.bounds.get_or_insert_with(|| cells.clone());
            for (bound, span) in bounds.iter_mut().zip(cells) {
                *bound = bound.start.min(span.start)..bound.end.max(span.end);
            }
            if shape.bulk() > least_bulk {
                survey.largest.push(shape);
            }
            if survey.largest.len() > MOST_OUTLINES {
                survey.thin_out();
                least_bulk = survey.largest[OUTLINES_IN_CROWD - 1].bulk();
            }
        }
        survey.thin_out();
        survey
    }

    pub(super) fn is_crowded(&self) -> bool {
        self.count > MOST_OUTLINES as u64
    }

    fn thin_out(&mut self) {
        self.largest.sort_by_key(|shape| Reverse(shape.bulk()));
        if self.is_crowded() {
            self.largest.truncate(OUTLINES_IN_CROWD);
        }
    }
}

/// The pixels that lie under any shape. A rectangle of any size is added in four steps.
pub(super) struct Cover {
    axes: [Axis; 2],
    /// The shapes on a pixel are the sum of the entries above it and to its left, with its own.
    corners: Vec<i32>,
}

impl Cover {
    fn new(axes: [Axis; 2]) -> Self {
        Self { axes, corners: vec![0; (axes[0].pixels + 1) * (axes[1].pixels + 1)] }
    }

    fn add(&mut self, shape: &Finding) {
        let Figure::Circle(circle) = shape.figure else { return self.add_cells(&shape.cells()) };
        let [rows, _] = shape.cells();
        for row in rows {
            let squared_offset = (row.abs_diff(circle.row) as u64).pow(2);
            let reach = circle.squared.saturating_sub(squared_offset + 1).isqrt() as usize;
            self.add_cells(&[
                row..row + 1,
                circle.col.saturating_sub(reach)..circle.col + reach + 1,
            ]);
        }
    }

    fn add_cells(&mut self, [rows, cols]: &Cells) {
        let [down, across] = self.axes;
        let (rows, cols) = (down.pixels_of(rows), across.pixels_of(cols));
        for (y, step) in [(rows.start, 1), (rows.end, -1)] {
            let corners = &mut self.corners[y * (across.pixels + 1)..];
            corners[cols.start] += step;
            corners[cols.end] -= step;
        }
    }

    pub(super) fn shade(&self, image: &mut Image, colour: Colour, share: f32) {
        let [down, across] = self.axes;
        let mut depths = vec![0; across.pixels];
        for (y, corners) in self.corners.chunks(across.pixels + 1).take(down.pixels).enumerate() {
            let mut change = 0;
            for (x, (depth, corner)) in depths.iter_mut().zip(corners).enumerate() {
                change += corner;
                *depth += change;
                if *depth > 0 {
                    image.tint_pixel(y, x, colour, share);
                }
            }
        }
    }
}
