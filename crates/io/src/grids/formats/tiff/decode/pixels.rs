//! The samples of any area of a page, from only the strips and tiles that it touches.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use gridmill_core::grid::Area;
use gridmill_core::support::storage::sized;

use super::chunk::ChunkReader;
use crate::Result;
use crate::grids::canvas::Canvas;
use crate::grids::formats::tiff::codec::Compression;
use crate::grids::formats::tiff::page::TiffPage;
use crate::grids::image::Pixels;
use crate::grids::runs::{StoredRow, expand};
use crate::grids::scanline::widen;

/// Unwanted bytes between two rows that cost less to read than a second call does.
const SMALL_GAP_BYTES: usize = 4096;

/// Where a chunk's pixels start on the canvas, once the first to ask has decoded it.
type Decoded = Arc<OnceLock<Result<usize>>>;

/// Each chunk is decoded once, onto a canvas that moves to a temporary file as it grows.
pub(in crate::grids) struct PagePixels {
    page: TiffPage,
    canvas: Canvas,
    used: AtomicUsize,
    chunks: Mutex<HashMap<usize, Decoded>>,
}

impl PagePixels {
    pub(in crate::grids::formats::tiff) fn new(page: TiffPage) -> Self {
        let (canvas, used, chunks) = Default::default();
        Self { page, canvas, used, chunks }
    }

    fn pixel_bytes(&self) -> usize {
        self.page.pixel.bands * self.page.pixel.sample.bytes
    }

    /// Copies the part of chunk `index` that lies in `area` to its place in `out`.
    fn read_chunk(&self, index: usize, chunk: &Area, area: &Area, out: &mut [u8]) -> Result<()> {
        let (page, pixel_bytes) = (&self.page, self.pixel_bytes());
        let Some(part) = chunk.overlap(area) else { return Ok(()) };
        let stride = page.chunk_cols * pixel_bytes;
        let is_as_stored = page.compression == Compression::None
            && !page.reversed
            && stride == page.chunk_row_bytes;
        let in_file = if is_as_stored { page.chunk(index, chunk.rows.len())? } else { None };
        let start = match &in_file {
            Some(place) => place.start,
            None => self.decoded(index, chunk.rows.len())?,
        };
        let offset_in = |whole: &Area, stride: usize| {
            (part.rows.start - whole.rows.start) * stride
                + (part.cols.start - whole.cols.start) * pixel_bytes
        };
        let (len, out_stride) = (part.cols.len() * pixel_bytes, area.cols.len() * pixel_bytes);
        let mut out_rows = out[offset_in(area, out_stride)..].chunks_mut(out_stride);
        let height = if stride - len <= SMALL_GAP_BYTES { (1 << 20) / stride + 1 } else { 1 };
        let mut buffer = Vec::new();
        for top in (0..part.rows.len()).step_by(height) {
            let first = start + offset_in(chunk, stride) + top * stride;
            let rows = sized(&mut buffer, (height.min(part.rows.len() - top) - 1) * stride + len);
            match in_file {
                Some(_) => page.directory.file.input.storage().read(first, rows),
                None => self.canvas.read(first, rows)?,
            }
            for (row, out) in rows.chunks(stride).zip(&mut out_rows) {
                out[..len].copy_from_slice(&row[..len]);
            }
        }
        Ok(())
    }

    fn decoded(&self, index: usize, rows: usize) -> Result<usize> {
        let slot = self.chunks.lock().expect("no reader panics").entry(index).or_default().clone();
        slot.get_or_init(|| self.decode(index, rows)).clone()
    }

    fn decode(&self, index: usize, rows: usize) -> Result<usize> {
        let page = &self.page;
        let row_bytes = page.chunk_cols * self.pixel_bytes();
        let offset = self.used.fetch_add(rows * row_bytes, Relaxed);
        let (mut writer, mut plane) = (self.canvas.rows_from(offset), Vec::new());
        ChunkReader::new(page, None).read(&page.places(index, rows)?, rows, &mut |row| {
            let out = writer.next(row_bytes)?;
            match row {
                StoredRow::Bytes(row) => self.interleave(row, out, &mut plane),
                StoredRow::Pixels(fax) => expand(fax, 1, out),
                _ => unreachable!("rows are cut into runs only for a scanline"),
            }
            Ok(())
        })?;
        writer.flush()?;
        Ok(offset)
    }

    /// Gives a stored row's samples their whole type, and brings those of each pixel together.
    fn interleave(&self, row: &[u8], out: &mut [u8], scratch: &mut Vec<u8>) {
        let TiffPage { depth, planes, chunk_row_bytes, ref pixel, .. } = self.page;
        let width = pixel.sample.bytes;
        for (band, mut plane) in row.chunks(chunk_row_bytes).enumerate() {
            if depth < 8 * width {
                widen(plane, depth, pixel.sample, sized(scratch, out.len() / planes));
                plane = &scratch[..out.len() / planes];
            }
            if planes == 1 {
                return out.copy_from_slice(plane);
            }
            let places = out[band * width..].chunks_mut(planes * width);
            for (sample, place) in plane.chunks(width).zip(places) {
                place[..width].copy_from_slice(sample);
            }
        }
    }
}

impl Pixels for PagePixels {
    fn read(&self, _: usize, area: &Area, out: &mut [u8]) -> Result<()> {
        let TiffPage { rows, cols, chunk_rows, chunk_cols, .. } = self.page;
        let span = |index: usize, len: usize, end: usize| index * len..end.min((index + 1) * len);
        for tier in touched(&area.rows, rows, chunk_rows) {
            for column in touched(&area.cols, cols, chunk_cols) {
                let index = tier * cols.div_ceil(chunk_cols) + column;
                let chunk = Area {
                    rows: span(tier, chunk_rows, rows),
                    cols: span(column, chunk_cols, cols),
                };
                let read = self.read_chunk(index, &chunk, area, out);
                read.map_err(|error| self.page.in_chunk(error, index))?;
            }
        }
        self.page.directory.file.input.check()
    }
}

/// The chunks of `chunk_len` along a side of `len` that hold some of `cells`.
pub(super) fn touched(cells: &Range<usize>, len: usize, chunk_len: usize) -> Range<usize> {
    let end = cells.end.min(len);
    if cells.start < end { cells.start / chunk_len..end.div_ceil(chunk_len) } else { 0..0 }
}
