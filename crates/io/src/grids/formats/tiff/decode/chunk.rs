//! One strip or tile to rows of stored pixels, as runs where they have few.

use std::ops::Range;

use gridmill_core::grid::samples::SampleType;
use gridmill_core::support::simd::{self, Level};
use gridmill_core::support::storage::sized;

use super::predictor::{Part, accumulate_runs, gather_float_runs, merge_parts, unpredict};
use super::stream::ChunkStream;
use crate::Result;
use crate::grids::formats::tiff::codec::Compression;
use crate::grids::formats::tiff::page::{Predictor, TiffPage};
use crate::grids::runs::{Attempts, Decompressor, PixelRun, StoredRow, Stretch, cut, expand};
use crate::grids::scanline::{Scanline, WIDEST_UNIT};
use crate::support::fuzzable;

/// Bytes of samples that are decompressed at a time.
const READ_BYTES: usize = fuzzable::piece(32 << 10);
/// A run costs about as much as packing this many bytes, or as also undoing their predictor.
const BYTES_PER_RUN: usize = 128;
const PREDICTED_BYTES_PER_RUN: usize = 24;
/// Rows of padding that are read to reach a checksum, for each row that is wanted.
const MOST_PADDING: usize = 1024;
const SHORT_ROW_BYTES: usize = 1024;
/// Runs that rows may have beyond their share, if earlier rows had fewer. An outline may run
/// along a few rows of a tile.
const MOST_CREDIT: usize = 256;

/// Where a chunk lies in the file, for each plane. None is a part that the file leaves out.
pub(super) type Places = [Option<Range<usize>>];

pub(super) type Visit<'a> = &'a mut dyn FnMut(StoredRow) -> Result<()>;

/// Reads chunks of one page with the same buffers. It belongs to one thread.
pub(super) struct ChunkReader<'a> {
    page: &'a TiffPage,
    /// One of each for each plane.
    streams: Vec<ChunkStream>,
    rows: Vec<RowReader<'a>>,
    /// The planes of a row together.
    joined_bytes: Vec<u8>,
    joined_runs: Vec<PixelRun>,
}

impl<'a> ChunkReader<'a> {
    /// Without a scanline, rows come as bytes, but for those of a fax.
    pub(super) fn new(page: &'a TiffPage, scanline: Option<&Scanline>) -> Self {
        let streams = (0..page.planes).map(|_| ChunkStream::default()).collect();
        let rows = (0..page.planes).map(|_| RowReader::new(page, scanline)).collect();
        Self { page, streams, rows, joined_bytes: Vec::new(), joined_runs: Vec::new() }
    }

    /// Calls `visit` with the first `rows` rows of a chunk.
    pub(super) fn read(&mut self, places: &Places, rows: usize, visit: Visit) -> Result<()> {
        let page = self.page;
        let input = &page.directory.file.input;
        if let (Compression::Fax(fax), [Some(place)]) = (page.compression, places) {
            let mut visit = |row: StoredRow| input.check().and_then(|()| visit(row));
            let shape = [rows, page.chunk_cols];
            return fax.decode(input, place.clone(), page.reversed, shape, &mut visit);
        }
        let in_codec = |error: crate::Error| error.at(page.compression.name());
        let mut planes = Vec::new();
        for (stream, place) in self.streams.iter_mut().zip(places) {
            planes.push(place.clone().map(|place| stream.open(page, place, rows)).transpose()?);
        }
        let row_bytes = page.chunk_row_bytes;
        if let [Some(stream)] = &mut planes[..] {
            let height = (READ_BYTES / row_bytes).max(1);
            for top in (0..rows).step_by(height) {
                input.check()?;
                let mut block =
                    stream.take(height.min(rows - top) * row_bytes).map_err(in_codec)?;
                if self.rows[0].packs_blocks {
                    visit(StoredRow::Block(block.bytes, row_bytes))?;
                    continue;
                }
                while !block.bytes.is_empty() {
                    visit(self.rows[0].restore(block.advance(row_bytes)))?;
                }
            }
        } else {
            let joined = sized(&mut self.joined_bytes, page.planes * row_bytes);
            joined.chunks_mut(row_bytes).for_each(|part| fill_absent(page, part));
            for _ in 0..rows {
                input.check()?;
                let row = next_planes(&mut planes, &mut self.rows, joined, &mut self.joined_runs);
                visit(row.map_err(in_codec)?)?;
            }
        }
        if matches!(page.compression, Compression::Deflate | Compression::Zstd) {
            // The last chunks may be stored at full height, with the checksum after that.
            let padding = (page.chunk_rows - rows).min(MOST_PADDING * rows) * row_bytes;
            for stream in planes.iter_mut().flatten() {
                stream.finish(padding).map_err(in_codec)?;
            }
        }
        Ok(())
    }
}

/// Takes a row from each plane that is present, and joins them: as runs if all of them are.
/// `bytes` has a part for each plane, and those of absent planes are filled already.
fn next_planes<'a>(
    planes: &mut [Option<&mut dyn Decompressor>],
    readers: &mut [RowReader],
    bytes: &'a mut [u8],
    runs: &'a mut Vec<PixelRun>,
) -> Result<StoredRow<'a>> {
    let page = readers[0].page;
    let sample_bytes = page.pixel.sample.bytes;
    let row_bytes = page.chunk_row_bytes;
    let mut parts = Vec::new();
    for (index, (plane, reader)) in planes.iter_mut().zip(readers).enumerate() {
        let Some(plane) = plane else { continue };
        match reader.restore(plane.take(row_bytes)?) {
            StoredRow::Bytes(row) => bytes[index * row_bytes..][..row_bytes].copy_from_slice(row),
            StoredRow::Runs(runs) => {
                parts.push(Part { runs, first: 0, byte: index * sample_bytes })
            }
            StoredRow::Block(..) | StoredRow::Pixels(_) => unreachable!("a row is bytes or runs"),
        }
    }
    if parts.len() == page.planes {
        merge_parts(&mut parts, page.chunk_cols as u32, runs);
        return Ok(StoredRow::Pixels(runs));
    }
    for part in parts {
        let plane = part.byte / sample_bytes;
        expand(part.runs, sample_bytes, &mut bytes[plane * row_bytes..][..row_bytes]);
    }
    Ok(StoredRow::Bytes(bytes))
}

/// Undoes the predictor of single rows, and cuts them into runs where that pays.
struct RowReader<'a> {
    page: &'a TiffPage,
    level: Level,
    /// Bytes of the unit that rows are cut into, if they can be.
    unit: Option<usize>,
    /// Whether rows are so short and simple that packing them costs less than cutting.
    packs_blocks: bool,
    /// The runs that a row may have on average, and those that earlier rows left unused.
    share: usize,
    credit: usize,
    attempts: Attempts,
    runs: Vec<PixelRun>,
    spare_runs: Vec<PixelRun>,
    row: Vec<u8>,
    scratch: Vec<u8>,
}

impl<'a> RowReader<'a> {
    fn new(page: &'a TiffPage, scanline: Option<&Scanline>) -> Self {
        let is_cheap = page.predictor == Predictor::None
            && scanline.is_some_and(|scanline| scanline.labeller().is_none());
        let bytes_per_run = if is_cheap { BYTES_PER_RUN } else { PREDICTED_BYTES_PER_RUN };
        Self {
            page,
            level: simd::level(),
            unit: scanline.and_then(|scanline| unit_of(page, scanline)),
            packs_blocks: is_cheap
                && page.pixel.bands == 1
                && page.chunk_row_bytes <= SHORT_ROW_BYTES,
            share: page.chunk_row_bytes / bytes_per_run + 1,
            credit: MOST_CREDIT,
            attempts: Attempts::default(),
            runs: Vec::new(),
            spare_runs: Vec::new(),
            row: Vec::new(),
            scratch: Vec::new(),
        }
    }

    #[inline]
    fn restore<'b>(&'b mut self, stored: Stretch<'b>) -> StoredRow<'b> {
        let Self { page, level, .. } = *self;
        let most = self.share + self.credit;
        let (runs, spare) = (&mut self.runs, &mut self.spare_runs);
        let mut by_runs = |unit| match page.predictor {
            Predictor::None => cut(level, stored, unit, most, runs),
            Predictor::Horizontal => {
                cut(level, stored, unit, most, spare)
                    && accumulate_runs(spare, page.pixel.sample, most, runs)
            }
            Predictor::Float => {
                let has_few = cut(level, stored, unit, most, runs)
                    && accumulate_runs(runs, SampleType::BYTE, most, spare);
                if has_few {
                    gather_float_runs(spare, page.pixel.sample, runs);
                }
                has_few
            }
        };
        if let Some(unit) = self.unit
            && self.attempts.make(|| by_runs(unit))
        {
            self.credit = most.saturating_sub(self.runs.len()).min(MOST_CREDIT);
            return StoredRow::Runs(&self.runs);
        }
        if page.predictor == Predictor::None {
            return StoredRow::Bytes(stored.bytes);
        }
        let row = sized(&mut self.row, stored.bytes.len());
        row.copy_from_slice(stored.bytes);
        unpredict(page, row, &mut self.scratch);
        StoredRow::Bytes(row)
    }
}

fn unit_of(page: &TiffPage, scanline: &Scanline) -> Option<usize> {
    let sample_bytes = page.pixel.sample.bytes;
    if page.planes == 1 && page.predictor != Predictor::Float {
        return scanline.unit();
    }
    // The runs of planes are merged into those of pixels, which must fit a run's value.
    let can_merge = page.planes == page.pixel.bands
        && page.depth == 8 * sample_bytes
        && page.planes * sample_bytes <= WIDEST_UNIT;
    can_merge.then_some(if page.predictor == Predictor::Float { 1 } else { sample_bytes })
}

/// A chunk that the file leaves out holds nodata, or else zeros.
pub(super) fn fill_absent(page: &TiffPage, row: &mut [u8]) {
    row.fill(0);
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
