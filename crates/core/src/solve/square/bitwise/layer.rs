//! What the steps of a scan hand one another.

use std::ops::Range;

/// The AND of some rows. Its words mean nothing outside `spans`.
#[derive(Default)]
pub(super) struct Layer {
    /// In the question's units.
    pub(super) rows: Range<usize>,
    /// In order, and apart.
    pub(super) spans: Vec<Range<usize>>,
    pub(super) words: Vec<u64>,
}

/// A top and a left.
pub(super) type Place = (usize, usize);
