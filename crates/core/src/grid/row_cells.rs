//! Rows in whichever form a grid stores them, for passes that take runs and bits alike.

use std::ops::Range;

use super::run_length::paint_runs;
use super::set_runs::runs_within;
use super::{Area, Grid, SetRuns};
use crate::support::parallel::in_order;

/// The packed bytes of the rows that one task reads.
const TASK_BYTES: usize = 256 << 10;

/// The cells of one row of an area. Columns are those of the whole grid.
#[derive(Clone, Copy)]
pub(crate) enum RowCells<'a> {
    Runs(&'a [[u32; 2]]),
    /// Packed from the column `first`, a multiple of 8. Bits from the column `end` on hold anything.
    Bits {
        bytes: &'a [u8],
        first: usize,
        end: usize,
    },
}

impl RowCells<'_> {
    /// The columns from its first set cell to its last.
    pub(crate) fn extent(self) -> Option<Range<usize>> {
        match self {
            Self::Runs(runs) => Some(runs.first()?[0] as usize..runs.last()?[1] as usize),
            Self::Bits { bytes, first, end } => {
                let start = first_set(bytes, 0..end - first)?;
                Some(first + start..first + last_set(bytes, start..end - first)? + 1)
            }
        }
    }

    /// Sets its cells in a packed row that starts where the area's first byte does, at `first`.
    pub(crate) fn add_to(self, row: &mut [u8], first: usize) {
        match self {
            Self::Runs(runs) => paint_runs(row, first, runs_within(runs, first as u32..u32::MAX)),
            Self::Bits { bytes, .. } => {
                row.iter_mut().zip(bytes).for_each(|(own, new)| *own |= new)
            }
        }
    }

    /// Adds to each of `counts` the set cells in `width` columns from the matching one of `lefts`,
    /// which ascend.
    #[inline(always)]
    pub(crate) fn count_in(self, lefts: &[usize], width: usize, counts: &mut [u64]) {
        match self {
            Self::Runs(runs) => {
                for &[start, end] in runs {
                    let (start, end) = (start as usize, end as usize);
                    let passed = lefts.partition_point(|left| left + width <= start);
                    let windows = lefts[passed..].iter().zip(&mut counts[passed..]);
                    for (&left, count) in windows.take_while(|(left, _)| **left < end) {
                        *count += (end.min(left + width) - start.max(left)) as u64;
                    }
                }
            }
            Self::Bits { bytes, first, .. } => {
                for (&left, count) in lefts.iter().zip(counts) {
                    *count += count_set(bytes, left - first..left - first + width);
                }
            }
        }
    }
}

/// The first and last byte that some columns touch, each with the mask of those columns.
#[inline(always)]
fn end_bytes(cols: &Range<usize>) -> [(usize, u8); 2] {
    let last = cols.end - 1;
    [(cols.start / 8, 0xff >> (cols.start % 8)), (last / 8, 0xff << (7 - last % 8))]
}

#[inline(always)]
fn count_set(row: &[u8], cols: Range<usize>) -> u64 {
    let [(first, head), (last, tail)] = end_bytes(&cols);
    let (words, rest) = row[first..=last].as_chunks::<8>();
    let whole: u32 = words.iter().map(|&word| u64::from_ne_bytes(word).count_ones()).sum();
    let rest: u32 = rest.iter().map(|byte| byte.count_ones()).sum();
    u64::from(whole + rest - (row[first] & !head).count_ones() - (row[last] & !tail).count_ones())
}

fn is_clear(bytes: &[u8; 32]) -> bool {
    bytes.iter().fold(0, |any, byte| any | byte) == 0
}

/// The first set cell among some columns of a packed row.
pub(crate) fn first_set(row: &[u8], cols: Range<usize>) -> Option<usize> {
    if cols.is_empty() {
        return None;
    }
    let [(mut at, head), (last, _)] = end_bytes(&cols);
    let mut byte = row[at] & head;
    if byte == 0 {
        let later = &row[at + 1..=last];
        let skipped = 32 * later.as_chunks().0.iter().take_while(|it| is_clear(it)).count();
        at += 1 + skipped + later[skipped..].iter().position(|&byte| byte != 0)?;
        byte = row[at];
    }
    Some(8 * at + byte.leading_zeros() as usize).filter(|&col| col < cols.end)
}

/// The last set cell among some columns of a packed row.
pub(crate) fn last_set(row: &[u8], cols: Range<usize>) -> Option<usize> {
    if cols.is_empty() {
        return None;
    }
    let [(first, _), (mut at, tail)] = end_bytes(&cols);
    let mut byte = row[at] & tail;
    if byte == 0 {
        let earlier = &row[first..at];
        let skipped =
            32 * earlier.as_rchunks().1.iter().rev().take_while(|it| is_clear(it)).count();
        at = first + earlier[..earlier.len() - skipped].iter().rposition(|&byte| byte != 0)?;
        byte = row[at];
    }
    Some(8 * at + 7 - byte.trailing_zeros() as usize).filter(|&col| col >= cols.start)
}

impl Grid<'_> {
    /// Calls `visit` with the number and the cells of each row of an area, from the top. Cells
    /// beside the area may come too.
    pub(crate) fn visit_rows(&self, area: &Area, visit: &mut dyn FnMut(usize, RowCells<'_>)) {
        let bytes = area.cols.start / 8..area.cols.end.div_ceil(8);
        let (first, end) = (8 * bytes.start, area.cols.end);
        let (mut runs, mut buffer, height) = (SetRuns::default(), Vec::new(), self.slab_rows());
        for top in area.rows.clone().step_by(height).take_while(|_| !self.stopped()) {
            let rows = top..area.rows.end.min(top + height);
            runs.clear();
            if self.source.set_runs(rows.clone(), &mut runs) {
                rows.for_each(|row| visit(row, RowCells::Runs(runs.row(row - top))));
            } else {
                let slab = self.slab(rows.clone(), bytes.clone(), &mut buffer);
                rows.zip(slab.iter())
                    .for_each(|(row, bytes)| visit(row, RowCells::Bits { bytes, first, end }));
            }
        }
    }

    /// The same in parallel and in any order, with a state for each worker.
    pub(crate) fn fold_rows<S: Send>(
        &self,
        area: &Area,
        init: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, usize, RowCells<'_>) + Sync,
    ) -> Vec<S> {
        let height = (TASK_BYTES / area.cols.len().div_ceil(8).max(1)).max(self.slab_rows());
        in_order(area.rows.len().div_ceil(height), init, |state, index| {
            let top = area.rows.start + index * height;
            let some = Area { rows: top..area.rows.end.min(top + height), cols: area.cols.clone() };
            self.visit_rows(&some, &mut |row, cells| visit(state, row, cells));
            !self.stopped()
        })
    }
}
