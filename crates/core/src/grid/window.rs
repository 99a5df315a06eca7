//! A rectangle of a grid, as a grid of its own.

use std::ops::Range;
use std::sync::Arc;

use super::set_runs::runs_within;
use super::{Grid, LabelRuns, SetRuns, Slab, Source};

struct Window<'a> {
    whole: Grid<'a>,
    top: usize,
    left: usize,
    right: usize,
}

impl<'a> Grid<'a> {
    /// These rows and columns, cut to the grid. Nothing is copied, and positions in the result
    /// count from its own corner.
    ///
    /// ```
    /// # use gridmill_core as gridmill;
    /// use gridmill::grid::Bitmap;
    ///
    /// let bitmap = Bitmap::from_fn(10, 20, |row, col| row >= 5 && col >= 11);
    /// let window = bitmap.grid().window(3..8, 9..99);
    /// assert_eq!((window.rows(), window.cols(), window.count_set()), (5, 11, 27));
    /// let square = gridmill::square::largest(&window).unwrap();
    /// assert_eq!((square.side, square.top, square.left), (3, 2, 2));
    /// ```
    pub fn window(&self, rows: Range<usize>, cols: Range<usize>) -> Self {
        let cut = |range: Range<usize>, length: usize| {
            let end = range.end.min(length);
            range.start.min(end)..end
        };
        let rows = cut(rows, self.rows);
        let cols = cut(cols, self.cols);
        let from = |whole: Self, top: usize, cols: &Range<usize>| -> Arc<dyn Source + 'a> {
            Arc::new(Window { whole, top, left: cols.start, right: cols.end })
        };
        Self {
            rows: rows.len(),
            cols: cols.len(),
            source: from(self.clone(), rows.start, &cols),
            columns: self.stored_columns().map(|columns| from(columns, cols.start, &rows)),
            layers: None,
            stop: self.stop.clone(),
        }
    }
}

impl Window<'_> {
    fn rows_of_whole(&self, rows: Range<usize>) -> Range<usize> {
        self.top + rows.start..self.top + rows.end
    }
}

impl Source for Window<'_> {
    fn lend(&self, rows: Range<usize>, bytes: Range<usize>) -> Option<Slab<'_>> {
        if !self.left.is_multiple_of(8) {
            return None;
        }
        let skipped = self.left / 8;
        let bytes = skipped + bytes.start..skipped + bytes.end;
        self.whole.source.lend(self.rows_of_whole(rows), bytes)
    }

    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        if bytes.is_empty() {
            return;
        }
        let (skipped, shift) = (self.left / 8, self.left % 8);
        // Each byte is made of two stored ones, except at the right edge of the whole grid.
        let stored = skipped + bytes.start..self.whole.row_bytes().min(skipped + bytes.end + 1);
        let mut buffer = Vec::new();
        let slab = self.whole.slab(self.rows_of_whole(rows), stored, &mut buffer);
        for (row, out) in slab.iter().zip(out.chunks_mut(bytes.len())) {
            let join = |high: u8, low: u8| (u16::from_be_bytes([high, low]) << shift >> 8) as u8;
            for (byte, pair) in out.iter_mut().zip(row.windows(2)) {
                *byte = join(pair[0], pair[1]);
            }
            if row.len() == out.len() {
                out[row.len() - 1] = join(row[row.len() - 1], 0);
            }
        }
    }

    fn set_runs(&self, rows: Range<usize>, out: &mut SetRuns) -> bool {
        let mut all = SetRuns::default();
        if !self.whole.source.set_runs(self.rows_of_whole(rows.clone()), &mut all) {
            return false;
        }
        let left = self.left as u32;
        for index in 0..rows.len() {
            for [start, end] in runs_within(all.row(index), left..self.right as u32) {
                out.push(start - left, end - left);
            }
            out.end_row();
        }
        true
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        let mut all = LabelRuns::default();
        if !self.whole.source.label_runs(self.rows_of_whole(rows.clone()), &mut all) {
            return false;
        }
        let left = self.left as u32;
        for index in 0..rows.len() {
            for run in all.row_within(index, left..self.right as u32) {
                out.push(run.start - left, run.end - left, run.label);
            }
            out.end_row();
        }
        true
    }

    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        self.whole.source.rows_per_fill(row_bytes)
    }

    fn stopped(&self) -> bool {
        self.whole.stopped()
    }
}

#[cfg(test)]
mod tests {
    use crate::grid::{Bitmap, testing};
    use crate::support::random::Random;

    #[test]
    fn a_window_has_the_cells_that_it_covers() {
        let mut random = Random::stream(11, 0);
        for _ in 0..200 {
            let (rows, cols) = (1 + random.below(20), 1 + random.below(70));
            let bitmap = Bitmap::from_fn(rows, cols, |_, _| random.chance(0.5));
            let (top, left) = (random.below(rows), random.below(cols) * random.below(2));
            let (bottom, right) = (top + 1 + random.below(rows), left + 1 + random.below(cols));
            let (height, width) = (bottom.min(rows) - top, right.min(cols) - left);
            let expected =
                Bitmap::from_fn(height, width, |row, col| bitmap.get(top + row, left + col));
            let [lent, read] = testing::views(&bitmap);
            for grid in [lent, read, testing::by_columns(&bitmap)] {
                let window = grid.window(top..bottom, left..right);
                assert_eq!(Bitmap::from(&window), expected);
                assert_eq!(window.count_set(), expected.grid().count_set());
                assert_eq!(window.get(height - 1, width - 1), expected.get(height - 1, width - 1));
                let cells = window.to_bools();
                assert_eq!(Bitmap::from_fn(height, width, |y, x| cells[y * width + x]), expected);
            }
        }
    }
}
