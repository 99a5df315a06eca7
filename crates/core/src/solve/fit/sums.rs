//! Where enough of a window is set: the number of its set cells at every left, kept up to date.
//!
//! When the window moves down, each sum changes by what the entering row has under it less what
//! the leaving row has. From one left to the next, that change moves by four cells: those of both
//! rows at both ends of the window. Words in which the two rows agree cost almost nothing.

use std::ops::AddAssign;

use super::plan::Footprint;
use crate::grid::words::straddle;

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// For each 8 packed cells, in byte `i` from the lowest, how many of the first `i + 1` are set.
static RUNNING_COUNTS: [u64; 256] = {
    let mut table = [0; 256];
    let mut at = 0;
    while at < 256 * 8 {
        let (cells, cell) = (at / 8, at % 8);
        if cells & 0x80 >> cell != 0 {
            table[cells] += EACH_BYTE << (8 * cell);
        }
        at += 1;
    }
    table
};

/// An integer that holds the number of a window's cells.
pub(super) trait Sum: Copy + AddAssign + PartialOrd + From<i8> + Into<i64> {
    fn narrowed(value: i64) -> Self;
}

impl Sum for i32 {
    #[inline(always)]
    fn narrowed(value: i64) -> Self {
        value as Self
    }
}

impl Sum for i64 {
    #[inline(always)]
    fn narrowed(value: i64) -> Self {
        value
    }
}

pub(super) struct Sums<T> {
    width: usize,
    needed: T,
    sums: Vec<[T; 64]>,
    /// The lefts whose sums are enough.
    fits: Vec<u64>,
    /// What leaves until the window is full.
    clear_row: Vec<u64>,
}

impl<T: Sum> Sums<T> {
    /// For `left_words` words of lefts, and rows of `row_words` words.
    pub(super) fn new(footprint: Footprint, left_words: usize, row_words: usize) -> Self {
        Self {
            width: footprint.width,
            needed: T::narrowed(footprint.needed as i64),
            sums: vec![[T::from(0); 64]; left_words],
            fits: vec![if footprint.needed == 0 { u64::MAX } else { 0 }; left_words],
            clear_row: vec![0; row_words],
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, entering: &[u64], leaving: Option<&[u64]>) {
        let leaving = leaving.unwrap_or(&self.clear_row);
        let (whole, shift) = (self.width / 64, self.width % 64);
        // The change of the sum at the first left of the current word.
        let mut change = count_first(entering, self.width) - count_first(leaving, self.width);
        let near = entering.iter().zip(leaving);
        let far = entering[whole..].array_windows().zip(leaving[whole..].array_windows());
        for (((sums, fits), (&near_in, &near_out)), (&[in_0, in_1], &[out_0, out_1])) in
            self.sums.iter_mut().zip(&mut self.fits).zip(near).zip(far)
        {
            if (near_in ^ near_out) | (in_0 ^ out_0) | (in_1 ^ out_1) | change as u64 == 0 {
                continue;
            }
            let gains = [straddle(in_0, in_1, shift), near_out];
            let losses = [straddle(out_0, out_1, shift), near_in];
            let first = T::narrowed(change);
            let mut enough = [0; 64];
            for ((sum, enough), drift) in
                sums.iter_mut().zip(&mut enough).zip(&drifts(gains, losses))
            {
                let mut own = T::from(*drift);
                own += first;
                *sum += own;
                *enough = u8::from(*sum >= self.needed);
            }
            *fits = pack(&enough);
            change += i64::from(gains[0].count_ones() + gains[1].count_ones());
            change -= i64::from(losses[0].count_ones() + losses[1].count_ones());
        }
    }

    pub(super) fn fits(&self) -> &[u64] {
        &self.fits
    }

    pub(super) fn at(&self, left: usize) -> u64 {
        self.sums[left / 64][left % 64].into() as u64
    }
}

/// The number of set cells among the first `cells` of a row.
#[inline(always)]
fn count_first(row: &[u64], cells: usize) -> i64 {
    let whole: i64 = row[..cells / 64].iter().map(|word| i64::from(word.count_ones())).sum();
    whole + i64::from((row[cells / 64] & !(u64::MAX >> (cells % 64))).count_ones())
}

/// For each of 64 columns, the set cells before it in `gains` less those in `losses`.
#[inline(always)]
fn drifts(gains: [u64; 2], losses: [u64; 2]) -> [i8; 64] {
    let mut drifts = counts_before(gains);
    for (drift, lost) in drifts.iter_mut().zip(&counts_before(losses)) {
        *drift -= lost;
    }
    drifts
}

/// For each of 64 columns, the set cells before it in both words, which are at most 126.
#[inline(always)]
fn counts_before(words: [u64; 2]) -> [i8; 64] {
    let mut counts = [[0; 8]; 8];
    let mut total = 0;
    for (index, counts) in counts.iter_mut().enumerate() {
        let of = |word: u64| RUNNING_COUNTS[usize::from(word.to_be_bytes()[index])];
        let running = of(words[0]) + of(words[1]);
        *counts = ((running << 8) + total * EACH_BYTE).to_le_bytes();
        total += running >> 56;
    }
    bytemuck::cast(counts)
}

/// A word from 64 bytes of 0 or 1.
#[inline(always)]
fn pack(flags: &[u8; 64]) -> u64 {
    flags.as_chunks().0.iter().fold(0, |word, &eight| {
        word << 8 | u64::from_le_bytes(eight).wrapping_mul(0x8040_2010_0804_0201) >> 56
    })
}
