//! Testing every top of a group, at three ANDs a word whatever the height.
//!
//! ```text
//!            top 0   top 1   top 2
//! row 0        S                      S: the suffix of the rows above the shared ones
//! row 1        S       S
//! rows 2..h    =       =       =      =: shared by the group, and given as one AND
//! row h                P       P      P: the prefix of the rows below
//! row h + 1                    P
//! ```
//!
//! The suffixes are made from the bottom up and kept. The prefix then grows on the way down.

use std::ops::Range;

use fearless_simd::Simd;

use super::layer::{Layer, Place};
use super::row_cache::{RowCache, and_row_into, extend_prefix};
use super::runs::{RunTest, SLACK};
use crate::support::simd::prefetch;

/// Words of a span that are taken at a time. More would push a group's suffixes, 2 KiB a top, out
/// of the second-level cache, and fewer would repeat more words where the pieces overlap.
const PIECE_WORDS: usize = 256;

#[derive(Default)]
pub(super) struct Slider {
    scratch: Vec<u64>,
}

impl Slider {
    /// The first place in the strip where a rectangle with its top in `tops` passes `test`.
    /// `layer` is the AND of exactly the rows that they all share.
    #[inline(always)]
    pub(super) fn first<S: Simd>(
        &mut self,
        simd: S,
        cache: &mut RowCache<'_>,
        layer: &Layer,
        test: &RunTest<'_>,
        tops: Range<usize>,
    ) -> Option<Place> {
        debug_assert_eq!(layer.rows.start, tops.end - 1);
        let height = layer.rows.end - tops.start;
        let mut best: Option<Place> = None;
        for span in &layer.spans {
            let step = PIECE_WORDS.max(4 * test.reach());
            for start in span.clone().step_by(step) {
                // A piece holds the whole of every run that starts in its first `step` words.
                let width = (step + test.reach()).min(span.end - start);
                let needed = (tops.len() + 2) * width + SLACK;
                if self.scratch.len() < needed {
                    self.scratch.resize(needed, 0);
                }
                let (suffixes, rest) = self.scratch.split_at_mut(tops.len() * width);
                let (prefix, both) = rest.split_at_mut(width);
                suffixes[(tops.len() - 1) * width..]
                    .copy_from_slice(&layer.words[start..start + width]);
                for index in (0..tops.len() - 1).rev() {
                    let (suffix, below) = suffixes[index * width..].split_at_mut(width);
                    fetch(cache.peek(tops.start + index.saturating_sub(1), start), width);
                    and_row_into(suffix, &below[..width], cache.row(tops.start + index, start));
                }
                prefix.fill(u64::MAX);
                both[width] = 0;
                // Pieces go from left to right, so a later one wins only with a higher top.
                let end = best.map_or(tops.end, |(top, _)| top);
                for (top, suffix) in (tops.start..end).zip(suffixes.chunks_exact(width)) {
                    if top > tops.start {
                        let row = cache.row(top + height - 1, start);
                        extend_prefix(prefix, row, suffix, &mut both[..width]);
                    } else {
                        both[..width].copy_from_slice(suffix);
                    }
                    let upcoming = cache.peek(top + height + 1, start);
                    if !test.fetches() {
                        fetch(upcoming, width);
                    }
                    if let Some(bit) = test.fetching(upcoming).first(simd, both, 0..width) {
                        best = Some((top, 64 * start + bit));
                        break;
                    }
                }
            }
        }
        best
    }
}

#[inline(always)]
fn fetch(row: &[u8], words: usize) {
    (0..row.len().min(8 * words)).step_by(64).for_each(|at| prefetch(row, at));
}
