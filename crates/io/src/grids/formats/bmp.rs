//! BMP. Plain rows of palette indices or of 24-bit colour are packed straight from the file, at
//! any size. The `image` crate decodes the rest whole: run lengths, bit fields, 16 and 32 bits.

use std::io::Cursor;

use gridmill_core::grid::Grid;
use gridmill_core::grid::samples::{Classifier, Pixel, SampleType};
use image::codecs::bmp::BmpDecoder;
use image::{ImageDecoder, ImageError};

use crate::bytes::Input;
use crate::grids::canvas::{Canvas, check_decoded, check_row, try_in_order};
use crate::grids::cautions::most_of_depth;
use crate::grids::codecs::{check_whole, cut_short, pack_whole};
use crate::grids::reading::{Reading, Tones};
use crate::grids::scanline::Scanline;
use crate::grids::stored::RowStore;
use crate::grids::{GridItem, GridItems, PendingGrid};
use crate::support::fuzzable;
use crate::{Error, Result};

/// The file header, after which comes that of the bitmap.
const FILE_HEADER_BYTES: usize = 14;
/// The bitmap header of OS/2 1.x, whose fields and palette entries are shorter.
const CORE_HEADER_BYTES: usize = 12;
/// Stored bytes that one task packs.
const TASK_BYTES: usize = fuzzable::piece(1 << 20);
/// Bytes of a file that is decoded whole.
const MAX_COPIED_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Coding {
    Plain,
    RunLength,
    /// Bit fields, and those that the decoder refuses.
    Other,
}

struct BmpHeader {
    rows: usize,
    cols: usize,
    is_top_down: bool,
    /// Bits of one pixel.
    depth: usize,
    coding: Coding,
    /// Where the pixels start.
    body: usize,
    palette_start: usize,
    palette_entry_bytes: usize,
}

pub(super) fn images(input: &Input, reading: Reading) -> Result<GridItems> {
    let header = BmpHeader::read(input).map_err(|error| error.at("BMP header"))?;
    let input = input.clone();
    let cells = (header.rows * header.cols) as u64;
    Ok(PendingGrid::new(cells, move || header.decode(&input, &reading)).alone())
}

impl BmpHeader {
    fn read(input: &Input) -> Result<Self> {
        let field = |offset: usize, bytes: usize| {
            let stored = input.bytes(offset..offset + bytes);
            let sample = SampleType { bytes, big_endian: false, ..SampleType::BYTE };
            let is_there = stored.len() == bytes;
            if is_there { Ok(sample.load(&stored)) } else { Err(cut_short().at_byte(input.len())) }
        };
        let header_bytes = field(FILE_HEADER_BYTES, 4)? as usize;
        let is_core = header_bytes == CORE_HEADER_BYTES;
        let side_bytes = if is_core { 2 } else { 4 };
        let width = field(18, side_bytes)?;
        let height = field(18 + side_bytes, side_bytes)? as i32;
        let (rows, cols) = check_decoded(height.unsigned_abs().into(), width)?;
        let depth = field(20 + 2 * side_bytes, 2)? as usize;
        if rows == 0 || cols == 0 {
            return Err(Error::malformed(format!("an image of {rows}x{cols} has no cells")));
        }
        if !matches!(depth, 1 | 2 | 4 | 8 | 16 | 24 | 32) {
            return Err(Error::unsupported(format!("pixels of {depth} bits are not supported")));
        }
        let coding = match if is_core { 0 } else { field(30, 4)? } {
            0 => Coding::Plain,
            1 | 2 => Coding::RunLength,
            _ => Coding::Other,
        };
        let header = Self {
            rows,
            cols,
            is_top_down: height < 0,
            depth,
            coding,
            body: field(10, 4)? as usize,
            palette_start: FILE_HEADER_BYTES + header_bytes,
            palette_entry_bytes: if is_core { 3 } else { 4 },
        };
        header.check_fits(input.len())?;
        Ok(header)
    }

    /// Bytes of a row without its padding.
    fn row_bytes(&self) -> usize {
        (self.cols * self.depth).div_ceil(8)
    }

    fn stride(&self) -> usize {
        self.row_bytes().next_multiple_of(4)
    }

    fn check_fits(&self, len: usize) -> Result<()> {
        let Self { rows, cols, body, .. } = *self;
        check_row(self.row_bytes() as u64)?;
        if body < self.palette_start {
            return Err(Error::malformed("the pixels start within the header").at_byte(10));
        }
        let needed = match self.coding {
            // The code that ends the bitmap may come at once.
            Coding::RunLength => body + 2,
            _ => body + (rows - 1) * self.stride() + self.row_bytes(),
        };
        if needed > len {
            let message =
                format!("the file is cut short: {rows}x{cols} pixels need {needed} bytes");
            return Err(Error::malformed(message).at_byte(len));
        }
        Ok(())
    }

    fn has_palette(&self) -> bool {
        self.depth <= 8
    }

    fn palette_bytes(&self) -> std::ops::Range<usize> {
        let end = self.palette_start + (self.palette_entry_bytes << self.depth);
        self.palette_start..end.min(self.body)
    }

    fn decode(&self, input: &Input, reading: &Reading) -> Result<GridItem> {
        let mut pixel = Pixel::new(SampleType::BYTE, 3);
        let mut tones = Tones::UpToWhite(255);
        if self.has_palette() {
            let stored = input.bytes(self.palette_bytes());
            let entries = stored.chunks_exact(self.palette_entry_bytes);
            let colours: Vec<_> = entries.map(|bgr| [bgr[2], bgr[1], bgr[0]]).collect();
            tones = Tones::of_palette(&colours);
            pixel.bands = 1;
        }
        let grid = if self.coding == Coding::Plain && (self.has_palette() || self.depth == 24) {
            self.pack_rows(input, &pixel, reading.classifier(&pixel, &tones)?)?
        } else {
            let samples = self.decode_whole(input).map_err(|error| error.at("BMP pixels"))?;
            pixel.bands = samples.len() / (self.rows * self.cols);
            pixel.alpha.extend(3..pixel.bands);
            pack_whole(
                input,
                &samples,
                self.cols,
                &RowStore::new(reading.classifier(&pixel, &tones)?),
            )?
        };
        let sample = match pixel.bands {
            1 => format!("{}-bit palette", self.depth),
            3 => "8-bit RGB".to_owned(),
            _ => "8-bit RGBA".to_owned(),
        };
        let item = reading.item(grid, "bmp", sample, &pixel, most_of_depth(self.depth.min(8)));
        Ok(GridItem { colours: reading.colours(&pixel, &tones), ..item })
    }

    fn pack_rows(
        &self,
        input: &Input,
        pixel: &Pixel,
        classifier: Classifier,
    ) -> Result<Grid<'static>> {
        let Self { rows, cols, .. } = *self;
        let store = RowStore::new(classifier.clone());
        let scanline = Scanline::new(classifier, pixel, self.depth.min(8));
        let (stride, out_bytes) = (self.stride(), store.bytes(cols));
        let task_rows = (TASK_BYTES / stride).max(1);
        let canvas = Canvas::default();
        try_in_order(input, rows.div_ceil(task_rows), |task, scratch| {
            let first = task * task_rows;
            let count = task_rows.min(rows - first);
            let start = self.body + first * stride;
            let mut stored = input.bytes(start..start + count * stride);
            if !self.has_palette() {
                // Blue is stored first.
                let pixels =
                    stored.to_mut().chunks_mut(stride).flat_map(|row| row.chunks_exact_mut(3));
                pixels.for_each(<[u8]>::reverse);
            }
            let top = if self.is_top_down { first } else { rows - first - count };
            let mut writer = canvas.rows_from(top * out_bytes);
            for index in 0..count {
                let place = if self.is_top_down { index } else { count - 1 - index };
                let row = &stored[place * stride..];
                let out = writer.next(out_bytes)?;
                if store.keeps_labels() {
                    store.put(&scanline.samples(row, cols, scratch).at(0, 0)[..out_bytes], out);
                } else {
                    scanline.pack(row, cols, out, scratch);
                }
            }
            writer.flush()
        })?;
        store.finish(canvas, input, [rows, cols])
    }

    /// The samples from the top row down: indices, RGB or RGBA.
    fn decode_whole(&self, input: &Input) -> Result<Vec<u8>> {
        check_whole(self.rows, self.cols, 4)?;
        if input.len() > MAX_COPIED_BYTES {
            return Err(Error::limit("the file is past the limit of 1 GiB"));
        }
        let mut file = input.bytes(0..input.len());
        if self.has_palette() {
            // The decoder gives colours only, so each entry is made the grey of its own index.
            let entries = file.to_mut()[self.palette_bytes()].chunks_mut(self.palette_entry_bytes);
            entries.zip(0..=u8::MAX).for_each(|(entry, index)| entry.fill(index));
        }
        let decoder = BmpDecoder::new(Cursor::new(file)).map_err(explain)?;
        let mut samples = vec![0; decoder.total_bytes() as usize];
        decoder.read_image(&mut samples).map_err(explain)?;
        Ok(if self.has_palette() { samples.into_iter().step_by(3).collect() } else { samples })
    }
}

fn explain(error: ImageError) -> Error {
    match error {
        // The decoder reads from memory, which can only end.
        ImageError::IoError(_) => cut_short(),
        ImageError::Unsupported(_) => Error::unsupported(error),
        other => Error::malformed(other),
    }
}
