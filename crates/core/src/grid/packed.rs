//! Cells stored one bit each, as in the body of a binary PBM.

use std::ops::Range;
use std::sync::Arc;

use super::{Grid, Slab, Source};
use crate::support::storage::Storage;

/// The size below which a read costs more in system calls than in copying.
const WORTHWHILE_READ: usize = 64 << 10;
const MOST_LENT: usize = 8 << 20;

pub struct Packed<'a> {
    storage: Arc<dyn Storage + 'a>,
    offset: usize,
    stride: usize,
}

impl<'a> Packed<'a> {
    /// The grid whose rows, each padded to a byte, start at `offset`. The storage must hold them.
    pub fn grid(
        storage: Arc<dyn Storage + 'a>,
        offset: usize,
        rows: usize,
        cols: usize,
    ) -> Grid<'a> {
        Grid::new(rows, cols, Self { storage, offset, stride: cols.div_ceil(8) })
    }
}

impl Source for Packed<'_> {
    fn lend(&self, rows: Range<usize>, bytes: Range<usize>) -> Option<Slab<'_>> {
        let start = self.offset + rows.start * self.stride + bytes.start;
        let len = rows.len().checked_sub(1).map_or(0, |last| last * self.stride + bytes.len());
        // A mapping would count all that lies between short parts of long rows as in use.
        if len > MOST_LENT && bytes.len() < self.stride {
            return None;
        }
        let data = self.storage.lend(start..start + len)?;
        Some(Slab::new(data, rows.len(), bytes.len(), self.stride))
    }

    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        if bytes.len() == self.stride {
            return self.storage.read(self.offset + rows.start * self.stride, out);
        }
        for (row, out) in rows.zip(out.chunks_mut(bytes.len().max(1))) {
            self.storage.read(self.offset + row * self.stride + bytes.start, out);
        }
    }

    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        if row_bytes == self.stride { WORTHWHILE_READ.div_ceil(row_bytes.max(1)) } else { 1 }
    }

    fn stopped(&self) -> bool {
        self.storage.stopped()
    }
}
