//! GeoTIFF: where the raster lies.

use super::crs::{self, GeoKeys};
use super::directory::{Directory, Tag};
use crate::Result;
use crate::grids::sides::Placement;

const PIXEL_SCALE: Tag = Tag(33550, "ModelPixelScale");
const TIEPOINT: Tag = Tag(33922, "ModelTiepoint");
const TRANSFORMATION: Tag = Tag(34264, "ModelTransformation");

pub(super) fn placement(directory: &Directory) -> Result<Placement> {
    let keys = GeoKeys::read(directory)?;
    let mut transform = transform(directory)?;
    if let Some([x, x_per_col, x_per_row, y, y_per_col, y_per_row]) = &mut transform
        && keys.pixel_is_point()
    {
        *x -= 0.5 * (*x_per_col + *x_per_row);
        *y -= 0.5 * (*y_per_col + *y_per_row);
    }
    Ok(Placement { transform, crs: crs::name(&keys), geo_keys: keys.into_tags() })
}

/// `None` unless the tags give an affine map; control points alone do not.
fn transform(directory: &Directory) -> Result<Option<[f64; 6]>> {
    let scale = directory.floats(PIXEL_SCALE, 2)?;
    let tiepoint = directory.floats(TIEPOINT, 5)?;
    let matrix = directory.floats(TRANSFORMATION, 16)?;
    Ok(match (&scale[..], &tiepoint[..], &matrix[..]) {
        (&[width, height], &[col, row, _, x, y], _) if width != 0.0 && height != 0.0 => {
            // Like GDAL, take a negative height for a writer's slip: north is still up.
            let height = height.abs();
            Some([x - col * width, width, 0.0, y + row * height, 0.0, -height])
        }
        (_, _, m) if m.len() == 16 => Some([m[3], m[0], m[1], m[7], m[4], m[5]]),
        _ => None,
    })
}
