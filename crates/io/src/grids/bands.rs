//! The bands of an image as images of their own.

use std::sync::Arc;

use gridmill_core::grid::samples::Pixel;

use super::canvas::Canvas;
use super::decoders::{Strided, for_each_row};
use super::image::{Image, Images};
use super::tones::Tones;
use crate::Result;

/// Each band of each slice, opacity too. The image is decoded once, into a plane for each.
pub(super) fn split(image: Image) -> Result<Images> {
    let Image { slices, rows, cols, pixel: Pixel { sample, bands, .. }, .. } = image;
    let row_bytes = cols * sample.bytes;
    let (canvas, mut line, mut done) = (Canvas::default(), vec![0; row_bytes], 0);
    for_each_row(&image, &*image.decoder.pixels(&image)?, &mut |pixels| {
        for band in 0..bands {
            let samples = pixels[band * sample.bytes..].chunks(image.pixel_bytes());
            for (out, samples) in line.chunks_mut(sample.bytes).zip(samples) {
                out.copy_from_slice(&samples[..sample.bytes]);
            }
            let plane = done / rows * bands + band;
            canvas.write((plane * rows + done % rows) * row_bytes, &line)?;
        }
        done += 1;
        Ok(())
    })?;
    let storage = canvas.finish(&image.input, slices * bands * rows * row_bytes)?;
    Ok(Box::new((0..slices * bands).map(move |plane| {
        let band = plane % bands;
        let pixel = Pixel {
            nodata: vec![image.pixel.nodata_of(band)],
            scalings: image.pixel.scaling_of(band).into_iter().collect(),
            ..Pixel::new(sample, 1)
        };
        let offset = plane * rows * row_bytes;
        let decoder = Arc::new(Strided::dense(storage.clone(), offset, [rows, cols], &pixel));
        let tones = match image.tones {
            Tones::UpToWhite(full) => Tones::UpToWhite(full),
            _ => Tones::Unknown,
        };
        let warnings = if plane == 0 { image.warnings.clone() } else { Vec::new() };
        let (colour_tags, band_notes) = Default::default();
        Ok(Image {
            slices: 1,
            pixel,
            decoder,
            tones,
            warnings,
            colour_tags,
            band_notes,
            ..image.clone()
        })
    })))
}
