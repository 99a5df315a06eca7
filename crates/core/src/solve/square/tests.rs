use std::io::Write;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::time::Duration;

use super::bitwise::{Search, Tuning};
use super::wavefront::Tiling;
use super::*;
use crate::grid::testing::{by_columns, edgy_length, pattern, views};
use crate::grid::{Area, Bitmap, Source, paint};
use crate::solve::rect::{self, Limits, Rect};
use crate::support::parallel::for_each_pool;
use crate::support::random::Random;

/// Says which instruction sets a test runs. The harness captures `eprintln!`, but not this.
pub(crate) fn announce_levels(kernel: &str) {
    let names: Vec<_> = simd::levels().iter().map(|level| level.0).collect();
    let line = format!("{kernel}: testing {}\n", names.join(", "));
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// Mostly small, sometimes tall, wide or large enough for 16-bit lanes and long runs.
fn random_grid(random: &mut Random) -> Bitmap {
    let (rows, cols) =
        [(40, 40), (700, 70), (40, 2500), (150, 600), (150, 600), (700, 1100)][random.below(6)];
    let (rows, cols) = (edgy_length(random, 16, rows), edgy_length(random, 64, cols));
    pattern(random, rows, cols)
}

#[test]
fn the_wavefront_matches_the_reference() {
    let mut random = Random::new(1);
    announce_levels("square, wavefront");
    for_each_pool(|| {
        for case in 0..80 {
            let bitmap = random_grid(&mut random);
            let (expected, grids) = (reference::count(&bitmap.grid()), views(&bitmap));
            let if_transposed = reference::count(&bitmap.grid().transposed());
            assert_eq!(count(&grids[case % 2]), expected, "case {case}");
            assert_eq!(largest(&by_columns(&bitmap)), expected.largest, "case {case}");
            for (name, level) in simd::levels() {
                let tiling = Tiling {
                    slab_rows: [1, 7, 16, 300][random.below(4)],
                    tile_bytes: [64, 128][random.below(2)],
                    section_slabs: [5, usize::MAX, usize::MAX][random.below(3)],
                    section_tiles: [1, usize::MAX, usize::MAX][random.below(3)],
                };
                let tiling = Tiling {
                    section_slabs: tiling.section_slabs.max(64 / tiling.slab_rows),
                    ..tiling
                };
                assert_eq!(
                    wavefront::count(&grids[case % 2], false, level, tiling),
                    expected,
                    "{name} case {case} {tiling:?}"
                );
                assert_eq!(
                    wavefront::count(&grids[case % 2], true, level, tiling),
                    if_transposed,
                    "{name} transposed case {case} {tiling:?}"
                );
            }
        }
    });
}

fn random_tuning(random: &mut Random) -> Tuning {
    Tuning {
        block_rows: [2, 4, 8, 64][random.below(4)],
        task_bytes: [1, 4000, 1 << 20][random.below(3)],
        strip_bytes: [1, 1 << 20][random.below(2)],
        narrow_bytes: [0, 0, 0, 128][random.below(4)],
    }
}

#[test]
fn the_bitwise_search_matches_the_reference() {
    let mut random = Random::new(2);
    announce_levels("square, bitwise");
    for_each_pool(|| {
        for case in 0..250 {
            let bitmap = random_grid(&mut random);
            let (expected, grids) = (reference::count(&bitmap.grid()).largest, views(&bitmap));
            assert_eq!(largest_by(&grids[case % 2], Algorithm::Bitwise), expected, "case {case}");
            for (name, level) in simd::levels() {
                let tuning = random_tuning(&mut random);
                let search =
                    Search { level, tuning, ..Search::new(&grids[case % 2], Aspect::SQUARE) };
                assert_eq!(
                    search.largest(1..=usize::MAX),
                    expected,
                    "{name} case {case} {tuning:?}"
                );
            }
        }
    });
}

#[test]
fn the_search_for_an_aspect_matches_the_reference() {
    let mut random = Random::new(19);
    for case in 0..120 {
        let bitmap = random_grid(&mut random);
        let terms = [(); 2].map(|()| NonZeroUsize::MIN.saturating_add(random.below(12)));
        let limits = Limits::default().aspect(terms[0], terms[1]).loose(random.chance(0.7));
        let (height, width) = limits.aspect.unwrap();
        let aspect = Aspect { height, width, loose: limits.loose };
        let expected = rect::reference::largest_within(&bitmap.grid(), limits);
        let grid = &views(&bitmap)[case % 2];
        let search = Search { tuning: random_tuning(&mut random), ..Search::new(grid, aspect) };
        let found = search.largest(1..=usize::MAX).map(|Square { side, top, left }| {
            Rect::new(aspect.size(side).0, aspect.size(side).1, top, left)
        });
        assert_eq!(found, expected, "case {case} {aspect:?}");
    }
}

#[test]
fn tiny_grids_match_the_reference() {
    let mut random = Random::new(12);
    for case in 0..600 {
        let [rows, cols] = [(); 2].map(|()| edgy_length(&mut random, 64, 128).min(128));
        let bitmap = pattern(&mut random, rows, cols);
        let (expected, grid) =
            (reference::count(&bitmap.grid()).largest, &views(&bitmap)[case % 2]);
        for (name, level) in simd::levels() {
            assert_eq!(tiny::largest(grid, level), expected, "{name} case {case}");
        }
    }
}

#[test]
fn a_planted_square_is_found_among_walls_wider_than_a_sweep() {
    let mut random = Random::new(3);
    for period in [9, 60, 150, 260, 420, 800] {
        let (rows, cols, side) = (2 * period + 300, 17_000, period / 2 + 1);
        let (top, left) = (rows - side - random.below(40), 16_384 - random.below(side + 70));
        let inside =
            |row, col| (top..top + side).contains(&row) && (left..left + side).contains(&col);
        let bitmap =
            Bitmap::from_fn(rows, cols, |row, col| (row + col) % period != 0 || inside(row, col));
        let expected = count(&bitmap.grid()).largest;
        assert!(expected.unwrap().side >= side);
        for (name, level) in simd::levels() {
            let grid = bitmap.grid();
            let search = Search { level, ..Search::new(&grid, Aspect::SQUARE) };
            assert_eq!(search.largest(1..=usize::MAX), expected, "{name} period {period}");
        }
    }
}

#[test]
fn a_square_is_found_wherever_one_wall_is_a_cell_further_off() {
    let mut random = Random::new(17);
    for case in 0..12 {
        let period = 780 + random.below(200);
        let (rows, cols) = (2 * period, 3 * period + random.below(64));
        // Without this, every top misses the next side by one or two cells.
        let gap = (period / 2 + random.below(period), random.below(cols));
        let mut bitmap = Bitmap::from(&Grid::new(rows, cols, Full));
        for row in 0..rows {
            let phase = if case % 2 == 0 { row % period } else { period - 1 - row % period };
            for col in (phase..cols).step_by(period) {
                let is_gap = row.abs_diff(gap.0) < 2 && col.abs_diff(gap.1) < period;
                bitmap.set(row, col, is_gap);
            }
        }
        let expected = count(&bitmap.grid()).largest;
        assert!(expected.unwrap().side > period / 2);
        let grid = &views(&bitmap)[case / 2 % 2];
        for (name, level) in simd::levels() {
            let search = Search { level, ..Search::new(grid, Aspect::SQUARE) };
            assert_eq!(search.largest(1..=usize::MAX), expected, "{name} case {case}");
        }
    }
}

#[test]
fn thin_grids_match_the_reference() {
    let mut random = Random::new(18);
    for_each_pool(|| {
        for case in 0..200 {
            let (thick, long) = (1 + random.below(8), 256 + edgy_length(&mut random, 64, 500));
            let (rows, cols) = if random.chance(0.5) { (thick, long) } else { (long, thick) };
            let bitmap = pattern(&mut random, rows, cols);
            let expected = reference::count(&bitmap.grid());
            assert_eq!(count(&by_columns(&bitmap)), expected, "case {case}");
            let mut lines = thin::Lines::of(&views(&bitmap)[case % 2]).unwrap();
            lines.segment_words = 1 + random.below(4);
            for (name, level) in simd::levels() {
                assert_eq!(thin::count(&lines, level), expected, "{name} case {case}");
            }
        }
    });
}

pub fn clear(bitmap: &mut Bitmap, rect: Rect) {
    let Area { rows, cols } = rect.cells();
    rows.for_each(|row| paint(bitmap.row_mut(row), cols.clone(), false));
}

#[test]
fn greedy_squares_are_the_largest_of_what_is_left() {
    let mut random = Random::new(4);
    for_each_pool(|| {
        for case in 0..30 {
            let (rows, cols) = [(12, 12), (40, 5000), (600, 60), (600, 1600)][random.below(4)];
            let (rows, cols) = (1 + random.below(rows), 1 + random.below(cols));
            let mut bitmap = pattern(&mut random, rows, cols);
            let mut found = greedy(&views(&bitmap)[case % 2]);
            for rank in 1..=40 {
                let expected = count(&bitmap.grid()).largest;
                assert_eq!(found.next(), expected, "case {case} rank {rank}");
                let Some(expected) = expected else { break };
                clear(&mut bitmap, expected.into());
            }
        }
    });
}

/// Every cell set, with no memory behind it.
struct Full;

impl Source for Full {
    fn fill(&self, _: Range<usize>, _: Range<usize>, out: &mut [u8]) {
        out.fill(0xff);
    }

    fn stopped(&self) -> bool {
        false
    }
}

#[test]
fn sides_above_65535_are_exact() {
    let (grid, side) = (Grid::new(65_540, 65_540, Full), 65_540u64);
    let expected = Some(Square { side: side as usize, top: 0, left: 0 });
    assert_eq!(
        count(&grid),
        Census { largest: expected, squares: side * (side + 1) * (2 * side + 1) / 6 }
    );
    assert_eq!(largest(&grid), expected);
}

/// Every cell set. Reading the first row takes long enough for other workers to fall asleep.
struct Late {
    panics: bool,
}

impl Source for Late {
    fn fill(&self, rows: Range<usize>, _: Range<usize>, out: &mut [u8]) {
        if rows.start == 0 {
            std::thread::sleep(Duration::from_millis(50));
            assert!(!self.panics, "the source fails, as this test wants");
        }
        out.fill(0xff);
    }

    fn stopped(&self) -> bool {
        false
    }
}

#[test]
fn waiting_workers_go_on_after_a_slow_read_and_after_a_panic() {
    let tiling = Tiling {
        slab_rows: 4,
        tile_bytes: 64,
        section_slabs: usize::MAX,
        section_tiles: usize::MAX,
    };
    let count = |panics| {
        wavefront::count(&Grid::new(40, 2000, Late { panics }), false, simd::level(), tiling)
    };
    for_each_pool(|| {
        assert_eq!(count(false), reference::count(&Grid::new(40, 2000, Full)));
        assert!(std::panic::catch_unwind(|| count(true)).is_err());
    });
}

#[test]
fn grids_without_cells_have_no_square() {
    for bitmap in [Bitmap::new(0, 0), Bitmap::new(0, 9), Bitmap::new(9, 0), Bitmap::new(9, 9)] {
        assert_eq!(count(&bitmap.grid()), Census::default());
        assert_eq!(largest_by(&bitmap.grid(), Algorithm::Bitwise), None);
    }
}

#[test]
fn rows_that_lie_apart_in_a_wider_grid_give_the_same_square() {
    let mut random = Random::new(71);
    for density in [0.5, 0.8, 0.95] {
        let wide = Bitmap::from_fn(200, 400, |_, _| random.chance(density));
        let window = wide.grid().window(0..200, 16..330);
        assert_eq!(largest_by(&window, Algorithm::Bitwise), reference::count(&window).largest);
    }
}
