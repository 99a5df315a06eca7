//! Windows that hold every set cell: a band starts at the first row that is not yet covered and has
//! a set cell, and a window at the first such column of its band.

use std::sync::Arc;

use fearless_simd::dispatch;

use super::Placement;
use super::plan::Plan;
use crate::grid::Area;
use crate::grid::row_cells::first_set;

/// Gives the windows of one band at a time. Their `set` is left at 0.
pub(super) struct Coverer<'a> {
    plan: Arc<Plan<'a>>,
    /// The rows that are not yet covered.
    rest: Area,
}

impl<'a> Coverer<'a> {
    /// The window must be no larger than the grid.
    pub(super) fn new(plan: &Arc<Plan<'a>>) -> Self {
        Self { plan: Arc::clone(plan), rest: plan.bounds.clone() }
    }

    /// Reads twice as many rows each time, since the row that it looks for is usually the next.
    fn skip_clear_rows(&mut self) -> Option<usize> {
        let (grid, Area { rows, cols }) = (&self.plan.grid, &mut self.rest);
        let mut height = 1;
        while rows.start < rows.end && !grid.stopped() {
            let some =
                Area { rows: rows.start..rows.end.min(rows.start + height), cols: cols.clone() };
            let firsts = grid.fold_rows(
                &some,
                || None,
                |first, row, cells| {
                    *first = first.or_else(|| cells.extent().map(|_| row));
                },
            );
            if let Some(first) = firsts.into_iter().flatten().min() {
                return Some(first);
            }
            rows.start = some.rows.end;
            height *= 2;
        }
        None
    }
}

impl Iterator for Coverer<'_> {
    type Item = Vec<Placement>;

    fn next(&mut self) -> Option<Vec<Placement>> {
        let first = self.skip_clear_rows()?;
        let (grid, (height, width), Area { rows, cols }) =
            (&self.plan.grid, self.plan.size, &mut self.rest);
        rows.start = rows.end.min(first + height);
        let band = Area { rows: first..rows.start, cols: cols.clone() };
        let origin = cols.start / 8 * 8;
        let clear = || vec![0; (cols.end - origin).div_ceil(8)];
        let unions = grid.fold_rows(&band, clear, |union, _, cells| cells.add_to(union, origin));
        let union = unions.into_iter().reduce(|mut all, some| {
            all.iter_mut().zip(some).for_each(|(all, some)| *all |= some);
            all
        })?;
        let (mut windows, mut from) = (Vec::new(), 0);
        while let Some(start) = first_set(&union, from..cols.end - origin) {
            from = start + width;
            let (top, left) =
                (first.min(grid.rows() - height), (origin + start).min(grid.cols() - width));
            windows.push(Placement { height, width, top, left, set: 0 });
        }
        Some(windows)
    }
}

/// Counts the set cells of some windows of one band, in one pass over it.
pub(super) fn count_set(plan: &Plan<'_>, windows: &mut [Placement]) {
    let (Some(&Placement { height, width, top, left, .. }), Some(last)) =
        (windows.first(), windows.last())
    else {
        return;
    };
    let band = Area { rows: top..top + height, cols: left..last.left + width };
    let lefts: Vec<_> = windows.iter().map(|window| window.left).collect();
    let counts = plan.grid.fold_rows(
        &band,
        || vec![0; lefts.len()],
        |counts, _, cells| {
            dispatch!(plan.budget.level, _ => cells.count_in(&lefts, width, counts));
        },
    );
    for counts in counts {
        windows.iter_mut().zip(counts).for_each(|(window, count)| window.set += count);
    }
}
