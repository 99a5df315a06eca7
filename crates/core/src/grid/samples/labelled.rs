//! The labelled runs of an array of pixels, found when a solver asks for them.

use std::ops::Range;
use std::sync::Arc;

use super::source::{SampleRun, WINDOW};
use super::{Labeller, Samples};
use crate::Result;
use crate::grid::{LabelRuns, SetRuns};
use crate::support::storage::sized;

/// Bytes of an array stored by columns that are turned into rows at a time.
const TURNED_BYTES: usize = 4 << 20;

impl Samples<'_> {
    /// Appends these rows to `out`. After an error, that holds only some of them.
    pub(super) fn label_rows(
        &self,
        labeller: Labeller,
        rows: Range<usize>,
        out: &mut LabelRuns,
    ) -> Result<()> {
        if !self.is_column_major() {
            return self.label_lines(labeller, rows, out);
        }
        let height = TURNED_BYTES.div_ceil(self.shape[1] * self.classifier.pixel_bytes());
        for top in rows.clone().step_by(height) {
            let block = self.turned(top..rows.end.min(top + height));
            block.label_lines(labeller, 0..block.shape[0], out)?;
        }
        Ok(())
    }

    /// A copy of some rows that lie one after another, made column by column.
    fn turned(&self, rows: Range<usize>) -> Samples<'static> {
        let cols = self.shape[1];
        let pixel = self.classifier.pixel_bytes();
        let mut block = vec![0; rows.len() * cols * pixel];
        let [mut buffer, mut gathered] = [const { Vec::new() }; 2];
        for col in 0..cols {
            let start = self.position(rows.start, col);
            let column = SampleRun { start, step: self.strides[0], count: rows.len() };
            let pixels = self.pixels(column, &mut buffer, &mut gathered);
            for (row, value) in pixels.chunks_exact(pixel).enumerate() {
                block[(row * cols + col) * pixel..][..pixel].copy_from_slice(value);
            }
        }
        Samples::row_major(Arc::new(block), Arc::clone(&self.classifier), 0, [rows.len(), cols])
    }

    /// The rule finds the set cells, and only those are then compared with their neighbours.
    fn label_lines(
        &self,
        labeller: Labeller,
        rows: Range<usize>,
        out: &mut LabelRuns,
    ) -> Result<()> {
        let cols = self.shape[1];
        let pixel = self.classifier.pixel_bytes();
        let sample = self.classifier.sample_bytes();
        let batch = WINDOW.div_ceil(pixel);
        let [mut buffer, mut gathered, mut cells] = [const { Vec::new() }; 3];
        let mut set = SetRuns::default();
        for row in rows {
            for left in (0..cols).step_by(batch) {
                let count = batch.min(cols - left);
                let line =
                    SampleRun { start: self.position(row, left), step: self.strides[1], count };
                let pixels = self.pixels(line, &mut buffer, &mut gathered);
                let cells = sized(&mut cells, count.div_ceil(8));
                self.classifier.pack(pixels, cells);
                set.clear();
                set.push_packed(cells, count);
                for run in set.row(0) {
                    let [mut start, end] = run.map(|col| col as usize);
                    while start < end {
                        let rest = &pixels[start * pixel..end * pixel];
                        let label = labeller.label(|band| &rest[band * sample..])?;
                        let next = start + 1 + common_prefix(rest, &rest[pixel..]) / pixel;
                        out.push((left + start) as u32, (left + next) as u32, label);
                        start = next;
                    }
                }
            }
            out.end_row();
        }
        Ok(())
    }
}

/// How many bytes two slices agree in from their start. Pixels agree with themselves shifted by
/// one for as long as they are alike.
#[inline]
fn common_prefix(first: &[u8], second: &[u8]) -> usize {
    let mut agreed = 0;
    for (&first, &second) in first.as_chunks::<8>().0.iter().zip(second.as_chunks::<8>().0) {
        let unlike = u64::from_le_bytes(first) ^ u64::from_le_bytes(second);
        if unlike != 0 {
            return agreed + unlike.trailing_zeros() as usize / 8;
        }
        agreed += 8;
    }
    let rest = first[agreed..].iter().zip(&second[agreed..]);
    agreed + rest.take_while(|(first, second)| first == second).count()
}
