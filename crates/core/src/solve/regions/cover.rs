//! A sparse part cut into small boxes, for solvers that take packed rows.

use std::ops::Range;

use super::Part;
use super::cells::{Selection, in_rows};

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
        let mut rest = self.runs();
        let mut bottom = 0;
        while let Some(first) = rest.first() {
            let top = (first.row as usize).saturating_sub(down).max(bottom);
            bottom = top + height;
            let mut spans: Vec<_> = in_rows(rest, top..bottom + down)
                .iter()
                .map(|run| (run.start as usize).saturating_sub(across)..run.end as usize)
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
            rest = in_rows(rest, bottom..usize::MAX);
        }
        tiers
    }
}
