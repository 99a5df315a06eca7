use std::sync::atomic::AtomicBool;

use super::search::largest_with;
use super::thresholds::Thresholds;
use super::*;
use crate::grid::testing::{by_columns, edgy_length, pattern};
use crate::grid::{Bands, Bitmap};
use crate::solve::regions::testing::forms;
use crate::support::parallel::for_each_pool;
use crate::support::random::Random;
use crate::support::simd;

#[test]
fn the_reference_matches_trying_every_pair_of_cells() {
    let mut random = Random::new(41);
    for _ in 0..300 {
        let (rows, cols) = (1 + random.below(12), 1 + random.below(12));
        let bitmap = pattern(&mut random, rows, cols);
        let cells =
            |border| (0..rows + border).flat_map(move |y| (0..cols + border).map(move |x| (y, x)));
        let is_clear = |&(y, x): &(usize, usize)| {
            y == 0 || x == 0 || y > rows || x > cols || !bitmap.get(y - 1, x - 1)
        };
        let circles = cells(0).map(|(row, col)| {
            let to =
                |(y, x): (usize, usize)| y.abs_diff(row + 1).pow(2) + x.abs_diff(col + 1).pow(2);
            let squared = cells(2).filter(is_clear).map(to).min().unwrap() as u64;
            Circle { squared, row, col }
        });
        let expected = circles.filter(|circle| circle.squared > 0).max_by_key(Circle::rank);
        assert_eq!(reference::largest(&bitmap.grid()), expected);
    }
}

#[test]
fn erosion_and_bisection_match_the_reference() {
    let mut random = Random::new(42);
    for_each_pool(|| {
        for case in 0..100 {
            let (rows, cols) = [(20, 20), (200, 70), (25, 1300), (170, 200)][random.below(4)];
            let (rows, cols) = (1 + random.below(rows), edgy_length(&mut random, 64, cols));
            let bitmap = pattern(&mut random, rows, cols);
            let expected = reference::largest(&bitmap.grid());
            assert_eq!(largest(&by_columns(&bitmap)), expected, "case {case}");
            let forms = forms(&bitmap);
            for (name, level) in simd::levels() {
                let thresholds = Thresholds {
                    level,
                    most_eroded: [0, 0, 3, 62][random.below(4)],
                    stripe_rows: [1, 7, 999][random.below(3)],
                    held_words: [0, 20, 9999][random.below(3)],
                    strip_cols: [64, 9999][random.below(2)],
                    near_radius: [-1.0, 2.0, 999.0][random.below(3)],
                };
                let found = largest_with(&forms[random.below(3)], thresholds);
                assert_eq!(found, expected, "{name} case {case} {thresholds:?}");
            }
        }
    });
}

#[test]
fn a_stopped_grid_is_not_searched() {
    let (full, stop) = (Bitmap::from_fn(200, 200, |_, _| true), AtomicBool::new(true));
    assert_eq!(largest(&full.grid().stop_on(&stop)), None);
}

#[test]
fn a_grid_without_cells_has_no_circle() {
    for (rows, cols) in [(0, 0), (0, 5), (5, 0), (5, 5)] {
        assert_eq!(largest(&Bitmap::new(rows, cols).grid()), None);
    }
}

#[test]
fn the_walk_matches_the_reference() {
    let mut random = Random::new(43);
    for case in 0..400 {
        let (rows, cols) = [(12, 12), (90, 200)][case % 2];
        let (rows, cols) = (1 + random.below(rows), 1 + random.below(cols));
        let (coarse, height) = (pattern(&mut random, rows, cols), [1, 1, 4][case % 3]);
        let bitmap = Bitmap::from_fn(rows, cols, |row, col| coarse.get(row / height, col));
        let (grid, mut bands, mut work) = (bitmap.grid(), Bands::default(), u64::MAX);
        grid.read_bands(0..rows, usize::MAX, &mut bands);
        let found = largest_in_runs(&bands, &grid, &mut work).ok();
        assert_eq!(found, Some(reference::largest(&grid)), "case {case}");
    }
}

#[test]
fn greedy_circles_are_the_largest_of_what_is_left() {
    let mut random = Random::new(44);
    for_each_pool(|| {
        for case in 0..25 {
            let (rows, cols) = (1 + random.below(70), 1 + random.below(110));
            let mut left = pattern(&mut random, rows, cols);
            let mut found = greedy(&forms(&left)[case % 3]);
            for rank in 1..=40 {
                let expected = reference::largest(&left.grid());
                assert_eq!(found.next(), expected, "case {case}, rank {rank}");
                let Some(Circle { squared, row, col }) = expected else { break };
                let is_outside = |y: usize, x: usize| {
                    y.abs_diff(row).pow(2) + x.abs_diff(col).pow(2) >= squared as usize
                };
                left = Bitmap::from_fn(rows, cols, |y, x| left.get(y, x) && is_outside(y, x));
            }
        }
    });
}
