//! The places in row-major order, less each that overlaps one already taken.
//!
//! Taking is sequential, so it must touch little. A place can be taken in a row only if it was no
//! place in the row before, or if a window that blocked it has just ended. The tiers are therefore
//! scanned in parallel for how each row of places differs from the one before, and the packer looks
//! only at those changes and below the windows that end.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::Placement;
use super::plan::{Footprint, Plan};
use super::scan::TierScan;
use super::tiers::{Blocks, TierReader};
use crate::grid::paint;
use crate::grid::row_cells::{first_set, last_set};

/// The lefts among 64 that become places of a footprint, or stop being so.
struct Change {
    /// The word of the whole row.
    word: u32,
    footprint: u32,
    flipped: u64,
}

/// Consecutive rows of places. Changes after those of the last row clear the places at a tier's end.
#[derive(Default)]
struct ChangedRows {
    /// The top of each row, and the number of its changes.
    rows: VecDeque<(usize, usize)>,
    changes: VecDeque<Change>,
}

/// The places of the row before, for each span and footprint of a tier.
#[derive(Default)]
struct Differ(Vec<[Vec<u64>; 2]>);

impl TierReader for Differ {
    type Block = ChangedRows;

    fn read(&mut self, plan: &Plan<'_>, scan: &mut Option<TierScan>) -> Option<ChangedRows> {
        let mut block = ChangedRows::default();
        while block.rows.len() + block.changes.len() < plan.budget.block_places
            && let Some(rows) = scan
        {
            let (top, before) = (rows.advance(plan), block.changes.len());
            self.0.resize_with(rows.spans.len(), Default::default);
            for (span, last) in rows.spans.iter().zip(&mut self.0) {
                let found = if top.is_some() { span.found() } else { [&[][..]; 2] };
                for (footprint, (last, found)) in (0..).zip(last.iter_mut().zip(found)) {
                    differ(last, found, &mut |word, flipped| {
                        let word = (span.first_word + word) as u32;
                        block.changes.push_back(Change { word, footprint, flipped });
                    });
                }
            }
            match top {
                Some(top) => block.rows.push_back((top, block.changes.len() - before)),
                None => *scan = None,
            }
        }
        Some(block)
    }
}

/// Makes `last` equal to `found`, which has no words if they are all 0, and reports each that changes.
fn differ(last: &mut Vec<u64>, found: &[u64], report: &mut dyn FnMut(usize, u64)) {
    const CHUNK: usize = 16;
    last.resize(last.len().max(found.len()), 0);
    for (index, last) in last.chunks_mut(CHUNK).enumerate() {
        let found =
            found.get(CHUNK * index..).filter(|rest| !rest.is_empty()).unwrap_or(&[0; CHUNK]);
        if last.iter().zip(found).fold(0, |any, (last, found)| any | last ^ found) != 0 {
            for (offset, (last, &found)) in last.iter_mut().zip(found).enumerate() {
                if *last != found {
                    report(CHUNK * index + offset, std::mem::replace(last, found) ^ found);
                }
            }
        }
    }
    last.truncate(found.len());
}

/// The first place before `end` whose `width` columns are not used. `from` is where the search
/// starts, and is moved past what it rules out.
fn first_free(
    places: &[u8],
    used: &[u8],
    width: usize,
    from: &mut usize,
    end: usize,
) -> Option<usize> {
    while let Some(left) = first_set(places, *from..end) {
        let blocked = last_set(used, left..left + width);
        *from = blocked.map_or(left, |col| col + 1);
        if blocked.is_none() {
            return Some(left);
        }
    }
    *from = end.max(*from);
    None
}

/// Gives the windows that are taken, those of one top at a time. Their `set` is left at 0.
pub(super) struct Packer<'a> {
    blocks: Blocks<'a, Differ>,
    block: ChangedRows,
    /// The column at which the packed rows below start, and from which lefts here count.
    origin: usize,
    /// The places of each footprint in the current row.
    places: [Vec<u8>; 2],
    /// The columns of the taken windows that reach the current row.
    used: Vec<u8>,
    /// The bottom and left of those windows, for each footprint, in the order in which they end.
    ending: [VecDeque<(usize, usize)>; 2],
}

impl<'a> Packer<'a> {
    pub(super) fn new(plan: &Arc<Plan<'a>>) -> Self {
        let tiers = plan.tiers_in_order();
        let spans = || tiers.iter().flat_map(|tier| &tier.spans);
        let origin = spans().map(|span| span.start / 64 * 64).min().unwrap_or(0);
        let widest = plan.footprints.iter().map(|footprint| footprint.width).max().unwrap_or(0);
        let end = spans().map(|span| span.end).max().unwrap_or(0) + widest;
        let row = || vec![0; 8 * (end - origin).div_ceil(64)];
        let waiting = tiers.iter().map(|tier| (tier.clone(), Differ::default())).collect();
        let (blocks, (block, ending)) =
            (Blocks::new(Arc::clone(plan), waiting), Default::default());
        Self { blocks, block, origin, places: [row(), row()], used: row(), ending }
    }

    /// Applies so many changes, and returns the lefts among which there are new places.
    fn change(&mut self, count: usize) -> Vec<Range<usize>> {
        let mut gained = Vec::new();
        for Change { word, footprint, flipped } in self.block.changes.drain(..count) {
            let word = word as usize - self.origin / 64;
            let own = &mut self.places[footprint as usize].as_chunks_mut().0[word];
            let places = u64::from_be_bytes(*own) ^ flipped;
            *own = places.to_be_bytes();
            if places & flipped != 0 {
                gained.push(64 * word..64 * word + 64);
            }
        }
        gained
    }

    fn take_in_row(&mut self, top: usize, mut lefts: Vec<Range<usize>>) -> Vec<Placement> {
        let footprints = &self.blocks.plan.footprints;
        let widest = footprints.iter().map(|footprint| footprint.width).max().unwrap_or(1);
        for (ending, footprint) in self.ending.iter_mut().zip(footprints) {
            while let Some((_, left)) = ending.pop_front_if(|(bottom, _)| *bottom <= top) {
                paint(&mut self.used, left..left + footprint.width, false);
                lefts.push(left.saturating_sub(widest - 1)..left + footprint.width);
            }
        }
        lefts.sort_by_key(|lefts| lefts.start);
        let mut taken = Vec::new();
        // For each footprint, all lefts before this are settled.
        let mut from = [0; 2];
        for lefts in lefts {
            loop {
                let free = footprints.iter().enumerate().filter_map(|(index, footprint)| {
                    from[index] = from[index].max(lefts.start);
                    let (places, from) = (&self.places[index], &mut from[index]);
                    first_free(places, &self.used, footprint.width, from, lefts.end)
                        .map(|left| (left, index))
                });
                let Some((left, index)) = free.min() else { break };
                let Footprint { height, width, .. } = footprints[index];
                paint(&mut self.used, left..left + width, true);
                self.ending[index].push_back((top + height, left));
                from = from.map(|own| own.max(left + width));
                taken.push(Placement { height, width, top, left: self.origin + left, set: 0 });
            }
        }
        taken
    }
}

impl Iterator for Packer<'_> {
    type Item = Vec<Placement>;

    fn next(&mut self) -> Option<Vec<Placement>> {
        loop {
            let Some((top, changes)) = self.block.rows.pop_front() else {
                self.change(self.block.changes.len());
                self.block = self.blocks.next()?;
                continue;
            };
            let gained = self.change(changes);
            let taken = self.take_in_row(top, gained);
            if !taken.is_empty() {
                return Some(taken);
            }
        }
    }
}
