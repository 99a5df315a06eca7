use super::stripes::Split;
use super::*;
use crate::grid::Bitmap;
use crate::grid::testing::{by_columns, edgy_length, pattern, views};
use crate::solve::square::tests::announce_levels;
use crate::support::parallel::for_each_pool;
use crate::support::random::Random;

fn random_limits(random: &mut Random) -> Limits {
    let limits = Limits::default();
    let limits =
        if random.chance(0.3) { limits.min_size(random.below(6), random.below(9)) } else { limits };
    let [height, width] = [(); 2].map(|()| NonZeroUsize::MIN.saturating_add(random.below(4)));
    if random.chance(0.3) { limits.aspect(height, width) } else { limits }
}

#[test]
fn the_reference_matches_trying_every_rectangle() {
    let mut random = Random::new(5);
    for _ in 0..400 {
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
                && rect.height >= limits.min_size.0
                && rect.width >= limits.min_size.1
                && limits
                    .aspect
                    .is_none_or(|(height, width)| rect.height * width == rect.width * height)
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
                assert_eq!(
                    stripes::largest(grid, limits.min_size, level, split),
                    expected,
                    "{name} case {case} {split:?}"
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

#[test]
fn greedy_rectangles_are_the_largest_of_what_is_left() {
    let mut random = Random::new(7);
    for _ in 0..60 {
        let (rows, cols) = (1 + random.below(30), 1 + random.below(300));
        let (mut bitmap, limits) = (pattern(&mut random, rows, cols), random_limits(&mut random));
        let found: Vec<_> = greedy(&bitmap.grid(), limits).take(8).collect();
        for index in 0..8 {
            let expected = reference::largest_within(&bitmap.grid(), limits);
            assert_eq!(found.get(index).copied(), expected);
            let Some(Area { rows, cols }) = expected.map(Rect::cells) else { break };
            rows.for_each(|row| cols.clone().for_each(|col| bitmap.set(row, col, false)));
        }
    }
}
