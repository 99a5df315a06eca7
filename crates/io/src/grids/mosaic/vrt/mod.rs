//! GDAL's virtual rasters: XML that lays parts of other files side by side.

mod document;
mod pixel;
mod source;

use std::collections::HashMap;
use std::sync::Arc;

use gridmill_core::grid::Number;
use gridmill_core::support::limits::check_shape;
use gridmill_geo::{CoordinateSystem, Georef};

use super::separate::SeparateBands;
use super::tiles::{Holes, Mosaic, OpenImage, Tile};
use crate::bytes::Input;
use crate::format::{About, SideFiles};
use crate::grids::codec::{Codec, compressed};
use crate::grids::declared::transform;
use crate::grids::image::{Image, Images};
use crate::grids::layout::FileLayout;
use crate::grids::tones::Tones;
use crate::grids::xml::Element;
use crate::{Error, Result};
use document::{parse, recognises, refuse_changes, source_files, sources_of};
use pixel::{has_whole_pixels, only_marks_tiles, pixel_of};
use source::{Source, Vrt};

pub(in crate::grids) const fn codec(open: fn(&Input, &FileLayout) -> Result<Images>) -> Codec {
    let about =
        About { side_files: SideFiles::MadeOf(source_files), ..compressed("vrt", &["vrt"]) };
    Codec::new(about, recognises, open)
}

impl Vrt<'_> {
    /// The image of some `bands` that all take these sources: each source whole, or one band.
    fn mosaic(
        &self,
        bands: &[&Element],
        sources: &[(Source, usize)],
        is_whole: bool,
    ) -> Result<Image> {
        let opener = |(source, band): &(Source, usize)| {
            self.opener(&source.path, (!is_whole).then_some(*band))
        };
        let like = opener(
            sources.first().ok_or_else(|| Error::malformed("a band of the VRT has no source"))?,
        )()?;
        let pixel = pixel_of(bands, &like)?;
        let mut numbers = HashMap::new();
        let tile = |entry: &(Source, usize)| {
            let (Source { path, from, to, holes }, band) = entry;
            let (next, text) = (numbers.len(), |value: Option<Number>| {
                value.map(|value| value.to_f64().to_string())
            });
            let value = text(if let Holes::Value(value) = holes { Some(*value) } else { None });
            let has_clear_holes = *holes == Holes::None
                || value.is_some()
                    && (0..pixel.bands).all(|band| text(pixel.nodata_of(band)) == value);
            let source =
                *numbers.entry((path.clone(), *band, value, *holes == Holes::Own)).or_insert(next);
            Tile {
                source,
                open: Arc::new(opener(entry)),
                from: from.clone(),
                to: to.clone(),
                holes: *holes,
                has_clear_holes,
            }
        };
        let tiles = Arc::new(sources.iter().map(tile).collect());
        let mut image = Mosaic { tiles, pixel, shape: self.shape, input: self.input.clone() }
            .into_image(&like, "vrt".into());
        if let Some(table) = bands[0].child("ColorTable") {
            let level = |entry: &Element, key| {
                entry.attribute(key).and_then(|level| level.parse().ok()).unwrap_or(0)
            };
            image.tones = Tones::of_palette(
                &table
                    .all("Entry")
                    .map(|entry| ["c1", "c2", "c3"].map(|key| level(entry, key)))
                    .collect::<Vec<_>>(),
            );
        }
        Ok(image)
    }
}

pub(in crate::grids) fn open(input: &Input, open_image: OpenImage) -> Result<Images> {
    let root = parse(input)?;
    refuse_changes(&root)?;
    let side =
        |key| root.attribute(key).and_then(|side| side.parse().ok()).filter(|&side| side > 0);
    let (rows, cols) = side("rasterYSize")
        .zip(side("rasterXSize"))
        .ok_or_else(|| Error::malformed("the VRT states no size"))?;
    let vrt = Vrt { input, shape: check_shape(rows, cols)?.into(), open_image };
    let mut bands: Vec<_> = root.all("VRTRasterBand").collect();
    // What no tile covers is nodata without such a band.
    bands.pop_if(|last| only_marks_tiles(last));
    let of_band = |band: &&Element| {
        refuse_changes(band)?;
        sources_of(band).filter_map(|source| vrt.source(source).transpose()).collect()
    };
    let sources = bands.iter().map(of_band).collect::<Result<Vec<Vec<_>>>>()?;
    let first = sources.first().ok_or_else(|| Error::malformed("the VRT has no band"))?;

    // Usually each band takes the band of its own number from the same files.
    let is_in_step = sources.iter().enumerate().all(|(index, own)| {
        own.len() == first.len()
            && own.iter().zip(first).all(|(own, first)| own.0 == first.0 && own.1 == index)
    });
    let has_same_bands = |source: &(Source, usize)| {
        vrt.opener(&source.0.path, None)().map(|image| image.pixel.bands == bands.len())
    };
    let is_in_step = is_in_step && first.first().map(has_same_bands).transpose()? == Some(true);
    let mut image = if is_in_step && has_whole_pixels(&bands, first) {
        vrt.mosaic(&bands, first, true)?
    } else {
        let of_band = |(band, sources): (&&Element, &Vec<_>)| vrt.mosaic(&[band], sources, false);
        let mut separate = bands.iter().zip(&sources).map(of_band).collect::<Result<Vec<_>>>()?;
        let like = separate[0].clone();
        let masks: Vec<_> = separate.iter().filter_map(|band| band.valid.clone()).collect();
        let mut image = match separate.len() {
            1 => separate.remove(0),
            _ => Image {
                pixel: pixel_of(&bands, &like)?,
                decoder: Arc::new(SeparateBands(separate)),
                ..like
            },
        };
        image.valid = if is_in_step {
            vrt.mosaic(&bands, first, true)?.valid
        } else {
            // A band that no tile covers would pass for zero, so a cell counts only if all are.
            let masks = masks.into_iter();
            masks.reduce(|one, other| Arc::new(move |window| one(window)?.within(&other(window)?)))
        };
        image
    };
    let system = root.text_of("SRS").and_then(|text| CoordinateSystem::parse(text).ok());
    let transform = root.text_of("GeoTransform").map(transform).transpose()?;
    image.georef = transform.and_then(|transform| {
        Georef::new(transform, system.unwrap_or_else(CoordinateSystem::unnamed))
    });
    Ok(image.alone())
}
