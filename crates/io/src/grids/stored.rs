//! How decoded cells lie on a canvas: as bits, or as their values if labels are wanted.

use std::sync::Arc;

use gridmill_core::grid::samples::{
    Classifier, Labeller, Pixel, SampleKind, SampleType, Samples, no_label,
};
use gridmill_core::grid::{CellRule, CellTest, Grid, Number, Packed};
use gridmill_core::support::storage::Storage;

use crate::Result;
use crate::bytes::Input;
use crate::grids::canvas::{Canvas, check_decoded};

/// Stores rows of pixels for a decoder that has no runs to offer.
#[derive(Clone)]
pub(super) struct RowStore(Arc<Classifier>);

impl RowStore {
    pub(super) fn new(classifier: impl Into<Arc<Classifier>>) -> Self {
        Self(classifier.into())
    }

    pub(super) fn keeps_labels(&self) -> bool {
        self.0.labeller().is_some()
    }

    pub(super) fn pixel_bytes(&self) -> usize {
        self.0.pixel_bytes()
    }

    /// The room that so many cells take. Only the last part of a row may be no multiple of 8.
    pub(super) fn bytes(&self, cells: usize) -> usize {
        if self.keeps_labels() { cells * self.pixel_bytes() } else { cells.div_ceil(8) }
    }

    /// Writes pixels to as much room as they take.
    pub(super) fn put(&self, pixels: &[u8], out: &mut [u8]) {
        if self.keeps_labels() {
            out.copy_from_slice(pixels);
        } else {
            self.0.pack(pixels, out);
        }
    }

    /// The grid whose rows were put one after another from `offset`.
    pub(super) fn view(
        &self,
        storage: Arc<dyn Storage>,
        offset: usize,
        [rows, cols]: [usize; 2],
    ) -> Grid<'static> {
        if self.keeps_labels() {
            Samples::row_major(storage, Arc::clone(&self.0), offset, [rows, cols]).grid()
        } else {
            Packed::grid(storage, offset, rows, cols)
        }
    }

    /// The grid whose rows fill a canvas.
    pub(super) fn finish(
        &self,
        canvas: Canvas,
        input: &Input,
        [rows, cols]: [usize; 2],
    ) -> Result<Grid<'static>> {
        check_decoded(rows as u64, cols as u64)?;
        Ok(self.view(canvas.finish(input, rows * self.bytes(cols))?, 0, [rows, cols]))
    }

    /// The store for cells of text, each put there as [`text_label`] gives it.
    pub(super) fn of_text_labels() -> Result<Self> {
        let sample = SampleType::native(SampleKind::Signed, TEXT_LABEL_BYTES);
        let pixel = Pixel { hidden: vec![CLEAR.into()], ..Pixel::new(sample, 1) };
        let rule = CellRule::from(CellTest::Valid);
        Ok(Self::new(Classifier::new(&pixel, &rule)?.labelled(Labeller::new(&pixel, &rule)?)))
    }
}

pub(super) const TEXT_LABEL_BYTES: usize = size_of::<i64>();
/// What stands for a clear cell among the labels of text.
const CLEAR: i64 = i64::MIN;

/// The stored form of a cell of text. Fails if it is set, and its value is no label.
pub(super) fn text_label(value: Number, is_set: bool) -> Result<[u8; TEXT_LABEL_BYTES]> {
    if !is_set {
        return Ok(CLEAR.to_ne_bytes());
    }
    let label = value.whole().and_then(|whole| i64::try_from(whole).ok());
    label.filter(|&label| label != CLEAR).map(i64::to_ne_bytes).ok_or_else(|| no_label(&value))
}
