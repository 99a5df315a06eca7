//! The set cells of every window of one size, a slice of corners at a time.

use std::ops::Range;

use super::Volume;
use crate::{Error, Result};

/// The cells of one slice that windows may touch. Each takes 12 bytes.
const MAX_SWEPT_CELLS: usize = 1 << 27;

/// A window that slides from the front to the back.
#[derive(Clone)]
pub(super) struct WindowSums {
    volume: Volume,
    size: [usize; 3],
    /// The fronts, tops and lefts of the windows that are summed.
    pub(super) corners: [Range<usize>; 3],
    /// The slices that `counts` holds.
    counted: Range<usize>,
    /// For each row and column that a window touches, the set cells behind one another.
    counts: Vec<u32>,
}

impl WindowSums {
    /// For the windows in the volume that hold a set cell, or for all of them if `takes_empty`.
    pub(super) fn new(volume: &Volume, size: [usize; 3], takes_empty: bool) -> Result<Self> {
        let bounds = volume.bounds();
        let corners = [0, 1, 2].map(|axis| {
            let end = (volume.shape[axis] + 1).saturating_sub(size[axis]);
            match bounds.map(|bounds| (bounds.corner()[axis], bounds.size()[axis])) {
                _ if takes_empty => 0..end,
                Some((start, len)) => (start + 1).saturating_sub(size[axis])..end.min(start + len),
                None => 0..0,
            }
        });
        let is_empty = corners.iter().any(Range::is_empty);
        let corners = if is_empty { [0..0, 0..0, 0..0] } else { corners };
        let sums =
            Self { volume: volume.clone(), size, corners, counted: 0..0, counts: Vec::new() };
        if !is_empty && sums.touched(1).len() * sums.touched(2).len() > MAX_SWEPT_CELLS {
            return Err(Error::limit(format!(
                "--share in a volume is limited to slices of {MAX_SWEPT_CELLS} cells"
            )));
        }
        Ok(sums)
    }

    fn touched(&self, axis: usize) -> Range<usize> {
        self.corners[axis].start..self.corners[axis].end + self.size[axis] - 1
    }

    fn add_slice(&mut self, slice: usize, change: i32) {
        let (rows, cols) = (self.touched(1), self.touched(2));
        let Some(plane) = self.volume.plane(slice) else { return };
        plane.for_each_run(|row, run| {
            let start = (row - rows.start) * cols.len() + run.start - cols.start;
            for count in &mut self.counts[start..start + run.len()] {
                *count = count.wrapping_add_signed(change);
            }
        });
    }

    /// The sum for each top and left, in row-major order. Fronts must come in rising order.
    pub(super) fn at(&mut self, front: usize) -> Vec<u64> {
        let ([depth, height, width], cols) = (self.size, self.touched(2).len());
        self.counts.resize(self.touched(1).len() * cols, 0);
        let before = std::mem::replace(&mut self.counted, front..front + depth);
        (before.start..before.end.min(front)).for_each(|slice| self.add_slice(slice, -1));
        (before.end.max(front)..front + depth).for_each(|slice| self.add_slice(slice, 1));

        let mut sums = Vec::with_capacity(self.corners[1].len() * self.corners[2].len());
        let mut columns = vec![0u64; cols];
        let row = |index: usize| &self.counts[index * cols..][..cols];
        for bottom in 0..self.touched(1).len() {
            columns.iter_mut().zip(row(bottom)).for_each(|(sum, &count)| *sum += u64::from(count));
            let Some(top) = (bottom + 1).checked_sub(height) else { continue };
            let mut sum: u64 = columns[..width - 1].iter().sum();
            sums.extend(columns[width - 1..].iter().zip(&columns).map(|(entering, leaving)| {
                sum += entering;
                let whole = sum;
                sum -= leaving;
                whole
            }));
            columns.iter_mut().zip(row(top)).for_each(|(sum, &count)| *sum -= u64::from(count));
        }
        sums
    }
}
