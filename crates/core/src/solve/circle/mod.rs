//! The largest circle of set cells.
//!
//! ```
//! # use gridmill_core as gridmill;
//! use gridmill::circle;
//! use gridmill::grid::Bitmap;
//!
//! let bitmap = Bitmap::from_fn(5, 9, |row, col| (row, col) != (0, 1));
//! let found = circle::largest(&bitmap.grid()).unwrap();
//! assert_eq!((found.squared, found.row, found.col), (9, 2, 4));
//! assert_eq!(found.radius(), 3.0);
//! ```

mod bisect;
mod envelope;
mod erode;
mod found;
mod later;
pub mod reference;
mod search;
#[cfg(test)]
mod tests;
mod thresholds;
mod walk;

use crate::grid::Grid;
pub use found::Circle;
use later::LaterCircles;
pub use search::largest;
pub(crate) use walk::{largest_in_runs, work_of_search};

/// Circles that share no cell: the largest, then the largest of what is left, and so on. A circle
/// takes the cells that are nearer to its centre than its radius.
///
/// Each is searched for when it is asked for, and only near where the ones before were taken.
pub fn greedy<'a>(grid: &Grid<'a>) -> impl Iterator<Item = Circle> + use<'a> {
    let grid = grid.clone();
    let mut later = None;
    let mut last = None;
    let next = move || {
        last = match last {
            None => largest(&grid),
            Some(last) => {
                later.get_or_insert_with(|| Box::new(LaterCircles::new(&grid, last))).after(last)
            }
        };
        last
    };
    std::iter::from_fn(next).fuse()
}
