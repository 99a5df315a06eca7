//! Greyscale PNG, of one bit a cell or eight.

use std::io::{self, Write};

use png::{BitDepth, DeflateCompression, Encoder, Filter};

use super::plain::Spelling;
use super::raster::{OnProgress, Raster};
use crate::grids::MAX_ROW_BYTES;
use crate::{Error, Result};

const CHUNK_BYTES: usize = 64 << 10;

pub(super) fn write(
    raster: Raster<'_>,
    out: &mut dyn Write,
    on_progress: OnProgress<'_>,
) -> Result<()> {
    // A longer row could not be read back, and the encoder holds three.
    if raster.row_bytes() as u64 > MAX_ROW_BYTES {
        return Err(Error::usage("a row is past a PNG's limit of 16 MiB; .tif has none"));
    }
    let (rows, cols) = raster.shape();
    let mut encoder = Encoder::new(out, cols as u32, rows as u32);
    encoder.set_depth(if raster.bits_a_cell() == 1 { BitDepth::One } else { BitDepth::Eight });
    // A row of a mask is mostly the row above, so that this leaves little but zeros.
    encoder.set_filter(Filter::Up);
    encoder.set_deflate_compression(DeflateCompression::Level(6));
    let mut writer = encoder.write_header().map_err(as_io)?;
    let mut pixels = writer.stream_writer_with_size(CHUNK_BYTES).map_err(as_io)?;
    Spelling::AsStored.write_rows(raster, &mut pixels, on_progress)?;
    pixels.finish().map_err(as_io)?;
    Ok(writer.finish().map_err(as_io)?)
}

/// Keeps a failure of the output as it is, with its name and kind.
fn as_io(error: png::EncodingError) -> io::Error {
    match error {
        png::EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    }
}
