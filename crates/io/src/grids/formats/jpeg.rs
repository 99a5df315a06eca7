//! JPEG files, and the mask that GDAL appends to one.

use std::io::{BufRead, Read};

use gridmill_core::grid::samples::{Pixel, SampleType};
use gridmill_core::grid::{Grid, bit};

use crate::bytes::Input;
use crate::grids::canvas::Canvas;
use crate::grids::codecs::check_expansion;
use crate::grids::codecs::jpeg::{Components, Jpeg, MAX_PIXELS_PER_BYTE};
use crate::grids::reading::{Reading, Tones};
use crate::grids::sides::keep_valid;
use crate::grids::stored::RowStore;
use crate::grids::{GridItems, PendingGrid};
use crate::{Error, Result};

pub(super) fn images(input: &Input, reading: Reading) -> Result<GridItems> {
    let Jpeg { rows, cols, bands, .. } = Jpeg::open(input.reader(), Components::GreyOrRgb)?;
    check_expansion(input, rows, cols, MAX_PIXELS_PER_BYTE)?;
    let input = input.clone();
    let load = move || {
        let pixel = Pixel::new(SampleType::BYTE, bands);
        let tones = Tones::UpToWhite(255);
        let store = RowStore::new(reading.classifier(&pixel, &tones)?);
        let canvas = Canvas::default();
        let mut writer = canvas.rows_from(0);
        // Opened again, because a decoder cannot move to another thread.
        Jpeg::open(input.reader(), Components::GreyOrRgb)?.read_rows(rows, |row| {
            store.put(row, writer.next(store.bytes(cols))?);
            Ok(())
        })?;
        writer.flush()?;
        let sample = if bands == 1 { "8-bit grey" } else { "8-bit RGB" };
        let grid = store.finish(canvas, &input, [rows, cols])?;
        let mut item = reading.item(grid, "jpeg", sample, &pixel, None);
        item.colours = reading.colours(&pixel, &tones);
        item.warnings.extend(reading.lossy_warning(&pixel));
        if let Some(start) = mask_start(&input) {
            let valid = appended_mask(&input, start, rows, cols);
            keep_valid(&mut item, valid.map_err(|error| error.at("mask").at_byte(start))?)?;
        }
        Ok(item)
    };
    Ok(PendingGrid::new((rows * cols) as u64, load).alone())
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
