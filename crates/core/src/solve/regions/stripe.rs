//! Stripes of rows, read in parallel. Each finds its fragments as if the grid ended with it.
//!
//! A fragment is *open* if its part may go on in another stripe, and else *closed*. A closed one
//! is a whole part, so one that is not wanted is dropped here and only counted.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::allowance::{Allowance, MOST_BYTES};
use super::extent::{Each, Extent, Keeps};
use super::fragment::{Encoder, Fragment};
use super::labelling::{Labelled, Labeller, Unread};
use crate::grid::Grid;
use crate::support::parallel::in_order;
use crate::{Error, Result};

/// Few enough that the runs of a stripe of noise stay in the cache.
const STRIPE_CELLS: usize = 1 << 21;
/// In a lower stripe most fragments are open, so a wide grid gets larger stripes, up to a point.
const LEAST_ROWS: usize = 32;
const WIDE_STRIPE_CELLS: usize = 1 << 23;
/// The counts of a [`Fragment`] have 32 bits. So do offsets, at up to 15 bytes a run.
const MOST_STRIPE_CELLS: usize = 1 << 31;
const MOST_STRIPE_RUNS: u64 = 1 << 28;
/// What a worker's buffers take for each run of its stripe, at worst.
const WORK_BYTES_A_RUN: u64 = 80;

/// What outlives the pass over a stripe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    Extents,
    Cells,
}

/// A fragment of the grid: the index of its stripe, and its index there.
#[derive(Clone, Copy, Default)]
pub(super) struct FragmentId {
    pub(super) stripe: u32,
    pub(super) index: u32,
}

#[derive(Default)]
pub(super) struct Stripe {
    /// The top and bottom of each band.
    pub(super) band_rows: Vec<[u32; 2]>,
    /// Those that are open or wanted, in row-major order of their first cells.
    pub(super) fragments: Vec<Fragment>,
    /// The cells of the fragments, under [`Keep::Cells`].
    pub(super) bytes: Vec<u8>,
    /// Empty if parts do not go by label.
    pub(super) labels: Vec<i64>,
    pub(super) links: Links,
}

/// What is needed only to join and number the fragments.
#[derive(Default)]
pub(super) struct Links {
    /// The indices of the open fragments, ascending.
    pub(super) open: Vec<u32>,
    /// The runs of the first and last row, each with an index into `open`.
    pub(super) seams: [Vec<([u32; 2], u32)>; 2],
    /// For each fragment, the dropped ones of its label that come before it. Empty if all are 0.
    pub(super) dropped_before: Vec<u32>,
    /// The dropped fragments of each label, or of all if there are no labels.
    pub(super) dropped: Vec<u32>,
}

impl Stripe {
    /// The label, cells and box of a fragment.
    #[inline]
    pub(super) fn extent(&self, index: u32) -> Extent {
        let fragment = &self.fragments[index as usize];
        let label = self.labels.get(fragment.label as usize).copied();
        Extent { label, ..fragment.extent(&self.band_rows) }
    }

    fn heap_bytes(&self) -> usize {
        let Links { open, seams: [first, last], dropped_before, dropped } = &self.links;
        let counts = [open, dropped_before, dropped].map(|numbers| size_of_val(&numbers[..]));
        size_of::<Self>()
            + size_of_val(&self.band_rows[..])
            + size_of_val(&self.fragments[..])
            + self.bytes.len()
            + size_of_val(&self.labels[..])
            + size_of_val(&first[..])
            + size_of_val(&last[..])
            + counts.iter().sum::<usize>()
    }
}

/// How the stripes of one grid are read.
pub(super) struct Reading<'a> {
    pub(super) grid: &'a Grid<'a>,
    pub(super) each: Each,
    keep: Keep,
    pub(super) keeps: Keeps<'a>,
    pub(super) stripe_rows: usize,
    pub(super) allowance: Allowance,
}

/// What a worker reuses from stripe to stripe.
#[derive(Default)]
struct Buffers {
    labeller: Labeller,
    fragments: Vec<Fragment>,
    /// For each fragment, its index among the open ones, or [`CLOSED`].
    open_indices: Vec<u32>,
    kept: Vec<u32>,
    encoder: Encoder,
}

const CLOSED: u32 = u32::MAX;

impl<'a> Reading<'a> {
    pub(super) fn new(grid: &'a Grid<'a>, each: Each, keep: Keep, keeps: Keeps<'a>) -> Self {
        let cols = grid.cols().max(1);
        let stripe_rows = (STRIPE_CELLS / cols)
            .max(LEAST_ROWS.min(WIDE_STRIPE_CELLS / cols))
            .max(grid.source().rows_per_fill(grid.row_bytes()))
            .clamp(1, MOST_STRIPE_CELLS / cols);
        Self { grid, each, keep, keeps, stripe_rows, allowance: Allowance::new(MOST_BYTES) }
    }

    pub(super) fn stripe_count(&self) -> usize {
        if self.grid.cols() == 0 { 0 } else { self.grid.rows().div_ceil(self.stripe_rows) }
    }

    /// Every stripe. Where labels overlap, those of one layer follow those of another: no label is
    /// in two layers, and nothing joins across the last row.
    pub(super) fn all_stripes(&self) -> Result<Vec<Stripe>> {
        if self.each == Each::Region || !self.grid.has_layers() {
            return self.stripes(0..self.stripe_count());
        }
        let mut all = Vec::new();
        for layer in self.grid.layers() {
            all.append(&mut self.stripes_of(&layer, 0..self.stripe_count())?);
        }
        Ok(all)
    }

    /// These stripes, or none if the grid stops.
    pub(super) fn stripes(&self, numbers: Range<usize>) -> Result<Vec<Stripe>> {
        self.stripes_of(self.grid, numbers)
    }

    fn stripes_of(&self, grid: &Grid<'_>, numbers: Range<usize>) -> Result<Vec<Stripe>> {
        let slots: Vec<_> = numbers.clone().map(|_| OnceLock::new()).collect();
        let failed = AtomicBool::new(false);
        in_order(numbers.len(), Buffers::default, |buffers, index| {
            if failed.load(Relaxed) || self.grid.stopped() {
                return false;
            }
            let top = (numbers.start + index) * self.stripe_rows;
            let rows = top..self.grid.rows().min(top + self.stripe_rows);
            failed.fetch_or(
                slots[index].get_or_init(|| self.read(grid, rows, buffers)).is_err(),
                Relaxed,
            );
            true
        });
        let stripes = slots.into_iter().filter_map(OnceLock::into_inner).collect::<Result<_>>()?;
        Ok(if self.grid.stopped() { Vec::new() } else { stripes })
    }

    fn read(&self, grid: &Grid<'_>, rows: Range<usize>, buffers: &mut Buffers) -> Result<Stripe> {
        let Buffers { labeller, fragments, open_indices, kept, encoder } = buffers;
        let most_runs = (self.allowance.left() / WORK_BYTES_A_RUN).min(MOST_STRIPE_RUNS) as usize;
        let runs = labeller.read(grid, rows.clone(), self.each, most_runs);
        let runs = runs.map_err(|why| self.explain(why))?;
        self.allowance.admit(WORK_BYTES_A_RUN * runs as u64)?;
        // Each step on a wide stripe of noise takes long enough for a stop to be waited for.
        if self.grid.stopped() {
            return Ok(Stripe::default());
        }
        let labelled = labeller.label(grid, self.each);
        if self.grid.stopped() {
            return Ok(Stripe::default());
        }
        let band_rows: Vec<_> = labelled.bands.iter().map(|band| [band.top, band.bottom]).collect();
        Fragment::tally(&labelled, fragments);

        let seam_runs = self.seam_runs(&labelled, &rows);
        open_indices.clear();
        open_indices.resize(fragments.len(), if self.each == Each::Label { 0 } else { CLOSED });
        for run in seam_runs.iter().cloned().flatten() {
            open_indices[labelled.parts[run] as usize] = 0;
        }
        let mut links =
            Links { dropped: vec![0; labelled.labels.len().max(1)], ..Links::default() };
        kept.clear();
        for ((index, fragment), open_index) in (0..).zip(&*fragments).zip(&mut *open_indices) {
            let dropped = &mut links.dropped[fragment.label as usize];
            if *open_index != CLOSED {
                *open_index = links.open.len() as u32;
                links.open.push(kept.len() as u32);
            } else if !(self.keeps)(&fragment.extent(&band_rows)) {
                *dropped += 1;
                continue;
            }
            if *dropped > 0 {
                links.dropped_before.resize(kept.len(), 0);
                links.dropped_before.push(*dropped);
            }
            kept.push(index);
        }
        let linked =
            |run: usize| (labelled.bands.runs()[run], open_indices[labelled.parts[run] as usize]);
        links.seams = seam_runs.map(|runs| runs.map(linked).collect());

        let bytes = match self.keep {
            Keep::Cells if !self.grid.stopped() => {
                encoder.encode(&labelled, &band_rows, fragments, kept)
            }
            _ => Vec::new(),
        };
        let fragments = kept.iter().map(|&index| fragments[index as usize]).collect();
        let stripe =
            Stripe { band_rows, fragments, bytes, labels: labelled.labels.to_vec(), links };
        self.allowance.hold(stripe.heap_bytes())?;
        Ok(stripe)
    }

    /// The indices of the runs that regions can join through: in the first and last row.
    fn seam_runs(&self, labelled: &Labelled<'_>, rows: &Range<usize>) -> [Range<usize>; 2] {
        let count = |row: usize, has_neighbour: bool| {
            let joins = has_neighbour && self.each != Each::Label;
            if joins { labelled.bands.row(row, 0).len() } else { 0 }
        };
        let all = labelled.parts.len();
        let last = count(rows.end - 1, rows.end < self.grid.rows());
        [0..count(rows.start, rows.start > 0), all - last..all]
    }

    fn explain(&self, why: Unread) -> Error {
        match why {
            Unread::TooManyRuns => self.allowance.exceeded(),
            Unread::NoLabels => {
                self.grid.source().check_labels(0..self.grid.rows()).err().unwrap_or_else(|| {
                    Error::usage("this grid has no labels: only set and clear cells are kept")
                })
            }
        }
    }
}
