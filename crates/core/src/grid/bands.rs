//! Rows as runs, with neighbouring rows that are alike kept once.

use std::ops::Range;

use super::{Area, Grid, SetRuns};

/// A row with a run for every so many bytes is sooner compared with the next than that is read as runs.
const BUSY_BYTES_A_RUN: usize = 64;

/// The rows `top..bottom`, which all have the same runs.
#[derive(Clone, Copy)]
pub(crate) struct Band<'a> {
    pub(crate) top: u32,
    pub(crate) bottom: u32,
    /// In order, and at least one.
    pub(crate) runs: &'a [[u32; 2]],
}

/// A band as it is stored. Its runs are those of [`Bands`] from the previous band's `end`.
#[derive(Clone, Copy)]
struct Stored {
    top: u32,
    bottom: u32,
    end: usize,
}

/// Bands from the top down. Rows that are in no band are clear.
#[derive(Clone, Default)]
pub(crate) struct Bands {
    bands: Vec<Stored>,
    runs: Vec<[u32; 2]>,
}

impl Bands {
    pub(crate) fn with_capacity(bands: usize, runs: usize) -> Self {
        Self { bands: Vec::with_capacity(bands), runs: Vec::with_capacity(runs) }
    }

    pub(crate) fn clear(&mut self) {
        self.bands.clear();
        self.runs.clear();
    }

    /// The runs of one band after another.
    pub(crate) fn runs(&self) -> &[[u32; 2]] {
        &self.runs
    }

    /// Adds a run to the unfinished band.
    #[inline]
    pub(crate) fn push(&mut self, start: u32, end: u32) {
        self.runs.push([start, end]);
    }

    /// Finishes a band. It becomes part of the band above if that has the same runs.
    #[inline]
    pub(crate) fn end_band(&mut self, top: u32, bottom: u32) {
        let above = self.bands.len().checked_sub(1).map(|last| self.get(last));
        let first = self.first_run(self.bands.len());
        if above.is_some_and(|above| above.bottom == top && *above.runs == self.runs[first..]) {
            self.runs.truncate(first);
            self.repeat(top, bottom);
        } else {
            self.end_distinct_band(top, bottom);
        }
    }

    /// Finishes a band that stays apart from the one above, as its labels may differ.
    #[inline]
    pub(crate) fn end_distinct_band(&mut self, top: u32, bottom: u32) {
        if self.runs.len() > self.first_run(self.bands.len()) {
            self.bands.push(Stored { top, bottom, end: self.runs.len() });
        }
    }

    /// Adds rows that are like the row above them, which may be clear.
    #[inline]
    pub(crate) fn repeat(&mut self, top: u32, bottom: u32) {
        if let Some(last) = self.bands.last_mut().filter(|last| last.bottom == top) {
            last.bottom = bottom;
        }
    }

    #[inline(always)]
    fn first_run(&self, band: usize) -> usize {
        band.checked_sub(1).map_or(0, |above| self.bands[above].end)
    }

    #[inline(always)]
    pub(crate) fn get(&self, band: usize) -> Band<'_> {
        let Stored { top, bottom, end } = self.bands[band];
        Band { top, bottom, runs: &self.runs[self.first_run(band)..end] }
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Band<'_>> {
        (0..self.bands.len()).map(|band| self.get(band))
    }

    /// The index of the first band that ends below `row`.
    #[inline]
    pub(crate) fn index_from(&self, row: usize) -> usize {
        self.bands.partition_point(|band| band.bottom as usize <= row)
    }

    /// The bands that have some of `rows`, cut to those.
    pub(crate) fn in_rows(&self, rows: Range<usize>) -> impl Iterator<Item = Band<'_>> {
        let cut = move |row: u32| (row as usize).min(rows.end).max(rows.start) as u32;
        (self.index_from(rows.start)..self.bands.len())
            .map(|band| self.get(band))
            .map(move |band| Band { top: cut(band.top), bottom: cut(band.bottom), ..band })
            .take_while(|band| band.top < band.bottom)
    }

    /// The runs of a row. They are found at once if `guess` is the index of its band.
    #[inline(always)]
    pub(crate) fn row(&self, row: usize, guess: usize) -> &[[u32; 2]] {
        let holds = |band: usize| {
            self.bands
                .get(band)
                .is_some_and(|at| (at.top as usize..at.bottom as usize).contains(&row))
        };
        let band = if holds(guess) { guess } else { self.index_from(row) };
        if holds(band) { self.get(band).runs } else { &[] }
    }

    /// The same for a row that is in or beside the band `guess`, which follows it.
    #[inline(always)]
    pub(crate) fn row_near(&self, row: usize, guess: &mut usize) -> &[[u32; 2]] {
        if let Some(band) = self.bands.get(*guess) {
            *guess += usize::from(row >= band.bottom as usize);
            *guess = guess.saturating_sub(usize::from(row < band.top as usize));
        }
        self.row(row, *guess)
    }

    /// What is left once some areas are cleared. They must be wholly set, and not overlap.
    pub(crate) fn without(&self, mut taken: Vec<Area>) -> Self {
        taken.sort_unstable_by_key(|area| area.rows.start);
        let mut below = taken.into_iter().peekable();
        let mut crossing: Vec<Area> = Vec::new();
        let mut left = Self::with_capacity(self.bands.len(), self.runs.len());
        for band in self.iter() {
            let mut top = band.top as usize;
            while top < band.bottom as usize {
                crossing.retain(|area| area.rows.end > top);
                crossing
                    .extend(std::iter::from_fn(|| below.next_if(|area| area.rows.start <= top)));
                crossing.sort_by_key(|area| area.cols.start);
                let changes = crossing.iter().map(|area| area.rows.end);
                let changes = changes.chain(below.peek().map(|area| area.rows.start));
                let bottom = changes.fold(band.bottom as usize, usize::min);
                left.push_without(band.runs, &crossing);
                left.end_band(top as u32, bottom as u32);
                top = bottom;
            }
        }
        left
    }

    /// Adds `runs` less the columns of `taken`, which are in order and each within one run.
    fn push_without(&mut self, runs: &[[u32; 2]], taken: &[Area]) {
        let mut taken = taken.iter().map(|area| &area.cols).peekable();
        for &[mut start, end] in runs {
            while let Some(gap) = taken.next_if(|gap| gap.start < end as usize) {
                if start < gap.start as u32 {
                    self.push(start, gap.start as u32);
                }
                start = gap.end as u32;
            }
            if start < end {
                self.push(start, end);
            }
        }
    }
}

impl Grid<'_> {
    /// Appends these rows to `out`, which must end above them. It returns early, with false, once
    /// `out` has more than `most_runs`.
    pub(crate) fn read_bands(&self, rows: Range<usize>, most_runs: usize, out: &mut Bands) -> bool {
        let (mut set, mut buffer) = (SetRuns::default(), Vec::new());
        let mut add = |row: usize, runs: Option<&[[u32; 2]]>| {
            let (top, bottom) = (row as u32, row as u32 + 1);
            match runs {
                Some(runs) => {
                    out.runs.extend_from_slice(runs);
                    out.end_band(top, bottom);
                }
                None => out.repeat(top, bottom),
            }
            out.runs.len() <= most_runs
        };
        let height = self.slab_rows();
        rows.clone().step_by(height).all(|top| {
            let some = top..rows.end.min(top + height);
            set.clear();
            if self.source().set_runs(some.clone(), &mut set) {
                return some.enumerate().all(|(index, row)| add(row, Some(set.row(index))));
            }
            let slab = self.slab(some.clone(), 0..self.row_bytes(), &mut buffer);
            some.enumerate().all(|(index, row)| {
                let is_busy = index > 0 && set.len() * BUSY_BYTES_A_RUN >= self.row_bytes();
                if is_busy && slab.row(index) == slab.row(index - 1) {
                    return add(row, None);
                }
                set.clear();
                set.push_packed(slab.row(index), self.cols());
                add(row, Some(set.row(0)))
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::testing::{edgy_length, pattern, views};
    use crate::grid::{Bitmap, paint};
    use crate::support::random::Random;

    fn painted(bands: &Bands, rows: usize, cols: usize) -> Bitmap {
        let is_in = |col| move |&[start, end]: &[u32; 2]| (start..end).contains(&(col as u32));
        Bitmap::from_fn(rows, cols, |row, col| bands.row(row, row).iter().any(is_in(col)))
    }

    #[test]
    fn bands_have_the_cells_of_their_grid_and_each_run_of_equal_rows_once() {
        let mut random = Random::new(36);
        for case in 0..200 {
            let (rows, cols) = (1 + random.below(30), edgy_length(&mut random, 64, 150));
            let (coarse, height) = (pattern(&mut random, rows, cols), 1 + random.below(4));
            let mut bitmap = Bitmap::from_fn(rows, cols, |row, col| coarse.get(row / height, col));
            let mut bands = Bands::default();
            assert!(views(&bitmap)[case % 2].read_bands(0..rows, usize::MAX, &mut bands));
            assert_eq!(painted(&bands, rows, cols), bitmap, "case {case}");
            assert!(bands.iter().len() <= rows.div_ceil(height), "case {case}");

            let inner = |band: Band<'_>| {
                let top = band.top as usize + random.below((band.bottom - band.top) as usize);
                let [start, end] = band.runs[random.below(band.runs.len())].map(|col| col as usize);
                let left = start + random.below(end - start);
                Area { rows: top..top + 1, cols: left..left + 1 + random.below(end - left) }
            };
            let taken: Vec<_> = bands.iter().map(inner).collect();
            for area in &taken {
                paint(bitmap.row_mut(area.rows.start), area.cols.clone(), false);
            }
            assert_eq!(painted(&bands.without(taken), rows, cols), bitmap, "case {case}");
        }
    }
}
