//! The gaps of one stripe that may be parts of small holes.
//!
//! A *gap* lies between two runs of one label in a row, and is no longer than a hole may be. All
//! cells of a hole are in gaps, so the open sea costs nothing. A gap *leaks* if a cell just above or
//! below it is neither of its label nor in such a gap. A hole is then a set of touching gaps of
//! which none leaks.

use std::ops::Range;

use super::Preparer;
use super::rows::RowReader;
use crate::Result;
use crate::grid::{Grid, LabelRun};

/// The number of cells of an area that leaks.
pub(super) const LEAKING: u64 = u64::MAX;

#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub(super) row: u32,
    pub(super) run: LabelRun,
    /// Which of the stripe's open areas it is in, or `None` if it is in a hole within the stripe.
    pub(super) open: Option<u32>,
}

/// The gaps of a stripe's first or last row that touch gaps of the next stripe.
#[derive(Default)]
pub(super) struct Seam {
    pub(super) runs: Vec<LabelRun>,
    /// For each: its open area, and how many gaps it touches over there.
    pub(super) links: Vec<(u32, u32)>,
}

/// What a stripe has of areas that, as far as it can tell, are small and do not leak.
#[derive(Default)]
pub(super) struct Stripe {
    /// By row, then by label, then from the left.
    pub(super) gaps: Vec<Gap>,
    /// The cells here of each area that goes on in another stripe.
    pub(super) open: Vec<u64>,
    pub(super) seams: [Seam; 2],
}

/// One row. Both lists are by label, and then from the left.
#[derive(Default)]
struct Row {
    gaps: Vec<LabelRun>,
    /// Runs joined through their gaps.
    spans: Vec<LabelRun>,
}

impl Row {
    fn read(&mut self, reader: &mut RowReader<'_>, by_label: bool, most: u64) -> Result<()> {
        let Self { gaps, spans } = self;
        gaps.clear();
        spans.clear();
        reader.next(|run| spans.push(run))?;
        if by_label {
            spans.sort_by_key(|run| run.label);
        }
        spans.dedup_by(|next, span| {
            let joins = next.label == span.label && u64::from(next.start - span.end) <= most;
            if joins {
                gaps.push(LabelRun { start: span.end, end: next.start, label: span.label });
                span.end = next.end;
            }
            joins
        });
        Ok(())
    }

    /// Calls `visit` with the index of each of its gaps that lies in no span of `other`.
    fn for_each_leak(&self, other: &Self, mut visit: impl FnMut(usize)) {
        let mut spans = other.spans.iter().peekable();
        for (index, gap) in self.gaps.iter().enumerate() {
            while spans.next_if(|span| (span.label, span.end) < (gap.label, gap.end)).is_some() {}
            if !spans.peek().is_some_and(|span| span.label == gap.label && span.start <= gap.start)
            {
                visit(index);
            }
        }
    }
}

/// Calls `visit` with the indices of each two gaps of neighbouring rows that share a column and a
/// label.
pub(super) fn touching(
    upper: &[LabelRun],
    lower: &[LabelRun],
    mut visit: impl FnMut(usize, usize),
) {
    let (mut above, mut below) = (0, 0);
    while let (Some(one), Some(other)) = (upper.get(above), lower.get(below)) {
        if one.label == other.label && one.start.max(other.start) < one.end.min(other.end) {
            visit(above, below);
        }
        if (one.label, one.end) <= (other.label, other.end) { above += 1 } else { below += 1 }
    }
}

/// Sets of gaps or of areas, each with its number of cells. The root of a set is its last member,
/// so the first members can be forgotten.
#[derive(Default)]
pub(super) struct Areas {
    /// How many have been forgotten.
    first: usize,
    parents: Vec<usize>,
    /// Right only at the roots.
    cells: Vec<u64>,
}

impl Areas {
    /// Returns the number of the first.
    pub(super) fn add(&mut self, cells: impl Iterator<Item = u64>) -> usize {
        let start = self.first + self.cells.len();
        self.cells.extend(cells);
        self.parents.extend(start..self.first + self.cells.len());
        start
    }

    pub(super) fn root(&mut self, mut member: usize) -> usize {
        loop {
            let parent = self.parents[member - self.first];
            if parent == member {
                return member;
            }
            self.parents[member - self.first] = self.parents[parent - self.first];
            member = parent;
        }
    }

    pub(super) fn cells(&mut self, member: usize) -> &mut u64 {
        let root = self.root(member);
        &mut self.cells[root - self.first]
    }

    pub(super) fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        if one != other {
            let (child, root) = (one.min(other) - self.first, one.max(other) - self.first);
            self.cells[root] = self.cells[root].saturating_add(self.cells[child]);
            self.parents[child] = self.first + root;
        }
    }

    pub(super) fn forget_before(&mut self, member: usize) {
        self.parents.drain(..member - self.first);
        self.cells.drain(..member - self.first);
        self.first = member;
    }
}

impl Stripe {
    pub(super) fn of(
        how: Preparer<'_>,
        grid: &Grid<'_>,
        rows: Range<usize>,
        most: u64,
    ) -> Result<Self> {
        let mut reader =
            RowReader::new(grid, how.by_label, rows.start.saturating_sub(1)..rows.end + 1);
        let (mut above, mut below) = (Row::default(), Row::default());
        if rows.start > 0 {
            above.read(&mut reader, how.by_label, most)?;
        }
        let (mut gaps, mut areas) = (Vec::new(), Areas::default());
        // For the first and the last row: each gap that touches one outside, once for each.
        let mut outward = [Vec::new(), Vec::new()];
        let mut first_above = 0;
        for row in rows.start..=rows.end {
            below.read(&mut reader, how.by_label, most)?;
            let first_below = gaps.len();
            if row < rows.end {
                gaps.extend(below.gaps.iter().map(|&run| Gap { row: row as u32, run, open: None }));
                areas.add(below.gaps.iter().map(|gap| u64::from(gap.end - gap.start)));
                below.for_each_leak(&above, |gap| *areas.cells(first_below + gap) = LEAKING);
            }
            if row > rows.start {
                above.for_each_leak(&below, |gap| *areas.cells(first_above + gap) = LEAKING);
            }
            touching(&above.gaps, &below.gaps, |upper, lower| match row {
                _ if row == rows.start => outward[0].push(first_below + lower),
                _ if row == rows.end => outward[1].push(first_above + upper),
                _ => areas.join(first_above + upper, first_below + lower),
            });
            std::mem::swap(&mut above, &mut below);
            first_above = first_below;
        }
        Ok(Self::of_small(gaps, areas, outward, most))
    }

    /// Drops the gaps of areas that leak or are too large.
    fn of_small(mut gaps: Vec<Gap>, mut areas: Areas, outward: [Vec<usize>; 2], most: u64) -> Self {
        let mut stripe = Self::default();
        for (seam, outward) in stripe.seams.iter_mut().zip(outward) {
            for same in outward.chunk_by(|gap, next| gap == next) {
                let (root, cells) = (areas.root(same[0]), *areas.cells(same[0]));
                if cells <= most {
                    let open = *gaps[root].open.get_or_insert_with(|| {
                        stripe.open.push(cells);
                        stripe.open.len() as u32 - 1
                    });
                    seam.runs.push(gaps[same[0]].run);
                    seam.links.push((open, same.len() as u32));
                }
            }
        }
        for (index, gap) in gaps.iter().enumerate() {
            if *areas.cells(index) <= most {
                stripe.gaps.push(Gap { open: gaps[areas.root(index)].open, ..*gap });
            }
        }
        stripe
    }
}
