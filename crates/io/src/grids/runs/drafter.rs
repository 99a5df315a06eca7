//! Stored rows to set cells: the cell rule, applied once a run where that is possible.

use std::ops::Range;

use gridmill_core::grid::bit;
use gridmill_core::support::simd;
use gridmill_core::support::storage::sized;

use super::cut::{Attempts, PixelRun, cut, expand};
use super::draft::for_each_set_run;
use super::{Draft, StoredRow};
use crate::Result;
use crate::grids::scanline::Scanline;

const REMEMBERED: usize = 1024;
/// Narrow pixels are packed in bulk if they have more than a run to this many bytes.
const NARROW_BYTES_PER_RUN: usize = 24;
/// Labelling a run costs about as much as labelling this many pixels one by one.
const PIXELS_PER_LABELLED_RUN: usize = 2;

/// What the rule made of a pixel.
#[derive(Clone, Copy)]
struct Judgement {
    value: u64,
    is_set: bool,
    label: i64,
}

/// Adds the rows of one image to drafts. It belongs to one thread.
pub(crate) struct Drafter<'a> {
    scanline: &'a Scanline,
    /// Recent verdicts, each at the place that its value hashes to. Empty until runs are seen.
    verdicts: Vec<Option<Judgement>>,
    pixel_runs: Vec<PixelRun>,
    attempts: Attempts,
    set_runs: Vec<Range<u32>>,
    stored: Vec<u8>,
    cells: Vec<u8>,
    scratch: Vec<u8>,
}

impl<'a> Drafter<'a> {
    pub fn new(scanline: &'a Scanline) -> Self {
        let (verdicts, pixel_runs, attempts, set_runs, stored, cells, scratch) = Default::default();
        Self { scanline, verdicts, pixel_runs, attempts, set_runs, stored, cells, scratch }
    }

    /// Adds as many pixels of `row` as the draft has columns.
    #[inline]
    pub fn add(&mut self, row: StoredRow, draft: &mut Draft) -> Result<()> {
        match row {
            StoredRow::Bytes(bytes) => self.add_bytes(bytes, draft),
            StoredRow::Block(bytes, row_bytes) => self.add_block(bytes, row_bytes, draft),
            StoredRow::Runs(runs) if self.scanline.pixel_bits() < 8 => self.add_narrow(runs, draft),
            StoredRow::Runs(runs) | StoredRow::Pixels(runs) => self.add_runs(runs, draft),
        }
    }

    #[inline]
    fn add_bytes(&mut self, row: &[u8], draft: &mut Draft) -> Result<()> {
        let cols = draft.cols();
        let Some(labeller) = self.scanline.labeller() else {
            self.scanline.pack(row, cols, draft.packed_rows(1), &mut self.scratch);
            return Ok(());
        };
        if let Some(added) = self.add_as_runs(row, draft) {
            return added;
        }
        let cells = sized(&mut self.cells, cols.div_ceil(8));
        let samples = self.scanline.samples(row, cols, &mut self.scratch);
        self.scanline.pack_samples(samples, cols, cells);
        self.set_runs.clear();
        for_each_set_run(cells, cols, |start, end| self.set_runs.push(start..end));
        for col in self.set_runs.iter().cloned().flatten() {
            draft.push(col, col + 1, labeller.label(|band| samples.at(col as usize, band))?);
        }
        draft.end_row();
        Ok(())
    }

    /// Labels a row a run at a time, unless it cannot be cut into runs or they are too short.
    fn add_as_runs(&mut self, row: &[u8], draft: &mut Draft) -> Option<Result<()>> {
        let unit = self.scanline.unit().filter(|_| self.scanline.pixel_bits() >= 8)?;
        let (pixels, most) = (&row[..unit * draft.cols()], draft.cols() / PIXELS_PER_LABELLED_RUN);
        let mut runs = std::mem::take(&mut self.pixel_runs);
        let is_cut =
            self.attempts.make(|| cut(simd::level(), pixels.into(), unit, most, &mut runs));
        let added = is_cut.then(|| self.add_runs(&runs, draft));
        self.pixel_runs = runs;
        added
    }

    /// Rows with no padding, stored or packed, are packed as if they were one.
    fn add_block(&mut self, bytes: &[u8], row_bytes: usize, draft: &mut Draft) -> Result<()> {
        let (rows, cols) = (bytes.len() / row_bytes, draft.cols());
        let is_unpadded =
            cols.is_multiple_of(8) && cols * self.scanline.pixel_bits() == 8 * row_bytes;
        if !is_unpadded || self.scanline.labeller().is_some() {
            return bytes.chunks(row_bytes).try_for_each(|row| self.add_bytes(row, draft));
        }
        self.scanline.pack(bytes, rows * cols, draft.packed_rows(rows), &mut self.scratch);
        Ok(())
    }

    /// Takes runs of bytes that each hold several pixels.
    fn add_narrow(&mut self, bytes: &[PixelRun], draft: &mut Draft) -> Result<()> {
        let row_bytes = bytes[bytes.len() - 1].end as usize;
        let most = row_bytes / NARROW_BYTES_PER_RUN + 4;
        let mut runs = std::mem::take(&mut self.pixel_runs);
        if split_bytes(bytes, self.scanline.pixel_bits() as u32, most, &mut runs) {
            self.add_runs(&runs, draft)?;
        } else {
            let mut row = std::mem::take(&mut self.stored);
            expand(bytes, 1, sized(&mut row, row_bytes));
            self.add_bytes(&row[..row_bytes], draft)?;
            self.stored = row;
        }
        self.pixel_runs = runs;
        Ok(())
    }

    /// Takes runs of single pixels, whose samples have their whole types.
    fn add_runs(&mut self, runs: &[PixelRun], draft: &mut Draft) -> Result<()> {
        if self.verdicts.is_empty() {
            self.verdicts = vec![None; REMEMBERED];
        }
        let cols = draft.cols() as u32;
        // A tile's last runs may be padding, whose values mean nothing.
        let padding = runs.iter().rev().skip(1).take_while(|run| run.end >= cols).count();
        let runs = &runs[..runs.len() - padding];
        let mut start = 0;
        for (index, run) in runs.iter().enumerate() {
            let verdict = match self.verdicts[place_of(run.value)] {
                Some(verdict) if verdict.value == run.value => verdict,
                _ => return self.add_unknown(&runs[index..], start, draft),
            };
            if verdict.is_set {
                draft.push(start, run.end.min(cols), verdict.label);
            }
            start = run.end;
        }
        draft.end_row();
        Ok(())
    }

    /// Ends a row with runs from `start`, classifying a pixel of each in one call.
    fn add_unknown(&mut self, runs: &[PixelRun], mut start: u32, draft: &mut Draft) -> Result<()> {
        let pixel_bytes = self.scanline.pixel_bits().div_ceil(8);
        self.scratch.clear();
        for run in runs {
            self.scratch.extend_from_slice(&run.value.to_le_bytes()[..pixel_bytes]);
        }
        let samples = self.scanline.whole_pixels(&self.scratch);
        let cells = sized(&mut self.cells, runs.len().div_ceil(8));
        self.scanline.pack_samples(samples, runs.len(), cells);
        for (index, run) in runs.iter().enumerate() {
            let mut verdict = Judgement { value: run.value, is_set: bit(cells, index), label: 0 };
            if verdict.is_set {
                if let Some(labeller) = self.scanline.labeller() {
                    verdict.label = labeller.label(|band| samples.at(index, band))?;
                }
                draft.push(start, run.end.min(draft.cols() as u32), verdict.label);
            }
            self.verdicts[place_of(run.value)] = Some(verdict);
            start = run.end;
        }
        draft.end_row();
        Ok(())
    }
}

#[inline(always)]
fn place_of(value: u64) -> usize {
    (value.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - REMEMBERED.ilog2())) as usize
}

/// Replaces `runs` with those of the pixels of `depth` bits in runs of bytes. Returns false if
/// they are more than about `most`.
fn split_bytes(bytes: &[PixelRun], depth: u32, most: usize, runs: &mut Vec<PixelRun>) -> bool {
    let per_byte = 8 / depth;
    let depth_log = depth.ilog2();
    let pixel_mask = (1 << depth) - 1;
    runs.clear();
    let mut last_byte = (bytes[0].value as u32) >> (8 - depth);
    let mut at = 0;
    for run in bytes {
        while at < run.end {
            let pair = last_byte << 8 | run.value as u32;
            // Each pixel of this byte against the one before it.
            let mut unlike = (pair ^ pair >> depth) as u8;
            while unlike != 0 {
                let index = unlike.leading_zeros() >> depth_log;
                let value = pair >> (8 - index * depth) & pixel_mask;
                runs.push(PixelRun { end: at * per_byte + index, value: value.into() });
                unlike &= (0xffu32 >> ((index + 1) * depth)) as u8;
            }
            last_byte = run.value as u32;
            let is_mixed = last_byte >> depth != last_byte & (0xff >> depth);
            at = if is_mixed { at + 1 } else { run.end };
            if runs.len() > most {
                return false;
            }
        }
    }
    runs.push(PixelRun { end: at * per_byte, value: (last_byte & pixel_mask).into() });
    true
}
