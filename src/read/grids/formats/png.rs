//! PNG of every depth and colour type, decoded row by row.

use png::{ColorType, Decoder, DecodingError, Info, Limits};

use crate::grid::samples::{Kind, Pixel, SampleType};
use crate::grid::{Number, bit};
use crate::read::bytes::{Input, Reader};
use crate::read::grids::canvas::{Canvas, MAX_ROW_BYTES, check_decoded, check_row};
use crate::read::grids::reading::{Reading, Tones};
use crate::read::grids::scanline::Scanline;
use crate::read::grids::{GridItem, GridItems, PendingGrid};
use crate::support::fuzzable;
use crate::{Error, Result};

/// The most that Deflate can expand a byte to.
const MAX_EXPANSION: u64 = 1032;
/// The first row and column of each interlace pass, and the steps to the next.
const ADAM7: [[usize; 4]; 7] = [
    [0, 0, 8, 8],
    [0, 4, 8, 8],
    [4, 0, 8, 4],
    [0, 2, 4, 4],
    [2, 0, 4, 2],
    [0, 1, 2, 2],
    [1, 0, 2, 1],
];
/// Packed bytes that an interlace pass updates at a time.
const PASS_BLOCK_BYTES: usize = fuzzable::piece(1 << 20);

pub(super) fn vet(start: &Input) -> Result<()> {
    open(start).map(drop)
}

pub(super) fn images(input: &Input, reading: Reading) -> Result<GridItems> {
    let (decoder, [rows, cols], row_bytes) = open(input)?;
    if (rows * row_bytes) as u64 > MAX_EXPANSION * input.len() as u64 {
        let len = input.len();
        return Err(Error::malformed(format!(
            "byte 16: the header declares {rows}x{cols} pixels, more than {len} bytes can hold"
        )));
    }
    let input = input.clone();
    Ok(PendingGrid::new((rows * cols) as u64, move || decode(&input, decoder, &reading)).alone())
}

/// The decoder after the header, the shape, and the bytes of a row.
fn open(input: &Input) -> Result<(Decoder<Reader>, [usize; 2], usize)> {
    let limits = Limits { bytes: 4 * MAX_ROW_BYTES as usize };
    let mut decoder = Decoder::new_with_limits(input.reader(), limits);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let info = decoder.read_header_info().map_err(|error| explain(error).at("PNG header"))?;
    let (rows, cols) = check_decoded(info.height.into(), info.width.into())?;
    let row_bytes = check_row((cols as u64 * info.bits_per_pixel() as u64).div_ceil(8))?;
    Ok((decoder, [rows, cols], row_bytes))
}

fn explain(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            Error::malformed("the file is cut short")
        }
        DecodingError::IoError(error) => error.into(),
        DecodingError::LimitsExceeded => Error::limit("a chunk is past the limit of 64 MiB"),
        other => {
            // Of the decoder's dump of a chunk type, only the name means anything to a user.
            let message = other.to_string();
            let short = message.split_once("ChunkType { type: ").and_then(|(before, dump)| {
                let ((name, _), (_, after)) = (dump.split_once(", ")?, dump.split_once(" }")?);
                Some(format!("{before}{name}{after}"))
            });
            Error::malformed(short.unwrap_or(message))
        }
    }
}

fn decode(input: &Input, decoder: Decoder<Reader>, reading: &Reading) -> Result<GridItem> {
    let mut png = decoder.read_info().map_err(|error| explain(error).at("before the pixels"))?;
    let info = png.info();
    let (rows, cols, depth) = (info.height as usize, info.width as usize, info.bit_depth as usize);
    if info.frame_control.is_some_and(|frame| (frame.width, frame.height) != info.size()) {
        return Err(Error::malformed("the first frame is not the size of the image"));
    }
    let (pixel, tones) = describe(info);
    let (interlaced, colour) = (info.interlaced, info.color_type);
    let animated = info.animation_control.is_some_and(|animation| animation.num_frames > 1);
    let scanline = Scanline::new(reading.classifier(&pixel, &tones)?, &pixel, depth);
    let (mut stored, mut scratch) = (vec![0; info.raw_row_length()], Vec::new());
    let mut next_row = |row: usize, count: usize, out: &mut [u8]| {
        let read = png.read_row(&mut stored).map_err(explain);
        read.and_then(|found| found.ok_or_else(|| Error::malformed("the pixels end early")))
            .map_err(|error| error.at(format_args!("row {row}")))?;
        scanline.pack(&stored, count, out, &mut scratch);
        Ok(())
    };
    let canvas = Canvas::default();
    if interlaced {
        deinterlace(&canvas, rows, cols, &mut next_row)?;
    } else {
        let mut writer = canvas.rows_from(0);
        (0..rows).try_for_each(|row| next_row(row, cols, writer.next(cols.div_ceil(8))?))?;
        writer.flush()?;
    }
    // Reading on checks the checksum of the last pixels.
    png.read_row(&mut stored).map_err(|error| explain(error).at("after the last row"))?;

    let colour = match colour {
        ColorType::Grayscale => "grey",
        ColorType::GrayscaleAlpha => "grey and alpha",
        ColorType::Rgb => "RGB",
        ColorType::Rgba => "RGBA",
        ColorType::Indexed => "palette",
    };
    let mut rule = reading.describe(&pixel);
    if !pixel.hidden.is_empty() {
        rule += ", unless transparent";
    }
    let grid = canvas.into_grid(input, rows, cols)?;
    let mut item = GridItem::new(grid, "png", format!("{depth}-bit {colour}"), rule);
    item.bands = pixel.bands;
    item.warnings
        .extend(animated.then(|| "only the still image of an animated PNG is read".into()));
    Ok(item)
}

fn describe(info: &Info) -> (Pixel, Tones) {
    let bytes = (info.bit_depth as usize).div_ceil(8);
    let sample = SampleType { kind: Kind::Unsigned, bytes, big_endian: true };
    let mut pixel = Pixel::new(sample, info.color_type.samples());
    let full = (1 << info.bit_depth as u32) - 1;
    let transparency = info.trns.as_deref().unwrap_or_default();
    // The decoder has cut a colour key down to the width of a sample.
    let key = transparency.chunks_exact(bytes).take(pixel.bands);
    let key = key.map(|value| Number::Integer((sample.load(value) & full).into()));
    match info.color_type {
        ColorType::Grayscale => pixel.hidden = key.collect(),
        ColorType::Rgb => pixel.key = key.collect(),
        ColorType::GrayscaleAlpha | ColorType::Rgba => pixel.alpha.push(pixel.bands - 1),
        ColorType::Indexed => {
            let clear = (0..256).zip(transparency).filter(|&(_, &alpha)| alpha == 0);
            pixel.hidden = clear.map(|(index, _)| Number::Integer(index)).collect();
            let colours = info.palette.as_deref().unwrap_or_default().chunks_exact(3);
            let shades = colours.map(|rgb| rgb.iter().map(|&c| f64::from(c)).sum::<f64>() / 3.0);
            return (pixel, Tones::Palette(shades.collect()));
        }
    }
    (pixel, Tones::UpToWhite(full))
}

/// Merges the seven passes on the canvas, so that no more than a block of it is in memory.
fn deinterlace(
    canvas: &Canvas,
    rows: usize,
    cols: usize,
    next_row: &mut impl FnMut(usize, usize, &mut [u8]) -> Result<()>,
) -> Result<()> {
    let row_bytes = cols.div_ceil(8);
    let height = (PASS_BLOCK_BYTES / row_bytes).max(1).min(rows);
    let (mut block, mut cells) = (vec![0; height * row_bytes], vec![0; row_bytes]);
    for (pass, [first_row, first_col, row_step, col_step]) in ADAM7.into_iter().enumerate() {
        let count = cols.saturating_sub(first_col).div_ceil(col_step);
        if count == 0 {
            continue;
        }
        // Where the eight cells of a packed byte land in the next `col_step` bytes of the row.
        let spread: [u64; 256] = std::array::from_fn(|byte| {
            let set = (0..8).filter(|&cell| bit(&[byte as u8], cell));
            set.map(|cell| 1 << (63 - first_col - cell * col_step)).sum()
        });
        for top in (0..rows).step_by(height) {
            let block = &mut block[..height.min(rows - top) * row_bytes];
            match pass {
                0 => block.fill(0),
                _ => canvas.read(top * row_bytes, block)?,
            }
            for (row, out) in (top..).zip(block.chunks_mut(row_bytes)) {
                if row % row_step != first_row {
                    continue;
                }
                next_row(row, count, &mut cells)?;
                for (out, &byte) in out.chunks_mut(col_step).zip(&cells[..count.div_ceil(8)]) {
                    let bits = spread[usize::from(byte)].to_be_bytes();
                    out.iter_mut().zip(bits).for_each(|(out, bits)| *out |= bits);
                }
            }
            canvas.write(top * row_bytes, block)?;
        }
    }
    Ok(())
}
