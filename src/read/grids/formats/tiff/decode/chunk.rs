//! One strip or tile to rows of stored pixels, as runs where they have few.

use std::ops::Range;

use super::predictor::{accumulate_runs, gather_float_runs, unpredict};
use crate::Result;
use crate::grid::samples::SampleType;
use crate::read::grids::formats::tiff::codec::{ChunkStream, Compression};
use crate::read::grids::formats::tiff::page::{Predictor, TiffPage};
use crate::read::grids::runs::{Attempts, PixelRun, StoredRow, Stretch, cut};
use crate::read::grids::scanline::Scanline;
use crate::support::fuzzable;
use crate::support::simd::{self, Level};
use crate::support::storage::sized;

/// Bytes of samples that are decompressed at a time.
const READ_BYTES: usize = fuzzable::piece(32 << 10);
/// A run costs about as much as packing this many bytes, or as also undoing their predictor.
const BYTES_PER_RUN: usize = 128;
const PREDICTED_BYTES_PER_RUN: usize = 24;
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
    /// One for each plane.
    streams: Vec<ChunkStream>,
    rows: RowReader<'a>,
}

impl<'a> ChunkReader<'a> {
    pub(super) fn new(page: &'a TiffPage, scanline: &Scanline) -> Self {
        let streams = (0..page.planes).map(|_| ChunkStream::default()).collect();
        Self { page, streams, rows: RowReader::new(page, scanline) }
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
                if self.rows.packs_blocks {
                    visit(StoredRow::Block(block.bytes, row_bytes))?;
                    continue;
                }
                while !block.bytes.is_empty() {
                    visit(self.rows.restore(block.advance(row_bytes)))?;
                }
            }
        } else {
            let RowReader { row, scratch, .. } = &mut self.rows;
            let row = sized(row, page.planes * row_bytes);
            row.chunks_mut(row_bytes).for_each(|part| fill_absent(page, part));
            for _ in 0..rows {
                input.check()?;
                for (stream, part) in planes.iter_mut().zip(row.chunks_mut(row_bytes)) {
                    let Some(stream) = stream else { continue };
                    part.copy_from_slice(stream.take(row_bytes).map_err(in_codec)?.bytes);
                    unpredict(page, part, scratch);
                }
                visit(StoredRow::Bytes(row))?;
            }
        }
        if matches!(page.compression, Compression::Deflate | Compression::Zstd) {
            // The last chunks may be stored at full height, with the checksum after that.
            let padding = (page.chunk_rows - rows) * row_bytes;
            for stream in planes.iter_mut().flatten() {
                stream.finish(padding).map_err(in_codec)?;
            }
        }
        Ok(())
    }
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
    fn new(page: &'a TiffPage, scanline: &Scanline) -> Self {
        let is_cheap = page.predictor == Predictor::None && scanline.labeller().is_none();
        let bytes_per_run = if is_cheap { BYTES_PER_RUN } else { PREDICTED_BYTES_PER_RUN };
        Self {
            page,
            level: simd::level(),
            unit: match page.predictor {
                Predictor::Float => (page.pixel.bands == 1).then_some(1),
                _ => scanline.unit(),
            },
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
