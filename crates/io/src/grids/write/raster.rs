//! What is written: a mask at a bit a cell, or a label image at a byte a cell.

use std::ops::Range;

use gridmill_core::grid::{Grid, Pieces};
use gridmill_core::support::parallel::in_waves;

use crate::Result;

/// Stored bytes that one task encodes.
const PIECE_BYTES: usize = 64 << 10;

/// An image of labels from 0 to 255 that is made as it is asked for.
pub trait LabelImage: Sync {
    /// Rows and columns.
    fn shape(&self) -> (usize, usize);

    /// Writes the labels of some columns of a row over zeros.
    fn paint(&self, row: usize, cols: Range<usize>, out: &mut [u8]);
}

/// Hears how many stored bytes have been encoded since it last did, and may end the writing.
pub(crate) type OnProgress<'a> = &'a (dyn Fn(u64) -> Result<()> + Sync);

#[derive(Clone, Copy)]
pub enum Raster<'a> {
    Mask(&'a Grid<'a>),
    Labels(&'a dyn LabelImage),
}

impl Raster<'_> {
    pub(super) fn shape(self) -> (usize, usize) {
        match self {
            Self::Mask(grid) => (grid.rows(), grid.cols()),
            Self::Labels(image) => image.shape(),
        }
    }

    pub(super) fn bits_a_cell(self) -> usize {
        match self {
            Self::Mask(_) => 1,
            Self::Labels(_) => 8,
        }
    }

    pub(super) fn row_bytes(self) -> usize {
        (self.shape().1 * self.bits_a_cell()).div_ceil(8)
    }

    /// These bytes of these rows, one row after another. Bits past the last column are clear.
    pub(super) fn stored(self, rows: Range<usize>, bytes: Range<usize>) -> Vec<u8> {
        let mut stored = vec![0; rows.len() * bytes.len()];
        let out_rows = stored.chunks_mut(bytes.len());
        match self {
            Self::Mask(grid) => {
                let kept = if bytes.end == grid.row_bytes() { grid.last_byte_mask() } else { 0xff };
                for (row, out) in grid.slab(rows, bytes, &mut Vec::new()).iter().zip(out_rows) {
                    out.copy_from_slice(row);
                    out[row.len() - 1] &= kept;
                }
            }
            Self::Labels(image) => {
                rows.zip(out_rows).for_each(|(row, out)| image.paint(row, bytes.clone(), out));
            }
        }
        stored
    }

    /// Pieces whose stored bytes, in order, are those of the rows.
    pub(super) fn pieces(self) -> Pieces {
        match self {
            Self::Mask(grid) => grid.pieces(PIECE_BYTES),
            Self::Labels(image) => Pieces::new(image.shape().0, self.row_bytes(), PIECE_BYTES, 1),
        }
    }

    /// Encodes the stored bytes of `count` pieces, a few for each thread at a time, and hands the
    /// results on in order. `encode` is also told which bytes of the rows it has.
    pub(super) fn encode_in_order<T: Send>(
        self,
        count: usize,
        piece: impl Fn(usize) -> (Range<usize>, Range<usize>) + Sync,
        encode: impl Fn(Vec<u8>, Range<usize>) -> T + Sync,
        on_progress: OnProgress<'_>,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let encode_piece = |index| {
            let (rows, bytes) = piece(index);
            on_progress((rows.len() * bytes.len()) as u64)?;
            Ok(encode(self.stored(rows, bytes.clone()), bytes))
        };
        let mut waves = in_waves(count, 4, encode_piece);
        // Whoever made a grid that has stopped knows why, and reports it.
        while !matches!(self, Self::Mask(grid) if grid.stopped())
            && let Some(encoded) = waves.next()
        {
            encoded?.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }
}
