//! Strips and tiles to packed cells, in parallel, one row of a chunk at a time.

use std::io::{self, Cursor, Read};
use std::ops::Range;

use super::codec::Compression;
use super::page::{Predictor, TiffPage};
use super::pictures;
use crate::grid::Grid;
use crate::grid::samples::SampleType;
use crate::read::grids::canvas::{Canvas, try_in_order};
use crate::read::grids::reading::Reading;
use crate::read::grids::scanline::Scanline;
use crate::support::fuzzable;
use crate::support::storage::sized;
use crate::{Error, Result};

/// Bytes of samples that make one task, when strips are small.
const TASK_BYTES: usize = fuzzable::piece(1 << 20);
/// Packed bytes of a row of tiles that are joined in memory before they are written.
const JOINED_BYTES: usize = fuzzable::piece(16 << 20);
/// Bytes of samples that are decompressed at a time.
const READ_BYTES: usize = fuzzable::piece(64 << 10);
/// Bytes of history that the zstd decoders of one task may keep.
const ZSTD_WINDOW_BYTES: usize = 128 << 20;

pub(super) fn decode(page: &TiffPage, reading: &Reading) -> Result<Grid<'static>> {
    let classifier = reading.classifier(&page.pixel, &page.tones()?)?;
    let scanline = Scanline::new(classifier, &page.pixel, page.depth);
    let (down, across) = (page.rows.div_ceil(page.chunk_rows), page.cols.div_ceil(page.chunk_cols));
    let absent_is_clear = absent_is_clear(page, &scanline);
    let decoder =
        Decoder { page, scanline, canvas: Canvas::default(), down, across, absent_is_clear };
    let tier_bytes = page.chunk_rows * page.chunk_row_bytes * page.planes * across;
    let step = (TASK_BYTES / tier_bytes).max(1);
    try_in_order(&page.directory.file.input, down.div_ceil(step), |task, _| {
        decoder.tiers(task * step..down.min((task + 1) * step))
    })?;
    decoder.canvas.into_grid(&page.directory.file.input, page.rows, page.cols)
}

/// A chunk that the file leaves out holds nodata, or else zeros.
fn fill_absent(page: &TiffPage, row: &mut [u8]) {
    let (pixel, depth) = (&page.pixel, page.depth);
    let Some(bits) = page.nodata.and_then(|nodata| pixel.sample.encode(nodata)) else {
        return;
    };
    if depth == 8 * pixel.sample.bytes {
        return row.chunks_mut(depth / 8).for_each(|out| pixel.sample.store(bits, out));
    }
    for at in 0..row.len() * 8 {
        row[at / 8] |= ((bits >> (depth - 1 - at % depth)) as u8 & 1) << (7 - at % 8);
    }
}

fn absent_is_clear(page: &TiffPage, scanline: &Scanline) -> bool {
    // Eight pixels fill whole bytes at any depth.
    let (mut stored, mut cells) = (vec![0; page.depth * page.pixel.bands], [0]);
    fill_absent(page, &mut stored);
    scanline.pack(&stored, 8, &mut cells, &mut Vec::new());
    cells == [0]
}

struct Decoder<'a> {
    page: &'a TiffPage,
    scanline: Scanline,
    canvas: Canvas,
    /// Chunks down and across the page.
    down: usize,
    across: usize,
    absent_is_clear: bool,
}

/// Takes the stored rows of a chunk, the planes of each side by side.
type Visit<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

impl Decoder<'_> {
    /// Decodes consecutive tiers. A tier is a strip, or a row of tiles.
    fn tiers(&self, tiers: Range<usize>) -> Result<()> {
        let TiffPage { rows, cols, chunk_rows, chunk_cols, .. } = *self.page;
        let row_bytes = cols.div_ceil(8);
        let mut writer = self.canvas.rows_from(tiers.start * chunk_rows * row_bytes);
        let mut scratch = Vec::new();
        let mut pack = |stored: &[u8], width, out: &mut [u8]| match self.page.planes {
            1 => self.scanline.pack(stored, width, out, &mut scratch),
            _ => self.scanline.pack_planes(stored, width, out, &mut scratch),
        };
        for tier in tiers {
            let top = tier * chunk_rows;
            let first = tier * self.across;
            let height = chunk_rows.min(rows - top);
            if (first..first + self.across).all(|index| self.is_blank(index, height)) {
                writer.skip(height * row_bytes)?;
                continue;
            }
            if self.across == 1 {
                self.chunk(first, height, &mut |stored| {
                    writer.next(row_bytes).map(|out| pack(stored, cols, out))
                })?;
                continue;
            }
            let is_joined = chunk_rows * row_bytes <= JOINED_BYTES;
            let joined = writer.next(if is_joined { height * row_bytes } else { 0 })?;
            let mut piece = Vec::new();
            for (index, left) in (first..).zip((0..cols).step_by(chunk_cols)) {
                if self.is_blank(index, height) {
                    continue;
                }
                let width = chunk_cols.min(cols - left);
                let mut at = left / 8;
                self.chunk(index, height, &mut |stored| {
                    if is_joined {
                        pack(stored, width, &mut joined[at..at + width.div_ceil(8)]);
                    } else {
                        let piece = sized(&mut piece, width.div_ceil(8));
                        pack(stored, width, piece);
                        self.canvas.write(top * row_bytes + at, piece)?;
                    }
                    at += row_bytes;
                    Ok(())
                })?;
            }
        }
        writer.flush()
    }

    /// Whether a chunk is left out and sets no cell. One such may cover billions of cells.
    fn is_blank(&self, index: usize, rows: usize) -> bool {
        let mut planes = (index..).step_by(self.down * self.across).take(self.page.planes);
        self.absent_is_clear && planes.all(|index| self.page.chunk(index, rows) == Ok(None))
    }

    fn chunk(&self, index: usize, rows: usize, visit: Visit) -> Result<()> {
        let (page, input) = (self.page, &self.page.directory.file.input);
        let mut visit = |stored: &[u8]| {
            input.check()?;
            visit(stored)
        };
        let decoded = page.chunk(index, rows).and_then(|range| match (page.compression, range) {
            (Compression::Fax(fax), Some(range)) => {
                fax.decode(input, range, page.reversed, [rows, page.chunk_cols], &mut visit)
            }
            _ => self.streamed(index, rows, &mut visit),
        });
        decoded.map_err(|error| error.at(format_args!("{} {index}", page.chunk_name())))
    }

    fn streamed(&self, index: usize, rows: usize, visit: Visit) -> Result<()> {
        let TiffPage { planes, chunk_row_bytes, compression, .. } = *self.page;
        let height = if planes == 1 { (READ_BYTES / chunk_row_bytes).clamp(1, rows) } else { 1 };
        let mut block = vec![0; planes * height * chunk_row_bytes];
        // The planes are open side by side, and each fills no more of its window than its size.
        let are_small = planes * rows * chunk_row_bytes <= ZSTD_WINDOW_BYTES;
        let window = if are_small { ZSTD_WINDOW_BYTES } else { ZSTD_WINDOW_BYTES / planes };
        let mut streams = Vec::new();
        for (plane, part) in block.chunks_mut(height * chunk_row_bytes).enumerate() {
            let range = self.page.chunk(plane * self.down * self.across + index, rows)?;
            streams.push(range.map(|range| self.open(range, rows, window)).transpose()?);
            if streams[plane].is_none() {
                part.chunks_mut(chunk_row_bytes).for_each(|row| fill_absent(self.page, row));
            }
        }
        let mut scratch = Vec::new();
        for top in (0..rows).step_by(height) {
            let part_bytes = height.min(rows - top) * chunk_row_bytes;
            let block = &mut block[..planes * part_bytes];
            for (stream, part) in streams.iter_mut().zip(block.chunks_mut(part_bytes)) {
                let Some(stream) = stream else { continue };
                stream.read_exact(part).map_err(|error| self.explain(error))?;
                part.chunks_mut(chunk_row_bytes).for_each(|row| self.unpredict(row, &mut scratch));
            }
            block.chunks(planes * chunk_row_bytes).try_for_each(&mut *visit)?;
        }
        if compression == Compression::Deflate {
            // Reading on checks the checksum, if this was the chunk's last row.
            for stream in streams.iter_mut().flatten() {
                stream.read(&mut [0]).map_err(|error| self.explain(error))?;
            }
        }
        Ok(())
    }

    /// The samples of one chunk of one plane.
    fn open(&self, chunk: Range<usize>, rows: usize, window: usize) -> Result<Box<dyn Read>> {
        let page = self.page;
        match page.compression {
            Compression::Jpeg => Ok(Box::new(Cursor::new(pictures::jpeg(page, chunk, rows)?))),
            Compression::Webp => Ok(Box::new(Cursor::new(pictures::webp(page, chunk, rows)?))),
            other => other.open(&page.directory.file.input, chunk, page.reversed, window),
        }
    }

    fn explain(&self, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Error::malformed("the data ends before the last row"),
            _ => Error::from(error).at(self.page.compression.name()),
        }
    }

    fn unpredict(&self, row: &mut [u8], scratch: &mut Vec<u8>) {
        let (sample, bands) = (self.page.pixel.sample, self.page.pixel.bands / self.page.planes);
        match (self.page.predictor, sample.bytes) {
            (Predictor::None, _) => {}
            (Predictor::Horizontal, 1) => accumulate::<1>(row, bands, sample),
            (Predictor::Horizontal, 2) => accumulate::<2>(row, bands, sample),
            (Predictor::Horizontal, 4) => accumulate::<4>(row, bands, sample),
            (Predictor::Horizontal, _) => accumulate::<8>(row, bands, sample),
            (Predictor::Float, width) => {
                // The differences are of bytes, sorted from the most significant of each sample.
                accumulate::<1>(row, bands, sample);
                sized(scratch, row.len()).copy_from_slice(row);
                for (rank, bytes) in scratch[..row.len()].chunks(row.len() / width).enumerate() {
                    let place = if sample.big_endian { rank } else { width - 1 - rank };
                    row.chunks_exact_mut(width).zip(bytes).for_each(|(out, &b)| out[place] = b);
                }
            }
        }
    }
}

/// Adds to each sample the one of the same band before it.
fn accumulate<const WIDTH: usize>(row: &mut [u8], bands: usize, sample: SampleType) {
    let sample = SampleType { bytes: WIDTH, ..sample };
    let samples = row.as_chunks_mut::<WIDTH>().0;
    for band in 0..bands {
        let mut sum = 0u64;
        for stored in samples[band..].iter_mut().step_by(bands) {
            sum = sum.wrapping_add(sample.load(stored));
            sample.store(sum, stored);
        }
    }
}
