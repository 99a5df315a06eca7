//! JPEG files, and the mask that GDAL appends to one.

use std::io::{BufRead, Read};
use std::sync::Arc;

use gridmill_core::grid::samples::{Pixel, SampleType};
use gridmill_core::grid::{Grid, bit};

use crate::bytes::Input;
use crate::grids::canvas::Canvas;
use crate::grids::codec::{Codec, compressed};
use crate::grids::codecs::check_expansion;
use crate::grids::codecs::jpeg::{Components, Jpeg, MAX_PIXELS_PER_BYTE};
use crate::grids::decoders::by_rows;
use crate::grids::image::{Image, Images, SampleOrigin};
use crate::grids::layout::FileLayout;
use crate::grids::tones::Tones;
use crate::{Error, Result};

pub(in crate::grids) const CODEC: Codec = Codec::new(
    compressed("jpeg", &["jpg", "jpeg", "jpe", "jfif"]),
    |head| head.starts_with(b"\xff\xd8\xff"),
    open,
);

fn open(input: &Input, _: &FileLayout) -> Result<Images> {
    CODEC.expect(input)?;
    let Jpeg { rows, cols, bands, .. } = Jpeg::open(input.reader(), Components::GreyOrRgb)?;
    check_expansion(input, rows, cols, MAX_PIXELS_PER_BYTE)?;
    // Opened again, because a decoder cannot move to another thread.
    let decoder = by_rows(|image, store| {
        let jpeg = Jpeg::open(image.input.reader(), Components::GreyOrRgb)?;
        store.collect(|put| jpeg.read_rows(image.rows, put))
    });
    let mut image = Image {
        tones: Tones::UpToWhite(255),
        sample: if bands == 1 { "8-bit grey" } else { "8-bit RGB" }.into(),
        origin: SampleOrigin::Lossy,
        ..Image::new(input, "jpeg", [rows, cols], Pixel::new(SampleType::BYTE, bands), decoder)
    };
    if let Some(start) = mask_start(input) {
        let input = input.clone();
        image.valid = Some(Arc::new(move |_| {
            appended_mask(&input, start, rows, cols)
                .map_err(|error| error.at("mask").at_byte(start))
        }));
    }
    Ok(image.alone())
}

/// With a mask, the last four bytes give the length of the JPEG, and a zlib stream follows that.
fn mask_start(input: &Input) -> Option<usize> {
    let end = input.len().checked_sub(4)?;
    let start = u32::from_le_bytes(*input.bytes(end..end + 4).first_chunk()?) as usize;
    let is_plausible = (input.len() / 2..=end).contains(&start);
    (is_plausible && *input.bytes(start - 2..start + 1) == *b"\xff\xd9\x78").then_some(start)
}

/// A bit for each pixel, from the lowest of each byte, with no padding after a row.
fn appended_mask(input: &Input, start: usize, rows: usize, cols: usize) -> Result<Grid<'static>> {
    let mut reader = input.reader();
    reader.consume(start);
    let mut stream = flate2::bufread::ZlibDecoder::new(reader);
    let canvas = Canvas::default();
    let mut writer = canvas.rows_from(0);
    // Eight rows end on a whole byte.
    let mut stored = vec![0; cols];
    for top in (0..rows).step_by(8) {
        let height = (rows - top).min(8);
        let stored = &mut stored[..(height * cols).div_ceil(8)];
        stream.read_exact(stored).map_err(Error::from)?;
        stored.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        for row in 0..height {
            let out = writer.next(cols.div_ceil(8))?;
            for col in 0..cols {
                out[col / 8] |= u8::from(bit(stored, row * cols + col)) << (7 - col % 8);
            }
        }
    }
    writer.flush()?;
    canvas.into_grid(input, rows, cols)
}
