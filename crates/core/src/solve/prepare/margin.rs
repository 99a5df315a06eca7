//! Shrinking a mask by some rows and columns.
//!
//! Each run first loses the margin at both ends. A row of the result is then what `span`
//! consecutive rows have in common. Rows are taken in blocks of `span`, so that any such stretch is
//! the end of one block and the start of the next. What every end and every start have in common
//! is kept (van Herk's method), so a row costs three intersections whatever the margin.

use std::ops::Range;

use super::rows::{RowReader, RowWriter};
use super::{Preparer, check_running};
use crate::Result;
use crate::grid::{Grid, LabelRun};
use crate::support::parallel::in_order;

type Row = Vec<LabelRun>;

pub(super) fn shrunk(
    how: Preparer<'_>,
    grid: &Grid<'_>,
    down: usize,
    across: usize,
) -> Result<Grid<'static>> {
    let store = (how.new_store)(grid.cols(), how.by_label);
    let (down, across) = (down.min(grid.rows()), across.min(grid.cols()));
    let inner = down..grid.rows() - down;
    // A stripe reads the margin above and below it as well.
    let height = how.stripe_rows(grid).max(8 * down);
    let workers = in_order(
        inner.len().div_ceil(height),
        || Ok(()),
        |outcome, index| {
            let top = inner.start + index * height;
            let rows = top..inner.end.min(top + height);
            *outcome = shrink_stripe(how, grid, rows, [down, across], RowWriter::new(&*store, top));
            outcome.is_ok()
        },
    );
    workers.into_iter().collect::<Result<()>>()?;
    check_running(grid)?;
    store.finish(grid.rows())
}

fn shrink_stripe(
    how: Preparer<'_>,
    grid: &Grid<'_>,
    rows: Range<usize>,
    [down, across]: [usize; 2],
    mut out: RowWriter<'_>,
) -> Result<()> {
    let span = 2 * down + 1;
    let read = rows.start - down..rows.end + down;
    let mut reader = RowReader::new(grid, how.by_label, read.clone());
    // Up to the place at hand, the rows of this block. After it, what the rows of the block before
    // have in common from that place on.
    let mut block = vec![Row::new(); span];
    // What the rows of this block have in common so far.
    let (mut so_far, mut spare) = (Row::new(), Row::new());
    for index in 0..read.len() {
        let place = index % span;
        let row = &mut block[place];
        row.clear();
        reader.next(|run| {
            if (run.end - run.start) as usize > 2 * across {
                row.push(LabelRun {
                    start: run.start + across as u32,
                    end: run.end - across as u32,
                    ..run
                });
            }
        })?;
        if place == 0 {
            so_far.clone_from(row);
        } else {
            intersect(&so_far, row, &mut spare);
            std::mem::swap(&mut so_far, &mut spare);
        }
        if place == span - 1 {
            out.push_row(so_far.iter().copied())?;
            for later in (2..span).rev() {
                intersect(&block[later - 1], &block[later], &mut spare);
                std::mem::swap(&mut block[later - 1], &mut spare);
            }
        } else if index >= span {
            intersect(&so_far, &block[place + 1], &mut spare);
            out.push_row(spare.iter().copied())?;
        }
    }
    out.flush()
}

/// The columns that have one label in both rows.
fn intersect(one: &[LabelRun], other: &[LabelRun], out: &mut Row) {
    out.clear();
    let (mut first, mut second) = (0, 0);
    while let (Some(own), Some(theirs)) = (one.get(first), other.get(second)) {
        let (start, end) = (own.start.max(theirs.start), own.end.min(theirs.end));
        if start < end && own.label == theirs.label {
            out.push(LabelRun { start, end, label: own.label });
        }
        first += usize::from(own.end == end);
        second += usize::from(theirs.end == end);
    }
}
