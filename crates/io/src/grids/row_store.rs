//! How decoded rows lie on a canvas: as bits, or as their pixels if those or labels are wanted.

use std::sync::Arc;

use gridmill_core::grid::samples::{Classifier, Samples};
use gridmill_core::grid::{Grid, Packed};
use gridmill_core::support::storage::Storage;

use super::canvas::{Canvas, RowWriter, check_decoded};
use super::image::{Image, Slices};
use crate::Result;

/// Stores rows of pixels for a decoder that has no runs to offer.
#[derive(Clone)]
pub struct RowStore {
    /// `None` if the pixels are wanted, and no cells.
    classifier: Option<Arc<Classifier>>,
    pixel_bytes: usize,
}

impl RowStore {
    pub fn new(classifier: impl Into<Arc<Classifier>>) -> Self {
        let classifier = classifier.into();
        Self { pixel_bytes: classifier.pixel_bytes(), classifier: Some(classifier) }
    }

    pub fn of_pixels(pixel_bytes: usize) -> Self {
        Self { classifier: None, pixel_bytes }
    }

    /// What packs the rows, if they are stored as bits.
    pub fn packer(&self) -> Option<&Classifier> {
        self.classifier.as_deref().filter(|classifier| classifier.labeller().is_none())
    }

    pub fn pixel_bytes(&self) -> usize {
        self.pixel_bytes
    }

    /// The room that so many cells take. Only the last part of a row may be no multiple of 8.
    pub fn bytes(&self, cells: usize) -> usize {
        if self.packer().is_some() { cells.div_ceil(8) } else { cells * self.pixel_bytes }
    }

    /// Writes pixels to as much room as they take.
    pub fn put(&self, pixels: &[u8], out: &mut [u8]) {
        match self.packer() {
            Some(classifier) => classifier.pack(pixels, out),
            None => out.copy_from_slice(pixels),
        }
    }

    /// Appends a row, or the next part of one.
    pub fn append(&self, pixels: &[u8], writer: &mut RowWriter) -> Result<()> {
        self.put(pixels, writer.next(self.bytes(pixels.len() / self.pixel_bytes))?);
        Ok(())
    }

    /// A canvas of the rows, or parts of rows, that `decode` hands over from the top down.
    pub fn collect(
        &self,
        decode: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>,
    ) -> Result<Canvas> {
        let canvas = Canvas::default();
        let mut writer = canvas.rows_from(0);
        decode(&mut |pixels| self.append(pixels, &mut writer))?;
        writer.flush()?;
        Ok(canvas)
    }

    /// The grid whose rows were put one after another from `offset`.
    pub fn view(
        &self,
        storage: Arc<dyn Storage>,
        offset: usize,
        [rows, cols]: [usize; 2],
    ) -> Grid<'static> {
        match self.classifier.as_ref().filter(|_| self.packer().is_none()) {
            Some(labelled) => {
                Samples::row_major(storage, Arc::clone(labelled), offset, [rows, cols]).grid()
            }
            None => Packed::grid(storage, offset, rows, cols),
        }
    }

    /// The slices of an image whose rows fill a canvas.
    pub fn finish(self, canvas: Canvas, image: &Image) -> Result<Slices> {
        let Image { slices, rows, cols, .. } = *image;
        check_decoded((slices * rows) as u64, cols as u64)?;
        let size = rows * self.bytes(cols);
        let storage = canvas.finish(&image.input, slices * size)?;
        Ok(Slices::new(slices, move |slice| self.view(storage.clone(), slice * size, [rows, cols])))
    }
}
