//! The largest rectangle of a grid so small that setting up a sweep would take longer.
//!
//! From each top, rows are ANDed in until nothing is left. The runs of that AND are the widest
//! rectangles of each height.

use super::Rect;
use super::min_sizes::MinSizes;
use crate::grid::Grid;

/// The work grows with the square of the rows, and the sweep's only with the rows.
const MOST_ROWS: usize = 32;
const MOST_COLS: usize = 64;

pub(super) fn fits(grid: &Grid<'_>) -> bool {
    grid.rows() <= MOST_ROWS && grid.cols() <= MOST_COLS
}

/// The grid must have cells.
pub(super) fn largest(grid: &Grid<'_>, min_sizes: MinSizes) -> Option<Rect> {
    // A clear row follows the last.
    let mut rows = [0; MOST_ROWS + 1];
    let mut buffer = Vec::new();
    let slab = grid.slab(0..grid.rows(), 0..grid.row_bytes(), &mut buffer);
    for (row, bytes) in rows.iter_mut().zip(slab.iter()) {
        let cells = bytes.iter().fold(0, |cells, &byte| cells << 8 | u64::from(byte));
        *row = cells << (64 - 8 * bytes.len()) & u64::MAX << (64 - grid.cols());
    }
    let mut best = Rect::new(0, 0, 0, 0);
    for top in 0..grid.rows() {
        let above = top.checked_sub(1).map_or(0, |above| rows[above]);
        let mut shared = rows[top];
        let mut height = 1;
        // Once the row above has every cell too, a rectangle from there is larger.
        while shared & !above != 0 {
            let below = shared & rows[top + height];
            if below != shared && height as u64 * u64::from(shared.count_ones()) >= best.area() {
                let (width, left) = longest_run(shared);
                let found = Rect { height, width, top, left };
                if min_sizes.allow(height, width) && found.rank() > best.rank() {
                    best = found;
                }
            }
            shared = below;
            height += 1;
        }
    }
    (best.area() > 0).then_some(best)
}

/// The length and start of the first longest run in a word that is not zero.
fn longest_run(mut cells: u64) -> (usize, usize) {
    let mut longest = (0, 0);
    while cells != 0 {
        let start = cells.leading_zeros();
        let length = (cells << start).leading_ones();
        if length as usize > longest.0 {
            longest = (length as usize, start as usize);
        }
        cells &= u64::MAX.unbounded_shr(start + length);
    }
    longest
}
