//! The textbook histogram and stack, one cell at a time on one thread.

use super::{Limits, Rect};
use crate::grid::{Grid, bit};

/// What [`super::largest_within`] must return.
pub fn largest_within(grid: &Grid<'_>, limits: Limits) -> Option<Rect> {
    let ways = &limits.both_ways()[..1 + usize::from(limits.either_way)];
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
                let room = (heights[closed], col - left);
                let top = row + 1 - room.0;
                for way in ways {
                    let (height, width) = largest_shape(room, way);
                    let found = Rect { height, width, top, left };
                    let fits =
                        found.area() > 0 && height >= way.min_size.0 && width >= way.min_size.1;
                    if fits && best.is_none_or(|best| found.rank() > best.rank()) {
                        best = Some(found);
                    }
                }
            }
            rising.push(col);
        }
    });
    best
}

/// The largest height and width of the aspect of `limits` within these.
fn largest_shape((height, width): (usize, usize), limits: &Limits) -> (usize, usize) {
    match limits.aspect {
        None => (height, width),
        Some((tall, wide)) if !limits.loose => {
            let scale = (height / tall).min(width / wide);
            (scale * tall, scale * wide)
        }
        Some((tall, wide)) if tall <= wide => loosely((height, width), (tall, wide)),
        Some((tall, wide)) => {
            let (width, height) = loosely((width, height), (wide, tall));
            (height, width)
        }
    }
}

/// The same under a loose ratio, with the shorter side first in all three.
fn loosely(room: (usize, usize), ratio: (usize, usize)) -> (usize, usize) {
    let (short, long) = (ratio.0 as u128, ratio.1 as u128);
    let shorter = |longer: u128| (2 * longer * short + long) / (2 * long);
    let mut longer = (room.1 as u128).min((room.0 as u128 + 1) * long / short);
    while shorter(longer) > room.0 as u128 {
        longer -= 1;
    }
    (shorter(longer) as usize, longer as usize)
}
