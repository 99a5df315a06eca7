//! An image's own samples, ready to be cut and written.

use std::sync::Arc;

use gridmill_core::grid::samples::{SampleKind, SampleType};
use gridmill_core::grid::{Area, Grid};

use super::decoders::{Strided, for_each_row};
use super::image::{Image, Pixels, SampleOrigin};
use super::row_store::RowStore;
use super::text_values::{NUMBER, VALUE_BYTES};
use crate::Result;

/// An image whose pixels can be read in any order, each decoded at most once.
pub struct ImageSamples {
    pub image: Image,
    pub(super) pixels: Arc<dyn Pixels>,
    pub(super) valid: Option<Grid<'static>>,
}

impl ImageSamples {
    /// It may call rayon, so no other worker may wait for it.
    pub fn new(mut image: Image) -> Result<Self> {
        let context = image.clone();
        let mut decode = || {
            let mut pixels = image.decoder.pixels(&image)?;
            if image.origin == SampleOrigin::Text {
                pixels = narrowed(&mut image, &*pixels)?;
            }
            Ok((pixels, image.valid.as_ref().map(|valid| valid(None)).transpose()?))
        };
        let (pixels, valid) = decode().map_err(|error| context.explain(error))?;
        Ok(Self { image, pixels, valid })
    }

    /// The pixels of an area as [`Pixels::read`] gives them.
    pub fn read(&self, slice: usize, area: &Area) -> Result<Vec<u8>> {
        let mut bytes = vec![0; area.cells() as usize * self.image.pixel_bytes()];
        self.pixels.read(slice, area, &mut bytes).map_err(|error| self.image.explain(error))?;
        Ok(bytes)
    }
}

/// Gives numbers from text the first usual type that holds them all, and their nodata.
fn narrowed(image: &mut Image, numbers: &dyn Pixels) -> Result<Arc<dyn Pixels>> {
    use SampleKind::*;
    let values = |row: &[u8]| -> Vec<f64> {
        row.as_chunks::<VALUE_BYTES>().0.iter().map(|&bytes| f64::from_ne_bytes(bytes)).collect()
    };
    let mut types = [(Unsigned, 1), (Signed, 4), (Float, 4)]
        .map(|(kind, bytes)| SampleType::native(kind, bytes))
        .to_vec();
    let mut admit = |value: f64| {
        types.retain(|sample| match sample.kind {
            Float => value.is_nan() || f64::from(value as f32) == value,
            _ => sample.encode(value.into()).is_some(),
        });
    };
    // A float type rounds its nodata as it does its values.
    let nodata = image.pixel.nodata_of(0).map(|nodata| nodata.to_f64());
    nodata
        .map(|value| if value.fract() == 0.0 { value } else { (value as f32).into() })
        .map(&mut admit);
    for_each_row(image, numbers, &mut |row| {
        values(row).into_iter().for_each(&mut admit);
        Ok(())
    })?;
    let sample = types.first().copied().unwrap_or(NUMBER);
    let mut narrow = vec![0; image.cols * sample.bytes];
    let canvas = RowStore::of_pixels(sample.bytes).collect(|put| {
        for_each_row(image, numbers, &mut |row| {
            for (value, out) in values(row).into_iter().zip(narrow.chunks_mut(sample.bytes)) {
                sample.store(sample.encode(value.into()).expect("the type holds all"), out);
            }
            put(&narrow)
        })
    })?;
    (image.pixel.sample, image.depth) = (sample, 8 * sample.bytes);
    Ok(Arc::new(Strided::of_canvas(canvas, image)?))
}
