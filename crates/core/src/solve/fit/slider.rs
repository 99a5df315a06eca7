//! One footprint sliding down one span of lefts.

use std::ops::Range;

use fearless_simd::dispatch;

use super::plan::{Footprint, Plan};
use super::solid::Solid;
use super::sums::Sums;
use crate::grid::Grid;
use crate::grid::words::{WordRows, batch_rows};

enum Kernel {
    Solid(Solid),
    ShortSums(Sums<i32>),
    LongSums(Sums<i64>),
}

/// Reads rows from the top down, a batch at a time.
struct RowReader {
    unread: Range<usize>,
    words: Range<usize>,
    cells: WordRows,
}

impl RowReader {
    /// The next row, unless the grid has stopped.
    #[inline(always)]
    fn next(&mut self, grid: &Grid<'_>) -> Option<&[u64]> {
        let row = self.unread.start;
        if row >= self.cells.rows().end {
            if grid.stopped() {
                return None;
            }
            let end = self.unread.end.min(row + batch_rows(grid, &self.words));
            self.cells.load(grid, row..end, self.words.clone());
        }
        self.unread.start += 1;
        Some(self.cells.row(row))
    }
}

pub(super) struct Slider {
    footprint: Footprint,
    tops: Range<usize>,
    entering: RowReader,
    /// Sums read each row again as it leaves the window, and so hold none.
    leaving: RowReader,
    kernel: Kernel,
    /// The lefts of the span that the stride and the grid's edge allow, from its first word.
    allowed: Vec<u64>,
    /// The places of the current row, if `count` is not 0.
    found: Vec<u64>,
    count: u64,
}

impl Slider {
    /// Nothing if the footprint passes the grid's edge at all these tops and lefts.
    pub(super) fn new(
        plan: &Plan<'_>,
        footprint: Footprint,
        tops: Range<usize>,
        lefts: Range<usize>,
    ) -> Option<Self> {
        let Footprint { height, width, .. } = footprint;
        let tops = tops.start..tops.end.min(plan.grid.rows() - height + 1);
        let lefts = lefts.start..lefts.end.min(plan.grid.cols() - width + 1);
        if tops.is_empty() || lefts.is_empty() {
            return None;
        }
        let allowed = multiples(lefts.clone(), plan.stride.1);
        // Kernels look a whole word past the last word that a window reaches.
        let words = lefts.start / 64..lefts.end.div_ceil(64) + width / 64 + 1;
        let kernel = if footprint.is_solid() && height * words.len() <= plan.budget.held_words {
            Kernel::Solid(Solid::new(footprint, words.len()))
        } else if footprint.cells() <= plan.budget.short_sums {
            Kernel::ShortSums(Sums::new(footprint, allowed.len(), words.len()))
        } else {
            Kernel::LongSums(Sums::new(footprint, allowed.len(), words.len()))
        };
        let reader = || RowReader {
            unread: tops.start..tops.end + height - 1,
            words: words.clone(),
            cells: WordRows::default(),
        };
        let found = vec![0; allowed.len()];
        let (entering, leaving) = (reader(), reader());
        Some(Self { footprint, tops, entering, leaving, kernel, allowed, found, count: 0 })
    }

    /// Moves down to `top` and finds its places. False past the last top, or if the grid stopped.
    pub(super) fn slide_to(&mut self, plan: &Plan<'_>, top: usize) -> bool {
        self.count = 0;
        top < self.tops.end
            && dispatch!(plan.budget.level, _ => self.slide(&plan.grid, top)).is_some()
    }

    #[inline(always)]
    fn slide(&mut self, grid: &Grid<'_>, top: usize) -> Option<()> {
        let height = self.footprint.height;
        for row in self.entering.unread.start..top + height {
            let entering = self.entering.next(grid)?;
            let is_full = row >= self.tops.start + height;
            let needs_leaving = is_full && !matches!(self.kernel, Kernel::Solid(_));
            let leaving = if needs_leaving { Some(self.leaving.next(grid)?) } else { None };
            match &mut self.kernel {
                Kernel::Solid(solid) => solid.push(entering),
                Kernel::ShortSums(sums) => sums.push(entering, leaving),
                Kernel::LongSums(sums) => sums.push(entering, leaving),
            }
        }
        let fits = match &mut self.kernel {
            Kernel::Solid(solid) => solid.fits(),
            Kernel::ShortSums(sums) => sums.fits(),
            Kernel::LongSums(sums) => sums.fits(),
        };
        let mut count = 0;
        for ((found, fits), allowed) in self.found.iter_mut().zip(fits).zip(&self.allowed) {
            *found = fits & allowed;
            count += u64::from(found.count_ones());
        }
        self.count = count;
        Some(())
    }

    /// The places of the current row, or no words if it has none.
    pub(super) fn found(&self) -> &[u64] {
        if self.count == 0 { &[] } else { &self.found }
    }

    pub(super) fn count(&self) -> u64 {
        self.count
    }

    /// The number of set cells at a place of the current row, counted from the span's first word.
    pub(super) fn set(&self, left: usize) -> u64 {
        match &self.kernel {
            Kernel::Solid(_) => self.footprint.cells(),
            Kernel::ShortSums(sums) => sums.at(left),
            Kernel::LongSums(sums) => sums.at(left),
        }
    }
}

/// The words that `lefts` touches, with those of them set that are multiples of `stride`.
fn multiples(lefts: Range<usize>, stride: usize) -> Vec<u64> {
    let from_first = (0..64).step_by(stride).fold(0, |word, bit| word | 1_u64 << 63 >> bit);
    let word = |index: usize| {
        let first = lefts.start.max(64 * index).next_multiple_of(stride) - 64 * index;
        let past_end = (64 * (index + 1)).saturating_sub(lefts.end);
        if first < 64 { from_first >> first & u64::MAX << past_end } else { 0 }
    };
    (lefts.start / 64..lefts.end.div_ceil(64)).map(word).collect()
}
