//! Adler-32 (RFC 1950), of bytes and of runs.

use fearless_simd::{Simd, dispatch, prelude::*, u8x64, u16x32};
use gridmill_core::support::simd::Level;

const MODULUS: u64 = 65521;
/// So many blocks of 64 bytes keep a column's sum of sums within 16 bits.
const BLOCKS_AT_ONCE: usize = 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Adler {
    /// One more than the sum of the bytes.
    sum: u64,
    /// The sum of what `sum` was after each byte.
    sum_of_sums: u64,
}

impl Adler {
    pub(super) const START: Self = Self { sum: 1, sum_of_sums: 0 };

    pub(super) fn value(self) -> u32 {
        (self.sum_of_sums << 16 | self.sum) as u32
    }

    /// Adds `len` bytes, given what they alone would make of two sums that start at zero.
    #[inline(always)]
    fn append(&mut self, len: u64, sum: u64, sum_of_sums: u64) {
        self.sum_of_sums = (self.sum_of_sums + len * self.sum + sum_of_sums) % MODULUS;
        self.sum = (self.sum + sum) % MODULUS;
    }

    /// Adds `len` equal bytes, fewer than 2^28, at no cost for each.
    #[inline(always)]
    pub(super) fn add_run(&mut self, byte: u8, len: usize) {
        let len = len as u64;
        self.append(len, u64::from(byte) * len, u64::from(byte) * (len * (len + 1) / 2));
    }

    pub(super) fn add_bytes(&mut self, level: Level, bytes: &[u8]) {
        dispatch!(level, simd => self.add_columns(simd, bytes));
    }

    /// Sums each of 64 columns apart, and weighs the columns afterwards.
    #[inline(always)]
    fn add_columns<S: Simd>(&mut self, simd: S, bytes: &[u8]) {
        let (blocks, rest) = bytes.as_chunks::<64>();
        for blocks in blocks.chunks(BLOCKS_AT_ONCE) {
            // A lane holds two bytes. The low ones are summed with the high ones in the way.
            let [mut pairs, mut high, mut earlier_pairs, mut earlier_high] =
                [u16x32::splat(simd, 0); 4];
            for block in blocks {
                let lanes = u16x32::from_bytes(u8x64::from_slice(simd, block));
                earlier_pairs += pairs;
                earlier_high += high;
                pairs += lanes;
                high += lanes >> 8;
            }
            let low = pairs - (high << 8);
            let earlier_low = earlier_pairs - (earlier_high << 8);
            let (even, odd) =
                if cfg!(target_endian = "little") { (low, high) } else { (high, low) };
            let [even, odd, earlier_low, earlier_high]: [[u16; 32]; 4] =
                [even.into(), odd.into(), earlier_low.into(), earlier_high.into()];
            let mut sum = 0;
            let mut weighed = 0;
            for lane in 0..32 {
                let both = u32::from(even[lane]) + u32::from(odd[lane]);
                let earlier = u32::from(earlier_low[lane]) + u32::from(earlier_high[lane]);
                sum += both;
                weighed += 64 * earlier + (63 - 2 * lane as u32) * both + u32::from(even[lane]);
            }
            self.append(64 * blocks.len() as u64, sum.into(), weighed.into());
        }
        let mut sum = 0;
        let mut sum_of_sums = 0;
        for &byte in rest {
            sum += u64::from(byte);
            sum_of_sums += sum;
        }
        self.append(rest.len() as u64, sum, sum_of_sums);
    }
}
