//! The textbook histogram and stack, one cell at a time on one thread.

use super::{Limits, Rect};
use crate::grid::{Grid, bit};

/// What [`super::largest_within`] must return.
pub fn largest_within(grid: &Grid<'_>, limits: Limits) -> Option<Rect> {
    let mut best: Option<Rect> = None;
    // The column after the last stays empty, and closes every rectangle.
    let mut heights = vec![0; grid.cols() + 1];
    let mut rising: Vec<usize> = Vec::new();
    grid.for_each_row(|row, cells| {
        for (col, height) in heights[..grid.cols()].iter_mut().enumerate() {
            *height = (*height + 1) * usize::from(bit(cells, col));
        }
        rising.clear();
        for col in 0..heights.len() {
            while let Some(closed) = rising.pop_if(|&mut open| heights[open] >= heights[col]) {
                let left = rising.last().map_or(0, |lower| lower + 1);
                let (mut height, mut width) = (heights[closed], col - left);
                let top = row + 1 - height;
                if let Some((tall, wide)) = limits.aspect {
                    let scale = (height / tall).min(width / wide);
                    (height, width) = (scale * tall, scale * wide);
                }
                let found = Rect { height, width, top, left };
                let fits =
                    found.area() > 0 && height >= limits.min_size.0 && width >= limits.min_size.1;
                if fits && best.is_none_or(|best| found.rank() > best.rank()) {
                    best = Some(found);
                }
            }
            rising.push(col);
        }
    });
    best
}
