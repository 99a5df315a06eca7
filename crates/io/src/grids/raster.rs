//! What is written: a mask at a bit a cell, labels at a byte a cell, or a window of an image.

use std::ops::Range;

use gridmill_core::grid::samples::{Pixel, SampleKind, SampleType};
use gridmill_core::grid::{Area, Grid, Pieces};
use gridmill_core::support::parallel::in_waves;

use super::image::Image;
use super::samples::ImageSamples;
use crate::{Error, Result};

/// Stored bytes that one task encodes.
const PIECE_BYTES: usize = 64 << 10;
/// The same for a window, whose pixels cost more to ask for.
const WINDOW_PIECE_BYTES: usize = 1 << 20;

/// An image of labels from 0 to 255 that is made as it is asked for.
pub trait LabelImage: Sync {
    /// Rows and columns.
    fn shape(&self) -> (usize, usize);

    /// Writes the labels of some columns of a row over zeros.
    fn paint(&self, row: usize, cols: Range<usize>, out: &mut [u8]);
}

/// Hears how many stored bytes have been encoded since it last did, and may end the writing.
pub type OnProgress<'a> = &'a (dyn Fn(u64) -> Result<()> + Sync);

#[derive(Clone, Copy)]
pub enum Raster<'a> {
    Mask(&'a Grid<'a>),
    Labels(&'a dyn LabelImage),
    Window(Window<'a>),
}

/// An area of one slice of an image, and the form in which an encoder wants its samples.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    samples: &'a ImageSamples,
    slice: usize,
    area: &'a Area,
    depth: usize,
    big_endian: bool,
}

impl<'a> Raster<'a> {
    /// Its samples come in their whole type, with the least significant byte first.
    pub fn window(samples: &'a ImageSamples, slice: usize, area: &'a Area) -> Self {
        let depth = 8 * samples.image.pixel.sample.bytes;
        Self::Window(Window { samples, slice, area, depth, big_endian: false })
    }

    /// The same with several samples to a byte, if the image has one band of 1, 2 or 4 bits.
    pub(super) fn packed(mut self) -> Self {
        if let Self::Window(window) = &mut self {
            let Image { depth, pixel, .. } = &window.samples.image;
            if pixel.bands == 1 && matches!(depth, 1 | 2 | 4) {
                window.depth = *depth;
            }
        }
        self
    }

    pub(super) fn big_endian(self) -> Self {
        let Self::Window(window) = self else { return self };
        Self::Window(Window { big_endian: true, ..window })
    }

    pub(super) fn image(self) -> Option<&'a Image> {
        if let Self::Window(window) = self { Some(&window.samples.image) } else { None }
    }

    /// Which of a window's cells hold data, if its image has a mask for that.
    pub(super) fn valid(self) -> Option<Grid<'static>> {
        let Self::Window(Window { samples, area, .. }) = self else { return None };
        Some(samples.valid.as_ref()?.window(area.rows.clone(), area.cols.clone()))
    }

    pub(super) fn pixel(self) -> Pixel {
        match self {
            Self::Mask(_) => Pixel::new(SampleType::native(SampleKind::Bool, 1), 1),
            Self::Labels(_) => Pixel::new(SampleType::BYTE, 1),
            Self::Window(window) => window.samples.image.pixel.clone(),
        }
    }

    pub(super) fn shape(self) -> (usize, usize) {
        match self {
            Self::Mask(grid) => (grid.rows(), grid.cols()),
            Self::Labels(image) => image.shape(),
            Self::Window(Window { area, .. }) => (area.rows.len(), area.cols.len()),
        }
    }

    /// Bits of one sample.
    pub(super) fn depth(self) -> usize {
        match self {
            Self::Mask(_) => 1,
            Self::Labels(_) => 8,
            Self::Window(window) => window.depth,
        }
    }

    pub(super) fn pixel_bits(self) -> usize {
        self.depth() * self.image().map_or(1, |image| image.pixel.bands)
    }

    pub fn row_bytes(self) -> usize {
        (self.shape().1 * self.pixel_bits()).div_ceil(8)
    }

    pub(super) fn unfit_for(self, format: &str) -> Error {
        let Pixel { bands, sample, .. } = self.pixel();
        let plural = if bands == 1 { "" } else { "s" };
        let name = sample.name();
        Error::usage(format!(
            "{format} cannot hold this image of {bands} band{plural} of {name}; TIFF can"
        ))
    }

    /// These bytes of these rows, one row after another. Bits past the last column are clear.
    pub fn stored(self, rows: Range<usize>, bytes: Range<usize>) -> Result<Vec<u8>> {
        let mut stored = Vec::new();
        match self {
            Self::Mask(grid) => {
                let kept = if bytes.end == grid.row_bytes() { grid.last_byte_mask() } else { 0xff };
                stored.reserve(rows.len() * bytes.len());
                for row in grid.slab(rows, bytes, &mut Vec::new()).iter() {
                    stored.extend_from_slice(row);
                    *stored.last_mut().expect("a row has cells") &= kept;
                }
            }
            Self::Labels(image) => {
                stored.resize(rows.len() * bytes.len(), 0);
                let out_rows = stored.chunks_mut(bytes.len());
                rows.zip(out_rows).for_each(|(row, out)| image.paint(row, bytes.clone(), out));
            }
            Self::Window(window) => return window.stored(rows, bytes, self.pixel_bits()),
        }
        Ok(stored)
    }

    /// Pieces whose stored bytes, in order, are those of the rows.
    pub(super) fn pieces(self) -> Pieces {
        match self {
            Self::Mask(grid) => grid.pieces(PIECE_BYTES),
            Self::Labels(_) => Pieces::new(self.shape().0, self.row_bytes(), PIECE_BYTES, 1),
            Self::Window(_) => Pieces::new(self.shape().0, self.row_bytes(), WINDOW_PIECE_BYTES, 1),
        }
    }

    /// Encodes the stored bytes of `count` pieces, a few for each thread at a time, and hands the
    /// results on in order. `encode` is also told which bytes of the rows it has.
    pub(super) fn encode_in_order(
        self,
        count: usize,
        piece: &(dyn Fn(usize) -> (Range<usize>, Range<usize>) + Sync),
        encode: &(dyn Fn(Vec<u8>, Range<usize>) -> Result<Vec<Vec<u8>>> + Sync),
        on_progress: OnProgress<'_>,
        take: &mut dyn FnMut(Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let encode_piece = |index| {
            let (rows, bytes) = piece(index);
            on_progress((rows.len() * bytes.len()) as u64)?;
            encode(self.stored(rows, bytes.clone())?, bytes)
        };
        if count == 1 {
            return encode_piece(0)?.into_iter().try_for_each(take);
        }
        let mut waves = in_waves(count, 4, encode_piece);
        // Whoever made a grid that has stopped knows why, and reports it.
        while !matches!(self, Self::Mask(grid) if grid.stopped())
            && let Some(encoded) = waves.next()
        {
            encoded?.into_iter().flatten().try_for_each(&mut *take)?;
        }
        Ok(())
    }
}

impl Window<'_> {
    fn stored(self, rows: Range<usize>, bytes: Range<usize>, pixel_bits: usize) -> Result<Vec<u8>> {
        let Self { area, depth, .. } = self;
        let cols =
            8 * bytes.start / pixel_bits..(8 * bytes.end).div_ceil(pixel_bits).min(area.cols.len());
        let shifted = |part: &Range<usize>, by: usize| part.start + by..part.end + by;
        let part =
            Area { rows: shifted(&rows, area.rows.start), cols: shifted(&cols, area.cols.start) };
        let mut pixels = self.samples.read(self.slice, &part)?;
        let sample = self.samples.image.pixel.sample;
        if sample.big_endian != self.big_endian && sample.bytes > 1 {
            pixels.chunks_mut(sample.bytes).for_each(<[u8]>::reverse);
        }
        let read_rows = pixels.chunks(pixels.len() / rows.len());
        if depth < 8 {
            let pack = |samples: &[u8]| {
                let placed = (1..).zip(samples).map(|(count, value)| value << (8 - count * depth));
                placed.fold(0, |byte, bits| byte | bits)
            };
            return Ok(read_rows.flat_map(|row| row.chunks(8 / depth).map(pack)).collect());
        }
        if pixels.len() == rows.len() * bytes.len() {
            return Ok(pixels);
        }
        // A piece of a long row may end within a pixel.
        let skipped = bytes.start - cols.start * pixel_bits / 8;
        Ok(read_rows.flat_map(|row| &row[skipped..][..bytes.len()]).copied().collect())
    }
}
