use std::num::NonZeroUsize;
use std::sync::atomic::AtomicBool;

use super::testing::{Painting, forms};
use super::*;
use crate::ErrorKind;
use crate::grid::Bitmap;
use crate::grid::testing::{edgy_length, pattern};
use crate::solve::rect::Limits;
use crate::solve::{circle, rect, square};
use crate::support::parallel::for_each_pool;
use crate::support::random::Random;

const EVERY_WAY: [Each; 3] = [Each::Label, Each::Region, Each::LabelRegion];

fn set_cells(grid: &Grid<'_>, top: usize, left: usize) -> Vec<(usize, usize)> {
    let bitmap = Bitmap::from(grid);
    let cells = (0..grid.rows()).flat_map(|row| (0..grid.cols()).map(move |col| (row, col)));
    cells.filter(|&(row, col)| bitmap.get(row, col)).map(|(y, x)| (top + y, left + x)).collect()
}

fn in_stripes_of(rows: usize, mut reading: Reading<'_>) -> Reading<'_> {
    reading.stripe_rows = rows;
    reading
}

fn listed(parts: &Parts<'_>) -> Vec<(Extent, Vec<(usize, usize)>)> {
    let list = |part: Part<'_>| {
        let extent = part.extent();
        (extent, set_cells(&part.grid(), extent.top, extent.left))
    };
    parts.iter().map(list).collect()
}

#[test]
fn parts_are_named_and_ordered() {
    let values = [[5, 5, 0, 2], [0, 2, 0, 2], [5, 0, 5, 5]];
    let grid = Painting::from_fn(3, 4, |row, col| values[row][col]).grid();
    let names = |each| -> Vec<_> {
        let extents = extents(&grid, each).unwrap();
        extents.iter().map(|part| (part.label, part.region, part.cells)).collect()
    };
    assert_eq!(names(Each::Label), [(Some(2), None, 3), (Some(5), None, 5)]);
    assert_eq!(names(Each::Region), [(None, Some(1), 3), (None, Some(2), 4), (None, Some(3), 1)]);
    let both = [(2, 1, 2), (2, 2, 1), (5, 1, 2), (5, 2, 1), (5, 3, 2)];
    let both = both.map(|(label, region, cells)| (Some(label), Some(region), cells));
    assert_eq!(names(Each::LabelRegion), both);
}

#[test]
fn parts_match_the_reference_across_stripes() {
    let mut random = Random::new(32);
    for_each_pool(|| {
        for case in 0..90 {
            let (rows, cols) = (1 + random.below(40), edgy_length(&mut random, 64, 150));
            let painting = Painting::layered(&mut random, rows, cols);
            let each = EVERY_WAY[case % 3];
            let mut expected =
                reference::parts(rows, cols, |row, col| painting.label(row, col), each);
            let grid = match each {
                Each::Region => forms(&painting.bitmap())[random.below(3)].clone(),
                _ => painting.grid(),
            };
            let (height, min_cells) = ([1, 2, 7, 99][random.below(4)], [0, 2, 9][random.below(3)]);
            expected.retain(|part| part.0.cells >= min_cells);
            let keeps = |part: &Extent| part.cells >= min_cells;
            let reading = |keep| in_stripes_of(height, Reading::new(&grid, each, keep, &keeps));
            let parts = Parts::of(&grid, &reading(Keep::Cells)).unwrap();
            assert_eq!(listed(&parts), expected, "case {case}");
            let extents = Extents::of(&reading(Keep::Extents)).unwrap();
            assert!(extents.iter().eq(expected.iter().map(|part| part.0)), "case {case}");
        }
    });
}

#[test]
fn the_region_at_a_cell_keeps_its_place_and_its_labels() {
    let mut random = Random::new(33);
    for case in 0..150 {
        let (rows, cols) = (1 + random.below(20), 1 + random.below(90));
        let painting = Painting::layered(&mut random, rows, cols);
        let cell = (random.below(rows + 1), random.below(cols + 1));
        let regions = reference::parts(rows, cols, |y, x| painting.label(y, x), Each::Region);
        let holder = regions.into_iter().map(|part| part.1).find(|cells| cells.contains(&cell));
        let cells = holder.unwrap_or_default();
        let (grid, keeps) = (painting.grid(), selection::boxes_holding(cell.0, cell.1));
        let reading = Reading::new(&grid, Each::Region, Keep::Cells, &keeps);
        let reading = in_stripes_of([1, 2, 7][case % 3], reading);
        if !cells.is_empty() {
            let found = selection::by_stripes(&reading, cell.0, cell.1).unwrap().in_place(&grid);
            assert_eq!(set_cells(&found, 0, 0), cells, "case {case}");
        }
        let found = at(&grid, cell.0, cell.1);
        assert_eq!((found.rows(), found.cols()), (rows, cols));
        assert_eq!(set_cells(&found, 0, 0), cells, "case {case}");
        let label = |y, x| painting.label(y, x).filter(|_| cells.binary_search(&(y, x)).is_ok());
        let expected = reference::parts(rows, cols, label, Each::Label);
        assert_eq!(listed(&parts(&found, Each::Label).unwrap()), expected, "case {case}");
    }
}

fn random_limits(random: &mut Random) -> Limits {
    let mut limits = Limits::default();
    if random.chance(0.3) {
        limits = limits.min_size(random.below(4), random.below(6));
    }
    if random.chance(0.4) {
        let [height, width] = [(); 2].map(|()| NonZeroUsize::MIN.saturating_add(random.below(5)));
        limits = limits.aspect(height, width);
    }
    limits
}

#[test]
fn a_part_is_solved_as_if_it_alone_were_set() {
    let mut random = Random::new(34);
    let mut sparse = 0;
    for case in 0..120 {
        let painting = if case % 2 == 0 {
            let (rows, cols) = (1 + random.below(600), 1 + random.below(500));
            Painting::sparse(&mut random, rows, cols)
        } else {
            let (rows, cols) = (1 + random.below(80), 1 + random.below(130));
            Painting::layered(&mut random, rows, cols)
        };
        let (grid, each) = (painting.grid(), EVERY_WAY[random.below(3)]);
        let reading = Reading::new(&grid, each, Keep::Cells, &|_| true);
        let parts = Parts::of(&grid, &in_stripes_of([5, 999][random.below(2)], reading)).unwrap();
        for part in parts.iter().step_by(parts.len() / 2 + 1) {
            sparse += usize::from(part.is_sparse());
            let alone = Bitmap::from(&part.in_place());
            let alone = alone.grid();
            assert_eq!(part.census(), square::count(&alone), "case {case}");
            assert!(part.squares().take(40).eq(square::greedy(&alone).take(40)), "case {case}");
            let limits = random_limits(&mut random);
            let expected = rect::greedy(&alone, limits).take(40);
            assert!(part.rects(limits).take(40).eq(expected), "case {case} {limits:?}");
            assert_eq!(part.circle(), circle::reference::largest(&alone), "case {case}");
            assert!(part.circles().take(20).eq(circle::greedy(&alone).take(20)), "case {case}");
        }
    }
    assert!(sparse > 15, "{sparse} sparse parts");
}

#[test]
fn labels_of_bare_bits_are_an_error() {
    let bitmap = pattern(&mut Random::new(35), 9, 9);
    let bare = bitmap.grid();
    assert_eq!(extents(&bare, Each::Label).unwrap_err().kind(), ErrorKind::Usage);
    assert_eq!(parts(&bare, Each::LabelRegion).unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn empty_and_stopped_grids_have_no_part() {
    for (rows, cols) in [(0, 0), (0, 5), (5, 0), (5, 5)] {
        assert!(parts(&Bitmap::new(rows, cols).grid(), Each::Region).unwrap().is_empty());
    }
    let (full, stop) = (Bitmap::from_fn(5, 5, |_, _| true), AtomicBool::new(true));
    assert!(parts(&full.grid().stop_on(&stop), Each::Region).unwrap().is_empty());
}

#[test]
fn a_selection_has_the_regions_that_were_accepted() {
    let mut random = Random::new(37);
    for case in 0..100 {
        let (rows, cols) = (1 + random.below(30), 1 + random.below(200));
        let painting = Painting::layered(&mut random, rows, cols);
        let keeps = |part: &Extent| part.cells < 9 && part.top > 0;
        let regions = reference::parts(rows, cols, |y, x| painting.label(y, x), Each::Region);
        let kept = regions.into_iter().filter(|part| keeps(&part.0));
        let mut expected: Vec<_> = kept.flat_map(|part| part.1).collect();
        expected.sort_unstable();
        assert_eq!(
            set_cells(&select(&painting.grid(), &keeps).unwrap(), 0, 0),
            expected,
            "case {case}"
        );
    }
}

#[test]
fn parts_past_the_allowance_are_an_error_and_those_left_out_do_not_count() {
    let specks = Bitmap::from_fn(400, 200, |row, col| (row + col) % 2 == 0);
    let grid = specks.grid();
    let count = |min_cells: u64| {
        let keeps = move |part: &Extent| part.cells >= min_cells;
        let mut reading = in_stripes_of(50, Reading::new(&grid, Each::Region, Keep::Cells, &keeps));
        reading.allowance = allowance::Allowance::new(1 << 20);
        Parts::of(&grid, &reading).map(|parts| parts.len()).map_err(|error| error.kind())
    };
    assert_eq!(count(1), Err(ErrorKind::Limit));
    assert_eq!(count(2), Ok(0));
}

#[test]
fn the_small_parts_of_noise_match_the_reference() {
    let mut random = Random::new(38);
    for case in 0..20 {
        let height = 1 + case % 2;
        let coarse = Bitmap::from_fn(20, 70, |_, _| random.chance(0.55));
        let bitmap = Bitmap::from_fn(20 * height, 70, |row, col| coarse.get(row / height, col));
        for part in parts(&bitmap.grid(), Each::Region).unwrap().iter() {
            let (Extent { top, left, .. }, limits) = (part.extent(), random_limits(&mut random));
            let expected = rect::reference::largest_within(&part.grid(), limits);
            let placed = expected.map(|rect| {
                rect::Rect::new(rect.height, rect.width, top + rect.top, left + rect.left)
            });
            assert_eq!(part.rects(limits).next(), placed, "case {case} {part:?} {limits:?}");
        }
    }
}

#[test]
fn a_flood_finds_what_stripes_do_across_slabs() {
    let mut random = Random::new(39);
    for (case, (rows, cols, row)) in
        [(20, 65_536, 0), (30, 40_001, 29), (50, 33_023, 25)].into_iter().enumerate()
    {
        // A spine takes the region through every slab, and noise hangs on it.
        let bitmap = Bitmap::from_fn(rows, cols, |_, col| {
            col == cols - 1 || (!(200..cols - 200).contains(&col) && random.chance(0.6))
        });
        let (grid, keeps) = (&forms(&bitmap)[case], selection::boxes_holding(row, cols - 1));
        let reading = Reading::new(grid, Each::Region, Keep::Cells, &keeps);
        let expected = selection::by_stripes(&reading, row, cols - 1).unwrap().in_place(grid);
        let bits = flood::region(grid, row, cols - 1);
        let found = Grid::from_bits(&bits, rows, 8 * flood::row_bytes(grid)).unwrap();
        assert_eq!(found.count_set(), expected.count_set(), "case {case}");
        assert_eq!(
            Bitmap::from(&found.window(0..rows, 0..cols)),
            Bitmap::from(&expected),
            "case {case}"
        );
    }
}
