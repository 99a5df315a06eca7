//! PNG of a mask, of labels, or of any samples that it can hold.

use std::io::{self, Write};

use gridmill_core::grid::samples::Pixel;
use gridmill_geo::Georef;
use png::{BitDepth, ColorType, Compression, DeflateCompression, Encoder, Filter};

use crate::grids::canvas::MAX_ROW_BYTES;
use crate::grids::encoder::{Sink, Spelling};
use crate::grids::image::Image;
use crate::grids::raster::Raster;
use crate::{Error, Result};

const CHUNK_BYTES: usize = 64 << 10;
/// Up to this size an image is compressed in one call, by the crate's fastest compressor.
const WHOLE_BYTES: usize = 16 << 20;

pub(super) fn write(raster: Raster, _: Option<&Georef>, sink: &mut Sink) -> Result<()> {
    let raster = raster.packed().big_endian();
    if raster.image().is_some_and(|image| !image.fits_png()) {
        return Err(raster.unfit_for("PNG"));
    }
    // A longer row could not be read back, and the encoder holds three.
    if raster.row_bytes() as u64 > MAX_ROW_BYTES {
        return Err(Error::usage("a row is past a PNG's limit of 16 MiB; .tif has none"));
    }
    let ((rows, cols), on_progress) = (raster.shape(), sink.on_progress);
    let mut encoder = Encoder::new(&mut *sink.out, cols as u32, rows as u32);
    encoder.set_depth(BitDepth::from_u8(raster.depth() as u8).expect("it fits"));
    if let Some(image) = raster.image() {
        describe(image, &mut encoder);
        encoder.set_compression(Compression::Fast);
    } else {
        // A row of a mask is mostly the row above, so that this leaves little but zeros.
        encoder.set_filter(Filter::Up);
        encoder.set_deflate_compression(DeflateCompression::Level(6));
    }
    let mut writer = encoder.write_header().map_err(as_io)?;
    if raster.image().is_some() && rows * raster.row_bytes() <= WHOLE_BYTES {
        writer.write_image_data(&raster.stored(0..rows, 0..raster.row_bytes())?).map_err(as_io)?;
    } else {
        let mut pixels = writer.stream_writer_with_size(CHUNK_BYTES).map_err(as_io)?;
        Sink { out: &mut pixels, on_progress, planned: None, patch: None }
            .write_rows(raster, Spelling::AsStored)?;
        pixels.finish().map_err(as_io)?;
    }
    Ok(writer.finish().map_err(as_io)?)
}

/// Sets the colour type, palette and transparency.
fn describe(image: &Image, encoder: &mut Encoder<impl Write>) {
    let Pixel { bands, ref alpha, ref hidden, ref key, .. } = image.pixel;
    let palette = image.tones.palette().filter(|_| bands == 1).and(image.tones.colours());
    encoder.set_color(match bands {
        1 if palette.is_some() => ColorType::Indexed,
        1 => ColorType::Grayscale,
        2 => ColorType::GrayscaleAlpha,
        3 => ColorType::Rgb,
        _ => ColorType::Rgba,
    });
    let clear = hidden.iter().chain(key).filter_map(|value| u16::try_from(value.whole()?).ok());
    let mut transparency = image.opacities.clone();
    if let Some(mut palette) = palette {
        for index in clear.map(usize::from) {
            transparency.resize(transparency.len().max(index + 1), u8::MAX);
            transparency[index] = 0;
        }
        palette.resize(palette.len().max(transparency.len()).clamp(1, 1 << image.depth), [0; 3]);
        encoder.set_palette(palette.into_flattened());
    } else if alpha.is_empty() {
        transparency = clear.take(bands).flat_map(u16::to_be_bytes).collect();
    }
    if !transparency.is_empty() {
        encoder.set_trns(transparency);
    }
}

/// Keeps a failure of the output as it is, with its name and kind.
fn as_io(error: png::EncodingError) -> io::Error {
    match error {
        png::EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    }
}
