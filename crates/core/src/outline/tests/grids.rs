//! The outline of a grid, against its cells and the upright search.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::*;
use crate::grid::Bitmap;
use crate::grid::testing::{pattern, views};
use crate::support::parallel::for_each_pool;

#[test]
fn the_outline_of_a_grid_holds_its_set_cells() {
    let mut random = Random::new(8);
    for case in 0..40 {
        let (rows, cols) = (1 + random.below(12), 1 + random.below(70));
        let bitmap = pattern(&mut random, rows, cols);
        for grid in views(&bitmap) {
            let polygon = Polygon::of_grid(&grid).unwrap();
            for (row, col) in (0..rows * cols).map(|cell| (cell / cols, cell % cols)) {
                let is_inside = reference::contains(&polygon, [col as f64 + 0.5, row as f64 + 0.5]);
                assert_eq!(is_inside, bitmap.get(row, col), "{case}");
            }
        }
        let upright = crate::rect::largest(&bitmap.grid()).map_or(0.0, |rect| rect.area() as f64);
        let outline = Outline::of_grid(&bitmap.grid()).unwrap();
        let fixed = outline.largest_rect(Search::default().angle(0.0).tolerance(1e-4)).unwrap();
        assert_eq!(fixed.shape.map_or(0.0, |rect| rect.area()), upright, "{case}");
        assert!(outline.largest_rect(Search::default()).unwrap().bound >= upright, "{case}");
    }
}

#[test]
fn stripes_of_a_grid_join_on_any_number_of_threads() {
    let bitmap =
        Bitmap::from_fn(70, 1 << 17, |row, col| row > 2 && (5..9 + row / 32).contains(&col));
    let steps = [[5, 3], [9, 3], [9, 32], [10, 32], [10, 64], [11, 64], [11, 70], [5, 70]];
    let expected = Polygon::new(vec![steps.map(|corner| corner.map(f64::from)).to_vec()]);
    for_each_pool(|| assert_eq!(Polygon::of_grid(&bitmap.grid()).unwrap(), expected));
}

#[test]
fn a_stop_is_seen_while_a_long_outline_is_made_ready() {
    let steps = Bitmap::from_fn(3000, 3000, |row, col| col <= row);
    let polygon = Polygon::of_grid(&steps.grid()).unwrap();
    for looks_before_stop in 0..4 {
        let looks = AtomicUsize::new(0);
        let is_due = || looks.fetch_add(1, Relaxed) >= looks_before_stop;
        let made = Outline::stopping_when(&polygon, Edges::Distinct, is_due);
        assert_eq!(made.unwrap_err().kind(), crate::ErrorKind::Interrupted);
    }
}
