//! PNG of every depth and colour type, decoded row by row into runs.

mod chunks;
mod interlace;
mod pixels;
#[cfg(test)]
mod tests;
mod write;

use std::cell::Cell;
use std::io::BufReader;
use std::sync::Arc;

use gridmill_core::grid::samples::{Pixel, SampleKind, SampleType};
use gridmill_core::grid::{Grid, Number};

use crate::bytes::Input;
use crate::grids::canvas::check_decoded;
use crate::grids::codec::{Codec, compressed};
use crate::grids::decoders::{Strided, by_rows};
use crate::grids::encoder::Writer;
use crate::grids::image::{CellRequest, Decoder, Image, Images, Pixels, Slices};
use crate::grids::layout::FileLayout;
use crate::grids::row_store::RowStore;
use crate::grids::runs::{Decompressor, Drafter, GridBuilder, Inflater, Unfilter};
use crate::grids::scanline::Scanline;
use crate::grids::tones::Tones;
use crate::{Error, Result};
use chunks::{Chunks, Colour, Extras, Header};
use interlace::{Pass, weave_cells, weave_labels};

pub(in crate::grids) const CODEC: Codec = Codec {
    vet: |start| Chunks::open(start).map(drop),
    write: Some(Writer::of_one("png", || Box::new(write::write))),
    ..Codec::new(compressed("png", &["png"]), |head| head.starts_with(b"\x89PNG"), open)
};

/// Up to this size, setting up an inflater's tables and buffers is a good part of the work, so a
/// thread keeps its last one.
const SMALL_FILE_BYTES: usize = 16 << 10;

thread_local!(static SPARE_INFLATER: Cell<Option<Inflater>> = const { Cell::new(None) });

/// The most that Deflate can expand a byte to.
const MAX_EXPANSION: u64 = 1032;

fn open(input: &Input, _: &FileLayout) -> Result<Images> {
    CODEC.expect(input)?;
    let (mut chunks, header) = Chunks::open(input)?;
    let Header { rows, cols, .. } = header;
    if (rows * header.row_bytes(cols)) as u64 > MAX_EXPANSION * input.len() as u64 {
        let len = input.len();
        let message =
            format!("the header declares {rows}x{cols} pixels, more than {len} bytes can hold");
        return Err(Error::malformed(message).at_byte(16));
    }
    let extras = chunks.read_extras(&header)?;
    let (pixel, tones) = describe(&header, &extras);
    let slices = extras.frames.max(1);
    check_decoded(slices as u64 * rows as u64, cols as u64)?;
    let decoder: Arc<dyn Decoder> = match slices {
        1 => Arc::new(Still { header, first_data: chunks.offset() }),
        _ => by_rows(|image, store| pixels::decode(image, store, true)),
    };
    let image = Image {
        slices,
        depth: header.depth,
        tones,
        opacities: if header.colour == Colour::Palette { extras.transparency } else { Vec::new() },
        sample: format!("{}-bit {}", header.depth, header.colour.name()).into(),
        ..Image::new(input, "png", [rows, cols], pixel, decoder)
    };
    Ok(image.alone())
}

struct Still {
    header: Header,
    /// Where the first IDAT chunk starts.
    first_data: usize,
}

impl Decoder for Still {
    fn cells(&self, image: &Image, request: &CellRequest) -> Result<Slices> {
        let (input, header) = (&image.input, &self.header);
        let scanline = &Scanline::new(Arc::clone(&request.classifier), &image.pixel, header.depth);
        let mut inflater = SPARE_INFLATER.take().unwrap_or_default();
        inflater.start(Box::new(BufReader::new(Chunks::resume(input, self.first_data)?)));
        let mut rows = FilteredRows { input, header, scanline, inflater };
        let grid = if header.is_interlaced { rows.interlaced() } else { rows.pass(Pass::WHOLE) }?;
        rows.finish().map_err(|error| error.at("after the last row"))?;
        if input.len() <= SMALL_FILE_BYTES && grid.cols() <= SMALL_FILE_BYTES {
            // It must not keep the file open.
            rows.inflater.start(Box::new(std::io::empty()));
            SPARE_INFLATER.set(Some(rows.inflater));
        }
        Ok(Slices::One(grid))
    }

    fn pixels(&self, image: &Image) -> Result<Arc<dyn Pixels>> {
        let canvas = pixels::decode(image, &RowStore::of_pixels(image.pixel_bytes()), false)?;
        Ok(Arc::new(Strided::of_canvas(canvas, image)?))
    }
}

fn describe(header: &Header, extras: &Extras) -> (Pixel, Tones) {
    let bytes = header.depth.div_ceil(8);
    let sample = SampleType { kind: SampleKind::Unsigned, bytes, big_endian: true };
    let mut pixel = Pixel::new(sample, header.colour.bands());
    let full = (1 << header.depth) - 1;
    let key = extras.transparency.as_chunks().0.iter().take(pixel.bands);
    let key =
        key.map(|&value| Number::Integer((u64::from(u16::from_be_bytes(value)) & full).into()));
    match header.colour {
        Colour::Grey => pixel.hidden = key.collect(),
        Colour::Rgb => pixel.key = key.collect(),
        Colour::GreyAlpha | Colour::Rgba => pixel.alpha.push(pixel.bands - 1),
        Colour::Palette => {
            let clear = (0..256).zip(&extras.transparency).filter(|&(_, &alpha)| alpha == 0);
            pixel.hidden = clear.map(|(index, _)| Number::Integer(index)).collect();
            return (pixel, Tones::of_palette(&extras.palette));
        }
    }
    (pixel, Tones::UpToWhite(full))
}

/// The stream of filtered rows.
struct FilteredRows<'a> {
    input: &'a Input,
    header: &'a Header,
    scanline: &'a Scanline,
    inflater: Inflater,
}

impl FilteredRows<'_> {
    fn keeps_labels(&self) -> bool {
        self.scanline.labeller().is_some()
    }

    /// Decodes the next rows, which are those of `pass`.
    fn pass(&mut self, pass: Pass) -> Result<Grid<'static>> {
        let [rows, cols] = pass.shape(self.header);
        let row_bytes = self.header.row_bytes(cols);
        let mut unfilter = Unfilter::new(self.header.row_bytes(1), row_bytes);
        let mut drafter = Drafter::new(self.scanline);
        let builder = GridBuilder::new(cols, self.keeps_labels());
        let mut writer = builder.rows_from(0);
        for row in 0..rows {
            let draft = writer.draft()?;
            if draft.rows() == 0 {
                self.input.check()?;
            }
            let line = self.inflater.take(1 + row_bytes);
            line.and_then(|line| drafter.add(unfilter.next(line)?, draft))
                .map_err(|error| error.at(format_args!("row {}", pass.image_row(row))))?;
        }
        writer.flush()?;
        builder.finish(self.input, rows)
    }

    fn interlaced(&mut self) -> Result<Grid<'static>> {
        let Header { rows, cols, .. } = *self.header;
        let mut passes = Vec::new();
        for pass in Pass::ADAM7 {
            if !pass.shape(self.header).contains(&0) {
                passes.push((pass, self.pass(pass)?));
            }
        }
        let builder = GridBuilder::new(cols, self.keeps_labels());
        let mut writer = builder.rows_from(0);
        let weave = if self.keeps_labels() { weave_labels } else { weave_cells };
        weave(self.input, &passes, rows, &mut writer)?;
        writer.flush()?;
        if passes.iter().any(|(_, grid)| grid.stopped()) {
            let lost = "the interlace passes could not be read back from TMPDIR";
            return Err(Error::new(crate::ErrorKind::Io, lost));
        }
        builder.finish(self.input, rows)
    }

    /// Tests the remaining checksums. Some writers add bytes after the last row, or leave out the
    /// end of the zlib stream. Neither changes a pixel, and the CRCs still cover them all.
    fn finish(&mut self) -> Result<()> {
        self.inflater.skip(usize::MAX)?;
        self.inflater.read_to_end()
    }
}
