//! A summed-area table, and every position in turn on one thread.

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
    let twice_offset = |start: usize, length: usize, cell: usize| {
        2 * (start as i128 - cell as i128) + length as i128 - 1
    };
    places(grid, query).into_iter().min_by_key(|place| {
        twice_offset(place.top, place.height, row).pow(2)
            + twice_offset(place.left, place.width, col).pow(2)
    })
}
