//! Small circles, by asking of 64 centres at a time whether a disc just larger than the best fits.
//!
//! This serves noise, lattices and narrow corridors, where nearly every row comes close to the
//! best and so none can be skipped. A row costs a few passes over its words for each cell of radius.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::dispatch;

use super::found::Circle;
use super::thresholds::Thresholds;
use crate::grid::Grid;
use crate::grid::words::{WordRows, all_clear, straddle};
use crate::support::parallel::in_order;

/// The grid holds a circle past the radius that erosion looks for.
pub(super) struct TooLarge;

pub(super) fn largest(grid: &Grid<'_>, thresholds: Thresholds) -> Result<Option<Circle>, TooLarge> {
    let Thresholds { level, most_eroded, stripe_rows, .. } = thresholds;
    let too_large = (most_eroded as u64 + 1).pow(2);
    let record = AtomicU64::new(0);
    let stripes = grid.rows().div_ceil(stripe_rows);
    let workers = in_order(stripes, Eroder::default, |eroder, index| {
        if record.load(Relaxed) >= too_large || grid.stopped() {
            return false;
        }
        let centres = index * stripe_rows..grid.rows().min((index + 1) * stripe_rows);
        let rows =
            centres.start.saturating_sub(most_eroded)..grid.rows().min(centres.end + most_eroded);
        dispatch!(level, _ => {
            eroder.cells.load(grid, rows, 0..grid.cols().div_ceil(64));
            eroder.search(centres, &record, too_large);
        });
        true
    });
    if record.into_inner() >= too_large {
        return Err(TooLarge);
    }
    Ok(workers.iter().filter_map(|eroder| eroder.best).max_by_key(Circle::rank))
}

/// One worker. It meets its rows from the top down, so only a larger circle replaces its best.
#[derive(Default)]
struct Eroder {
    cells: WordRows,
    best: Option<Circle>,
    /// For each distance from the centre's row, how far the wanted disc reaches to either side.
    half_widths: Vec<usize>,
    /// The centres that still stand, padded like a row.
    centres: Vec<u64>,
    spare: Vec<u64>,
}

impl Eroder {
    /// `record` is the greatest squared radius that any worker has found.
    #[inline(always)]
    fn search(&mut self, rows: Range<usize>, record: &AtomicU64, too_large: u64) {
        let mut disc = 0;
        let mut row = rows.start;
        while row < rows.end {
            // Another worker's circle may lie lower down, so to equal it is enough.
            let to_beat = self.best.map_or(0, |best| best.squared);
            let recorded = record.load(Relaxed);
            if recorded >= too_large {
                return;
            }
            let wanted = recorded.max(to_beat + 1);
            if wanted != disc {
                disc = wanted;
                let inside = disc as usize - 1;
                self.half_widths.clear();
                self.half_widths.extend((0..=inside.isqrt()).map(|dy| (inside - dy * dy).isqrt()));
            }
            match self.first_centre(row) {
                Some(col) => {
                    let squared = self.squared_distance(row, col);
                    self.best = Some(Circle { squared, row, col });
                    record.fetch_max(squared, Relaxed);
                }
                None => row += 1,
            }
        }
    }

    /// The first column of a row on which the disc fits.
    ///
    /// Rows join from the middle outwards, and each is then narrowed by all that remains of its
    /// half width, so that the narrowing is shared.
    #[inline(always)]
    fn first_centre(&mut self, row: usize) -> Option<usize> {
        let reach = self.half_widths.len() - 1;
        if row < self.cells.rows().start + reach || row + reach >= self.cells.rows().end {
            return None;
        }
        self.centres.clear();
        self.centres.extend_from_slice(self.cells.padded(row));
        self.spare.resize(self.centres.len(), 0);
        for (dy, &half_width) in self.half_widths.iter().enumerate() {
            let pairs = self.cells.padded(row - dy).iter().zip(self.cells.padded(row + dy));
            for (centres, (above, below)) in self.centres.iter_mut().zip(pairs) {
                *centres &= above & below;
            }
            if all_clear(&self.centres) {
                return None;
            }
            for _ in self.half_widths.get(dy + 1).copied().unwrap_or(0)..half_width {
                narrow(&self.centres, &mut self.spare);
                std::mem::swap(&mut self.centres, &mut self.spare);
            }
        }
        let index = self.centres.iter().position(|&word| word != 0)?;
        Some(64 * (index - 1) + self.centres[index].leading_zeros() as usize)
    }

    /// Exact if the nearest clear cell is within the rows held and 63 columns, and else too large.
    #[inline(always)]
    fn squared_distance(&self, row: usize, col: usize) -> u64 {
        let across = |row: usize| {
            if !self.cells.rows().contains(&row) {
                return 0;
            }
            let words = self.cells.padded(row);
            let from = |at: usize| straddle(words[at / 64], words[at / 64 + 1], at % 64);
            u64::from(from(col + 64).leading_ones().min(from(col + 1).trailing_ones()))
        };
        let mut nearest = u64::MAX;
        let mut dy = 0;
        while (dy as u64).pow(2) < nearest {
            let dx = across(row.wrapping_sub(dy)).min(across(row + dy));
            nearest = nearest.min(dx * dx + (dy as u64).pow(2));
            dy += 1;
        }
        nearest
    }
}

/// Keeps the cells of a padded row whose neighbours on both sides are set.
#[inline(always)]
fn narrow(row: &[u64], out: &mut [u64]) {
    let neighbours = row.iter().zip(&row[2..]);
    for ((out, &word), (&left, &right)) in out[1..].iter_mut().zip(&row[1..]).zip(neighbours) {
        *out = word & straddle(word, right, 1) & straddle(left, word, 63);
    }
}
