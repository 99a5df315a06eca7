//! Erosion by a box, which gives the places of a window, a margin and the largest cube.

use super::plane::Plane;
use super::{Cuboid, Volume};

impl Volume {
    /// The cells from which `reach` more are set along an axis, or against it if that is negative.
    ///
    /// After each pass a set cell starts `covered` set cells. A step of at most that many joins
    /// two such stretches without a gap, so the passes are as many as `reach` has bits.
    fn eroded_along(self, axis: usize, reach: isize) -> Self {
        let (mut eroded, mut covered) = (self, 1);
        while covered <= reach.abs() && !eroded.is_clear() {
            let length = covered.min(reach.abs() + 1 - covered);
            let step = length * reach.signum();
            eroded = eroded.remade(&|slice, plane| match axis {
                0 => (slice.checked_add_signed(step).and_then(|slice| eroded.plane(slice)))
                    .map_or_else(Plane::default, |other| plane.and(other)),
                1 => plane.and_stepped(step, 0),
                _ => plane.and_stepped(0, step),
            });
            covered += length;
        }
        eroded
    }

    fn is_clear(&self) -> bool {
        self.planes.iter().all(Plane::is_blank)
    }

    /// The first cell of each box of this size that is wholly set.
    pub(super) fn corners_of(&self, size: [usize; 3]) -> Self {
        (0..3).fold(self.clone(), |volume, axis| {
            volume.eroded_along(axis, (size[axis] - 1).min(self.shape[axis]) as isize)
        })
    }

    /// The cells that have no clear cell, and nothing outside the volume, within this many slices,
    /// rows and columns.
    pub fn with_margin(&self, margin: [usize; 3]) -> Self {
        (0..3).fold(self.clone(), |volume, axis| {
            let reach = margin[axis].min(self.shape[axis]) as isize;
            volume.eroded_along(axis, reach).eroded_along(axis, -reach)
        })
    }
}

/// The largest cube, unless no cell is set. Runs on the current rayon pool.
pub fn largest_cube(volume: &Volume) -> Option<Cuboid> {
    // `corners` are those of the cubes of `side`. The step doubles until it fails, and then halves.
    let (mut corners, mut side) = (volume.clone(), 1);
    let (mut step, mut is_growing) = (1, true);
    while step > 0 {
        let larger = corners.corners_of([step + 1; 3]);
        if larger.is_clear() {
            is_growing = false;
        } else {
            (corners, side) = (larger, side + step);
        }
        step = if is_growing { 2 * step } else { step / 2 };
    }
    (corners.front..).zip(&*corners.planes).find_map(|(front, plane)| {
        let (top, left) = plane.next_set((0, 0))?;
        Some(Cuboid::new([side; 3], [front, top, left]))
    })
}
