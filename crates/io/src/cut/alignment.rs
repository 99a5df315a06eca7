//! Where the cells of a mask lie in an image that may have another size.

use std::ops::Range;

use gridmill_core::grid::Area;

use crate::grids::Image;
use crate::{Error, Georef, Result};

/// An edge this close to a pixel's, in pixels, lies on it. Maps state their places to few digits.
pub(super) const MAP_SLACK: f64 = 1e-3;
const ROUNDING_SLACK: f64 = 1e-6;

/// The shape and place of a mask.
#[derive(Clone)]
pub struct GridFootprint {
    pub shape: [usize; 2],
    pub georef: Option<Georef>,
}

/// Maps the edges of a mask's cells along one axis to those of an image's pixels.
pub(super) struct AxisMap {
    pub(super) scale: f64,
    pub(super) offset: f64,
    pub(super) slack: f64,
    /// The image's pixels along it.
    pub(super) len: usize,
}

impl AxisMap {
    pub(super) fn by_proportion(cells: usize, len: usize) -> Self {
        Self { scale: len as f64 / cells as f64, offset: 0.0, slack: ROUNDING_SLACK, len }
    }

    /// The pixels that lie wholly within these cells.
    pub(super) fn within(&self, cells: &Range<usize>) -> Result<Range<usize>> {
        let [first, second] =
            [cells.start, cells.end].map(|edge| self.offset + edge as f64 * self.scale);
        let start = (first.min(second) - self.slack).ceil();
        let end = (first.max(second) + self.slack).floor();
        if start < 0.0 || end > self.len as f64 {
            return Err(Error::usage("the window reaches beyond it"));
        }
        if start >= end {
            return Err(Error::usage("the window holds no whole pixel of it"));
        }
        Ok(start as usize..end as usize)
    }
}

/// Maps a mask's rows and columns to an image's, each axis by itself.
pub struct Alignment([AxisMap; 2]);

impl Alignment {
    /// By map position if both have one, and else by proportion.
    pub fn of(mask: &GridFootprint, image: &Image) -> Result<Self> {
        let image_shape = [image.rows, image.cols];
        let [rows, cols] = mask.shape;
        if let Some((own, theirs)) = mask.georef.as_ref().zip(image.georef.as_ref()) {
            if own.difference(theirs, rows, cols).is_some() {
                return Self::by_map(own, theirs, mask.shape, image_shape);
            }
            return Ok(Self(image_shape.map(|len| AxisMap::by_proportion(len, len))));
        }
        // Scaled to the smaller of the two along one side, the other is within a cell of it.
        let crossed = (image.rows * cols).abs_diff(image.cols * rows);
        if crossed > rows.max(cols).max(image.rows.max(image.cols)) {
            return Err(Error::usage(format!(
                "its {}x{} pixels have another shape than the grid's {rows}x{cols}, and the two do \
                 not both lie on a map",
                image.rows, image.cols
            )));
        }
        Ok(Self([0, 1].map(|axis| AxisMap::by_proportion(mask.shape[axis], image_shape[axis]))))
    }

    fn by_map(
        own: &Georef,
        theirs: &Georef,
        [rows, cols]: [usize; 2],
        image_shape: [usize; 2],
    ) -> Result<Self> {
        if own.system().differs_from(theirs.system(), own.corner(0, 0)) {
            let (own, theirs) = (own.system().label(), theirs.system().label());
            return Err(Error::usage(format!("it is in {theirs}, and the grid in {own}")));
        }
        let in_image = |row, col| theirs.in_cells(own.corner(row, col));
        let (offset, down, across) = (in_image(0, 0)?, in_image(rows, 0)?, in_image(0, cols)?);
        if (down[1] - offset[1]).abs().max((across[0] - offset[0]).abs()) > MAP_SLACK {
            return Err(Error::usage("its rows are turned against the grid's on the map"));
        }
        let scale = [(down[0] - offset[0]) / rows as f64, (across[1] - offset[1]) / cols as f64];
        Ok(Self([0, 1].map(|axis| AxisMap {
            scale: scale[axis],
            offset: offset[axis],
            slack: MAP_SLACK,
            len: image_shape[axis],
        })))
    }

    /// The pixel that holds a row (axis 0) or column of the mask, with its fraction.
    pub(super) fn pixel_at(&self, axis: usize, cell: f64) -> Option<usize> {
        let AxisMap { scale, offset, len, .. } = self.0[axis];
        let pixel = offset + cell * scale;
        (0.0..len as f64).contains(&pixel).then_some(pixel as usize)
    }

    /// The pixels that lie wholly within these cells.
    pub fn pixels_within(&self, cells: &Area) -> Result<Area> {
        Ok(Area { rows: self.0[0].within(&cells.rows)?, cols: self.0[1].within(&cells.cols)? })
    }
}
