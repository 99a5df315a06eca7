//! Fortran-order arrays to packed rows, reading the file once from front to back.
//!
//! The first pass packs panels of adjacent columns, each a consecutive part of the file. The
//! second joins a slab of rows from every panel. Both work on a few MiB at a time.

use gridmill_core::grid::Grid;

use super::canvas::{Canvas, check_decoded, try_in_order};
use crate::Result;
use crate::bytes::Input;
use crate::support::fuzzable;

/// Packed bytes that one task handles.
const PIECE_BYTES: usize = fuzzable::piece(4 << 20);
/// The same for all threads together.
const ALL_PIECES_BYTES: usize = 64 << 20;
/// The least width of a panel in packed bytes: a cache line.
const PANEL_BYTES: usize = 64;
/// Rows that are transposed together.
const BLOCK_ROWS: usize = 64;

/// Packs a column-major grid whose rows belong to `count` grids in turn, one grid after another.
pub(super) fn pack(input: &Input, columns: &Grid, count: usize) -> Result<Canvas> {
    let piece = PIECE_BYTES.min(ALL_PIECES_BYTES / rayon::current_num_threads());
    pack_in_pieces(input, columns, count, piece)
}

fn pack_in_pieces(input: &Input, columns: &Grid, count: usize, piece: usize) -> Result<Canvas> {
    check_decoded(columns.rows() as u64, columns.cols() as u64)?;
    let panels = Panels::pack(input, columns, piece)?;
    if panels.width == panels.row_bytes && count == 1 {
        // One panel of one grid is its rows in order.
        return Ok(panels.canvas);
    }
    panels.join(input, count, piece)
}

/// The packed cells, cut into panels that each have every row and some of the columns.
///
/// The panel that starts at byte `first` of a row lies at `first * rows` on the canvas, and holds
/// its part of each row in turn.
struct Panels {
    canvas: Canvas,
    rows: usize,
    row_bytes: usize,
    /// Packed bytes across each panel but the last, which may be narrower.
    width: usize,
}

impl Panels {
    fn pack(input: &Input, columns: &Grid, piece: usize) -> Result<Self> {
        let (rows, row_bytes) = (columns.rows(), columns.row_bytes());
        // A packed byte comes from eight stored ones at least, which should fit a piece too.
        let width = (piece / 8 / rows).max(1).next_multiple_of(PANEL_BYTES).min(row_bytes);
        let panels = Self { canvas: Canvas::default(), rows, row_bytes, width };

        // The narrowest panel of a tall grid outgrows a piece, so it is packed in slabs. They are
        // made equally tall, to leave no sliver, and end on the edge of a transposed block.
        let tallest = (2 * piece / width.max(8)).max(BLOCK_ROWS);
        let height = rows.div_ceil(rows.div_ceil(tallest)).next_multiple_of(BLOCK_ROWS);
        let slabs = rows.div_ceil(height);
        // Tasks go down one panel before the next, which is the order of the file.
        try_in_order(input, row_bytes.div_ceil(width) * slabs, |index, buffer| {
            let first = index / slabs * width;
            let top = index % slabs * height;
            let bytes = first..first + panels.width_at(first);
            let slab = columns.gapless_slab(top..rows.min(top + height), bytes, buffer);
            panels.canvas.write(panels.offset(first, top), slab.data())
        })?;
        Ok(panels)
    }

    fn width_at(&self, first: usize) -> usize {
        self.width.min(self.row_bytes - first)
    }

    /// Where a row lies on the canvas, within the panel that starts at byte `first`.
    fn offset(&self, first: usize, row: usize) -> usize {
        first * self.rows + row * self.width_at(first)
    }

    /// Whole rows, put together from every panel.
    fn read_rows(&self, top: usize, height: usize) -> Result<Vec<u8>> {
        let mut slab = vec![0; height * self.row_bytes];
        let mut part = vec![0; height * self.width];
        for first in (0..self.row_bytes).step_by(self.width) {
            let width = self.width_at(first);
            let part = &mut part[..height * width];
            self.canvas.read(self.offset(first, top), part)?;
            for (row, part) in slab.chunks_mut(self.row_bytes).zip(part.chunks(width)) {
                row[first..first + width].copy_from_slice(part);
            }
        }
        Ok(slab)
    }

    /// Joins the rows and deals them out: row `r` is row `r / count` of grid `r % count`.
    fn join(&self, input: &Input, count: usize, piece: usize) -> Result<Canvas> {
        let Self { rows, row_bytes, .. } = *self;
        let grid_rows = rows / count;
        let slab_rows = (piece / row_bytes).max(1);
        let joined = Canvas::default();
        try_in_order(input, rows.div_ceil(slab_rows), |index, _| {
            let top = index * slab_rows;
            let height = slab_rows.min(rows - top);
            let slab = self.read_rows(top, height)?;
            // Each of the slab's first `count` rows starts a run of consecutive rows of one grid.
            for start in 0..height.min(count) {
                let grid = (top + start) % count;
                let row_in_grid = (top + start) / count;
                let mut writer = joined.rows_from((grid * grid_rows + row_in_grid) * row_bytes);
                for row in slab.chunks(row_bytes).skip(start).step_by(count) {
                    writer.next(row_bytes)?.copy_from_slice(row);
                }
                writer.flush()?;
            }
            Ok(())
        })?;
        Ok(joined)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gridmill_core::grid::{Bitmap, CellRule, Layout};
    use gridmill_core::support::random::Random;

    #[test]
    fn panels_and_slabs_of_any_size_give_the_same_rows() {
        let (input, mut random) = (Input::from_bytes("a", Vec::new()), Random::new(1));
        for (count, rows, cols, piece) in [(1, 300, 1100, 900), (7, 31, 1030, 2000), (3, 5, 9, 99)]
        {
            let all = count * rows;
            let cells: Vec<u8> = (0..all * cols).map(|_| random.below(2) as u8).collect();
            let layout = Layout::new("u1", [all, cols], [1, all as isize]).unwrap();
            let columns = Grid::from_strided(&cells, &layout, &CellRule::default()).unwrap();
            let canvas = pack_in_pieces(&input, &columns, count, piece).unwrap();
            let expected = Bitmap::from_fn(all, cols, |row, col| {
                cells[col * all + row % rows * count + row / rows] == 1
            });
            assert!(Bitmap::from(&canvas.into_grid(&input, all, cols).unwrap()) == expected);
        }
    }
}
