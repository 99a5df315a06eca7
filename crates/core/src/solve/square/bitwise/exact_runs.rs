//! The exact ends of runs in a row of words. Positions are cells.

use std::ops::Range;

/// Words that are passed over together within a long run: one vector, or a few.
const STRIDE_WORDS: usize = 8;
const STRIDE_CELLS: usize = 64 * STRIDE_WORDS;

#[inline(always)]
fn is_full(words: &[u64], first: usize) -> bool {
    words[first..first + STRIDE_WORDS].iter().fold(u64::MAX, |all, word| all & word) == u64::MAX
}

/// Where the set cells from `cells.start` on end, within `cells`.
#[inline(always)]
pub(crate) fn run_end(words: &[u64], cells: Range<usize>) -> usize {
    let mut at = cells.start;
    while at < cells.end {
        let rest_of_word = 64 - at % 64;
        let ones = (words[at / 64] << (at % 64)).leading_ones() as usize;
        at += ones;
        if ones < rest_of_word {
            break;
        }
        while at + STRIDE_CELLS <= cells.end && is_full(words, at / 64) {
            at += STRIDE_CELLS;
        }
    }
    at.min(cells.end)
}

/// Where the set cells that reach up to `cells.end` start, within `cells`.
#[inline(always)]
pub(crate) fn run_start(words: &[u64], cells: Range<usize>) -> usize {
    let mut at = cells.end;
    while at > cells.start {
        let start_of_word = (at - 1) % 64 + 1;
        let ones = (words[(at - 1) / 64] >> (64 - start_of_word)).trailing_ones() as usize;
        at -= ones;
        if ones < start_of_word {
            break;
        }
        while at >= cells.start + STRIDE_CELLS && is_full(words, at / 64 - STRIDE_WORDS) {
            at -= STRIDE_CELLS;
        }
    }
    at.max(cells.start)
}

/// The first run within `cells` that has at least `least` of them, in full.
///
/// Each try looks backwards from the far end, so a clear cell there skips `least` cells at once.
#[inline(always)]
pub(crate) fn next_run(words: &[u64], cells: Range<usize>, least: usize) -> Option<Range<usize>> {
    debug_assert!(least > 0);
    let mut start = cells.start;
    while start + least <= cells.end {
        let reached = run_start(words, start..start + least);
        if reached == start {
            return Some(start..run_end(words, start + least..cells.end));
        }
        start = reached;
    }
    None
}
