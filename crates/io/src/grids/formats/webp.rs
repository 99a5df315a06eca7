//! WebP files, still or animated.

use gridmill_core::grid::samples::{Pixel, SampleType};

use gridmill_geo::Georef;
use image_webp::{ColorType, WebPEncoder};

use crate::bytes::Input;
use crate::grids::canvas::check_decoded;
use crate::grids::codec::{Codec, compressed};
use crate::grids::codecs::webp::Webp;
use crate::grids::decoders::by_rows;
use crate::grids::encoder::{Sink, Writer};
use crate::grids::image::{Image, Images, SampleOrigin};
use crate::grids::layout::FileLayout;
use crate::grids::raster::Raster;
use crate::grids::tones::Tones;
use crate::{Error, Result};

pub(in crate::grids) const CODEC: Codec = Codec {
    write: Some(Writer::of_one("webp", || Box::new(write))),
    ..Codec::new(
        compressed("webp", &["webp"]),
        |head| head.starts_with(b"RIFF") && head.get(8..12) == Some(b"WEBP"),
        open,
    )
};

fn open(input: &Input, _: &FileLayout) -> Result<Images> {
    CODEC.expect(input)?;
    let Webp { rows, cols, bands, is_lossy, frames, .. } = Webp::open(input.reader())?;
    check_decoded((frames * rows) as u64, cols as u64)?;
    let mut pixel = Pixel::new(SampleType::BYTE, bands);
    pixel.alpha.extend(3..bands);
    let decoder = by_rows(move |image, store| {
        let mut webp = Webp::open(image.input.reader())?;
        store.collect(|put| {
            (0..image.slices)
                .try_for_each(|_| webp.next_frame()?.chunks(cols * bands).try_for_each(&mut *put))
        })
    });
    let format = if is_lossy { "webp (lossy)" } else { "webp (lossless)" };
    let image = Image {
        slices: frames,
        tones: Tones::UpToWhite(255),
        sample: if bands == 4 { "8-bit RGBA" } else { "8-bit RGB" }.into(),
        origin: if is_lossy { SampleOrigin::Lossy } else { SampleOrigin::Exact },
        ..Image::new(input, format, [rows, cols], pixel, decoder)
    };
    Ok(image.alone())
}

/// Writes without loss.
fn write(raster: Raster, _: Option<&Georef>, sink: &mut Sink) -> Result<()> {
    let colour = match raster.image().map(|image| (image.pixel.bands, image.pixel_bytes())) {
        Some((3, 3)) => ColorType::Rgb8,
        Some((4, 4)) => ColorType::Rgba8,
        _ => return Err(raster.unfit_for("WebP")),
    };
    let ((rows, cols), mut encoded) = (raster.shape(), Vec::new());
    let pixels = raster.stored(0..rows, 0..raster.row_bytes())?;
    let encoder = WebPEncoder::new(&mut encoded);
    encoder.encode(&pixels, cols as u32, rows as u32, colour).map_err(Error::unsupported)?;
    Ok(sink.out.write_all(&encoded)?)
}
