//! A summed-area table, and every position in turn on one thread.

use std::ops::Range;

use super::{Placement, Query};
use crate::grid::{Grid, bit};

/// What [`super::Finder::places`] must list.
pub fn places(grid: &Grid<'_>, query: Query) -> Vec<Placement> {
    // The number of set cells above and to the left of each corner.
    let mut table = vec![vec![0; grid.cols() + 1]; grid.rows() + 1];
    grid.for_each_row(|row, cells| {
        let mut in_row = 0;
        for col in 0..grid.cols() {
            in_row += u64::from(bit(cells, col));
            table[row + 1][col + 1] = table[row][col + 1] + in_row;
        }
    });
    let mut places = Vec::new();
    for top in (0..grid.rows()).step_by(query.stride.0) {
        for left in (0..grid.cols()).step_by(query.stride.1) {
            for (height, width) in query.sizes() {
                if height > grid.rows() - top || width > grid.cols() - left {
                    continue;
                }
                let above = |row: usize| table[row][left + width] - table[row][left];
                let set = above(top + height) - above(top);
                if set >= query.share.of(height as u64 * width as u64) {
                    places.push(Placement { height, width, top, left, set });
                }
            }
        }
    }
    places
}

/// What [`super::Finder::nearest`] must return.
pub fn nearest(grid: &Grid<'_>, query: Query, row: usize, col: usize) -> Option<Placement> {
    nearest_signed(grid, query, row as i64, col as i64)
}

/// What [`super::Finder::nearest_signed`] must return.
pub fn nearest_signed(grid: &Grid<'_>, query: Query, row: i64, col: i64) -> Option<Placement> {
    let twice_offset = |start: usize, length: usize, cell: i64| {
        2 * (start as i128 - i128::from(cell)) + length as i128 - 1
    };
    places(grid, query).into_iter().min_by_key(|place| {
        twice_offset(place.top, place.height, row).pow(2)
            + twice_offset(place.left, place.width, col).pow(2)
    })
}

/// What [`super::Finder::pack`] must list.
pub fn pack(grid: &Grid<'_>, query: Query) -> Vec<Placement> {
    // For each column, the first row below the windows taken so far.
    let mut free_from = vec![0; grid.cols()];
    let mut taken = places(grid, query);
    taken.retain(|place| {
        let cols = &mut free_from[place.left..place.left + place.width];
        let is_free = cols.iter().all(|&row| row <= place.top);
        if is_free {
            cols.fill(place.top + place.height);
        }
        is_free
    });
    taken
}

/// What [`super::Finder::cover`] must list, for a window that is no larger than the grid.
pub fn cover(grid: &Grid<'_>, height: usize, width: usize) -> Vec<Placement> {
    let (rows, cols, cells) = (grid.rows(), grid.cols(), grid.to_bools());
    let set_in = |rows: Range<usize>, lefts: Range<usize>| -> u64 {
        rows.flat_map(|row| &cells[row * cols..][lefts.clone()]).map(|&cell| u64::from(cell)).sum()
    };
    let (mut windows, mut row) = (Vec::new(), 0);
    while let Some(first) = (row..rows).find(|&row| set_in(row..row + 1, 0..cols) > 0) {
        row = rows.min(first + height);
        let mut col = 0;
        while let Some(start) = (col..cols).find(|&col| set_in(first..row, col..col + 1) > 0) {
            col = start + width;
            let (top, left) = (first.min(rows - height), start.min(cols - width));
            let set = set_in(top..top + height, left..left + width);
            windows.push(Placement { height, width, top, left, set });
        }
    }
    windows
}
