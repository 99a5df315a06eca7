//! A sparse part cut into small boxes, for solvers that take packed rows.

use std::ops::Range;

use super::part::Part;

/// Nearer spans are joined: each has a fixed cost, and no two may share a word.
const LEAST_GAP: usize = 128;

/// Some rows, and the spans of their columns that matter, in order.
#[derive(Clone, Debug)]
pub struct Tier {
    pub rows: Range<usize>,
    pub spans: Vec<Range<usize>>,
}

impl Part<'_> {
    /// Tiers of `height` rows, in order, that hold each position which has a cell of the part at
    /// most `down` rows below it and `across` columns to its right. They may pass the last row.
    #[doc(hidden)]
    pub fn cover(&self, height: usize, down: usize, across: usize) -> Vec<Tier> {
        let mut tiers = Vec::new();
        let bands = self.bands();
        let mut bottom = 0;
        while let Some(first) = bands.in_rows(bottom..usize::MAX).next() {
            let top = (first.top as usize).saturating_sub(down).max(bottom);
            bottom = top + height;
            let mut spans: Vec<_> = bands
                .in_rows(top..bottom + down)
                .flat_map(|band| band.runs)
                .map(|&[start, end]| (start as usize).saturating_sub(across)..end as usize)
                .collect();
            spans.sort_unstable_by_key(|span| span.start);
            spans.dedup_by(|next, kept| {
                let is_near = next.start < kept.end + LEAST_GAP;
                if is_near {
                    kept.end = kept.end.max(next.end);
                }
                is_near
            });
            spans.shrink_to_fit();
            tiers.push(Tier { rows: top..bottom, spans });
        }
        tiers
    }
}
