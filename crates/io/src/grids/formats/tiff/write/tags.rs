//! The tags that say what a written page's samples are, and where it lies.

use gridmill_core::grid::samples::{Pixel, SampleKind};
use gridmill_geo::geotiff::GeoTags;
use gridmill_geo::{GeoKeys, Georef, tag};

use super::directory::Values;
use crate::grids::declared::gdal_metadata;
use crate::grids::formats::tiff::page::{
    BITS_PER_SAMPLE, COLOR_MAP, EXTRA_SAMPLES, GDAL_METADATA, GDAL_NODATA, PHOTOMETRIC,
    SAMPLE_FORMAT, SAMPLES_PER_PIXEL,
};
use crate::grids::image::Image;
use crate::grids::raster::Raster;
use crate::grids::tones::Tones;

const WHITE_IS_ZERO: u16 = 0;
const BLACK_IS_ZERO: u16 = 1;
const RGB: u16 = 2;
const PALETTE: u16 = 3;
const UNASSOCIATED_ALPHA: u16 = 2;

/// A later tag takes the place of an earlier one with its number.
pub(super) fn of_samples(raster: Raster) -> Vec<(u16, Values)> {
    let pixel = raster.pixel();
    let for_each_band = |value| Values::Shorts(vec![value; pixel.bands]);
    let mut tags = vec![
        (BITS_PER_SAMPLE.0, for_each_band(raster.depth() as u16)),
        (PHOTOMETRIC.0, Values::Shorts(vec![BLACK_IS_ZERO])),
        (SAMPLES_PER_PIXEL.0, Values::Shorts(vec![pixel.bands as u16])),
    ];
    let Some(image) = raster.image() else { return tags };
    match pixel.sample.kind {
        SampleKind::Signed => tags.push((SAMPLE_FORMAT.0, for_each_band(2))),
        SampleKind::Float => tags.push((SAMPLE_FORMAT.0, for_each_band(3))),
        SampleKind::Bool | SampleKind::Unsigned => {}
    }
    let colours = colour_tags(image, raster.depth()).into_iter().chain(image.colour_tags.clone());
    tags.extend(colours.map(|(number, values)| (number, Values::Shorts(values))));
    let text = |text: String| Values::Text([text.as_bytes(), b"\0"].concat());
    let nodata = pixel.nodata.iter().flatten().chain(&pixel.hidden).next();
    tags.extend(nodata.map(|nodata| (GDAL_NODATA.0, text(nodata.to_string().to_lowercase()))));
    tags.extend(gdal_metadata(&pixel, &image.band_notes).map(|xml| (GDAL_METADATA.0, text(xml))));
    tags
}

fn colour_tags(image: &Image, depth: usize) -> Vec<(u16, Vec<u16>)> {
    let Pixel { bands, ref alpha, .. } = image.pixel;
    let mut tags = Vec::new();
    let (photometric, colour_bands) = match &image.tones {
        Tones::Palette(entries) => {
            let level =
                |band: usize, index| entries.get(index).map_or(0, |rgb: &[u16; 3]| rgb[band]);
            let levels = (0..3).flat_map(|band| (0..1 << depth).map(move |at| level(band, at)));
            tags.push((COLOR_MAP.0, levels.collect()));
            (PALETTE, 1)
        }
        Tones::UpToBlack(_) => (WHITE_IS_ZERO, 1),
        Tones::UpToWhite(_) if image.pixel.colour_bands().count() == 3 => (RGB, 3),
        _ => (BLACK_IS_ZERO, 1),
    };
    let role = |band| if alpha.contains(&band) { UNASSOCIATED_ALPHA } else { 0 };
    tags.push((PHOTOMETRIC.0, vec![photometric]));
    tags.push((EXTRA_SAMPLES.0, (colour_bands..bands).map(role).collect()));
    tags
}

pub(super) fn of_place(georef: &Georef) -> Vec<(u16, Values)> {
    let GeoTags { pixel_scale, tiepoint, transformation, keys } = GeoTags::of(georef);
    let GeoKeys { entries, doubles, mut texts } = keys;
    let doubles = [
        (tag::PIXEL_SCALE, pixel_scale),
        (tag::TIEPOINT, tiepoint),
        (tag::TRANSFORMATION, transformation),
        (tag::DOUBLE_PARAMS, doubles),
    ];
    let present = doubles.into_iter().filter(|(_, values)| !values.is_empty());
    let mut tags: Vec<_> = present.map(|(tag, values)| (tag, Values::Doubles(values))).collect();
    if !entries.is_empty() {
        tags.push((tag::KEY_DIRECTORY, Values::Shorts(entries)));
    }
    if !texts.is_empty() {
        texts.extend((!texts.ends_with(&[0])).then_some(0));
        tags.push((tag::ASCII_PARAMS, Values::Text(texts)));
    }
    tags
}

/// Whether the tags hold the system as well as the transform.
pub(super) fn hold_place(georef: &Georef) -> bool {
    !GeoTags::of(georef).keys.is_empty() || georef.system().gdal_text().is_none()
}
