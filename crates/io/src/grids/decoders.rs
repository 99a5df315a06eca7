//! Decoders that most formats share: for pixels that lie in the file as an array, for pixels that
//! come row after row, and for single bits.

use std::sync::Arc;

use gridmill_core::grid::samples::{Pixel, Samples};
use gridmill_core::grid::{Area, bit};
use gridmill_core::support::storage::Storage;

use super::bits::BitRule;
use super::canvas::Canvas;
use super::image::{CellRequest, Decoder, Image, Pixels, Slices};
use super::row_store::RowStore;
use super::tones::Tones;
use super::transpose;
use crate::bytes::Input;
use crate::{Error, Result};

/// Bytes of pixels that are gathered at a time.
const BLOCK_BYTES: usize = 4 << 20;

/// Pixels at regular steps in some storage.
#[derive(Clone)]
pub struct Strided {
    pub storage: Arc<dyn Storage>,
    /// Where the first sample of the first slice starts.
    pub offset: usize,
    /// Bytes from one slice, row, column and band to the next.
    pub strides: [isize; 4],
    pub sample_bytes: usize,
    pub bands: usize,
}

impl Strided {
    /// Slices, rows and pixels one after another.
    pub fn dense(
        storage: Arc<dyn Storage>,
        offset: usize,
        [rows, cols]: [usize; 2],
        pixel: &Pixel,
    ) -> Self {
        let (sample_bytes, bands) = (pixel.sample.bytes, pixel.bands);
        let strides = [rows * cols * bands, cols * bands, bands, 1];
        let strides = strides.map(|samples| (samples * sample_bytes) as isize);
        Self { storage, offset, strides, sample_bytes, bands }
    }

    /// The stack of an array in C order, whose last two axes are rows and columns. Fails if the
    /// file is too short for it.
    pub fn dense_image(
        file: &Input,
        offset: usize,
        shape: &[usize],
        pixel: Pixel,
        format: String,
    ) -> Result<Image> {
        let (leading, &[rows, cols]) =
            shape.split_last_chunk().expect("an array has two axes or more");
        let slices = leading.iter().product();
        let end = offset.saturating_add(slices * rows * cols * pixel.bands * pixel.sample.bytes);
        if end > file.len() {
            let error =
                Error::malformed(format!("the array is cut short: its shape needs {end} bytes"));
            return Err(error.at_byte(file.len()));
        }
        let decoder = Arc::new(Self::dense(file.storage(), offset, [rows, cols], &pixel));
        let is_colour = pixel.bands >= 3 && pixel.sample.bytes == 1;
        let tones = if is_colour { Tones::UpToWhite(255) } else { Tones::Unknown };
        let pixel = Pixel { alpha: Vec::from_iter((pixel.bands == 4).then_some(3)), ..pixel };
        Ok(Image { slices, tones, ..Image::new(file, format, [rows, cols], pixel, decoder) })
    }

    /// The pixels that a decoder has put on a canvas.
    pub fn of_canvas(canvas: Canvas, image: &Image) -> Result<Self> {
        let len = image.slices * image.rows * image.cols * image.pixel_bytes();
        let storage = canvas.finish(&image.input, len)?;
        Ok(Self::dense(storage, 0, [image.rows, image.cols], &image.pixel))
    }

    fn position(&self, place: [usize; 4]) -> usize {
        let steps = place.iter().zip(self.strides).map(|(&index, stride)| index as isize * stride);
        self.offset.wrapping_add_signed(steps.sum())
    }

    fn has_whole_pixels(&self) -> bool {
        self.bands == 1 || self.strides[3] == self.sample_bytes as isize
    }
}

impl Pixels for Strided {
    fn read(&self, slice: usize, area: &Area, out: &mut [u8]) -> Result<()> {
        let Self { sample_bytes: width, bands, strides: [_, down, across, _], .. } = *self;
        let (pixel_bytes, Area { rows, cols }) = (width * bands, area);
        let row_bytes = cols.len() * pixel_bytes;
        if self.has_whole_pixels() && across == pixel_bytes as isize {
            for (row, out) in rows.clone().zip(out.chunks_mut(row_bytes)) {
                self.storage.read(self.position([slice, row, cols.start, 0]), out);
            }
        } else {
            // Fortran order comes here, in which a column's samples lie closest together, and
            // arrays whose fastest axis is no axis in space.
            let (step, mut buffer) = (down.unsigned_abs(), Vec::new());
            for (index, col) in cols.clone().enumerate() {
                for band in 0..bands {
                    let start = self.position([slice, rows.start, col, band]);
                    let span = start..start + (rows.len() - 1) * step + width;
                    let column = self.storage.get(span, &mut buffer).chunks(step);
                    let places = out[index * pixel_bytes + band * width..].chunks_mut(row_bytes);
                    for (sample, place) in column.zip(places) {
                        place[..width].copy_from_slice(&sample[..width]);
                    }
                }
            }
        }
        if self.storage.stopped() { self.storage.verify() } else { Ok(()) }
    }
}

impl Decoder for Strided {
    /// In place, unless the bands of a pixel or the cells of a slice lie apart.
    fn cells(&self, image: &Image, request: &CellRequest) -> Result<Slices> {
        let Image { slices, rows, cols, .. } = *image;
        let [next_slice, down, across, _] = self.strides;
        let store = RowStore::new(Arc::clone(&request.classifier));
        if !self.has_whole_pixels() {
            let canvas = store.collect(|put| for_each_row(image, self, put))?;
            return store.finish(canvas, image);
        }
        let (storage, classifier) = (Arc::clone(&self.storage), Arc::clone(&request.classifier));
        let (offset, shape) = (self.offset, [rows, cols]);
        let first = Samples { storage, classifier, offset, shape, strides: [down, across] };
        // The slices of a stack in Fortran order take turns cell by cell.
        if slices > 1 && down == next_slice * slices as isize && store.packer().is_some() {
            let all =
                Samples { shape: [slices * rows, cols], strides: [next_slice, across], ..first };
            return store.finish(transpose::pack(&image.input, &all.grid(), slices)?, image);
        }
        Ok(Slices::new(slices, move |slice| {
            Samples { offset: offset + slice * next_slice as usize, ..first.clone() }.grid()
        }))
    }

    fn pixels(&self, _: &Image) -> Result<Arc<dyn Pixels>> {
        Ok(Arc::new(self.clone()))
    }
}

/// Calls `visit` with every row of every slice.
pub fn for_each_row(
    image: &Image,
    pixels: &dyn Pixels,
    visit: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let row_bytes = super::canvas::check_row((image.cols * image.pixel_bytes()) as u64)?;
    let height = (BLOCK_BYTES / row_bytes).clamp(1, image.rows);
    let mut block = vec![0; height * row_bytes];
    for slice in 0..image.slices {
        for top in (0..image.rows).step_by(height) {
            image.input.check()?;
            let area = Area { rows: top..image.rows.min(top + height), cols: 0..image.cols };
            let block = &mut block[..area.rows.len() * row_bytes];
            pixels.read(slice, &area, block)?;
            block.chunks(row_bytes).try_for_each(&mut *visit)?;
        }
    }
    Ok(())
}

/// The decoder of a format that puts every row of every slice on a canvas, as the store has it.
pub fn by_rows(
    decode: impl Fn(&Image, &RowStore) -> Result<Canvas> + Send + Sync + 'static,
) -> Arc<dyn Decoder> {
    Arc::new(ByRows(Box::new(decode)))
}

type DecodeRows = dyn Fn(&Image, &RowStore) -> Result<Canvas> + Send + Sync;

struct ByRows(Box<DecodeRows>);

impl Decoder for ByRows {
    fn cells(&self, image: &Image, request: &CellRequest) -> Result<Slices> {
        let store = RowStore::new(Arc::clone(&request.classifier));
        let canvas = self.0(image, &store)?;
        store.finish(canvas, image)
    }

    fn pixels(&self, image: &Image) -> Result<Arc<dyn Pixels>> {
        let canvas = self.0(image, &RowStore::of_pixels(image.pixel_bytes()))?;
        Ok(Arc::new(Strided::of_canvas(canvas, image)?))
    }
}

/// The decoder of a format whose stored bits are a grid already. Its pixel is one byte.
pub fn of_bits(
    stored: impl Fn(&Image) -> Result<Slices> + Send + Sync + 'static,
) -> Arc<dyn Decoder> {
    Arc::new(OfBits(Box::new(stored)))
}

type DecodeBits = dyn Fn(&Image) -> Result<Slices> + Send + Sync;

struct OfBits(Box<DecodeBits>);

impl Decoder for OfBits {
    fn cells(&self, image: &Image, request: &CellRequest) -> Result<Slices> {
        let (stored, classifier) = (self.0(image)?, &request.classifier);
        let rule = BitRule { zero: classifier.sets(0), one: classifier.sets(1) };
        let keeps_labels = classifier.labeller().is_some();
        Ok(Slices::new(image.slices, move |slice| rule.view(stored.get(slice), keeps_labels)))
    }

    fn pixels(&self, image: &Image) -> Result<Arc<dyn Pixels>> {
        Ok(Arc::new(self.0(image)?))
    }
}

/// A set cell is a byte of 1.
impl Pixels for Slices {
    fn read(&self, slice: usize, area: &Area, out: &mut [u8]) -> Result<()> {
        let (grid, Area { rows, cols }, mut buffer) = (self.get(slice), area, Vec::new());
        let slab = grid.slab(rows.clone(), cols.start / 8..cols.end.div_ceil(8), &mut buffer);
        for (row, out) in slab.iter().zip(out.chunks_mut(cols.len())) {
            for (col, out) in (cols.start % 8..).zip(out) {
                *out = bit(row, col).into();
            }
        }
        Ok(())
    }
}
