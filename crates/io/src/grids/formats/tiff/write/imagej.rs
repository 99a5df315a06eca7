//! The axes of a patch, and its place, as ImageJ states them on the first page.

use std::fmt::Write;

use super::super::axes::{X_RESOLUTION, Y_RESOLUTION};
use super::super::stack::DESCRIPTION;
use super::directory::Values;
use crate::grids::axes::Patch;

const RESOLUTION_UNIT: u16 = 296;
const NO_UNIT: u16 = 1;

/// The cells to a unit, with as many digits as two 32-bit numbers hold.
fn resolution(side: f64) -> Values {
    let scale = 10f64.powi(9 - side.max(1.0).log10().ceil() as i32).max(1.0);
    Values::Rational([scale as u32, ((side * scale).round() as u32).max(1)])
}

pub(super) fn tags(Patch { window, volumes, place }: Patch) -> Vec<(u16, Values)> {
    let (slices, mut tags) = (window.depth, Vec::new());
    let mut text = format!("ImageJ=1.11a\nimages={}\nslices={slices}\n", slices * volumes);
    if volumes > 1 {
        _ = write!(text, "frames={volumes}\nhyperstack=true\n");
    }
    if let Some(place) = place {
        let sides @ [depth, height, width] = place.cell_size();
        _ = writeln!(text, "spacing={depth}");
        text.extend(place.unit().map(|unit| format!("unit={unit}\n")));
        // ImageJ's origin is the cell at which a coordinate is 0, and its axes cannot be turned.
        if (0..3).all(|axis| place.steps()[axis][2 - axis] == sides[axis]) {
            let [x, y, z] = place.window(window.corner()).point([0.0; 3]);
            let [x, y, z] = [x / width, y / height, z / depth].map(|cells| 0.0 - cells);
            _ = write!(text, "xorigin={x}\nyorigin={y}\nzorigin={z}\n");
        }
        tags.push((X_RESOLUTION.0, resolution(width)));
        tags.push((Y_RESOLUTION.0, resolution(height)));
        tags.push((RESOLUTION_UNIT, Values::Shorts(vec![NO_UNIT])));
    }
    tags.push((DESCRIPTION.0, Values::Text((text + "\0").into_bytes())));
    tags
}
