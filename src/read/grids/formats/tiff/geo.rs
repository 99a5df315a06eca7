//! GeoTIFF: where the raster lies.

use super::crs::GeoKeys;
use super::directory::{Directory, Tag};
use crate::Result;
use crate::read::grids::Georef;

const PIXEL_SCALE: Tag = Tag(33550, "ModelPixelScale");
const TIEPOINT: Tag = Tag(33922, "ModelTiepoint");
const TRANSFORMATION: Tag = Tag(34264, "ModelTransformation");

/// `None` unless the tags give an affine map; control points alone do not.
pub(super) fn georef(directory: &Directory) -> Result<Option<Georef>> {
    let (scale, tiepoint) = (directory.floats(PIXEL_SCALE, 2)?, directory.floats(TIEPOINT, 5)?);
    let matrix = directory.floats(TRANSFORMATION, 16)?;
    let (origin, per_col, per_row) = match (&scale[..], &tiepoint[..], &matrix[..]) {
        (&[width, height], &[col, row, _, x, y], _) if width != 0.0 && height != 0.0 => {
            // Like GDAL, take a negative height for a writer's slip: north is still up.
            let height = height.abs();
            ([x - col * width, y + row * height], [width, 0.0], [0.0, -height])
        }
        (_, _, m) if m.len() == 16 => ([m[3], m[7]], [m[0], m[4]], [m[1], m[5]]),
        _ => return Ok(None),
    };
    let keys = GeoKeys::read(directory)?;
    let shift = if keys.pixel_is_point() { 0.5 } else { 0.0 };
    let origin = [0, 1].map(|axis| origin[axis] - shift * (per_col[axis] + per_row[axis]));
    let is_finite = [origin, per_col, per_row].as_flattened().iter().all(|value| value.is_finite());
    Ok(is_finite.then_some(Georef { origin, per_col, per_row, crs: Some(keys.crs()) }))
}
