//! GeoTIFF: where the raster lies.

use gridmill_geo::geotiff::GeoTags;
use gridmill_geo::{CoordinateSystem, GeoKeys, tag};

use super::directory::{Directory, Tag};
use crate::Result;
use crate::grids::image::Placement;

pub(super) fn placement(directory: &Directory) -> Result<Placement> {
    let entries = directory.integers(Tag(tag::KEY_DIRECTORY, "GeoKeyDirectory"), 1024)?;
    let tags = GeoTags {
        pixel_scale: directory.floats(Tag(tag::PIXEL_SCALE, "ModelPixelScale"), 2)?,
        tiepoint: directory.floats(Tag(tag::TIEPOINT, "ModelTiepoint"), 5)?,
        transformation: directory.floats(Tag(tag::TRANSFORMATION, "ModelTransformation"), 16)?,
        keys: GeoKeys {
            entries: entries
                .into_iter()
                .map(|entry| entry.try_into().unwrap_or(u16::MAX))
                .collect(),
            doubles: directory.floats(Tag(tag::DOUBLE_PARAMS, "GeoDoubleParams"), 256)?,
            texts: directory.bytes(Tag(tag::ASCII_PARAMS, "GeoAsciiParams"), 128 << 10)?,
        },
    };
    let transform = tags.transform();
    let crs = (!tags.keys.is_empty()).then(|| CoordinateSystem::of_geo_keys(tags.keys));
    Ok(Placement { transform, crs })
}
