//! A grid with some rectangles cleared, for taking answers one after another.

use std::ops::Range;

use super::{Grid, Slab, Source, paint};

/// A rectangle of cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub(crate) rows: Range<usize>,
    pub(crate) cols: Range<usize>,
}

fn overlap(first: &Range<usize>, second: &Range<usize>) -> Range<usize> {
    first.start.max(second.start)..first.end.min(second.end)
}

struct Without<'a> {
    grid: &'a Grid<'a>,
    areas: &'a [Area],
}

impl Grid<'_> {
    pub(crate) fn without<'b>(&'b self, areas: &'b [Area]) -> Grid<'b> {
        if areas.is_empty() {
            return self.clone();
        }
        Grid::new(self.rows(), self.cols(), Without { grid: self, areas })
    }
}

impl Source for Without<'_> {
    fn lend(&self, rows: Range<usize>, bytes: Range<usize>) -> Option<Slab<'_>> {
        let untouched = self.areas.iter().all(|area| overlap(&area.rows, &rows).is_empty());
        untouched.then(|| self.grid.source().lend(rows, bytes))?
    }

    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        self.grid.source().fill(rows.clone(), bytes.clone(), out);
        let window = 8 * bytes.start..8 * bytes.end;
        for area in self.areas {
            let cols = overlap(&area.cols, &window);
            for row in overlap(&area.rows, &rows).take_while(|_| !cols.is_empty()) {
                paint(
                    &mut out[(row - rows.start) * bytes.len()..],
                    cols.start - window.start..cols.end - window.start,
                    false,
                );
            }
        }
    }

    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        self.grid.source().rows_per_fill(row_bytes)
    }

    fn stopped(&self) -> bool {
        self.grid.stopped()
    }
}
