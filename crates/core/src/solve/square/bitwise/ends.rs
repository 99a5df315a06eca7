//! Ruling out a group of tops from the two ends of each run alone.
//!
//! Among slanting walls, every group has runs a little longer than the width wanted, and every top
//! loses just too much of them. The clear cells that decide this lie near the runs' ends:
//!
//! ```text
//! shared rows     ....[###########|##########################|###########]....
//! one top         ..........######|########## unread ########|#########.......
//!                       left end             middle            right end
//! ```
//!
//! So this slides over the tops as `slide` does, but on 128 cells at each end, and takes the middle
//! to be set. That can only make runs longer, as can leaving out loose rows. So it may rule a group
//! out, but a run that it sees need not exist.

use std::ops::Range;

use super::exact_runs::next_run;
use super::layer::Layer;
use super::row_cache::RowCache;
use crate::support::simd::prefetch;

const END_BYTES: usize = 16;
/// A run with more cells to spare could lose them all without its ends showing it. An end starts
/// on a byte, which may cost it 7 of its cells.
const MOST_SPARE: usize = 8 * END_BYTES - 7;
/// The ends and a middle as long as one. Narrower runs would leave nothing unread.
pub(super) const LEAST_WIDTH: usize = 3 * 8 * END_BYTES;
/// How far ahead rows are fetched. The processor cannot guess such scattered bytes.
const FETCH_ROWS: usize = 3;

/// The cells of a left and a right end, as they lie in memory.
type EndCells = [u128; 2];

#[derive(Default)]
pub(super) struct EndTest {
    words: Vec<u64>,
    /// For each run, the first byte of each end.
    places: Vec<[usize; 2]>,
    /// For each top from the last up, and each run.
    suffixes: Vec<EndCells>,
    prefixes: Vec<EndCells>,
}

impl EndTest {
    /// True only if no rectangle of this size has its top in `tops`. `layer` is the AND of some of
    /// the rows that they share.
    #[inline(always)]
    pub(super) fn rules_out(
        &mut self,
        cache: &mut RowCache<'_>,
        layer: &Layer,
        (height, width): (usize, usize),
        tops: Range<usize>,
    ) -> bool {
        debug_assert!(width >= LEAST_WIDTH);
        if !self.find_ends(cache, layer, tops.end - 1..tops.start + height, width) {
            return false;
        }
        let runs = self.places.len();
        if runs == 0 {
            return true;
        }
        self.suffixes.resize(tops.len() * runs, [0; 2]);
        for (index, top) in (tops.start..tops.end - 1).rev().enumerate() {
            let upcoming = cache.peek(top.saturating_sub(FETCH_ROWS), 0);
            let row = cache.row(top, 0);
            let (below, suffixes) = self.suffixes[index * runs..].split_at_mut(runs);
            for ((suffix, &below), &place) in suffixes.iter_mut().zip(&*below).zip(&self.places) {
                *suffix = both(below, load(row, upcoming, place));
            }
        }
        self.prefixes.clear();
        self.prefixes.resize(runs, [u128::MAX; 2]);
        for (top, suffixes) in tops.zip(self.suffixes.chunks_exact(runs).rev()) {
            let upcoming = cache.peek(top + height - 1 + FETCH_ROWS, 0);
            let row = cache.row(top + height - 1, 0);
            let mut longest = 0;
            for ((prefix, &suffix), &place) in
                self.prefixes.iter_mut().zip(suffixes).zip(&self.places)
            {
                *prefix = both(*prefix, load(row, upcoming, place));
                let [left, right] = both(*prefix, suffix);
                let ends =
                    u128::from_be(left).trailing_ones() + u128::from_be(right).leading_ones();
                let middle = 8 * (place[1] - place[0] - END_BYTES);
                longest = longest.max(middle + ends as usize);
            }
            if longest >= width {
                return false;
            }
        }
        true
    }

    /// Lists the ends of the runs, and starts the suffixes with them. Fails if a run is too long.
    #[inline(always)]
    fn find_ends(
        &mut self,
        cache: &mut RowCache<'_>,
        layer: &Layer,
        shared: Range<usize>,
        width: usize,
    ) -> bool {
        self.words.clone_from(&layer.words);
        // Of the loose rows, the outermost are where a slanting wall cuts deepest.
        for row in [shared.start, shared.end - 1] {
            cache.and_rows(row..row + 1, &layer.spans, &mut self.words);
        }
        self.places.clear();
        self.suffixes.clear();
        for span in &layer.spans {
            let mut from = 64 * span.start;
            while let Some(run) = next_run(&self.words, from..64 * span.end, width) {
                if run.len() - width > MOST_SPARE {
                    return false;
                }
                let end_byte = run.end.div_ceil(8);
                self.places.push([run.start / 8, end_byte - END_BYTES]);
                let cells = [u128::MAX >> (run.start % 8), u128::MAX << (8 * end_byte - run.end)];
                self.suffixes.push(cells.map(u128::to_be));
                from = run.end;
            }
        }
        true
    }
}

#[inline(always)]
fn load(row: &[u8], upcoming: &[u8], [left, right]: [usize; 2]) -> EndCells {
    if !upcoming.is_empty() {
        prefetch(upcoming, left + END_BYTES / 2);
        prefetch(upcoming, right + END_BYTES / 2);
    }
    let end = |at: usize| u128::from_ne_bytes(*row[at..].first_chunk().expect("within the run"));
    [end(left), end(right)]
}

#[inline(always)]
fn both(first: EndCells, second: EndCells) -> EndCells {
    [first[0] & second[0], first[1] & second[1]]
}
