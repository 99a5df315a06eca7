//! The answers that follow from a pattern. Each method returns `None` for patterns that do not
//! determine its answer.

use std::ops::Range;

use gridmill_core::solve::square::Square;

use super::recipe::{Pattern, Recipe};

/// Below this, rounding lets a circle at the grid's edge tie with those among a lattice's holes.
const LEAST_CIRCLE_PERIOD: usize = 16;

impl Recipe {
    pub(in crate::generate) fn largest_square(&self) -> Option<Square> {
        let Self { rows, cols, period, .. } = *self;
        let in_corner = |side: usize| Square::new(side.min(rows).min(cols), 0, 0);
        match self.pattern {
            Pattern::Planted => Some(self.planted()),
            Pattern::Full => Some(in_corner(usize::MAX)),
            Pattern::Lattice | Pattern::Stripes => Some(in_corner(period - 1)),
            // A square of side s crosses 2s - 1 diagonals.
            Pattern::Walls => Some(in_corner(period / 2)),
            Pattern::Triangle => {
                let side = |top: usize| self.triangle_width(top).min(rows - top);
                let top = (0..rows).rev().max_by_key(|&top| side(top))?;
                Some(Square::new(side(top), top, 0))
            }
            Pattern::Disc => self.square_in_disc(),
            _ => None,
        }
    }

    /// A disc is convex, so a square fits if its first and last rows do.
    fn square_in_disc(&self) -> Option<Square> {
        let at = |side: usize, top: usize| {
            let cols = [top, top + side - 1]
                .map(|row| self.disc_cols(row))
                .into_iter()
                .min_by_key(Range::len)?;
            (cols.len() >= side).then_some(Square::new(side, top, cols.start))
        };
        let side = (1..=self.rows.min(self.cols))
            .rfind(|&side| at(side, (self.rows - side) / 2).is_some())?;
        (0..=self.rows - side).find_map(|top| at(side, top))
    }

    /// The rows and columns of the largest rectangle.
    pub(in crate::generate) fn largest_rectangle(&self) -> Option<(Range<usize>, Range<usize>)> {
        let Self { rows, cols, period, .. } = *self;
        let area = |(rows, cols): &(Range<usize>, Range<usize>)| rows.len() * cols.len();
        // `max_by_key` takes the last of equals, so the candidate that wins a tie comes last.
        match self.pattern {
            Pattern::Full => Some((0..rows, 0..cols)),
            Pattern::Stripes => Some((0..rows.min(period - 1), 0..cols)),
            // The rectangle passes between two rows of holes, or between two columns.
            Pattern::Lattice => {
                let (tall, wide) = (0..cols.min(period - 1), 0..rows.min(period - 1));
                [(0..rows, tall), (wide, 0..cols)].into_iter().max_by_key(area)
            }
            Pattern::Triangle => {
                (0..rows).rev().map(|top| (top..rows, 0..self.triangle_width(top))).max_by_key(area)
            }
            Pattern::Disc => {
                let centred = |top: usize| (top..rows - top, self.disc_cols(top));
                (0..rows.div_ceil(2)).rev().map(centred).max_by_key(area)
            }
            _ => None,
        }
    }

    /// The squared radius of the largest circle, and the row of its centre, which is its column too.
    pub(in crate::generate) fn largest_circle(&self) -> Option<(u64, usize)> {
        let Self { rows, cols, period, .. } = *self;
        let in_corner = |side: usize| {
            let radius = side.min(rows).min(cols).div_ceil(2);
            ((radius as u64).pow(2), radius - 1)
        };
        match self.pattern {
            Pattern::Full => Some(in_corner(usize::MAX)),
            Pattern::Stripes => Some(in_corner(period - 1)),
            // The circle lies amid the first four holes, if the far edges leave it room.
            Pattern::Lattice if period >= LEAST_CIRCLE_PERIOD && rows.min(cols) >= 3 * period => {
                Some((2 * (period as u64 / 2).pow(2), period - 1 + period / 2))
            }
            _ => None,
        }
    }

    /// The one place for a window as large as the planted square.
    pub(in crate::generate) fn only_place(&self) -> Option<Square> {
        (self.pattern == Pattern::Planted).then(|| self.planted())
    }

    pub(in crate::generate) fn set_cells(&self) -> Option<u64> {
        let Self { rows, cols, period, .. } = *self;
        let cells = match self.pattern {
            Pattern::Full => rows * cols,
            Pattern::Stripes => (rows - rows / period) * cols,
            Pattern::Lattice => rows * cols - (rows / period) * (cols / period),
            Pattern::Triangle => (0..rows).map(|row| self.triangle_width(row)).sum(),
            Pattern::Disc => (0..rows).map(|row| self.disc_cols(row).len()).sum(),
            _ => return None,
        };
        Some(cells as u64)
    }
}
