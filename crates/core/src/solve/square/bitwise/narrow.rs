//! The search in grids whose rows are too short to fill a vector.
//!
//! A sheet of rows is taken as one long string of bits and eroded, first down and then across, so
//! that only the top-left cells of all-set rectangles are left. A shift carries bits in from the
//! next row, or from padding, but only into cells too near their row's end to start a rectangle,
//! and `starts` masks those out.

use std::ops::Range;

use fearless_simd::dispatch;

use super::runs::doubling_steps;
use crate::grid::{Grid, paint};
use crate::support::simd::Level;

/// Two of these and the rows that they come from fit the first-level cache.
const SHEET_BYTES: usize = 8 << 10;
/// Asked of the grid at a time. Little of it is wasted when a place is found early.
const SLAB_BYTES: usize = 128 << 10;

#[derive(Default)]
pub(super) struct Narrow {
    slab: Vec<u8>,
    eroder: Eroder,
}

#[derive(Default)]
struct Eroder {
    front: Vec<u64>,
    back: Vec<u64>,
    /// The cells at which a rectangle fits before its row ends, for `starts_width`.
    starts: Vec<u64>,
    starts_width: usize,
}

impl Narrow {
    pub(super) fn find(
        &mut self,
        grid: &Grid<'_>,
        level: Level,
        (height, width): (usize, usize),
        tops: Range<usize>,
    ) -> Option<(usize, usize)> {
        let stride = grid.row_bytes();
        let sheet_tops = (SHEET_BYTES / stride).max(4 * height).min(tops.len().max(1));
        let slab_tops = (SLAB_BYTES / stride).next_multiple_of(sheet_tops);
        self.eroder.prepare(grid, width, sheet_tops, height);
        tops.clone().step_by(slab_tops).find_map(|first| {
            let end = tops.end.min(first + slab_tops);
            let slab = grid.gapless_slab(first..end + height - 1, 0..stride, &mut self.slab);
            (0..end - first).step_by(sheet_tops).find_map(|top| {
                let bytes = &slab.data()
                    [top * stride..((end - first).min(top + sheet_tops) + height - 1) * stride];
                let bit =
                    dispatch!(level, _ => self.eroder.first_bit(bytes, stride, height, width))?;
                Some((first + top + bit / (8 * stride), bit % (8 * stride)))
            })
        })
    }
}

impl Eroder {
    fn prepare(&mut self, grid: &Grid<'_>, width: usize, tops: usize, height: usize) {
        let stride = grid.row_bytes();
        let words = ((tops + height) * stride).div_ceil(8) + width.div_ceil(64) + 2;
        if self.front.len() < words {
            self.front.resize(words, 0);
            self.back.resize(words, 0);
        }
        if self.starts_width != width || self.starts.len() < words {
            let mut row = vec![0; stride];
            paint(&mut row, 0..grid.cols() + 1 - width, true);
            // Eight rows end on a word.
            let period: Vec<_> =
                row.repeat(8).as_chunks().0.iter().map(|&word| u64::from_be_bytes(word)).collect();
            self.starts = period.repeat(words.div_ceil(stride));
            self.starts_width = width;
        }
    }

    #[inline(always)]
    fn first_bit(
        &mut self,
        bytes: &[u8],
        stride: usize,
        height: usize,
        width: usize,
    ) -> Option<usize> {
        let length = self.erode_down(bytes, stride, height);
        let count = length.div_ceil(8);
        let padded = count + width.div_ceil(64) + 1;
        bytemuck::cast_slice_mut(&mut self.front[..padded])[length..].fill(0u8);
        let mut any = 0;
        if 8 % stride == 0 {
            // No row straddles two words, so each word can be finished in a register.
            let mut steps = [0; 6];
            steps.iter_mut().zip(doubling_steps(width)).for_each(|(slot, step)| *slot = step);
            let starts = self.starts[0];
            for word in &mut self.front[..count] {
                *word = steps.iter().fold(u64::from_be(*word), |word, step| word & word << step)
                    & starts;
                any |= *word;
            }
        } else {
            self.front[..count].iter_mut().for_each(|word| *word = u64::from_be(*word));
            self.back[count..padded].fill(0);
            for step in doubling_steps(width) {
                let (ahead, shift) = (&self.front[step / 64..], step % 64);
                for (((out, word), high), low) in
                    self.back[..count].iter_mut().zip(&self.front).zip(ahead).zip(&ahead[1..])
                {
                    *out = word & (high << shift | low >> 1 >> (63 - shift));
                }
                std::mem::swap(&mut self.front, &mut self.back);
            }
            for (word, starts) in self.front[..count].iter_mut().zip(&self.starts) {
                *word &= starts;
                any |= *word;
            }
        }
        if any == 0 {
            return None;
        }
        let index = self.front.iter().position(|&word| word != 0)?;
        Some(64 * index + self.front[index].leading_zeros() as usize)
    }

    /// Leaves in `front` the AND of every `height` consecutive rows, and gives its length in bytes.
    #[inline(always)]
    fn erode_down(&mut self, bytes: &[u8], stride: usize, height: usize) -> usize {
        // Each row of the source is the AND of this many of the grid's.
        let mut covered = 1;
        let mut length = bytes.len();
        loop {
            let source = if covered == 1 { bytes } else { bytemuck::cast_slice(&self.front) };
            // Four rows at a time, which overlap in the last pass.
            let last = (3 * covered).min(height - covered);
            length -= last * stride;
            let [a, b, c, d] = [0, covered.min(last), (2 * covered).min(last), last]
                .map(|row| &source[row * stride..][..length]);
            let out = &mut bytemuck::cast_slice_mut::<_, u8>(&mut self.back)[..length];
            for index in 0..length {
                out[index] = a[index] & b[index] & c[index] & d[index];
            }
            std::mem::swap(&mut self.front, &mut self.back);
            covered += last;
            if covered == height {
                return length;
            }
        }
    }
}
