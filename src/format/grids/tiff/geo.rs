//! GeoTIFF: where the raster lies, and in which coordinate system.

use super::directory::{Directory, Tag};
use crate::Result;
use crate::format::grids::Georef;

const PIXEL_SCALE: Tag = Tag(33550, "ModelPixelScale");
const TIEPOINT: Tag = Tag(33922, "ModelTiepoint");
const TRANSFORMATION: Tag = Tag(34264, "ModelTransformation");
const KEY_DIRECTORY: Tag = Tag(34735, "GeoKeyDirectory");

const MODEL_TYPE: u64 = 1024;
const RASTER_TYPE: u64 = 1025;
const GEOGRAPHIC_CRS: u64 = 2048;
const PROJECTED_CRS: u64 = 3072;
const PROJECTION: u64 = 3074;
const PROJECTION_METHOD: u64 = 3075;

const MODEL_GEOGRAPHIC: u64 = 2;
const PIXEL_IS_POINT: u64 = 2;
const USER_DEFINED: u64 = 32767;

/// GeoJSON without a system is taken for longitude and latitude, so say that it is not.
const UNNAMED_CRS: &str = r#"LOCAL_CS["as in the raster"]"#;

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
    let keys = directory.integers(KEY_DIRECTORY, 1024)?;
    // After a header, each key is its number, where its value lies (0: here), a count and a value.
    let key = |id| keys.chunks_exact(4).skip(1).find(|key| key[..2] == [id, 0]).map(|key| key[3]);
    let is_geographic = match key(MODEL_TYPE) {
        Some(model) => model == MODEL_GEOGRAPHIC,
        None => [PROJECTED_CRS, PROJECTION, PROJECTION_METHOD].iter().all(|&id| key(id).is_none()),
    };
    let crs = match key(if is_geographic { GEOGRAPHIC_CRS } else { PROJECTED_CRS }) {
        Some(code @ 1..USER_DEFINED) => format!("urn:ogc:def:crs:EPSG::{code}"),
        _ => UNNAMED_CRS.to_owned(),
    };
    let shift = if key(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.5 } else { 0.0 };
    let origin = [0, 1].map(|axis| origin[axis] - shift * (per_col[axis] + per_row[axis]));
    let is_finite = [origin, per_col, per_row].as_flattened().iter().all(|value| value.is_finite());
    Ok(is_finite.then_some(Georef { origin, per_col, per_row, crs: Some(crs) }))
}
