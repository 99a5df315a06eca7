//! Finding the frames and pixels of the source that lie under a row's window.

use std::ops::Range;

use gridmill_core::grid::Area;
use gridmill_core::volume::Cuboid;
use gridmill_io::cut::{
    Alignment, Frame, GridFootprint, SourceFile, VolumeAlignment, VolumeFootprint,
};
use gridmill_io::grids::Patch;
use gridmill_io::table::Row;

use crate::{Error, Result};

/// The shape and place of the item that the rows are about.
pub(super) enum Mask {
    Grid(GridFootprint),
    Volume(VolumeFootprint),
}

/// A row's window. In a grid it is one slice deep.
pub(super) fn window_of(row: Row) -> Option<Cuboid> {
    let length = |name: &str| row.int(name).or(row.int("side"));
    let size = [row.int("depth").unwrap_or(1), length("height")?, length("width")?];
    let corner = [row.int("front").unwrap_or(0), row.int("top")?, row.int("left")?];
    let [size, corner] = [size, corner].map(|numbers| numbers.map(|number| number as usize));
    (!size.contains(&0)).then(|| Cuboid::new(size, corner))
}

fn area_of(window: Cuboid) -> Area {
    let Cuboid { height, width, top, left, .. } = window;
    Area { rows: top..top + height, cols: left..left + width }
}

/// The items of a source that belong to one item of a mask.
pub(super) struct Paired {
    items: Range<usize>,
    /// The first frame with its number, kept so that it is decoded once for all windows.
    first: (usize, Frame),
    of_volumes: Option<VolumeAlignment>,
}

impl Paired {
    /// Fails if the source cannot be aligned with the mask.
    pub(super) fn new(mask: &Mask, source: &SourceFile, items: Range<usize>) -> Result<Self> {
        let volumes = source.volumes().get(items.clone()).unwrap_or_default();
        let index = volumes.first().map_or(items.start, |volume| volume.first);
        let first = source.frame(index)?;
        let of_volumes = match mask {
            Mask::Grid(mask) => Alignment::of(mask, &first.samples.image).map(|_| None)?,
            Mask::Volume(mask) => {
                if volumes.iter().any(|other| other.footprint.shape != volumes[0].footprint.shape) {
                    return Err(Error::usage("its volumes differ in shape"));
                }
                Some(VolumeAlignment::of(*mask, volumes[0].footprint)?)
            }
        };
        Ok(Self { items, first: (index, first), of_volumes })
    }

    /// How many frames a window has, and for volumes also its box in the source.
    pub(super) fn frames(
        &self,
        source: &SourceFile,
        window: Cuboid,
    ) -> Result<(usize, Option<Patch>)> {
        let Some(alignment) = &self.of_volumes else { return Ok((self.items.len(), None)) };
        let (window, volumes) = (alignment.cells_within(window)?, self.items.len());
        let place = source.volumes()[self.items.start].footprint.place;
        Ok((volumes * window.depth, Some(Patch { window, volumes, place })))
    }

    /// A window's frame number `index`, and the pixels to take from it.
    pub(super) fn frame(
        &self,
        (mask, source): (&Mask, &SourceFile),
        (window, patch): (Cuboid, Option<Patch>),
        index: usize,
    ) -> Result<(Frame, Area)> {
        let number = patch.map_or(self.items.start + index, |Patch { window, .. }| {
            let volume = source.volumes()[self.items.start + index / window.depth];
            volume.first + volume.step * (window.front + index % window.depth)
        });
        let frame =
            if number == self.first.0 { self.first.1.clone() } else { source.frame(number)? };
        let area = match mask {
            Mask::Grid(mask) => {
                Alignment::of(mask, &frame.samples.image)?.pixels_within(&area_of(window))?
            }
            Mask::Volume(_) => {
                let image = &frame.samples.image;
                if source.volumes()[self.items.start].footprint.shape[1..]
                    != [image.rows, image.cols]
                {
                    return Err(Error::usage("its slices differ in shape"));
                }
                area_of(patch.map_or(window, |patch| patch.window))
            }
        };
        Ok((frame, area))
    }
}
