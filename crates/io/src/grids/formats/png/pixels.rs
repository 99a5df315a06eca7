//! The samples of a PNG and the frames of an animated one, which the `png` crate decodes.

use gridmill_core::grid::{Area, Number};
use gridmill_core::support::storage::sized;
use png::{BlendOp, DecodingError, DisposeOp, Limits};

use crate::bytes::Reader;
use crate::grids::animation::{Disposal, Stage};
use crate::grids::canvas::Canvas;
use crate::grids::codecs::{check_whole, cut_short};
use crate::grids::image::Image;
use crate::grids::row_store::RowStore;
use crate::grids::scanline::widen;
use crate::{Error, Result};

/// Puts every row of every frame on a canvas.
pub(super) fn decode(image: &Image, store: &RowStore, is_animated: bool) -> Result<Canvas> {
    let mut decoder =
        png::Decoder::new_with_limits(image.input.reader(), Limits { bytes: 1 << 30 });
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info().map_err(explain)?;
    store.collect(|put| {
        if is_animated {
            return animate(image, &mut reader, put);
        }
        if reader.info().interlaced {
            let row_bytes = image.cols * image.pixel_bytes();
            return next_frame(image, &mut reader)?.chunks(row_bytes).try_for_each(put);
        }
        let mut wide = Vec::new();
        for _ in 0..image.rows {
            let row = reader.next_row().map_err(explain)?.ok_or_else(cut_short)?.data();
            if image.depth >= 8 {
                put(row)?;
            } else {
                widen(row, image.depth, image.pixel.sample, sized(&mut wide, image.cols));
                put(&wide)?;
            }
        }
        Ok(())
    })
}

/// The pixels of the next frame, which may be smaller than the image.
fn next_frame(image: &Image, reader: &mut png::Reader<Reader>) -> Result<Vec<u8>> {
    check_whole(image.rows, image.cols, image.pixel_bytes())?;
    let mut stored = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut stored).map_err(explain)?;
    stored.truncate(frame.buffer_size());
    if image.depth >= 8 {
        return Ok(stored);
    }
    let mut wide = vec![0; frame.height as usize * frame.width as usize];
    for (row, out) in stored.chunks(frame.line_size).zip(wide.chunks_mut(frame.width as usize)) {
        widen(row, image.depth, image.pixel.sample, out);
    }
    Ok(wide)
}

fn animate(
    image: &Image,
    reader: &mut png::Reader<Reader>,
    put: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    if reader.info().frame_control.is_none() {
        // The still for viewers that know no animation is not one of its frames.
        next_frame(image, reader)?;
    }
    let clear = transparent_pixels(image);
    let blank = clear.first().cloned().unwrap_or_else(|| vec![0; image.pixel_bytes()]);
    let mut stage = Stage::new(image, blank)?;
    for number in 0..image.slices {
        let in_frame = |error: Error| error.at(format_args!("frame {number}"));
        let pixels = next_frame(image, reader).map_err(in_frame)?;
        let control = reader.info().frame_control.ok_or_else(|| in_frame(cut_short()))?;
        let span = |start: u32, len: u32| start as usize..start as usize + len as usize;
        let area = Area {
            rows: span(control.y_offset, control.height),
            cols: span(control.x_offset, control.width),
        };
        let blend = |under: &mut [u8], over: &[u8]| match control.blend_op {
            BlendOp::Over if !image.pixel.alpha.is_empty() => composite(image, under, over),
            BlendOp::Over if clear.iter().any(|clear| clear == over) => {}
            _ => under.copy_from_slice(over),
        };
        let disposal = match control.dispose_op {
            DisposeOp::None => Disposal::Keep,
            DisposeOp::Background => Disposal::Clear,
            DisposeOp::Previous => Disposal::Restore,
        };
        stage.show((&area, &pixels), &blend, disposal, put).map_err(in_frame)?;
    }
    Ok(())
}

/// The stored pixels that tRNS makes transparent.
fn transparent_pixels(image: &Image) -> Vec<Vec<u8>> {
    let sample = image.pixel.sample;
    let stored = |values: &[Number]| {
        let mut bytes = vec![0; values.len() * sample.bytes];
        for (&value, out) in values.iter().zip(bytes.chunks_mut(sample.bytes)) {
            sample.store(sample.encode(value).unwrap_or(0), out);
        }
        bytes
    };
    let key = Some(&image.pixel.key[..]).filter(|key| !key.is_empty());
    image.pixel.hidden.chunks(1).chain(key).map(stored).collect()
}

/// Lays one pixel over another. The last sample of each is its opacity.
fn composite(image: &Image, under: &mut [u8], over: &[u8]) {
    let sample = image.pixel.sample;
    let (full, alpha) = (sample.integer_bounds().1 as f64, over.len() - sample.bytes);
    let top = sample.load(&over[alpha..]) as f64;
    if top == 0.0 {
        return;
    }
    let bottom = sample.load(&under[alpha..]) as f64 * (1.0 - top / full);
    for at in (0..alpha).step_by(sample.bytes) {
        let sum = sample.load(&over[at..]) as f64 * top + sample.load(&under[at..]) as f64 * bottom;
        sample.store((sum / (top + bottom)).round() as u64, &mut under[at..]);
    }
    sample.store((top + bottom).round() as u64, &mut under[alpha..]);
}

fn explain(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            cut_short()
        }
        DecodingError::IoError(error) => error.into(),
        DecodingError::LimitsExceeded => Error::limit("the PNG needs more than 1 GiB to decode"),
        other => Error::malformed(other),
    }
}
