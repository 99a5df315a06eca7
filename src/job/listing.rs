//! Writing the rows of an item that may have millions, a bounded number at a time.

use std::ops::Range;

use gridmill_io::table::Rows;
use rayon::prelude::*;

use super::{MoreRows, Step};
use crate::Result;

/// Each step writes twice the bytes of the last, between these limits. An item that must wait for
/// its turn to be written therefore holds little memory.
const FIRST_STEP_BYTES: usize = 32 << 10;
const LAST_STEP_BYTES: usize = 1 << 20;
/// The rows that one task encodes.
const TASK_ROWS: usize = 512;

/// Writes the rows of one item.
pub(super) trait Lister: Send + Sync + 'static {
    /// What one row is made from.
    type RowData: Send + Sync;

    /// Writes a whole row, or nothing if it fails.
    fn write(&self, row: &Self::RowData, out: &mut Rows) -> Result<()>;

    /// How much of the item is done after this row, from 0 to 1.
    fn progress(&self, row: &Self::RowData) -> f64;

    /// Whether each row takes a search of its own, so that it is sent on without waiting for more.
    fn is_slow(&self) -> bool {
        false
    }

    /// Writes the row of `first`, and returns what writes the later ones, if there may be any.
    fn list(
        self,
        first: Self::RowData,
        mut later: impl Iterator<Item = Self::RowData> + Send + 'static,
        out: &mut Rows,
    ) -> Result<Option<MoreRows>>
    where
        Self: Sized,
    {
        let start = out.bytes.len();
        self.write(&first, out)?;
        if later.size_hint().1 == Some(0) {
            return Ok(None);
        }
        let row_bytes = (out.bytes.len() - start).max(16);
        let mut step_bytes = FIRST_STEP_BYTES;
        Ok(Some(Box::new(move |out| {
            let wanted = if self.is_slow() { 1 } else { step_bytes.div_ceil(row_bytes) };
            step_bytes = LAST_STEP_BYTES.min(2 * step_bytes);
            let step: Vec<_> = later.by_ref().take(wanted).collect();
            let write = |range: Range<usize>, out: &mut Rows| {
                step[range].iter().try_for_each(|row| self.write(row, out))
            };
            write_all(step.len(), &write, out)?;
            let last = step.get(wanted - 1);
            Ok(last.map_or(Step::Done, |last| Step::More(self.progress(last))))
        })))
    }
}

/// Writes `count` rows, in parallel if they are many, up to the first that fails. `write` is `dyn`
/// so that rayon is compiled once, and not for each lister.
fn write_all(
    count: usize,
    write: &(dyn Fn(Range<usize>, &mut Rows) -> Result<()> + Sync),
    out: &mut Rows,
) -> Result<()> {
    if count <= 2 * TASK_ROWS {
        return write(0..count, out);
    }
    let task = |index: usize| {
        let range = index * TASK_ROWS..count.min((index + 1) * TASK_ROWS);
        let mut rows = out.fresh();
        rows.reserve(range.len());
        let written = write(range, &mut rows);
        (rows, written)
    };
    let blocks: Vec<_> = (0..count.div_ceil(TASK_ROWS)).into_par_iter().map(task).collect();
    blocks.into_iter().try_for_each(|(rows, written)| {
        out.append(rows);
        written
    })
}
