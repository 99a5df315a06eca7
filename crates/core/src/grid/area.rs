//! A rectangle of cells, as ranges.

use std::cmp::Reverse;
use std::ops::Range;

/// A rectangle of cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Area {
    pub rows: Range<usize>,
    pub cols: Range<usize>,
}

impl Area {
    pub fn cells(&self) -> u64 {
        self.rows.len() as u64 * self.cols.len() as u64
    }

    /// The cells that both hold, if there are any.
    pub fn overlap(&self, other: &Self) -> Option<Self> {
        let rows = self.rows.start.max(other.rows.start)..self.rows.end.min(other.rows.end);
        let cols = self.cols.start.max(other.cols.start)..self.cols.end.min(other.cols.end);
        (!rows.is_empty() && !cols.is_empty()).then_some(Self { rows, cols })
    }

    /// Greater for the better answer: the larger, the higher, the further left, the lower.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.cells(), Reverse((self.rows.start, self.cols.start, self.rows.end)))
    }
}
