//! A grid with its rows and columns exchanged.

use std::ops::Range;

use super::{Grid, Source};

/// Bytes that one `fill` should make: enough to read long pieces of the original's rows.
const FILL_BYTES: usize = 2 << 20;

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

impl Source for Flipped<'_> {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        let across = rows.start / 8..rows.end.div_ceil(8);
        let mut buffer = Vec::new();
        for (index, byte) in bytes.clone().enumerate() {
            let slab =
                self.0.slab(8 * byte..self.0.rows().min(8 * byte + 8), across.clone(), &mut buffer);
            let eight: [_; 8] = std::array::from_fn(|row| slab.row(row.min(slab.rows() - 1)));
            for (at, number) in across.clone().enumerate() {
                for (row, cells) in (8 * number..).zip(transpose(eight.map(|row| row[at]))) {
                    if rows.contains(&row) {
                        out[(row - rows.start) * bytes.len() + index] = cells;
                    }
                }
            }
        }
    }

    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        (FILL_BYTES / row_bytes.max(1)).clamp(64, 32 << 10)
    }

    fn stopped(&self) -> bool {
        self.0.stopped()
    }
}
