use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::grid::Bitmap;
use crate::grid::testing::{by_columns, edgy_length, pattern, views};
use crate::solve::square::tests::announce_levels;
use crate::solve::square::tests::clear;
use crate::support::parallel::for_each_pool;
use crate::support::random::Random;

fn random_limits(random: &mut Random) -> Limits {
    let mut limits = Limits::default().either_way(random.chance(0.4)).loose(random.chance(0.5));
    if random.chance(0.4) {
        limits = limits.min_size(random.below(6), random.below(9));
    }
    if random.chance(0.2) {
        limits = limits.turned_min_size(random.below(9), random.below(6));
    }
    if random.chance(0.4) {
        let most = [4, 4, 13][random.below(3)];
        let [height, width] =
            [(); 2].map(|()| NonZeroUsize::MIN.saturating_add(random.below(most)));
        limits = limits.aspect(height, width);
    }
    limits
}

/// The definition of the limits, for one size.
fn allows(limits: Limits, height: usize, width: usize) -> bool {
    let has_aspect = |height: usize, width: usize| match limits.aspect {
        None => true,
        Some((tall, wide)) if !limits.loose => height * wide == width * tall,
        Some((tall, wide)) if tall <= wide => height == (2 * width * tall + wide) / (2 * wide),
        Some((tall, wide)) => width == (2 * height * wide + tall) / (2 * tall),
    };
    let reaches = |least: (usize, usize)| height >= least.0 && width >= least.1;
    let turned = limits.turned_min_size.unwrap_or((limits.min_size.1, limits.min_size.0));
    (reaches(limits.min_size) && has_aspect(height, width))
        || (limits.either_way && reaches(turned) && has_aspect(width, height))
}

#[test]
fn the_largest_size_in_a_box_is_that_of_a_full_grid() {
    let mut random = Random::new(20);
    for _ in 0..2000 {
        let (rows, cols) = (random.below(20), random.below(20));
        let limits = random_limits(&mut random);
        let full = Bitmap::from_fn(rows, cols, |_, _| true);
        let expected = reference::largest_within(&full.grid(), limits);
        assert_eq!(largest_within(&full.grid(), limits), expected);
        assert_eq!(
            limits.largest_size_in(rows, cols),
            expected.map(|rect| (rect.height, rect.width))
        );
    }
}

#[test]
fn a_loose_aspect_fits_where_the_exact_one_does_not() {
    let bitmap = Bitmap::from_fn(24, 13, |_, _| true);
    let with_aspect = |height, width| {
        Limits::default()
            .aspect(NonZeroUsize::new(height).unwrap(), NonZeroUsize::new(width).unwrap())
    };
    let screen = with_aspect(768, 1366);
    for (limits, expected) in [
        (screen.either_way(true), None),
        (screen.loose(true), Some((7, 13))),
        (screen.loose(true).either_way(true), Some((24, 13))),
        (screen.loose(true).min_size(usize::MAX, usize::MAX), None),
        (with_aspect(1, 2).loose(true), Some((7, 13))),
        (with_aspect(1, usize::MAX).loose(true).either_way(true), None),
        (with_aspect(usize::MAX - 1, usize::MAX).loose(true), Some((13, 13))),
    ] {
        let expected = expected.map(|(height, width)| Rect::new(height, width, 0, 0));
        assert_eq!(largest_within(&bitmap.grid(), limits), expected, "{limits:?}");
        assert_eq!(reference::largest_within(&bitmap.grid(), limits), expected, "{limits:?}");
    }
}

#[test]
fn the_reference_matches_trying_every_rectangle() {
    let mut random = Random::new(5);
    for _ in 0..2000 {
        let (rows, cols) = (1 + random.below(7), 1 + random.below(9));
        let (bitmap, limits) = (pattern(&mut random, rows, cols), random_limits(&mut random));
        let spans = |n: usize| {
            (0..n).flat_map(move |start| (1..=n - start).map(move |length| (start, length)))
        };
        let all = spans(rows).flat_map(|(top, height)| {
            spans(cols).map(move |(left, width)| Rect { height, width, top, left })
        });
        let counts = |rect: &Rect| {
            rect.cells().rows.all(|row| rect.cells().cols.all(|col| bitmap.get(row, col)))
                && allows(limits, rect.height, rect.width)
        };
        assert_eq!(
            reference::largest_within(&bitmap.grid(), limits),
            all.filter(counts).max_by_key(Rect::rank)
        );
    }
}

#[test]
fn the_sweep_and_the_shaped_search_match_the_reference() {
    let mut random = Random::new(6);
    announce_levels("rect, sweep");
    for_each_pool(|| {
        for case in 0..200 {
            let (rows, cols) = [(20, 20), (200, 70), (60, 700), (250, 1300)][random.below(4)];
            let (rows, cols) =
                (edgy_length(&mut random, 8, rows), edgy_length(&mut random, 32, cols));
            let (bitmap, limits) = (pattern(&mut random, rows, cols), random_limits(&mut random));
            let (expected, grid) =
                (reference::largest_within(&bitmap.grid(), limits), &views(&bitmap)[case % 2]);
            assert_eq!(largest_within(grid, limits), expected, "case {case} {limits:?}");
            assert_eq!(largest_within(&by_columns(&bitmap), limits), expected, "case {case}");
            for (name, level) in simd::levels().into_iter().filter(|_| limits.aspect.is_none()) {
                let split = Split {
                    transposed: random.chance(0.3),
                    stripe_rows: [3, 16, 50, 999][random.below(4)],
                };
                let chain_work = [0, 300, 30_000][random.below(3)];
                assert_eq!(
                    limits.min_sizes(grid).and_then(|min_sizes| {
                        Oriented::new(grid, min_sizes, level, split).sweep(None, chain_work)
                    }),
                    expected,
                    "{name} case {case} {split:?} {chain_work}"
                );
            }
        }
    });
}

#[test]
fn areas_that_floats_cannot_tell_apart_are_ranked_exactly() {
    // 4097 * 4099 is one less than 4098 * 4098, and both round to the same 32-bit float.
    let mut bitmap = Bitmap::new(4100, 8200);
    for (rows, cols) in [(0..4097, 0..4099), (2..4100, 4101..8199)] {
        rows.for_each(|row| crate::grid::paint(bitmap.row_mut(row), cols.clone(), true));
    }
    assert_eq!(
        largest(&bitmap.grid()),
        Some(Rect { height: 4098, width: 4098, top: 2, left: 4101 })
    );
}

/// The grid read by rows or by columns, with limits that leave the aspect free.
fn random_view<'a>(random: &mut Random, grid: &Grid<'a>) -> Option<(Oriented<'a>, Limits)> {
    let least = [0, 4, 40].map(|most| (random.below(most + 1), random.below(most + 1)));
    let limits = Limits { aspect: None, min_size: least[random.below(3)], ..random_limits(random) };
    let split =
        Split { transposed: random.chance(0.3), stripe_rows: [5, 16, 999][random.below(3)] };
    Some((Oriented::new(grid, limits.min_sizes(grid)?, simd::level(), split), limits))
}

fn random_pyramid(random: &mut Random, grid: &Grid<'_>) -> Pyramid {
    Pyramid::new(grid.rows(), 0..grid.row_bytes(), [1, 2, 8, 64][random.below(4)])
}

#[test]
fn branching_matches_the_reference() {
    let mut random = Random::new(13);
    announce_levels("rect, branch and bound");
    for_each_pool(|| {
        for case in 0..150 {
            let (rows, cols) = [(20, 20), (300, 70), (70, 4000), (280, 500)][random.below(4)];
            let (rows, cols) =
                (edgy_length(&mut random, 16, rows), edgy_length(&mut random, 64, cols));
            let bitmap = pattern(&mut random, rows, cols);
            let grid = &views(&bitmap)[case % 2];
            let Some((mut view, limits)) = random_view(&mut random, grid) else { continue };
            let expected = reference::largest_within(&bitmap.grid(), limits);
            for (name, level) in simd::levels() {
                view.level = level;
                let pyramid = random_pyramid(&mut random, &view.grid);
                let is_ample = random.chance(0.8);
                let work = if is_ample { 1e15 } else { 1e3 };
                let budget = Budget::new(work, work);
                let branching = Branching::new(&view, &pyramid, &budget, 1);
                branching.search_all(pyramid.block_rows << (2 + random.below(3)));
                assert!(!(is_ample && branching.gave_up()));
                let best = branching.best();
                let best = if branching.gave_up() { view.sweep(best, 1000) } else { best };
                assert_eq!(best, expected, "{name} case {case} {limits:?}");
            }
        }
    });
}

#[test]
fn grids_large_enough_to_branch_on_match_the_reference() {
    let mut random = Random::new(14);
    for_each_pool(|| {
        for case in 0..12 {
            let (rows, cols) = (700 + random.below(500), 750 + random.below(200));
            let mut bitmap = pattern(&mut random, rows, cols);
            let grid =
                if case % 3 < 2 { views(&bitmap)[case % 3].clone() } else { by_columns(&bitmap) };
            assert!(branch::suits(&grid));
            let limits = Limits { aspect: None, ..random_limits(&mut random) };
            assert_takes_the_largest(&mut bitmap, limits, greedy(&grid, limits), 2);
        }
    });
}

#[test]
fn tiny_and_thin_grids_match_the_reference() {
    let mut random = Random::new(15);
    for_each_pool(|| {
        for case in 0..500 {
            let (thick, long) = (1 + random.below(8), 255 + edgy_length(&mut random, 64, 500));
            let tiny = (1 + random.below(32), edgy_length(&mut random, 8, 64).min(64));
            let (rows, cols) = [tiny, (thick, long), (long, thick)][case % 3];
            let bitmap = pattern(&mut random, rows, cols);
            let limits = Limits { aspect: None, ..random_limits(&mut random) };
            let expected = reference::largest_within(&bitmap.grid(), limits);
            let grid = &views(&bitmap)[case % 2];
            assert_eq!(largest_within(grid, limits), expected, "case {case}");
            if let (Some(mut lines), Some(min_sizes)) = (Lines::of(grid), limits.min_sizes(grid)) {
                lines.segment_words = 1 + random.below(3);
                assert_eq!(thin::largest(&lines, min_sizes), expected, "case {case}");
            }
        }
    });
}

/// Checks the first `ranks` of `found` against the reference, clearing each from `bitmap`.
fn assert_takes_the_largest(
    bitmap: &mut Bitmap,
    limits: Limits,
    mut found: impl Iterator<Item = Rect>,
    ranks: usize,
) {
    for rank in 1..=ranks {
        let expected = reference::largest_within(&bitmap.grid(), limits);
        assert_eq!(found.next(), expected, "rank {rank} of {:?}, {limits:?}", bitmap.grid());
        let Some(expected) = expected else { break };
        clear(bitmap, expected);
    }
}

#[test]
fn greedy_rectangles_are_the_largest_of_what_is_left() {
    let mut random = Random::new(7);
    for_each_pool(|| {
        for case in 0..40 {
            let (rows, cols) = [(8, 8), (30, 300), (400, 40), (6, 1500)][random.below(4)];
            let (rows, cols) = (1 + random.below(rows), 1 + random.below(cols));
            let mut bitmap = pattern(&mut random, rows, cols);
            let limits = random_limits(&mut random);
            let found = greedy(&views(&bitmap)[case % 2], limits);
            assert_takes_the_largest(&mut bitmap, limits, found, 40);
        }
    });
}

#[test]
fn later_rectangles_are_exact_by_each_method_and_across_the_changes() {
    let mut random = Random::new(16);
    for_each_pool(|| {
        for case in 0..90 {
            let (rows, cols) = (1 + random.below(150), 1 + random.below(150));
            let mut bitmap = pattern(&mut random, rows, cols);
            let grid = &views(&bitmap)[case % 2];
            let Some((view, limits)) = random_view(&mut random, grid) else { continue };
            let Some(first) = view.sweep(None, 0) else { continue };
            let sweep_work = [Some(1e15), Some(1e5), None][case % 3];
            let branched = sweep_work
                .map(|work| (random_pyramid(&mut random, &view.grid), Budget::new(work, work)));
            let mut later = LaterRects::new(view, branched, first);
            later.patience = [0.0, 3.0, f64::INFINITY][case / 3 % 3];
            let found = std::iter::successors(Some(first), |&last| later.after(last));
            assert_takes_the_largest(&mut bitmap, limits, found, 30);
        }
    });
}

#[test]
fn greedy_rectangles_end_when_the_grid_is_stopped() {
    let bitmap = Bitmap::from_fn(1000, 1000, |row, col| row % 50 != 0 && col % 70 != 0);
    for limits in
        [Limits::default(), Limits::default().aspect(NonZeroUsize::MIN, NonZeroUsize::MIN)]
    {
        let flag = AtomicBool::new(false);
        let mut found = greedy(&bitmap.grid().stop_on(&flag), limits);
        assert_eq!(found.by_ref().take(20).count(), 20);
        flag.store(true, Ordering::Relaxed);
        assert_eq!(found.next(), None);
    }
}

/// Walls that slant, bend, draw apart or together, and now and then have a gap or a speck beside them.
fn walls(random: &mut Random, rows: usize, cols: usize) -> Bitmap {
    let (period, slope) = (8 + random.below(90), random.below(13) as f64 / 4.0 - 1.5);
    let (bend, flaws) = ([0.0, 0.0, 9.0][random.below(3)], [0.0, 0.0, 0.0005][random.below(3)]);
    let (spread, thickness) = ([0.0, 0.0, 0.0004, -0.0004][random.below(4)], 1 + random.below(3));
    Bitmap::from_fn(rows, cols, |row, col| {
        let shift = 1000.0 + slope * row as f64 + bend * (row as f64 / 11.0).sin();
        let place = shift + col as f64 * (1.0 + spread * row as f64);
        (place as usize % period >= thickness) != random.chance(flaws)
    })
}

#[test]
fn chains_of_runs_match_the_reference() {
    let mut random = Random::new(17);
    for case in 0..200 {
        let (rows, cols) = (1 + random.below(600), 1 + random.below(300));
        let bitmap = walls(&mut random, rows, cols);
        let grid = &views(&bitmap)[case % 2];
        let Some((mut view, limits)) = random_view(&mut random, grid) else { continue };
        let expected = reference::largest_within(&bitmap.grid(), limits);
        for (name, level) in simd::levels() {
            view.level = level;
            assert_eq!(view.sweep(None, 100_000), expected, "{name} case {case} {limits:?}");
        }
    }
}

#[test]
fn later_rectangles_are_exact_in_zones_that_are_cut_by_columns() {
    let mut random = Random::new(18);
    for case in 0..40 {
        let (rows, cols) = (1 + random.below(24), 130 + random.below(600));
        let mut bitmap = pattern(&mut random, rows, cols);
        let grid = &views(&bitmap)[case % 2];
        let Some(min_sizes) = Limits::default().min_sizes(grid) else { continue };
        let view = Oriented::new(grid, min_sizes, simd::level(), Split::UPRIGHT);
        let Some(first) = view.sweep(None, 0) else { continue };
        let branched = (random_pyramid(&mut random, grid), Budget::new(1e15, 1e15));
        let mut later = LaterRects::new(view, (case % 4 < 2).then_some(branched), first);
        later.patience = f64::INFINITY;
        let found = std::iter::successors(Some(first), |&last| later.after(last));
        assert_takes_the_largest(&mut bitmap, Limits::default(), found, 70);
    }
}

#[test]
fn listed_rooms_give_every_rectangle_until_no_cell_is_left() {
    let mut random = Random::new(21);
    for_each_pool(|| {
        for case in 0..40 {
            let (rows, cols) = (1 + random.below(24), 1 + random.below(40));
            let bitmap = pattern(&mut random, rows, cols);
            let grid = &views(&bitmap)[case % 2];
            for (_, level) in simd::levels() {
                let Some((view, limits)) = random_view(&mut random, grid) else { continue };
                let Some(first) = view.sweep(None, 0) else { continue };
                let mut later = LaterRects::new(Oriented { level, ..view }, None, first);
                later.patience = 0.0;
                let found = std::iter::successors(Some(first), |&last| later.after(last));
                assert_takes_the_largest(&mut bitmap.clone(), limits, found, usize::MAX);
            }
        }
    });
}

#[test]
fn later_rectangles_are_exact_among_walls() {
    let mut random = Random::new(19);
    for _ in 0..6 {
        let (rows, cols) = (70 + random.below(70), 200 + random.below(200));
        let mut bitmap = walls(&mut random, rows, cols);
        let found = greedy(&views(&bitmap)[0], Limits::default());
        assert_takes_the_largest(&mut bitmap, Limits::default(), found, 25);
    }
}
