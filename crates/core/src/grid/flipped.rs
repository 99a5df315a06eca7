//! A grid with its rows and columns exchanged.

use std::ops::Range;

use super::{Grid, Slab, Source};

/// Bytes that one `fill` should make: enough to read long pieces of the original's rows.
const FILL_BYTES: usize = 2 << 20;

/// Bytes of the original's rows that are taken at a time, unless eight rows are more.
const SLAB_BYTES: usize = 64 << 10;

struct Flipped<'a>(Grid<'a>);

impl<'a> Grid<'a> {
    pub(crate) fn transposed(&self) -> Grid<'a> {
        self.stored_columns()
            .unwrap_or_else(|| Grid::new(self.cols(), self.rows(), Flipped(self.clone())))
    }
}

/// Transposes 8x8 cells, given as a byte a row, by swapping ever larger off-diagonal corners.
fn transpose(rows: [u8; 8]) -> [u8; 8] {
    let corners = [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)];
    let swap = |cells: u64, (distance, mask): (u32, u64)| {
        let differing = (cells ^ cells >> distance) & mask;
        cells ^ differing ^ differing << distance
    };
    corners.into_iter().fold(u64::from_be_bytes(rows), swap).to_be_bytes()
}

/// One column of eight rows of a byte each. The product moves the bit of row i to place 63 - i.
fn column(rows: [u8; 8], col: usize) -> u8 {
    let cells = u64::from_le_bytes(rows) >> (7 - col) & 0x0101_0101_0101_0101;
    (cells.wrapping_mul(0x8040_2010_0804_0201) >> 56) as u8
}

/// Writes the columns `cols` of a slab that starts with the byte of the first, `stride` apart.
fn write_columns(slab: Slab<'_>, cols: &Range<usize>, out: &mut [u8], stride: usize) {
    let mut done = 0;
    if slab.stride() == 1 {
        let eights = slab.data()[..slab.rows()].as_chunks::<8>().0;
        for (col, out) in cols.clone().zip(out.chunks_mut(stride)) {
            out.iter_mut().zip(eights).for_each(|(byte, &eight)| *byte = column(eight, col % 8));
        }
        done = eights.len();
    }
    for index in done..slab.rows().div_ceil(8) {
        let eight: [_; 8] =
            std::array::from_fn(|row| slab.row((8 * index + row).min(slab.rows() - 1)));
        for (at, byte) in (cols.start / 8..cols.end.div_ceil(8)).enumerate() {
            for (col, cells) in (8 * byte..).zip(transpose(eight.map(|row| row[at]))) {
                if cols.contains(&col) {
                    out[(col - cols.start) * stride + index] = cells;
                }
            }
        }
    }
}

impl Source for Flipped<'_> {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        if rows.is_empty() {
            return;
        }
        let across = rows.start / 8..rows.end.div_ceil(8);
        let step = (SLAB_BYTES / 8 / self.0.row_bytes()).max(1);
        let mut buffer = Vec::new();
        for byte in bytes.clone().step_by(step) {
            let end = self.0.rows().min(8 * bytes.end.min(byte + step));
            let slab = self.0.slab(8 * byte..end, across.clone(), &mut buffer);
            write_columns(slab, &rows, &mut out[byte - bytes.start..], bytes.len());
        }
    }

    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        (FILL_BYTES / row_bytes.max(1)).clamp(64, 32 << 10)
    }

    fn stopped(&self) -> bool {
        self.0.stopped()
    }
}
