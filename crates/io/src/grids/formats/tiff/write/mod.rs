//! Tiled TIFF in Deflate, a page for each grid.
//!
//! All directories come first, as readers over a network prefer. They state where each tile lies,
//! and the output may be a pipe, so the tiles wait in a temporary file until the end.

mod directory;
mod imagej;
mod tags;

use std::collections::BTreeMap;
use std::io::{self, Seek, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use gridmill_core::grid::{Grid, bit};
use gridmill_geo::Georef;
use tempfile::SpooledTempFile;

use super::page::{
    COMPRESSION, GDAL_METADATA, LENGTH, NEW_SUBFILE_TYPE, PHOTOMETRIC, TILE_BYTE_COUNTS,
    TILE_LENGTH, TILE_OFFSETS, TILE_WIDTH, WIDTH,
};
use crate::Result;
use crate::grids::declared::MASK_FOR_ALL_BANDS;
use crate::grids::encoder::{Encoder, Sink, WAITING_BYTES, Writer};
use crate::grids::raster::{LabelImage, OnProgress, Raster};
use directory::{Values, Width};

pub(super) const WRITER: Writer = Writer {
    holds_many: true,
    holds_place: tags::hold_place,
    holds_metadata: true,
    ..Writer::of_one("tif", || Box::new(Pages::new()))
};

/// GDAL's usual tile. A smaller grid gets the least multiple of 16 that holds it.
const TILE_SIDE: usize = 256;
/// Pixels of more bits than this go in the smallest tiles.
const WIDE_PIXEL_BITS: usize = 1024;
/// About the stored bytes across a row of tiles that one task compresses.
const TASK_ROW_BYTES: usize = 2048;

const DEFLATE: u16 = 8;
/// The subfile type, and the photometric interpretation, of a mask of valid cells.
const MASK: u16 = 4;

struct Page {
    /// All but the places of the tiles.
    tags: Vec<(u16, Values)>,
    tile_lengths: Vec<u32>,
}

struct Pages {
    pages: Vec<Page>,
    tiles: SpooledTempFile,
}

impl Encoder for Pages {
    fn add(&mut self, raster: Raster, georef: Option<&Georef>, sink: &mut Sink) -> Result<()> {
        let mut place = georef.map(tags::of_place).unwrap_or_default();
        place.extend(
            sink.patch.filter(|_| self.pages.is_empty()).into_iter().flat_map(imagej::tags),
        );
        self.add_page(raster.packed(), place, sink.on_progress)?;
        let Some(valid) = raster.valid() else { return Ok(()) };
        let role = vec![
            (NEW_SUBFILE_TYPE.0, Values::Longs(vec![MASK.into()])),
            (PHOTOMETRIC.0, Values::Shorts(vec![MASK])),
        ];
        self.add_page(Raster::Mask(&valid), role, sink.on_progress)
    }

    /// Writes the file: as BigTIFF, if 32 bits cannot reach its end.
    fn finish(&mut self, sink: &mut Sink) -> Result<()> {
        let classic_bytes =
            self.head(Width::Classic, 0).len() as u64 + self.tiles.stream_position()?;
        let width = if classic_bytes > u32::MAX.into() { Width::Big } else { Width::Classic };
        self.finish_as(width, sink.out)
    }
}

/// A mask in which a set cell is 255, as GDAL expects of a `.msk` file.
struct FullScale<'a>(&'a Grid<'a>);

impl LabelImage for FullScale<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.0.rows(), self.0.cols())
    }

    fn paint(&self, row: usize, cols: Range<usize>, out: &mut [u8]) {
        let mut buffer = Vec::new();
        let slab = self.0.slab(row..row + 1, cols.start / 8..cols.end.div_ceil(8), &mut buffer);
        for (col, out) in (cols.start % 8..).zip(out) {
            *out = if bit(slab.row(0), col) { u8::MAX } else { 0 };
        }
    }
}

/// A `.msk` file that says of so many bands which cells hold data.
pub(in crate::grids) fn mask_file_bytes(valid: &Grid, bands: usize) -> Result<Vec<u8>> {
    let flag =
        |band| format!(r#"<Item name="INTERNAL_MASK_FLAGS_{band}">{MASK_FOR_ALL_BANDS}</Item>"#);
    let xml =
        format!("<GDALMetadata>{}</GDALMetadata>\0", (1..=bands).map(flag).collect::<String>());
    let (mut pages, mut bytes) = (Pages::new(), Vec::new());
    let tags = vec![(GDAL_METADATA.0, Values::Text(xml.into_bytes()))];
    pages.add_page(Raster::Labels(&FullScale(valid)), tags, &|_| Ok(()))?;
    pages.finish_as(Width::Classic, &mut bytes)?;
    Ok(bytes)
}

impl Pages {
    fn new() -> Self {
        Self { pages: Vec::new(), tiles: SpooledTempFile::new(WAITING_BYTES) }
    }

    fn add_page(
        &mut self,
        raster: Raster<'_>,
        further_tags: Vec<(u16, Values)>,
        on_progress: OnProgress<'_>,
    ) -> Result<()> {
        let (rows, cols) = raster.shape();
        let most = if raster.pixel_bits() > WIDE_PIXEL_BITS { 16 } else { TILE_SIDE };
        let [height, width] = [rows, cols].map(|side| side.next_multiple_of(16).min(most));
        let tile_row_bytes = width * raster.pixel_bits() / 8;
        let task_bytes = TASK_ROW_BYTES.next_multiple_of(tile_row_bytes);
        let across = raster.row_bytes().div_ceil(task_bytes);
        let task = |index: usize| {
            let (top, first) = (index / across * height, index % across * task_bytes);
            (top..rows.min(top + height), first..raster.row_bytes().min(first + task_bytes))
        };
        // Harder work gains little on a photograph.
        let level =
            if raster.image().is_some() { Compression::new(2) } else { Compression::default() };
        let compress = |stored: Vec<u8>, bytes: Range<usize>| {
            Ok(compressed_tiles(&stored, bytes.len(), [height, tile_row_bytes], level)?)
        };
        let mut tile_lengths = Vec::new();
        let keep = &mut |tile: Vec<u8>| {
            tile_lengths.push(tile.len() as u32);
            Ok(self.tiles.write_all(&tile)?)
        };
        raster.encode_in_order(
            rows.div_ceil(height) * across,
            &task,
            &compress,
            on_progress,
            keep,
        )?;

        let mut tags = tags::of_samples(raster);
        let sides = [(WIDTH, cols), (LENGTH, rows), (TILE_WIDTH, width), (TILE_LENGTH, height)];
        tags.extend(sides.map(|(tag, side)| (tag.0, Values::Longs(vec![side as u32]))));
        tags.push((COMPRESSION.0, Values::Shorts(vec![DEFLATE])));
        let mut tags: BTreeMap<_, _> = tags.into_iter().chain(further_tags).collect();
        tags.retain(|_, values| !matches!(values, Values::Shorts(none) if none.is_empty()));
        self.pages.push(Page { tags: tags.into_iter().collect(), tile_lengths });
        Ok(())
    }

    fn finish_as(&mut self, width: Width, out: &mut dyn Write) -> Result<()> {
        // The head is as long wherever the tiles begin.
        let tiles_start = self.head(width, 0).len() as u64;
        out.write_all(&self.head(width, tiles_start))?;
        self.tiles.rewind()?;
        io::copy(&mut self.tiles, out)?;
        Ok(())
    }

    /// The header, and each directory followed by the values that do not fit into it.
    fn head(&self, width: Width, mut next_tile: u64) -> Vec<u8> {
        let mut head = match width {
            Width::Classic => b"II*\0\x08\0\0\0".to_vec(),
            Width::Big => b"II+\0\x08\0\0\0\x10\0\0\0\0\0\0\0".to_vec(),
        };
        for (index, page) in self.pages.iter().enumerate() {
            let offset_of = |&length: &u32| {
                next_tile += u64::from(length);
                next_tile - u64::from(length)
            };
            let places = [
                (
                    TILE_OFFSETS.0,
                    Values::Offsets(page.tile_lengths.iter().map(offset_of).collect()),
                ),
                (TILE_BYTE_COUNTS.0, Values::Longs(page.tile_lengths.clone())),
            ];
            let mut tags: Vec<_> = page.tags.iter().chain(&places).collect();
            tags.sort_by_key(|(number, _)| number);
            width.push_directory(&mut head, &tags, index + 1 == self.pages.len());
        }
        head
    }
}

/// Each tile of some rows that are `row_bytes` long, padded with zeros.
fn compressed_tiles(
    stored: &[u8],
    row_bytes: usize,
    [height, tile_row_bytes]: [usize; 2],
    level: Compression,
) -> io::Result<Vec<Vec<u8>>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), level);
    let (mut compressed, mut previous) = (Vec::<Vec<u8>>::new(), Vec::new());
    for first in (0..row_bytes).step_by(tile_row_bytes) {
        let mut tile = vec![0; height * tile_row_bytes];
        for (row, out) in stored.chunks(row_bytes).zip(tile.chunks_mut(tile_row_bytes)) {
            let part = &row[first..row_bytes.min(first + tile_row_bytes)];
            out[..part.len()].copy_from_slice(part);
        }
        compressed.push(match compressed.last() {
            // Most tiles of a mask are all set or all clear.
            Some(last) if tile == previous => last.clone(),
            _ => encoder.write_all(&tile).and_then(|()| encoder.reset(Vec::new()))?,
        });
        previous = tile;
    }
    Ok(compressed)
}

#[cfg(test)]
mod tests {
    use gridmill_core::grid::Bitmap;

    use super::*;
    use crate::bytes::Input;
    use crate::grids::best_guess;

    #[test]
    fn a_bigtiff_reads_back() {
        let masks = [(300, 520), (3, 5)]
            .map(|(rows, cols)| Bitmap::from_fn(rows, cols, |row, col| (row * col) % 7 < 3));
        let (mut pages, mut bytes) = (Pages::new(), Vec::new());
        for mask in &masks {
            pages.add_page(Raster::Mask(&mask.grid()), Vec::new(), &|_| Ok(())).unwrap();
        }
        pages.finish_as(Width::Big, &mut bytes).unwrap();
        let input = Input::from_bytes("a", bytes);
        let items = best_guess(&input).unwrap().read(&input, &Default::default()).unwrap();
        assert!(items.map(|item| Bitmap::from(&(item.load)().unwrap().grid)).eq(masks));
    }
}
