//! The vector kernel: a run of samples to one bit each.

use fearless_simd::{Simd, dispatch, prelude::*, u8x64, u16x32, u32x16, u64x8};

use super::{SampleType, Values};
use crate::support::simd::{Level, prefetch};

/// Hardware prefetch stops at page ends, so ask ahead by hand.
const PREFETCH_BYTES: usize = 2048;

/// Sets one bit of `out`, from the top, for each of the `samples` that is among `values`.
pub(super) fn mark(
    level: Level,
    sample: SampleType,
    values: &Values,
    samples: &[u8],
    out: &mut [u8],
) {
    let swap = sample.big_endian != cfg!(target_endian = "big");
    let ranges = values.0.as_slice();
    match (sample.bytes, ranges) {
        (1, &[range]) => dispatch!(level, simd => mark_bytes(simd, &[range], samples, out)),
        (1, _) => dispatch!(level, simd => mark_bytes(simd, ranges, samples, out)),
        (2, _) => dispatch!(level, simd => mark_16(simd, ranges, swap, samples, out)),
        (4, _) => dispatch!(level, simd => mark_32(simd, ranges, swap, samples, out)),
        _ => dispatch!(level, simd => mark_64(simd, ranges, swap, samples, out)),
    }
}

/// Turns each block of 64 samples into 8 bytes, padding the last block.
#[inline(always)]
fn by_blocks<const BLOCK: usize>(
    samples: &[u8],
    out: &mut [u8],
    pack: impl Fn(&[u8; BLOCK]) -> [u8; 8],
) {
    let (blocks, rest) = samples.as_chunks::<BLOCK>();
    let (whole, tail) = out.split_at_mut(blocks.len() * 8);
    for (block, word) in blocks.iter().zip(whole.as_chunks_mut::<8>().0) {
        for line in (0..BLOCK).step_by(64) {
            prefetch(block, PREFETCH_BYTES + line);
        }
        *word = pack(block);
    }
    if !rest.is_empty() {
        let mut block = [0; BLOCK];
        block[..rest.len()].copy_from_slice(rest);
        let len = rest.len().div_ceil(BLOCK / 8);
        tail[..len].copy_from_slice(&pack(&block)[..len]);
    }
}

#[inline(always)]
fn mark_bytes<S: Simd>(simd: S, ranges: &[(u64, u64)], samples: &[u8], out: &mut [u8]) {
    // Masks come out lowest bit first, so each eight bytes are reversed beforehand.
    let reversal = u8x64::from_fn(simd, |lane| (lane as u8 % 16) ^ 7);
    by_blocks::<64>(
        samples,
        out,
        #[inline(always)]
        |block| {
            let lanes = u8x64::from_slice(simd, block);
            let lanes = simd.swizzle_dyn_within_blocks_u8x64(lanes, reversal);
            let mut bits = 0;
            for &(first, last) in ranges {
                let span = u8x64::splat(simd, (last - first) as u8);
                bits |= (lanes - first as u8).simd_le(span).to_bitmask();
            }
            bits.to_le_bytes()
        },
    );
}

macro_rules! mark_wide {
    ($name:ident, $vector:ident, $lane:ty) => {
        #[inline(always)]
        fn $name<S: Simd>(
            simd: S,
            ranges: &[(u64, u64)],
            swap: bool,
            samples: &[u8],
            out: &mut [u8],
        ) {
            const WIDTH: usize = size_of::<$lane>();
            by_blocks::<{ 64 * WIDTH }>(
                samples,
                out,
                #[inline(always)]
                |block| {
                    let mut bits = 0;
                    for &(first, last) in ranges {
                        let span = $vector::splat(simd, (last - first) as $lane);
                        for (index, part) in block.as_chunks::<64>().0.iter().enumerate() {
                            let lanes = $vector::from_bytes(u8x64::from_slice(simd, part));
                            let lanes = if swap { lanes.swap_bytes() } else { lanes };
                            let inside = (lanes - first as $lane).simd_le(span);
                            bits |= inside.to_bitmask() << (index * 64 / WIDTH);
                        }
                    }
                    bits.reverse_bits().to_be_bytes()
                },
            );
        }
    };
}

mark_wide!(mark_16, u16x32, u16);
mark_wide!(mark_32, u32x16, u32);
mark_wide!(mark_64, u64x8, u64);
