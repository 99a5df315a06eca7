//! Which runs of two neighbouring rows touch.

use std::ops::Range;

use fearless_simd::dispatch;

use crate::grid::Slab;
use crate::grid::words::first_word;
use crate::support::simd;

/// The indices of each run of the `upper` row and run of the `lower` that share a column and are
/// alike, from the left.
///
/// The merge has no branch that depends on the cells, since noise would mispredict every other one.
#[inline(always)]
pub(super) fn touching<'p>(
    runs: &[[u32; 2]],
    mut upper: Range<usize>,
    mut lower: Range<usize>,
    is_alike: impl Fn(usize, usize) -> bool,
    pairs: &'p mut Vec<[u32; 2]>,
) -> &'p mut [[u32; 2]] {
    pairs.resize(pairs.len().max(upper.len() + lower.len()), [0; 2]);
    let mut count = 0;
    while upper.start < upper.end && lower.start < lower.end {
        let [upper_start, upper_end] = runs[upper.start];
        let [lower_start, lower_end] = runs[lower.start];
        pairs[count] = [upper.start as u32, lower.start as u32];
        let shares_column = upper_start.max(lower_start) < upper_end.min(lower_end);
        count += usize::from(shares_column & is_alike(upper.start, lower.start));
        upper.start += usize::from(upper_end <= lower_end);
        lower.start += usize::from(lower_end <= upper_end);
    }
    &mut pairs[..count]
}

/// The same from the two packed `rows` of `cols` cells, which costs a quarter where runs are short.
///
/// Two runs touch where a run of the rows' AND starts, and a run's index follows from the number of
/// runs that start up to there.
pub(super) fn touching_in_bits<'p>(
    rows: Slab<'_>,
    cols: usize,
    upper: Range<usize>,
    lower: Range<usize>,
    pairs: &'p mut Vec<[u32; 2]>,
) -> &'p mut [[u32; 2]] {
    pairs.resize(pairs.len().max(cols.div_ceil(2)), [0; 2]);
    let (mut count, mut before) = (0, [0; 2]);
    let mut ends = [upper.start as u32, lower.start as u32];
    let starts_of = |word: u64, before: u64| word & !(word >> 1 | before << 63);
    dispatch!(simd::level(), _ => for col in (0..cols).step_by(64) {
        let cells = !u64::MAX.unbounded_shr((cols - col).min(64) as u32);
        let words = [0, 1].map(|row| first_word(&rows.row(row)[col / 8..]) & cells);
        let starts = [0, 1].map(|row| starts_of(words[row], before[row]));
        let mut shared = starts_of(words[0] & words[1], before[0] & before[1]);
        ends = [0, 1].map(|row| ends[row] + starts[row].count_ones());
        let own = count..count + shared.count_ones() as usize;
        (count, before) = (own.end, words);
        // From the right, since the lowest bit is the quickest to clear.
        for pair in pairs[own].iter_mut().rev() {
            let further_right = !shared & shared.wrapping_sub(1);
            shared &= shared.wrapping_sub(1);
            *pair = [0, 1].map(|row| ends[row] - 1 - (starts[row] & further_right).count_ones());
        }
    });
    // A mapped file may have changed since its runs were read, which the runner will report.
    let is_unchanged = ends == [upper.end as u32, lower.end as u32];
    &mut pairs[..if is_unchanged { count } else { 0 }]
}
