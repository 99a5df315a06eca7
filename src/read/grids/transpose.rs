//! Fortran-order arrays to packed rows, reading the file once from front to back.
//!
//! The first pass packs panels of adjacent columns, each a consecutive part of the file. The
//! second joins a slab of rows from every panel. Both work on a few MiB at a time.

use super::canvas::{Canvas, check_decoded, try_in_order};
use crate::Result;
use crate::grid::Grid;
use crate::read::bytes::Input;
use crate::support::fuzzable;

/// Packed bytes that one task handles.
const PIECE_BYTES: usize = fuzzable::piece(4 << 20);
/// The same for all threads together.
const ALL_PIECES_BYTES: usize = 64 << 20;
/// The least width of a panel in packed bytes: a cache line.
const PANEL_BYTES: usize = 64;

/// Packs a column-major grid whose rows belong to `count` grids in turn, one grid after another.
pub(super) fn pack(input: &Input, columns: &Grid, count: usize) -> Result<Canvas> {
    let piece = PIECE_BYTES.min(ALL_PIECES_BYTES / rayon::current_num_threads());
    pack_in_pieces(input, columns, count, piece)
}

fn pack_in_pieces(input: &Input, columns: &Grid, count: usize, piece: usize) -> Result<Canvas> {
    let (rows, row_bytes) = (columns.rows(), columns.row_bytes());
    check_decoded(rows as u64, columns.cols() as u64)?;
    let panel = (piece / 8 / rows).max(1).next_multiple_of(PANEL_BYTES).min(row_bytes);
    let width = |first: usize| panel.min(row_bytes - first);
    let slab_height =
        rows.div_ceil(rows.div_ceil((2 * piece / panel.max(8)).max(64))).next_multiple_of(64);
    let panels = Canvas::default();
    let slabs = rows.div_ceil(slab_height);
    try_in_order(input, row_bytes.div_ceil(panel) * slabs, |index, buffer| {
        let (first, top) = (index / slabs * panel, index % slabs * slab_height);
        let slab =
            columns.slab(top..rows.min(top + slab_height), first..first + width(first), buffer);
        panels.write(first * rows + top * width(first), slab.data())
    })?;
    if panel == row_bytes && count == 1 {
        return Ok(panels);
    }

    let (joined, height) = (Canvas::default(), (piece / row_bytes).max(1));
    try_in_order(input, rows.div_ceil(height), |index, _| {
        let top = index * height;
        let height = height.min(rows - top);
        let (mut slab, mut part) = (vec![0; height * row_bytes], vec![0; height * panel]);
        for first in (0..row_bytes).step_by(panel) {
            let part = &mut part[..height * width(first)];
            panels.read(first * rows + top * width(first), part)?;
            for (row, part) in slab.chunks_mut(row_bytes).zip(part.chunks(width(first))) {
                row[first..][..part.len()].copy_from_slice(part);
            }
        }
        (top..top + height.min(count)).try_for_each(|row| {
            let place = row % count * (rows / count) + row / count;
            let mut writer = joined.rows_from(place * row_bytes);
            for row in slab.chunks(row_bytes).skip(row - top).step_by(count) {
                writer.next(row_bytes)?.copy_from_slice(row);
            }
            writer.flush()
        })
    })?;
    Ok(joined)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::{Bitmap, CellRule, Layout};
    use crate::support::random::Random;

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
