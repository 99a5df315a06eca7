//! Grids of runs and of labels, and thin parts, for property tests.

use std::ops::Range;

use super::cells::Cells;
use crate::grid::testing::{pattern, views};
use crate::grid::{Bands, Bitmap, Grid, LabelRuns, Source};
use crate::support::random::Random;

/// The same cells as lent bits, as bits that must be read, and as runs.
pub(crate) fn forms(bitmap: &Bitmap) -> [Grid<'static>; 3] {
    let [lent, read] = views(bitmap);
    let mut bands = Bands::default();
    lent.read_bands(0..lent.rows(), usize::MAX, &mut bands);
    let runs = Cells::Runs(bands).in_place(&lent);
    [lent, read, runs]
}

/// A value for each cell. Those of 0 are clear.
#[derive(Clone)]
pub(crate) struct Painting {
    pub rows: usize,
    pub cols: usize,
    values: Vec<i64>,
}

impl Painting {
    /// Two patterns laid over each other. Two labels share a slot among the guesses.
    pub(crate) fn layered(random: &mut Random, rows: usize, cols: usize) -> Self {
        let layers = [(); 2].map(|()| pattern(random, rows, cols));
        let height = [1, 1, 3][random.below(3)];
        Self::from_fn(rows, cols, |row, col| {
            let is_set = |layer: &Bitmap| usize::from(layer.get(row / height, col));
            let [under, over] = layers.each_ref().map(is_set);
            [[0, 4100], [7, -244]][under][over]
        })
    }

    /// Diagonals, frames or scattered blots, each small beside its box.
    pub(crate) fn sparse(random: &mut Random, rows: usize, cols: usize) -> Self {
        let family = random.below(4);
        let thickness = 1 + random.below(9);
        let slope = 1 + random.below(3);
        let seed = random.next();
        Self::from_fn(rows, cols, |row, col| {
            let stripe = match family {
                0 => (slope * row + col) / thickness,
                1 => (row + slope * (cols - col)) / thickness,
                2 => row.min(col).min(rows - 1 - row).min(cols - 1 - col) / thickness,
                _ => Random::stream(seed, (row / thickness * cols + col / 11) as u64).below(300),
            };
            let is_hole = seed.is_multiple_of(2) && random.chance(0.01);
            if stripe % 40 < 2 && stripe < 200 && !is_hole { 1 + stripe as i64 % 40 } else { 0 }
        })
    }

    pub fn from_fn(rows: usize, cols: usize, mut value: impl FnMut(usize, usize) -> i64) -> Self {
        Self {
            rows,
            cols,
            values: (0..rows * cols).map(|at| value(at / cols, at % cols)).collect(),
        }
    }

    pub fn label(&self, row: usize, col: usize) -> Option<i64> {
        Some(self.values[row * self.cols + col]).filter(|&value| value != 0)
    }

    pub fn bitmap(&self) -> Bitmap {
        Bitmap::from_fn(self.rows, self.cols, |row, col| self.label(row, col).is_some())
    }

    pub fn grid(&self) -> Grid<'static> {
        Grid::new(self.rows, self.cols, Painted { painting: self.clone(), bitmap: self.bitmap() })
    }
}

struct Painted {
    painting: Painting,
    bitmap: Bitmap,
}

impl Source for Painted {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        self.bitmap.grid().source().fill(rows, bytes, out);
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        for row in rows {
            for col in 0..self.painting.cols {
                if let Some(label) = self.painting.label(row, col) {
                    out.push(col as u32, col as u32 + 1, label);
                }
            }
            out.end_row();
        }
        true
    }

    fn stopped(&self) -> bool {
        false
    }
}
