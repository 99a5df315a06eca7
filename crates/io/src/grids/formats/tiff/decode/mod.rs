//! Strips and tiles to a grid, in parallel. A *tier* is a strip, or a row of tiles.

mod chunk;
mod pixels;
mod predictor;
mod stream;
#[cfg(test)]
mod tests;
mod zstd;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use gridmill_core::grid::Grid;
use gridmill_core::support::storage::sized;

use super::page::TiffPage;
use crate::grids::canvas::try_in_order_with;
use crate::grids::image::{CellRequest, Decoder, Image, Pixels, Slices};
use crate::grids::runs::{Draft, Drafter, GridBuilder, SlabWriter};
use crate::grids::scanline::Scanline;
use crate::support::fuzzable;
use crate::{Error, Result};
use chunk::{ChunkReader, fill_absent};
use pixels::{PagePixels, touched};

/// Bytes of samples that make one task, when strips are small.
const TASK_BYTES: usize = fuzzable::piece(1 << 20);
/// Bytes that the tiles of a tier may take in memory, until they are joined.
const JOINED_BYTES: usize = if cfg!(test) { 1 << 16 } else { fuzzable::piece(16 << 20) };
/// Bytes that a drafted tile takes beyond its cells.
const TILE_OVERHEAD: usize = fuzzable::piece(1 << 10) / 8;
/// Runs of labels in one tier of tiles, counting a row of a tile as one more.
const MAX_TIER_RUNS: usize = 1 << 25;
/// How many tiles a worker remembers, and the compressed bytes of the largest.
const KNOWN_TILES: usize = 32;
const KNOWN_TILE_BYTES: usize = 16 << 10;

impl Decoder for TiffPage {
    fn cells(&self, image: &Image, request: &CellRequest) -> Result<Slices> {
        decode(self, image, request).map(Slices::One)
    }

    fn pixels(&self, _: &Image) -> Result<Arc<dyn Pixels>> {
        Ok(Arc::new(PagePixels::new(self.clone())))
    }
}

/// Only the chunks that touch the request's window are decoded, and the others read as clear.
fn decode(page: &TiffPage, image: &Image, request: &CellRequest) -> Result<Grid<'static>> {
    let scanline = Scanline::new(Arc::clone(&request.classifier), &page.pixel, page.depth);
    let absent_is_clear = absent_is_clear(page, &scanline);
    let whole = image.area();
    let window = request.window.unwrap_or(&whole);
    let tiers = touched(&window.rows, page.rows, page.chunk_rows);
    let plan = Plan {
        page,
        builder: GridBuilder::new(page.cols, scanline.labeller().is_some()),
        scanline: scanline.planar(page.planes > 1),
        across: page.cols.div_ceil(page.chunk_cols),
        wanted: touched(&window.cols, page.cols, page.chunk_cols),
        absent_is_clear,
    };
    let tier_bytes = page.chunk_rows * page.chunk_row_bytes * page.planes * plan.across;
    let step = (TASK_BYTES / tier_bytes).max(1);
    let input = &page.directory.file.input;
    let task = |task: usize, worker: &mut Worker| {
        let first = tiers.start + task * step;
        worker.tiers(first..tiers.end.min(first + step))
    };
    try_in_order_with(input, tiers.len().div_ceil(step), || Worker::new(&plan), task)?;
    plan.builder.finish(input, page.rows)
}

fn absent_is_clear(page: &TiffPage, interleaved: &Scanline) -> bool {
    // Eight pixels fill whole bytes at any depth.
    let mut stored = vec![0; page.depth * page.pixel.bands];
    let mut cells = [0];
    fill_absent(page, &mut stored);
    interleaved.pack(&stored, 8, &mut cells, &mut Vec::new());
    cells == [0]
}

/// What the workers share.
struct Plan<'a> {
    page: &'a TiffPage,
    scanline: Scanline,
    builder: GridBuilder,
    /// The number of chunks in a tier, and those of them to decode.
    across: usize,
    wanted: Range<usize>,
    absent_is_clear: bool,
}

/// A strip or tile, as far as it lies within the page.
struct Chunk {
    index: usize,
    left: usize,
    rows: usize,
    cols: usize,
    places: Vec<Option<Range<usize>>>,
}

impl Plan<'_> {
    /// Looks up the wanted chunks of a tier, less those that are left out and set no cell. One
    /// such may cover billions of cells.
    fn chunks(&self, tier: usize) -> impl Iterator<Item = Result<Chunk>> {
        let page = self.page;
        let look_up = move |column: usize| {
            let index = tier * self.across + column;
            let left = column * page.chunk_cols;
            let rows = self.height(tier);
            let places = page.places(index, rows).map_err(|error| page.in_chunk(error, index))?;
            Ok(Chunk { index, left, rows, cols: page.chunk_cols.min(page.cols - left), places })
        };
        let is_blank =
            |chunk: &Chunk| self.absent_is_clear && chunk.places.iter().all(Option::is_none);
        self.wanted.clone().map(look_up).filter(move |chunk| !chunk.as_ref().is_ok_and(is_blank))
    }

    fn height(&self, tier: usize) -> usize {
        self.page.chunk_rows.min(self.page.rows - tier * self.page.chunk_rows)
    }

    fn keeps_labels(&self) -> bool {
        self.scanline.labeller().is_some()
    }
}

/// A tile that has been decoded. Most tiles of a mask are wholly set or wholly clear, and those
/// that are alike have the same bytes.
struct KnownTile {
    compressed: Vec<u8>,
    cells: Arc<Draft>,
}

struct Worker<'a> {
    plan: &'a Plan<'a>,
    reader: ChunkReader<'a>,
    drafter: Drafter<'a>,
    tile: Draft,
    /// The one that was last of use comes first.
    known: VecDeque<KnownTile>,
}

impl<'a> Worker<'a> {
    fn new(plan: &'a Plan<'a>) -> Self {
        Self {
            plan,
            reader: ChunkReader::new(plan.page, Some(&plan.scanline)),
            drafter: Drafter::new(&plan.scanline),
            tile: Draft::new(0, plan.keeps_labels()),
            known: VecDeque::new(),
        }
    }

    fn tiers(&mut self, tiers: Range<usize>) -> Result<()> {
        let Plan { page, across, .. } = *self.plan;
        let tier_bytes = page.chunk_rows * page.cols.div_ceil(8) + across * TILE_OVERHEAD;
        let mut writer = self.plan.builder.rows_from(tiers.start * page.chunk_rows);
        for tier in tiers {
            if across == 1 {
                self.strip(tier, &mut writer)?;
            } else if tier_bytes <= JOINED_BYTES || self.plan.keeps_labels() {
                self.joined_tiles(tier, &mut writer)?;
            } else {
                self.scattered_tiles(tier)?;
                writer.skip(self.plan.height(tier))?;
            }
        }
        writer.flush()
    }

    /// Decodes a tier that is one chunk.
    fn strip(&mut self, tier: usize, writer: &mut SlabWriter) -> Result<()> {
        let Some(chunk) = self.plan.chunks(tier).next().transpose()? else {
            return writer.skip(self.plan.height(tier));
        };
        self.reader
            .read(&chunk.places, chunk.rows, &mut |row| self.drafter.add(row, writer.draft()?))
            .map_err(|error| self.plan.page.in_chunk(error, chunk.index))
    }

    /// Decodes the tiles of a tier into memory, and then joins their rows.
    fn joined_tiles(&mut self, tier: usize, writer: &mut SlabWriter) -> Result<()> {
        let plan = self.plan;
        let mut tiles = Vec::new();
        let mut room = MAX_TIER_RUNS;
        for chunk in plan.chunks(tier) {
            let chunk = chunk?;
            let tile =
                self.tile(&chunk, room).map_err(|error| plan.page.in_chunk(error, chunk.index))?;
            if !tile.is_clear() {
                room = room.saturating_sub(tile.run_count() + tile.rows());
                tiles.push((chunk.left, tile));
            }
        }
        if tiles.is_empty() {
            return writer.skip(plan.height(tier));
        }
        writer.draft()?.join(&tiles);
        Ok(())
    }

    /// The cells of a tile. If they are labels, they may take no more than `room` runs.
    fn tile(&mut self, chunk: &Chunk, room: usize) -> Result<Arc<Draft>> {
        let compressed = match &chunk.places[..] {
            [Some(place)] if place.len() <= KNOWN_TILE_BYTES => {
                Some(self.plan.page.directory.file.input.bytes(place.clone()))
            }
            _ => None,
        };
        let is_same = |known: &KnownTile| {
            [known.cells.rows(), known.cells.cols()] == [chunk.rows, chunk.cols]
                && compressed.as_deref() == Some(&known.compressed)
        };
        if let Some(index) = self.known.iter().position(is_same) {
            self.known.swap(0, index);
            return Ok(Arc::clone(&self.known[0].cells));
        }
        self.tile.restart(chunk.cols);
        self.reader.read(&chunk.places, chunk.rows, &mut |row| {
            if self.plan.keeps_labels() && self.tile.run_count() + self.tile.rows() >= room {
                return Err(Error::limit(format!(
                    "a row of tiles is past the limit of {MAX_TIER_RUNS} runs of labels"
                )));
            }
            self.drafter.add(row, &mut self.tile)
        })?;
        self.tile.prefer_runs();
        let cells = Arc::new(self.tile.clone());
        if let Some(compressed) = compressed
            && cells.is_uniform()
        {
            self.known.truncate(KNOWN_TILES - 1);
            let compressed = compressed.into_owned();
            self.known.push_front(KnownTile { compressed, cells: Arc::clone(&cells) });
        }
        Ok(cells)
    }

    /// Stores each row of each tile as it is decoded, for a tier too large to join in memory.
    fn scattered_tiles(&mut self, tier: usize) -> Result<()> {
        let plan = self.plan;
        let mut write = None;
        let mut buffer = Vec::new();
        for chunk in plan.chunks(tier) {
            let chunk = chunk?;
            let top = tier * plan.page.chunk_rows;
            let write = write.get_or_insert_with(|| plan.builder.packed_slab(top, chunk.rows));
            let mut done = 0;
            let read = self.reader.read(&chunk.places, chunk.rows, &mut |row| {
                self.tile.restart(chunk.cols);
                self.drafter.add(row, &mut self.tile)?;
                let cells = sized(&mut buffer, chunk.cols.div_ceil(8));
                for row in 0..self.tile.rows() {
                    cells.fill(0);
                    self.tile.pack_row(row, cells);
                    write(done + row, chunk.left / 8, cells)?;
                }
                done += self.tile.rows();
                Ok(())
            });
            read.map_err(|error| plan.page.in_chunk(error, chunk.index))?;
        }
        Ok(())
    }
}
