//! Where a box of a mask's cells lies in a volume that may have another size.

use gridmill_core::volume::Cuboid;

use super::alignment::{AxisMap, MAP_SLACK};
use crate::grids::VoxelPlace;
use crate::{Error, Result};

/// The shape and place of a volume.
#[derive(Clone, Copy)]
pub struct VolumeFootprint {
    pub shape: [usize; 3],
    pub place: Option<VoxelPlace>,
}

/// Maps a mask's slices, rows and columns to a source's, each axis by itself.
pub struct VolumeAlignment([AxisMap; 3]);

impl VolumeAlignment {
    /// By their places in space if both have one, and else by proportion.
    pub fn of(mask: VolumeFootprint, source: VolumeFootprint) -> Result<Self> {
        let (own, theirs) = (mask.shape, source.shape);
        if let Some(places) = mask.place.zip(source.place) {
            return Self::by_place(places, own, theirs);
        }
        let is_alike = |a: usize, b: usize| {
            let longest = [own[a], own[b], theirs[a], theirs[b]].into_iter().max().unwrap_or(0);
            (own[a] * theirs[b]).abs_diff(own[b] * theirs[a]) <= longest
        };
        if !(is_alike(0, 1) && is_alike(0, 2) && is_alike(1, 2)) {
            let [own, theirs] = [own, theirs].map(|[z, y, x]| format!("{z}x{y}x{x}"));
            return Err(Error::usage(format!(
                "its {theirs} cells have another shape than the volume's {own}, and the two do not \
                 both have a place in space"
            )));
        }
        Ok(Self([0, 1, 2].map(|axis| AxisMap::by_proportion(own[axis], theirs[axis]))))
    }

    fn by_place(
        (own, theirs): (VoxelPlace, VoxelPlace),
        shape: [usize; 3],
        lengths: [usize; 3],
    ) -> Result<Self> {
        if own.agrees_with(&theirs, shape) {
            return Ok(Self(lengths.map(|len| AxisMap::by_proportion(len, len))));
        }
        // A place is that of a cell's centre, half a cell from its edges.
        let edge = |of_mask: [f64; 3]| {
            theirs.cell_at(own.point(of_mask.map(|edge| edge - 0.5)), &own).map(|cell| cell + 0.5)
        };
        let first = edge([0.0; 3]);
        let ends = [0, 1, 2].map(|axis| {
            edge([0, 1, 2].map(|other| if other == axis { shape[axis] as f64 } else { 0.0 }))
        });
        let stays = |axis: usize, other: usize| {
            (ends[axis][other] - first[other]).abs() <= 10.0 * MAP_SLACK
        };
        if !(0..3).all(|axis| (0..3).all(|other| other == axis || stays(axis, other))) {
            return Err(Error::usage(
                "its axes are turned against the volume's, and nothing is resampled",
            ));
        }
        Ok(Self([0, 1, 2].map(|axis| AxisMap {
            scale: (ends[axis][axis] - first[axis]) / shape[axis] as f64,
            offset: first[axis],
            slack: MAP_SLACK,
            len: lengths[axis],
        })))
    }

    /// The source's cells that lie wholly within a box of the mask.
    pub fn cells_within(&self, window: Cuboid) -> Result<Cuboid> {
        let (mut size, mut corner) = (window.size(), window.corner());
        for (axis, map) in self.0.iter().enumerate() {
            let span = map.within(&(corner[axis]..corner[axis] + size[axis]))?;
            (corner[axis], size[axis]) = (span.start, span.len());
        }
        Ok(Cuboid::new(size, corner))
    }
}
