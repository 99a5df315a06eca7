//! BMP. Plain rows of palette indices or of 24-bit colour are packed straight from the file, at
//! any size. The `image` crate decodes the rest whole: run lengths, bit fields, 16 and 32 bits.

mod write;

use std::io::Cursor;

use gridmill_core::grid::samples::{Pixel, SampleType};
use gridmill_core::support::storage::sized;
use image::codecs::bmp::BmpDecoder;
use image::{ImageDecoder, ImageError};

use crate::bytes::Input;
use crate::grids::bits::BitRule;
use crate::grids::canvas::{Canvas, check_decoded, check_row, try_in_order};
use crate::grids::codec::{Codec, compressed};
use crate::grids::codecs::{check_whole, cut_short};
use crate::grids::decoders::by_rows;
use crate::grids::encoder::Writer;
use crate::grids::image::{Image, Images};
use crate::grids::layout::FileLayout;
use crate::grids::row_store::RowStore;
use crate::grids::scanline::widen;
use crate::grids::tones::Tones;
use crate::support::fuzzable;
use crate::{Error, Result};

pub(in crate::grids) const CODEC: Codec = Codec {
    write: Some(Writer::of_one("bmp", || Box::new(write::write))),
    ..Codec::new(compressed("bmp", &["bmp"]), recognises, open)
};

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

/// The length of the second header tells it from text that starts with these letters.
fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"BM") && matches!(head.get(14..18), Some([12..=124, 0, 0, 0]))
}

fn open(input: &Input, _: &FileLayout) -> Result<Images> {
    CODEC.expect(input)?;
    let in_header = |error: Error| error.at("BMP header");
    let header = BmpHeader::read(input).map_err(in_header)?;
    let BmpHeader { rows, cols, depth, .. } = header;
    let mut pixel = Pixel::new(SampleType::BYTE, 3);
    let (mut tones, mut sample) = (Tones::UpToWhite(255), "8-bit RGB".to_owned());
    if header.has_palette() {
        let stored = input.bytes(header.palette_bytes());
        let entries = stored.chunks_exact(header.palette_entry_bytes);
        let colours: Vec<_> = entries.map(|bgr| [bgr[2], bgr[1], bgr[0]]).collect();
        (tones, sample, pixel.bands) =
            (Tones::of_palette(&colours), format!("{depth}-bit palette"), 1);
    } else if !header.has_plain_rows() {
        let opening = Cursor::new(input.head().into_owned());
        if BmpDecoder::new(opening)
            .map_err(|error| in_header(explain(error)))?
            .color_type()
            .has_alpha()
        {
            (pixel.bands, pixel.alpha, sample) = (4, vec![3], "8-bit RGBA".to_owned());
        }
    }
    let decoder = by_rows(move |image, store| {
        if header.has_plain_rows() {
            return header.store_rows(&image.input, store);
        }
        let samples = header.decode_whole(&image.input).map_err(|error| error.at("BMP pixels"))?;
        store.collect(|put| samples.chunks(cols * image.pixel.bands).try_for_each(put))
    });
    let image = Image::new(input, "bmp", [rows, cols], pixel, decoder);
    Ok(Image { depth: depth.min(8), tones, sample: sample.into(), ..image }.alone())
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

    fn has_plain_rows(&self) -> bool {
        self.coding == Coding::Plain && (self.has_palette() || self.depth == 24)
    }

    fn store_rows(&self, input: &Input, store: &RowStore) -> Result<Canvas> {
        let Self { rows, cols, depth, .. } = *self;
        let of_bits = store.packer().filter(|_| depth == 1);
        let bit_rule = of_bits.map(|packer| BitRule { zero: packer.sets(0), one: packer.sets(1) });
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
                if let Some(rule) = bit_rule {
                    out.copy_from_slice(&row[..out_bytes]);
                    rule.apply(out);
                } else if depth < 8 {
                    widen(row, depth, SampleType::BYTE, sized(scratch, cols));
                    store.put(&scratch[..cols], out);
                } else {
                    store.put(&row[..self.row_bytes()], out);
                }
            }
            writer.flush()
        })?;
        Ok(canvas)
    }

    /// The samples from the top row down: indices, RGB or RGBA.
    fn decode_whole(&self, input: &Input) -> Result<Vec<u8>> {
        check_whole(self.rows, self.cols, 4)?;
        if input.len() > MAX_COPIED_BYTES {
            return Err(Error::limit("the file is past the limit of 1 GiB"));
        }
        let mut file = input.bytes(0..input.len()).into_owned();
        if self.has_palette() {
            // The decoder gives colours only, so each entry is made the grey of its own index.
            let entries = file[self.palette_bytes()].chunks_mut(self.palette_entry_bytes);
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
