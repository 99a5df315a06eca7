//! Cells stored as an array of pixels, packed when a solver asks for them.

use std::ops::Range;
use std::sync::Arc;

use super::Classifier;
use crate::Result;
use crate::grid::{Grid, LabelRuns, Source};
use crate::support::storage::{Storage, sized};

/// The most bytes taken from the storage at once.
pub(super) const WINDOW: usize = 256 << 10;
/// The size below which a read costs more in system calls than in copying.
const WORTHWHILE_READ: usize = 64 << 10;
/// Rows shorter than this are packed many at a time, and then cut apart.
const SHORT_ROW: usize = 128;
/// Rows that repay packing by columns and transposing.
const WORTHWHILE_COLUMN: usize = 512;
/// Packed bytes beyond which asking for more rows costs too much memory.
const MAX_FILL: usize = 4 << 20;

#[derive(Clone)]
pub struct Samples<'a> {
    pub storage: Arc<dyn Storage + 'a>,
    pub classifier: Arc<Classifier>,
    /// Where the top-left pixel starts.
    pub offset: usize,
    pub shape: [usize; 2],
    /// Bytes from one row to the next, and from one column to the next.
    pub strides: [isize; 2],
}

/// Pixels at a fixed step, which may be negative or zero.
#[derive(Clone, Copy)]
pub(super) struct SampleRun {
    pub(super) start: usize,
    pub(super) step: isize,
    pub(super) count: usize,
}

impl SampleRun {
    fn at(self, index: usize) -> usize {
        self.start.wrapping_add_signed(index as isize * self.step)
    }
}

impl<'a> Samples<'a> {
    /// Rows one after another from `offset`. The storage must hold them.
    pub fn row_major(
        storage: Arc<dyn Storage + 'a>,
        classifier: Arc<Classifier>,
        offset: usize,
        shape: [usize; 2],
    ) -> Self {
        let pixel = classifier.pixel_bytes() as isize;
        Self { storage, classifier, offset, shape, strides: [shape[1] as isize * pixel, pixel] }
    }

    pub fn grid(self) -> Grid<'a> {
        let ([rows, cols], [down, across]) = (self.shape, self.strides);
        let columns = self.is_column_major().then(|| -> Arc<dyn Source + 'a> {
            Arc::new(Self { shape: [cols, rows], strides: [across, down], ..self.clone() })
        });
        Grid { columns, ..Grid::new(rows, cols, self) }
    }

    pub(super) fn position(&self, row: usize, col: usize) -> usize {
        let [down, across] = self.strides;
        self.offset.wrapping_add_signed(row as isize * down + col as isize * across)
    }

    pub(super) fn is_column_major(&self) -> bool {
        let [down, across] = self.strides.map(isize::unsigned_abs);
        down != 0 && down < across && self.shape[0].min(self.shape[1]) > 1
    }

    /// Packs `lines` lines, each `gap` bytes after the last, to `stride` bytes of `out` each.
    fn pack_lines(
        &self,
        first: SampleRun,
        lines: usize,
        gap: isize,
        out: &mut [u8],
        stride: usize,
    ) {
        let pixel = self.classifier.pixel_bytes();
        let line_bytes = first.count * pixel;
        let mut buffer = Vec::new();
        let adjoin = first.step == pixel as isize && gap == line_bytes as isize;
        if !adjoin || line_bytes > WINDOW {
            for (index, out) in out.chunks_mut(stride).take(lines).enumerate() {
                let start = first.start.wrapping_add_signed(index as isize * gap);
                self.pack_line(SampleRun { start, ..first }, out, &mut buffer);
            }
            return;
        }
        let (height, mut flat) = (WINDOW / line_bytes, Vec::new());
        for (index, out) in out[..lines * stride].chunks_mut(height * stride).enumerate() {
            let (start, height) = (first.start + index * height * line_bytes, out.len() / stride);
            let pixels = self.storage.get(start..start + height * line_bytes, &mut buffer);
            if first.count == stride * 8 {
                self.classifier.pack(pixels, out);
            } else if first.count < SHORT_ROW && height > 1 {
                let flat = sized(&mut flat, height * first.count / 8 + 2);
                self.classifier.pack(pixels, flat);
                for (line, out) in out.chunks_mut(stride).enumerate() {
                    copy_bits(flat, line * first.count, &mut out[..first.count.div_ceil(8)]);
                }
            } else {
                let lines = pixels.chunks(line_bytes).zip(out.chunks_mut(stride));
                lines.for_each(|(pixels, out)| self.classifier.pack(pixels, out));
            }
        }
    }

    fn pack_line(&self, line: SampleRun, out: &mut [u8], buffer: &mut Vec<u8>) {
        let pixel = self.classifier.pixel_bytes();
        let batch = (WINDOW / pixel).next_multiple_of(64);
        let mut gathered = Vec::new();
        for (first, out) in (0..line.count).step_by(batch).zip(out.chunks_mut(batch / 8)) {
            let part =
                SampleRun { start: line.at(first), count: batch.min(line.count - first), ..line };
            self.classifier.pack(self.pixels(part, buffer, &mut gathered), out);
        }
    }

    /// The pixels of a line side by side: in place, read to `buffer`, or else `gathered`.
    #[inline]
    pub(super) fn pixels<'b>(
        &'b self,
        line: SampleRun,
        buffer: &'b mut Vec<u8>,
        gathered: &'b mut Vec<u8>,
    ) -> &'b [u8] {
        let pixel = self.classifier.pixel_bytes();
        let ends = [line.start, line.at(line.count - 1)];
        let low = ends[0].min(ends[1]);
        let span = self.storage.get(low..ends[0].max(ends[1]) + pixel, buffer);
        if line.step == pixel as isize {
            return span;
        }
        let line = SampleRun { start: line.start - low, ..line };
        let pixels = sized(gathered, line.count * pixel);
        match pixel {
            1 => gather(span, line, 1, pixels),
            2 => gather(span, line, 2, pixels),
            4 => gather(span, line, 4, pixels),
            8 => gather(span, line, 8, pixels),
            _ => gather(span, line, pixel, pixels),
        }
        pixels
    }

    /// Packs 64 columns at a time from top to bottom, and transposes them block by block.
    fn fill_by_columns(&self, rows: Range<usize>, cols: Range<usize>, out: &mut [u8]) {
        let (stride, column_bytes) = (cols.len().div_ceil(8), rows.len().div_ceil(64) * 8);
        let mut columns = vec![0; 64 * column_bytes];
        for left in (0..cols.len()).step_by(64) {
            let width = 64.min(cols.len() - left);
            let start = self.position(rows.start, cols.start + left);
            let first = SampleRun { start, step: self.strides[0], count: rows.len() };
            self.pack_lines(first, width, self.strides[1], &mut columns, column_bytes);
            let words = columns.as_chunks::<8>().0;
            for (index, out) in out.chunks_mut(64 * stride).enumerate() {
                let mut block = std::array::from_fn(|col| {
                    u64::from_be_bytes(words[col * column_bytes / 8 + index])
                });
                transpose(&mut block);
                for (word, row) in block.iter().zip(out.chunks_mut(stride)) {
                    let (word, rest) = (word.to_be_bytes(), &mut row[left / 8..]);
                    match rest.first_chunk_mut() {
                        Some(whole) => *whole = word,
                        None => rest.copy_from_slice(&word[..rest.len()]),
                    }
                }
            }
        }
    }
}

impl Source for Samples<'_> {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        let cols = bytes.start * 8..self.shape[1].min(bytes.end * 8);
        if rows.is_empty() || cols.is_empty() {
            return;
        }
        let start = self.position(rows.start, cols.start);
        if self.is_column_major() && rows.len() >= self.shape[0].min(8) {
            return self.fill_by_columns(rows, cols, out);
        }
        let step =
            if cols.len() == 1 { self.classifier.pixel_bytes() as isize } else { self.strides[1] };
        let first = SampleRun { start, step, count: cols.len() };
        self.pack_lines(first, rows.len(), self.strides[0], out, bytes.len());
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        let Some(labeller) = self.classifier.labeller() else { return false };
        let before = out.rows();
        self.label_rows(labeller, rows, out).inspect_err(|_| out.truncate(before)).is_ok()
    }

    fn check_labels(&self, rows: Range<usize>) -> Result<()> {
        match self.classifier.labeller() {
            Some(labeller) if labeller.may_refuse() => {
                self.label_rows(labeller, rows, &mut LabelRuns::default())
            }
            _ => Ok(()),
        }
    }

    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        if self.is_column_major() {
            return (MAX_FILL / row_bytes.max(1)).clamp(8, WORTHWHILE_COLUMN);
        }
        let stored = row_bytes * 8 * self.classifier.pixel_bytes();
        if row_bytes * 8 >= self.shape[1] { WORTHWHILE_READ.div_ceil(stored.max(1)) } else { 1 }
    }

    fn stopped(&self) -> bool {
        self.storage.stopped()
    }
}

#[inline(always)]
fn gather(span: &[u8], line: SampleRun, pixel: usize, out: &mut [u8]) {
    for (index, out) in out.chunks_exact_mut(pixel).enumerate() {
        out.copy_from_slice(&span[line.at(index)..][..pixel]);
    }
}

/// Copies bits from position `first`. `bits` has a byte to spare at its end.
#[inline(always)]
fn copy_bits(bits: &[u8], first: usize, out: &mut [u8]) {
    for (out, pair) in out.iter_mut().zip(bits[first / 8..].windows(2)) {
        *out = (u16::from_be_bytes([pair[0], pair[1]]) << (first % 8) >> 8) as u8;
    }
}

/// Transposes 64 x 64 bits by exchanging the off-diagonal quarters of ever smaller blocks.
fn transpose(block: &mut [u64; 64]) {
    #[inline(always)]
    fn exchange<const SIZE: usize>(block: &mut [u64; 64]) {
        let right_halves = u64::MAX / ((1 << SIZE) + 1);
        for pair in block.chunks_exact_mut(2 * SIZE) {
            let (upper, lower) = pair.split_at_mut(SIZE);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = (*upper ^ (*lower >> SIZE)) & right_halves;
                *upper ^= difference;
                *lower ^= difference << SIZE;
            }
        }
    }
    exchange::<32>(block);
    exchange::<16>(block);
    exchange::<8>(block);
    exchange::<4>(block);
    exchange::<2>(block);
    exchange::<1>(block);
}
