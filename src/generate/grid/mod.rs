//! Grids of known patterns, made row by row as they are asked for.

mod known;
mod recipe;
mod terrain;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use recipe::{Pattern, Recipe};
pub(super) use terrain::Labels;

use gridmill_core::grid::{Grid, Source, paint};
use gridmill_core::solve::square::Square;
use gridmill_core::support::random::Random;
use terrain::Land;

/// Densities are rounded to this many binary places.
const DENSITY_BITS: u32 = 20;

/// The part of a row that is being filled.
struct RowPart<'a> {
    bytes: &'a mut [u8],
    cols: Range<usize>,
}

impl RowPart<'_> {
    fn paint(&mut self, cols: Range<usize>, set: bool) {
        let clip = |col: usize| col.clamp(self.cols.start, self.cols.end) - self.cols.start;
        paint(self.bytes, clip(cols.start)..clip(cols.end), set);
    }

    /// Clears the columns that are `phase` past a multiple of `period`.
    fn punch(&mut self, phase: usize, period: usize) {
        let first = self.cols.start + (phase + period - self.cols.start % period) % period;
        (first..self.cols.end).step_by(period).for_each(|col| self.paint(col..col + 1, false));
    }
}

impl Recipe {
    pub(crate) fn grid(self) -> Grid<'static> {
        match self.pattern {
            Pattern::Land => Grid::new(self.rows, self.cols, Land::new(&self)),
            Pattern::Labels => Grid::new(self.rows, self.cols, Labels::new(&self)),
            _ => Grid::new(self.rows, self.cols, self),
        }
    }

    /// The square of `Pattern::Planted`.
    fn planted(&self) -> Square {
        let (side, mut random) = (self.side, Random::stream(self.seed, u64::MAX));
        Square::new(side, random.below(self.rows - side + 1), random.below(self.cols - side + 1))
    }

    fn triangle_width(&self, row: usize) -> usize {
        row * self.cols / self.rows + 1
    }

    fn disc_cols(&self, row: usize) -> Range<usize> {
        // Distances are doubled, so that the centres of cells are whole numbers.
        let reach =
            (self.rows.min(self.cols).pow(2)).checked_sub((2 * row + 1).abs_diff(self.rows).pow(2));
        let start = reach.map_or(self.cols, |reach| self.cols.saturating_sub(reach.isqrt()) / 2);
        start..(self.cols - start).max(start)
    }

    /// Sets each cell with probability `density`. Each word of 64 cells has a random stream of its
    /// own, so any part of the grid can be made alone.
    fn scatter(&self, row: usize, density: f64, part: &mut RowPart<'_>) {
        let fraction = (density * f64::from(1u32 << DENSITY_BITS)).round() as u32;
        let (first, mut done) = (part.cols.start / 8, 0);
        while done < part.bytes.len() {
            let (word, skip) = ((first + done) / 8, (first + done) % 8);
            let mut random = Random::stream(self.seed, (row as u64) << 32 | word as u64);
            // One random word for each bit of the density, lowest first: AND for a 0 halves the
            // chance of a set cell, and OR for a 1 halves that of a clear one.
            let halve = |cells: u64, place: u32| {
                if fraction >> place & 1 == 1 {
                    cells | random.next()
                } else {
                    cells & random.next()
                }
            };
            let certain = if fraction >> DENSITY_BITS == 1 { u64::MAX } else { 0 };
            let cells =
                (fraction.trailing_zeros()..DENSITY_BITS).fold(certain, halve).to_be_bytes();
            let count = (8 - skip).min(part.bytes.len() - done);
            part.bytes[done..done + count].copy_from_slice(&cells[skip..skip + count]);
            done += count;
        }
    }

    /// Each tile of the period has one disc, which reaches no further than the next tile.
    fn blobs(&self, row: usize, part: &mut RowPart<'_>) {
        let period = self.period;
        let near =
            |cells: Range<usize>| (cells.start / period).saturating_sub(1)..cells.end / period + 2;
        for (down, across) in near(row..row)
            .flat_map(|down| near(part.cols.clone()).map(move |across| (down, across)))
            .collect::<Vec<_>>()
        {
            let mut random = Random::stream(self.seed, (down as u64) << 32 | across as u64);
            let [y, x] = [down, across].map(|tile| tile * period + random.below(period));
            let radius = period / 5 + random.below(period / 2);
            if let Some(half) = radius.pow(2).checked_sub(row.abs_diff(y).pow(2)).map(usize::isqrt)
            {
                part.paint(x.saturating_sub(half)..x + half + 1, true);
            }
        }
    }

    fn draw(&self, row: usize, part: &mut RowPart<'_>) {
        let period = self.period;
        let ends_period = |period: usize| row % period == period - 1;
        let starts_clear =
            matches!(self.pattern, Pattern::Disc | Pattern::Triangle | Pattern::Blobs);
        part.bytes.fill(if starts_clear { 0 } else { 0xff });
        match self.pattern {
            Pattern::Random => self.scatter(row, self.density, part),
            Pattern::Thinning => {
                let holes =
                    (1.0 - self.density) / (1.0 + 100.0 * row as f64 / self.rows as f64).powi(2);
                self.scatter(row, 1.0 - holes, part);
            }
            Pattern::Planted => {
                // Any other square this large holds one of these holes, or part of the clear frame.
                let Square { side, top, left, .. } = self.planted();
                self.scatter(row, self.density, part);
                if ends_period(side) {
                    part.punch(side - 1, side);
                }
                if (top.saturating_sub(1)..=top + side).contains(&row) {
                    part.paint(left.saturating_sub(1)..left + side + 1, false);
                    part.paint(left..left + side, (top..top + side).contains(&row));
                }
            }
            Pattern::Lattice if ends_period(period) => part.punch(period - 1, period),
            Pattern::Stripes if ends_period(period) => part.bytes.fill(0),
            Pattern::Full | Pattern::Lattice | Pattern::Stripes => {}
            Pattern::Walls => part.punch(period - 1 - row % period, period),
            Pattern::Disc => part.paint(self.disc_cols(row), true),
            Pattern::Triangle => part.paint(0..self.triangle_width(row), true),
            Pattern::Blobs => self.blobs(row, part),
            Pattern::Land | Pattern::Labels => unreachable!("terrain is a source of its own"),
        }
    }
}

impl Source for Recipe {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        for (row, out) in rows.zip(out.chunks_mut(bytes.len().max(1))) {
            self.draw(row, &mut RowPart { bytes: out, cols: 8 * bytes.start..8 * bytes.end });
        }
    }

    fn stopped(&self) -> bool {
        false
    }
}
