//! The rasters of P1, P2 and P3: digits and numbers, with line breaks anywhere.

use std::io::BufRead;

use gridmill_core::grid::Grid;
use gridmill_core::grid::samples::SampleType;

use super::header::{Header, goes_on, is_blank, skip_blanks};
use crate::bytes::{Input, Reader};
use crate::grids::bits::{separated_digits, touching_digits};
use crate::grids::canvas::{Canvas, check_row};
use crate::grids::image::Image;
use crate::grids::row_store::RowStore;
use crate::{Error, Result};

/// Pixels that are parsed before they are packed.
const BATCH: usize = 4096;

/// Reads a P1 raster, whose digits need not be separated.
pub(super) fn bits(input: &Input, header: &Header) -> Result<Grid<'static>> {
    let Header { rows, cols, .. } = *header;
    let reader = &mut input.reader();
    reader.consume(header.body);
    let row_bytes = check_row(cols.div_ceil(8) as u64)?;
    let canvas = Canvas::default();
    let (mut writer, mut in_comment) = (canvas.rows_from(0), false);
    for row in 0..rows {
        let (out, mut col) = (writer.next(row_bytes)?, 0);
        while col < cols {
            let start = reader.position();
            let window = window(reader, row)?;
            let mut at = 0;
            while col < cols && at < window.len() {
                let rest = &window[at..];
                if !in_comment
                    && col + 8 <= cols
                    && let Some((cells, used)) = eight_cells(rest)
                {
                    let [first, second] = (u16::from(cells) << (8 - col % 8)).to_be_bytes();
                    out[col / 8] |= first;
                    out[col.div_ceil(8)] |= second;
                    (col, at) = (col + 8, at + used);
                    continue;
                }
                if !skips(rest[0], &mut in_comment) {
                    if !matches!(rest[0], b'0' | b'1') {
                        return Err(unexpected(rest[0], start + at, "0 or 1"));
                    }
                    out[col / 8] |= (rest[0] & 1) << (7 - col % 8);
                    col += 1;
                }
                at += 1;
            }
            reader.consume(at);
        }
    }
    writer.flush()?;
    expect_end(reader)?;
    canvas.into_grid(input, rows, cols)
}

/// Eight cells at once and the bytes that they take, if the text is regular enough.
#[inline(always)]
fn eight_cells(text: &[u8]) -> Option<(u8, usize)> {
    let touching = || Some((touching_digits(text.first_chunk()?)?, 8));
    touching().or_else(|| Some((separated_digits(text.first_chunk()?, b' ')?, 16)))
}

/// Reads a P2 or P3 raster.
pub(super) fn numbers(image: &Image, header: &Header, store: &RowStore) -> Result<Canvas> {
    let Header { rows, cols, maxval, body, .. } = *header;
    let reader = &mut image.input.reader();
    reader.consume(body);
    let mut pixels = vec![0; BATCH.min(cols) * store.pixel_bytes()];
    store.collect(|put| {
        for row in 0..rows {
            for left in (0..cols).step_by(BATCH) {
                let pixels = &mut pixels[..BATCH.min(cols - left) * store.pixel_bytes()];
                parse_samples(reader, row, maxval, image.pixel.sample, pixels)?;
                put(pixels)?;
            }
        }
        expect_end(reader)
    })
}

/// Any text may follow a plain image, but more digits mean that its size is wrong.
fn expect_end(reader: &mut Reader) -> Result<()> {
    let is_digit = skip_blanks(reader)?.is_some_and(|byte| byte.is_ascii_digit());
    if is_digit { Err(goes_on(reader.position())) } else { Ok(()) }
}

/// Fills `out`, and stops at the byte after the last number.
fn parse_samples(
    reader: &mut Reader,
    row: usize,
    maxval: u32,
    sample: SampleType,
    mut out: &mut [u8],
) -> Result<()> {
    let (mut number, mut in_comment) = (None, false);
    loop {
        let start = reader.position();
        let at_end = number.is_some() && reader.fill_buf()?.is_empty();
        let window = if at_end { b" " } else { window(reader, row)? };
        for (at, &byte) in window.iter().enumerate() {
            if byte.is_ascii_digit() && !in_comment {
                let value = number.unwrap_or(0) * 10 + u32::from(byte - b'0');
                if value > maxval {
                    return Err(
                        Error::malformed(format!("above the maxval {maxval}")).at_byte(start + at)
                    );
                }
                number = Some(value);
                continue;
            }
            if !skips(byte, &mut in_comment) {
                return Err(unexpected(byte, start + at, "a digit"));
            }
            if let Some(value) = number.take() {
                sample.store(value.into(), out);
                out = &mut out[sample.bytes..];
                if out.is_empty() {
                    reader.consume(at);
                    return Ok(());
                }
            }
        }
        let used = if at_end { 0 } else { window.len() };
        reader.consume(used);
    }
}

/// Whether a byte is white space or part of a comment.
#[inline(always)]
fn skips(byte: u8, in_comment: &mut bool) -> bool {
    *in_comment = byte == b'#' || (*in_comment && !matches!(byte, b'\n' | b'\r'));
    *in_comment || is_blank(byte)
}

fn window(reader: &mut Reader, row: usize) -> Result<&[u8]> {
    let at = reader.position();
    match reader.fill_buf()? {
        [] => Err(Error::malformed(format!("the file is cut short in row {row}")).at_byte(at)),
        window => Ok(window),
    }
}

fn unexpected(byte: u8, at: usize, wanted: &str) -> Error {
    Error::malformed(format!("'{}' is not {wanted}", byte.escape_ascii())).at_byte(at)
}
