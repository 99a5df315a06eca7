//! Grids stored as runs of set cells, and as bits in the slabs where runs are short.

use std::ops::Range;
use std::sync::Arc;

use super::label_runs::LabelRun;
use super::{Grid, LabelRuns, Packed, SetRuns, Slab, Source, paint};
use crate::support::storage::Storage;

/// A mapping counts all that lies between short parts of long rows as in use.
const MOST_LENT: usize = 8 << 20;

/// How the bytes of a slab are laid out. Numbers are in the machine's order, with no alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Packed rows, each padded to a byte.
    Bits,
    /// Two arrays: a `u32` for the first run of each row and one for the end of the last; and two
    /// `u32` for the start and end of each run.
    Runs,
    /// Three arrays: two `u32` for the first and the end of each row's runs, which are those of the
    /// row above if the two are alike; two `u32` for the start and end of each run; and the low
    /// `label_bytes` of each run's label, the lowest first. Runs that touch differ in label.
    Labelled { count: usize, label_bytes: usize },
}

/// Consecutive rows in storage.
#[derive(Clone, Debug)]
pub struct StoredSlab {
    pub rows: Range<usize>,
    pub offset: usize,
    pub form: Form,
}

pub struct RunLength {
    storage: Arc<dyn Storage>,
    /// From the top. Rows in none of them are clear.
    slabs: Vec<StoredSlab>,
    stride: usize,
    /// If so, no slab is bits.
    has_labels: bool,
}

/// The stored runs of one row.
#[derive(Clone, Copy, Default)]
struct RowOfRuns<'a> {
    runs: &'a [[u8; 8]],
    labels: &'a [u8],
}

impl RowOfRuns<'_> {
    fn push_labelled<const BYTES: usize>(self, out: &mut LabelRuns) {
        let runs = self.runs.iter().map(bounds).zip(self.labels.as_chunks::<BYTES>().0);
        out.extend(runs.map(|([start, end], low)| {
            let mut label = [0; 8];
            label[..BYTES].copy_from_slice(low);
            LabelRun { start, end, label: i64::from_le_bytes(label) }
        }));
    }
}

impl RunLength {
    /// The grid of slabs that do not overlap, given in any order.
    pub fn grid(
        storage: Arc<dyn Storage>,
        mut slabs: Vec<StoredSlab>,
        [rows, cols]: [usize; 2],
        has_labels: bool,
    ) -> Grid<'static> {
        let stride = cols.div_ceil(8);
        slabs.sort_unstable_by_key(|slab| slab.rows.start);
        // Bits that follow one another in storage too can be lent together.
        slabs.dedup_by(|next, slab| {
            let continues = [slab.form, next.form] == [Form::Bits; 2]
                && next.rows.start == slab.rows.end
                && next.offset == slab.offset + slab.rows.len() * stride;
            if continues {
                slab.rows.end = next.rows.end;
            }
            continues
        });
        match &slabs[..] {
            [only] if only.form == Form::Bits && only.rows.len() == rows => {
                Packed::grid(storage, only.offset, rows, cols)
            }
            _ => Grid::new(rows, cols, Self { storage, slabs, stride, has_labels }),
        }
    }

    /// The slabs that hold some of `rows`, each with those rows.
    fn parts(&self, rows: &Range<usize>) -> impl Iterator<Item = (&StoredSlab, Range<usize>)> {
        let first = self.slabs.partition_point(|slab| slab.rows.end <= rows.start);
        let shared =
            |slab: &StoredSlab| slab.rows.start.max(rows.start)..slab.rows.end.min(rows.end);
        let parts = self.slabs[first..].iter().map(move |slab| (slab, shared(slab)));
        parts.take_while(|(_, rows)| !rows.is_empty())
    }

    fn bits_offset(&self, slab: &StoredSlab, row: usize) -> usize {
        slab.offset + (row - slab.rows.start) * self.stride
    }

    /// Calls `visit` with each of `rows` in a slab of runs.
    #[inline(always)]
    fn read_runs(
        &self,
        slab: &StoredSlab,
        rows: Range<usize>,
        with_labels: bool,
        mut visit: impl FnMut(RowOfRuns),
    ) {
        let [mut for_starts, mut for_runs, mut for_labels] = [const { Vec::new() }; 3];
        // Either way, the number after a row's first run is the end of its runs.
        let (stride, count, label_bytes) = match slab.form {
            Form::Labelled { count, label_bytes } => {
                (2, count, label_bytes * usize::from(with_labels))
            }
            _ => (1, 0, 0),
        };
        let index_bytes = |rows: usize| 4 * (stride * (rows - 1) + 2);
        let starts_at = slab.offset + 4 * stride * (rows.start - slab.rows.start);
        let starts =
            self.storage.get(starts_at..starts_at + index_bytes(rows.len()), &mut for_starts);
        let starts = starts.as_chunks::<4>().0;
        let number = |at: usize| u32::from_ne_bytes(starts[at]) as usize;
        // Storage that has failed reads as zeros, so the starts may be out of order.
        let first = number(0);
        let wanted = first..number(starts.len() - 1).max(first);
        let array = |offset: usize, bytes: usize| {
            offset + bytes * wanted.start..offset + bytes * wanted.end
        };
        let runs_at = slab.offset + index_bytes(slab.rows.len());
        let runs = self.storage.get(array(runs_at, 8), &mut for_runs).as_chunks().0;
        let labels = match label_bytes {
            0 => &[],
            _ => self.storage.get(array(runs_at + 8 * count, label_bytes), &mut for_labels),
        };
        for row in 0..rows.len() {
            let [start, end] = [0, 1].map(|next| number(stride * row + next).wrapping_sub(first));
            visit(runs.get(start..end).map_or_else(RowOfRuns::default, |runs| RowOfRuns {
                runs,
                labels: &labels[label_bytes * start..label_bytes * end],
            }));
        }
    }

    /// Calls `visit` with each of `rows`, unless some of them are bits.
    #[inline(always)]
    fn for_each_row(
        &self,
        rows: Range<usize>,
        with_labels: bool,
        mut visit: impl FnMut(RowOfRuns),
    ) -> bool {
        if self.parts(&rows).any(|(slab, _)| slab.form == Form::Bits) {
            return false;
        }
        let mut next = rows.start;
        for (slab, part) in self.parts(&rows) {
            (next..part.start).for_each(|_| visit(RowOfRuns::default()));
            next = part.end;
            self.read_runs(slab, part, with_labels, &mut visit);
        }
        (next..rows.end).for_each(|_| visit(RowOfRuns::default()));
        true
    }
}

#[inline(always)]
fn bounds(run: &[u8; 8]) -> [u32; 2] {
    bytemuck::cast(*run)
}

/// Sets the cells of `runs` in a packed row that starts at column `left`, as far as it reaches.
/// No run may end before `left`.
#[inline(always)]
pub fn paint_runs(row: &mut [u8], left: usize, runs: impl Iterator<Item = [u32; 2]>) {
    let right = left + 8 * row.len();
    for [start, end] in runs.take_while(|&[start, _]| (start as usize) < right) {
        let within = |col: u32| (col as usize).clamp(left, right) - left;
        paint(row, within(start)..within(end), true);
    }
}

impl Source for RunLength {
    fn lend(&self, rows: Range<usize>, bytes: Range<usize>) -> Option<Slab<'_>> {
        let (slab, part) = self.parts(&rows).next()?;
        if slab.form != Form::Bits || part != rows {
            return None;
        }
        let start = self.bits_offset(slab, rows.start) + bytes.start;
        let len = (rows.len() - 1) * self.stride + bytes.len();
        if len > MOST_LENT && bytes.len() < self.stride {
            return None;
        }
        let data = self.storage.lend(start..start + len)?;
        Some(Slab::new(data, rows.len(), bytes.len(), self.stride))
    }

    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        let (left, width) = (8 * bytes.start, bytes.len());
        if width == 0 {
            return;
        }
        out[..rows.len() * width].fill(0);
        for (slab, part) in self.parts(&rows) {
            let out = &mut out[(part.start - rows.start) * width..][..part.len() * width];
            match slab.form {
                Form::Bits if width == self.stride => {
                    self.storage.read(self.bits_offset(slab, part.start), out);
                }
                Form::Bits => {
                    for (row, out) in part.zip(out.chunks_mut(width)) {
                        self.storage.read(self.bits_offset(slab, row) + bytes.start, out);
                    }
                }
                Form::Runs | Form::Labelled { .. } => {
                    let mut out = out.chunks_mut(width);
                    self.read_runs(slab, part, false, |RowOfRuns { runs, .. }| {
                        let passed = match left {
                            0 => 0,
                            _ => runs.partition_point(|run| bounds(run)[1] as usize <= left),
                        };
                        let out = out.next().expect("a row for each");
                        paint_runs(out, left, runs[passed..].iter().map(bounds));
                    });
                }
            }
        }
    }

    fn set_runs(&self, rows: Range<usize>, out: &mut SetRuns) -> bool {
        self.for_each_row(rows, false, |row| {
            for touching in row.runs.chunk_by(|run, next| bounds(run)[1] == bounds(next)[0]) {
                out.push(bounds(&touching[0])[0], bounds(&touching[touching.len() - 1])[1]);
            }
            out.end_row();
        })
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        self.has_labels
            && self.for_each_row(rows, true, |row| {
                match row.labels.len().checked_div(row.runs.len()) {
                    Some(1) => row.push_labelled::<1>(out),
                    Some(2) => row.push_labelled::<2>(out),
                    Some(4) => row.push_labelled::<4>(out),
                    _ => row.push_labelled::<8>(out),
                }
                out.end_row();
            })
    }

    fn stopped(&self) -> bool {
        self.storage.stopped()
    }
}
