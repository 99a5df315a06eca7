//! The box that holds every set cell.
//!
//! ```
//! # use gridmill_core as gridmill;
//! use gridmill::grid::Bitmap;
//! use gridmill::rect::Rect;
//!
//! let bitmap = Bitmap::from_fn(9, 9, |row, col| [(2, 6), (4, 3)].contains(&(row, col)));
//! assert_eq!(gridmill::trim::bounding_box(&bitmap.grid()), Some(Rect::new(3, 4, 2, 3)));
//! ```

use crate::grid::{Area, Grid};
use crate::solve::rect::Rect;

/// The least rectangle that holds every set cell, unless there is none. Runs on the current rayon
/// pool.
pub fn bounding_box(grid: &Grid<'_>) -> Option<Rect> {
    if let Some(columns) = grid.stored_columns() {
        let turned = bounding_box(&columns)?;
        return Some(Rect::new(turned.width, turned.height, turned.left, turned.top));
    }
    let joined = |one: Area, other: Area| Area {
        rows: one.rows.start.min(other.rows.start)..one.rows.end.max(other.rows.end),
        cols: one.cols.start.min(other.cols.start)..one.cols.end.max(other.cols.end),
    };
    let whole = Area { rows: 0..grid.rows(), cols: 0..grid.cols() };
    let boxes = grid.fold_rows(
        &whole,
        || None,
        |found: &mut Option<Area>, row, cells| {
            let own = cells.extent().map(|cols| Area { rows: row..row + 1, cols });
            *found = found.take().into_iter().chain(own).reduce(joined);
        },
    );
    let Area { rows, cols } = boxes.into_iter().flatten().reduce(joined)?;
    Some(Rect::new(rows.len(), cols.len(), rows.start, cols.start))
}

/// Every cell in turn.
pub mod reference {
    use super::{Grid, Rect};

    /// What [`super::bounding_box`] must return.
    pub fn bounding_box(grid: &Grid<'_>) -> Option<Rect> {
        let cells = grid.to_bools();
        let set = || (0..cells.len()).filter(|&at| cells[at]);
        let (rows, cols) =
            (|| set().map(|at| at / grid.cols()), || set().map(|at| at % grid.cols()));
        let (top, left) = (rows().min()?, cols().min()?);
        Some(Rect::new(rows().max()? + 1 - top, cols().max()? + 1 - left, top, left))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Bitmap;
    use crate::grid::testing::{by_columns, edgy_length};
    use crate::solve::regions::testing::forms;
    use crate::support::random::Random;

    #[test]
    fn the_box_matches_the_reference() {
        let mut random = Random::new(61);
        for _ in 0..150 {
            let (rows, cols) = (1 + random.below(6), edgy_length(&mut random, 256, 900));
            let chance = random.below(4) as f64 / (rows * cols) as f64;
            let bitmap = Bitmap::from_fn(rows, cols, |_, _| random.chance(chance));
            let expected = reference::bounding_box(&bitmap.grid());
            for grid in forms(&bitmap).into_iter().chain([by_columns(&bitmap)]) {
                assert_eq!(bounding_box(&grid), expected);
            }
        }
        assert_eq!(bounding_box(&Bitmap::new(3, 0).grid()), None);
    }
}
