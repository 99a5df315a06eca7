//! The values of a grid of text, kept at eight bytes a cell where bits are not enough.

use gridmill_core::grid::samples::{Classifier, Labeller, Pixel, SampleKind, SampleType, no_label};
use gridmill_core::grid::{CellRule, CellTest, Number};

use super::row_store::RowStore;
use crate::Result;

pub(super) const VALUE_BYTES: usize = 8;
/// The type of [`TextValues::Numbers`].
pub(super) const NUMBER: SampleType = SampleType::native(SampleKind::Float, VALUE_BYTES);
/// What stands for a clear cell among labels.
const CLEAR: i64 = i64::MIN;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TextValues {
    /// The whole numbers of the set cells.
    Labels,
    /// Every number, as a float.
    Numbers,
}

impl TextValues {
    /// The stored form of a cell. Fails if it needs a label, and its value is none.
    pub(super) fn encode(self, value: Number, is_set: bool) -> Result<[u8; VALUE_BYTES]> {
        match self {
            Self::Numbers => Ok(value.to_f64().to_ne_bytes()),
            Self::Labels if !is_set => Ok(CLEAR.to_ne_bytes()),
            Self::Labels => {
                let label = value.whole().and_then(|whole| i64::try_from(whole).ok());
                let label = label.filter(|&label| label != CLEAR);
                label.map(i64::to_ne_bytes).ok_or_else(|| no_label(&value))
            }
        }
    }
}

/// The store that views encoded labels as a grid.
pub(super) fn label_store() -> Result<RowStore> {
    let sample = SampleType::native(SampleKind::Signed, VALUE_BYTES);
    let pixel = Pixel { hidden: vec![CLEAR.into()], ..Pixel::new(sample, 1) };
    let rule = CellRule::from(CellTest::Valid);
    Ok(RowStore::new(Classifier::new(&pixel, &rule)?.labelled(Labeller::new(&pixel, &rule)?)))
}
