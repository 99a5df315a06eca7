//! The cells of some fragments, gathered as runs or as bits, and seen as a grid.
//!
//! Positions are those of the whole grid, and bits keep their places within a byte.

use std::ops::Range;

use super::extent::Extent;
use super::fragment::Fragment;
use super::stripe::{FragmentId, Stripe};
use crate::grid::{Area, Bands, Grid, LabelRuns, SetRuns, Slab, Source, paint, runs_within};

/// A run takes as much memory as this many cells of bits.
pub(super) const CELLS_A_RUN: u64 = 64;

/// Fragments from the top down, and the cells and box of all of them.
#[derive(Clone, Copy)]
pub(super) struct Fragments<'a> {
    pub(super) stripes: &'a [Stripe],
    pub(super) ids: &'a [FragmentId],
    pub(super) extent: Extent,
}

/// What the cost of solving some cells follows.
#[derive(Clone, Copy, Default)]
pub(super) struct Texture {
    /// With each band counted once.
    pub(super) runs: u64,
    /// Estimates: of the runs with every row counted, and of the cells with each band counted once.
    pub(super) row_runs: u64,
    pub(super) band_cells: u64,
}

impl<'a> Fragments<'a> {
    fn by_stripe(
        self,
    ) -> impl Iterator<Item = (&'a Stripe, impl ExactSizeIterator<Item = &'a Fragment>)> {
        self.ids.chunk_by(|one, next| one.stripe == next.stripe).map(move |ids| {
            let stripe = &self.stripes[ids[0].stripe as usize];
            (stripe, ids.iter().map(|id| &stripe.fragments[id.index as usize]))
        })
    }

    pub(super) fn texture(self) -> Texture {
        let mut texture = Texture::default();
        for (stripe, fragments) in self.by_stripe() {
            for fragment in fragments {
                let Extent { cells, height, .. } = fragment.extent(&stripe.band_rows);
                let rows_a_band = (height / fragment.bands().len()) as u64;
                texture.runs += u64::from(fragment.runs());
                texture.row_runs += u64::from(fragment.runs()) * rows_a_band;
                texture.band_cells += cells / rows_a_band;
            }
        }
        texture
    }

    /// The box, widened on the left to start on a byte.
    #[inline]
    pub(super) fn frame(self) -> Area {
        let Area { rows, cols } = self.extent.bounds();
        Area { rows, cols: cols.start / 8 * 8..cols.end }
    }

    fn is_smaller_as_bits(self) -> bool {
        self.texture().row_runs * CELLS_A_RUN > self.extent.box_cells()
    }

    /// About what [`Self::cells`] takes.
    pub(super) fn gathered_bytes(self) -> u64 {
        (self.texture().row_runs * CELLS_A_RUN).min(self.extent.box_cells()) / 8
    }

    /// The cells in the smaller form. Some are missing if `whole` stops.
    pub(super) fn cells(self, whole: &Grid<'_>) -> Cells {
        if self.is_smaller_as_bits() { self.bits(whole) } else { Cells::Runs(self.bands(whole)) }
    }

    /// The cells as runs. Some are missing if `whole` stops.
    pub(super) fn bands(self, whole: &Grid<'_>) -> Bands {
        let runs = self.by_stripe().flat_map(|(_, own)| own).map(|own| own.runs() as usize).sum();
        let mut bands = Bands::with_capacity(self.extent.height.min(runs), runs);
        let mut merged = Vec::new();
        for (stripe, mut fragments) in self.by_stripe() {
            let mut last_band = None;
            let end_band = |bands: &mut Bands, band: Option<usize>| {
                if let Some([top, bottom]) = band.map(|band| stripe.band_rows[band]) {
                    bands.end_band(top, bottom);
                }
            };
            let mut add = |band: usize, [start, end]: [u32; 2]| {
                if last_band != Some(band) {
                    end_band(&mut bands, last_band.replace(band));
                }
                bands.push(start, end);
            };
            if fragments.len() == 1 {
                fragments.next().expect("there is one").for_each_run(&stripe.bytes, add);
            } else {
                merged.clear();
                for fragment in fragments {
                    fragment
                        .for_each_run(&stripe.bytes, |band, run| merged.push((band as u32, run)));
                }
                // The stable sort only merges stretches that are in order, as each fragment's runs are.
                merged.sort_by_key(|&(band, run)| u64::from(band) << 32 | u64::from(run[0]));
                merged.iter().for_each(|&(band, run)| add(band as usize, run));
            }
            end_band(&mut bands, last_band);
            if self.ids.len() > 1 && whole.stopped() {
                break;
            }
        }
        bands
    }

    fn bits(self, whole: &Grid<'_>) -> Cells {
        let area = self.frame();
        let (first_byte, stride) = (area.cols.start / 8, area.cols.len().div_ceil(8));
        let mut bits = vec![0; area.rows.len() * stride];
        let offset = |row: u32| (row as usize - area.rows.start) * stride;
        for (stripe, fragments) in self.by_stripe().take_while(|_| !whole.stopped()) {
            // The first row of each band is drawn, and then copied down the band.
            let mut drawn: Option<Range<usize>> = None;
            for fragment in fragments {
                let own = fragment.bands();
                drawn = Some(
                    drawn.map_or(own.clone(), |all| all.start.min(own.start)..all.end.max(own.end)),
                );
                let Some(rows) = fragment.bit_rows(&stripe.bytes) else {
                    fragment.for_each_run(&stripe.bytes, |band, [start, end]| {
                        let cols = start as usize - area.cols.start..end as usize - area.cols.start;
                        paint(&mut bits[offset(stripe.band_rows[band][0])..], cols, true);
                    });
                    continue;
                };
                let skipped = fragment.row_bytes().start - first_byte;
                for (band, row) in rows {
                    let out = &mut bits[offset(stripe.band_rows[band][0]) + skipped..];
                    out.iter_mut().zip(row).for_each(|(out, byte)| *out |= byte);
                }
            }
            for &[top, bottom] in &stripe.band_rows[drawn.unwrap_or_default()] {
                for row in top + 1..bottom {
                    bits.copy_within(offset(top)..offset(top) + stride, offset(row));
                }
            }
        }
        Cells::Bits { area, bits }
    }
}

/// Some of the set cells of a grid.
pub(super) enum Cells {
    Runs(Bands),
    /// The packed rows of an area that starts on a byte.
    Bits {
        area: Area,
        bits: Vec<u8>,
    },
}

impl Cells {
    /// An area of `whole` with only these cells set, and with their labels. The area must hold
    /// them all and start on a byte.
    pub(super) fn view<'a>(self, whole: &Grid<'a>, area: Area) -> Grid<'a> {
        debug_assert!(area.cols.start.is_multiple_of(8));
        let (rows, cols) = (area.rows.len(), area.cols.len());
        Grid::new(rows, cols, View { whole: whole.clone(), cells: self, area })
    }

    /// The whole grid with only these cells set.
    pub(super) fn in_place<'a>(self, whole: &Grid<'a>) -> Grid<'a> {
        self.view(whole, Area { rows: 0..whole.rows(), cols: 0..whole.cols() })
    }
}

struct View<'a> {
    whole: Grid<'a>,
    cells: Cells,
    area: Area,
}

impl View<'_> {
    fn rows_of_whole(&self, rows: Range<usize>) -> Range<usize> {
        self.area.rows.start + rows.start..self.area.rows.start + rows.end
    }

    fn of_whole(&self, rows: Range<usize>, bytes: &Range<usize>) -> Area {
        let left = self.area.cols.start;
        Area { rows: self.rows_of_whole(rows), cols: left + 8 * bytes.start..left + 8 * bytes.end }
    }
}

/// Those cells of the packed rows of `area` that lie in `wanted`, whose columns are whole bytes.
fn held<'b>(area: &Area, bits: &'b [u8], wanted: &Area) -> Option<(Area, Slab<'b>)> {
    let stride = area.cols.len().div_ceil(8);
    let padded =
        Area { rows: area.rows.clone(), cols: area.cols.start..area.cols.start + 8 * stride };
    let both = padded.overlap(wanted)?;
    let start =
        (both.rows.start - area.rows.start) * stride + (both.cols.start - area.cols.start) / 8;
    let (rows, width) = (both.rows.len(), both.cols.len() / 8);
    Some((both, Slab::new(&bits[start..][..(rows - 1) * stride + width], rows, width, stride)))
}

impl Source for View<'_> {
    fn lend(&self, rows: Range<usize>, bytes: Range<usize>) -> Option<Slab<'_>> {
        let Cells::Bits { area, bits } = &self.cells else { return None };
        // Solvers ask for no rows to learn whether rows are lent.
        let wanted = self.of_whole(rows.start..rows.end.max(rows.start + 1), &bytes);
        let (_, slab) = held(area, bits, &wanted).filter(|(both, _)| *both == wanted)?;
        Some(if rows.is_empty() { Slab::new(&[], 0, bytes.len(), slab.stride()) } else { slab })
    }

    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        let (wanted, width) = (self.of_whole(rows, &bytes), bytes.len());
        let offset = |row: usize| (row - wanted.rows.start) * width;
        out[..wanted.rows.len() * width].fill(0);
        match &self.cells {
            Cells::Bits { area, bits } => {
                let Some((both, slab)) = held(area, bits, &wanted) else { return };
                let skipped = (both.cols.start - wanted.cols.start) / 8;
                for (row, cells) in both.rows.zip(slab.iter()) {
                    out[offset(row) + skipped..][..cells.len()].copy_from_slice(cells);
                }
            }
            Cells::Runs(bands) => {
                let Range { start: left, end: right } = wanted.cols;
                for band in bands.in_rows(wanted.rows.clone()) {
                    let first = offset(band.top as usize);
                    for [start, end] in runs_within(band.runs, left as u32..right as u32) {
                        paint(&mut out[first..], start as usize - left..end as usize - left, true);
                    }
                    for row in band.top + 1..band.bottom {
                        out.copy_within(first..first + width, offset(row as usize));
                    }
                }
            }
        }
    }

    fn set_runs(&self, rows: Range<usize>, out: &mut SetRuns) -> bool {
        let Cells::Runs(bands) = &self.cells else { return false };
        let (rows, left) = (self.rows_of_whole(rows), self.area.cols.start as u32);
        let mut next = rows.start;
        for band in bands.in_rows(rows.clone()) {
            (next..band.top as usize).for_each(|_| out.end_row());
            next = band.bottom as usize;
            for _ in band.top..band.bottom {
                band.runs.iter().for_each(|&[start, end]| out.push(start - left, end - left));
                out.end_row();
            }
        }
        (next..rows.end).for_each(|_| out.end_row());
        true
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        let mut all = LabelRuns::default();
        if !self.whole.source().label_runs(self.rows_of_whole(rows.clone()), &mut all) {
            return false;
        }
        let mut own = SetRuns::default();
        if !self.set_runs(rows.clone(), &mut own) {
            let cols = self.area.cols.len();
            let mut packed = vec![0; cols.div_ceil(8)];
            for row in rows.clone() {
                self.fill(row..row + 1, 0..packed.len(), &mut packed);
                own.push_packed(&packed, cols);
            }
        }
        let left = self.area.cols.start as u32;
        for index in 0..rows.len() {
            for &[start, end] in own.row(index) {
                for run in all.row_within(index, left + start..left + end) {
                    out.push(run.start - left, run.end - left, run.label);
                }
            }
            out.end_row();
        }
        true
    }

    fn stopped(&self) -> bool {
        self.whole.stopped()
    }
}
