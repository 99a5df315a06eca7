//! Tiled TIFF in Deflate, a page for each grid.
//!
//! All directories come first, as readers over a network prefer. They state where each tile lies,
//! and the output may be a pipe, so the tiles wait in a temporary file until the end.

use std::io::{self, Seek, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use tempfile::SpooledTempFile;

use super::raster::{OnProgress, Raster};
use crate::Result;

/// GDAL's usual tile. A smaller grid gets the least multiple of 16 that holds it.
const TILE_SIDE: usize = 256;
/// The stored bytes across a row of tiles that one task compresses: a whole number of tiles.
const TASK_ROW_BYTES: usize = 2048;

const DEFLATE: u16 = 8;
const BLACK_IS_ZERO: u16 = 1;

/// The values of a tag.
pub(super) enum Values {
    Text(Vec<u8>),
    Shorts(Vec<u16>),
    Longs(Vec<u32>),
    Offsets(Vec<u64>),
    Doubles(Vec<f64>),
}

struct Page {
    /// All but the places of the tiles.
    tags: Vec<(u16, Values)>,
    tile_lengths: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Pages(Vec<Page>);

impl Pages {
    /// Appends the raster's compressed tiles to `tiles`.
    pub(super) fn add(
        &mut self,
        raster: Raster<'_>,
        mut tags: Vec<(u16, Values)>,
        tiles: &mut SpooledTempFile,
        on_progress: OnProgress<'_>,
    ) -> Result<()> {
        let (rows, cols) = raster.shape();
        let [height, width] = [rows, cols].map(|side| side.next_multiple_of(16).min(TILE_SIDE));
        let tile_row_bytes = width * raster.bits_a_cell() / 8;
        let across = raster.row_bytes().div_ceil(TASK_ROW_BYTES);
        let task = |index: usize| {
            let (top, first) = (index / across * height, index % across * TASK_ROW_BYTES);
            (top..rows.min(top + height), first..raster.row_bytes().min(first + TASK_ROW_BYTES))
        };
        let compress = |stored: Vec<u8>, bytes: Range<usize>| {
            compressed_tiles(&stored, bytes.len(), height, tile_row_bytes)
        };
        let mut tile_lengths = Vec::new();
        let keep = |compressed: io::Result<Vec<Vec<u8>>>| {
            let compressed = compressed?;
            tile_lengths.extend(compressed.iter().map(|tile| tile.len() as u32));
            Ok(tiles.write_all(&compressed.concat())?)
        };
        raster.encode_in_order(
            rows.div_ceil(height) * across,
            task,
            compress,
            on_progress,
            keep,
        )?;

        let (short, long) = (|n| Values::Shorts(vec![n]), |n| Values::Longs(vec![n as u32]));
        tags.extend([
            (256, long(cols)),                         // ImageWidth
            (257, long(rows)),                         // ImageLength
            (258, short(raster.bits_a_cell() as u16)), // BitsPerSample
            (259, short(DEFLATE)),                     // Compression
            (262, short(BLACK_IS_ZERO)),               // PhotometricInterpretation
            (277, short(1)),                           // SamplesPerPixel
            (322, long(width)),                        // TileWidth
            (323, long(height)),                       // TileLength
        ]);
        self.0.push(Page { tags, tile_lengths });
        Ok(())
    }

    /// Writes the file: as BigTIFF, if 32 bits cannot reach its end.
    pub(super) fn finish(self, tiles: &mut SpooledTempFile, out: &mut dyn Write) -> Result<()> {
        let classic_bytes = self.head(Width::Classic, 0).len() as u64 + tiles.stream_position()?;
        let width = if classic_bytes > u32::MAX.into() { Width::Big } else { Width::Classic };
        self.finish_as(width, tiles, out)
    }

    fn finish_as(
        self,
        width: Width,
        tiles: &mut SpooledTempFile,
        out: &mut dyn Write,
    ) -> Result<()> {
        // The head is as long wherever the tiles begin.
        let tiles_start = self.head(width, 0).len() as u64;
        out.write_all(&self.head(width, tiles_start))?;
        tiles.rewind()?;
        io::copy(tiles, out)?;
        Ok(())
    }

    /// The header, and each directory followed by the values that do not fit into it.
    fn head(&self, width: Width, mut next_tile: u64) -> Vec<u8> {
        let mut head = match width {
            Width::Classic => b"II*\0\x08\0\0\0".to_vec(),
            Width::Big => b"II+\0\x08\0\0\0\x10\0\0\0\0\0\0\0".to_vec(),
        };
        for (index, page) in self.0.iter().enumerate() {
            let offset_of = |&length: &u32| {
                next_tile += u64::from(length);
                next_tile - u64::from(length)
            };
            let places = [
                (324, Values::Offsets(page.tile_lengths.iter().map(offset_of).collect())),
                (325, Values::Longs(page.tile_lengths.clone())),
            ];
            let mut tags: Vec<_> = page.tags.iter().chain(&places).collect();
            tags.sort_by_key(|(number, _)| number);
            width.push_directory(&mut head, &tags, index + 1 == self.0.len());
        }
        head
    }
}

/// Each tile of some rows that are `row_bytes` long, padded with zeros.
fn compressed_tiles(
    stored: &[u8],
    row_bytes: usize,
    height: usize,
    tile_row_bytes: usize,
) -> io::Result<Vec<Vec<u8>>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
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

/// The bytes of an offset or a count.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    Classic = 4,
    Big = 8,
}

impl Width {
    fn bytes_of(self, number: u64) -> Vec<u8> {
        number.to_le_bytes()[..self as usize].to_vec()
    }

    /// The code of the values' type, their number, and their bytes.
    fn encode(self, values: &Values) -> (u16, usize, Vec<u8>) {
        fn each<T: Copy, B: IntoIterator<Item = u8>>(
            code: u16,
            values: &[T],
            bytes_of: impl Fn(T) -> B,
        ) -> (u16, usize, Vec<u8>) {
            (code, values.len(), values.iter().copied().flat_map(bytes_of).collect())
        }
        match values {
            Values::Text(text) => each(2, text, u8::to_le_bytes),
            Values::Shorts(numbers) => each(3, numbers, u16::to_le_bytes),
            Values::Longs(numbers) => each(4, numbers, u32::to_le_bytes),
            Values::Doubles(numbers) => each(12, numbers, f64::to_le_bytes),
            Values::Offsets(offsets) if self == Self::Big => each(16, offsets, u64::to_le_bytes),
            Values::Offsets(offsets) => each(4, offsets, |offset| (offset as u32).to_le_bytes()),
        }
    }

    fn push_directory(self, head: &mut Vec<u8>, tags: &[&(u16, Values)], is_last: bool) {
        let field = self as usize;
        head.extend(&(tags.len() as u64).to_le_bytes()[..if self == Self::Big { 8 } else { 2 }]);
        let outside_start = head.len() + tags.len() * (4 + 2 * field) + field;
        let mut outside = Vec::new();
        for (number, values) in tags {
            let (code, count, mut bytes) = self.encode(values);
            head.extend([number.to_le_bytes(), code.to_le_bytes()].as_flattened());
            head.extend(self.bytes_of(count as u64));
            if bytes.len() <= field {
                bytes.resize(field, 0);
                head.extend(bytes);
            } else {
                head.extend(self.bytes_of((outside_start + outside.len()) as u64));
                // Every offset must be even.
                bytes.resize(bytes.len().next_multiple_of(2), 0);
                outside.extend(bytes);
            }
        }
        let next = if is_last { 0 } else { outside_start + outside.len() };
        head.extend(self.bytes_of(next as u64));
        head.extend(outside);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grids::write::tests::read_back;
    use gridmill_core::grid::Bitmap;

    #[test]
    fn a_bigtiff_reads_back() {
        let masks = [(300, 520), (3, 5)]
            .map(|(rows, cols)| Bitmap::from_fn(rows, cols, |row, col| (row * col) % 7 < 3));
        let (mut pages, mut tiles) = (Pages::default(), SpooledTempFile::new(1 << 20));
        for mask in &masks {
            pages.add(Raster::Mask(&mask.grid()), Vec::new(), &mut tiles, &|_| Ok(())).unwrap();
        }
        let mut bytes = Vec::new();
        pages.finish_as(Width::Big, &mut tiles, &mut bytes).unwrap();
        assert!(read_back(&bytes) == masks);
    }
}
