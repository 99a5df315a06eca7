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
            let expected = reference::parts(rows, cols, |row, col| painting.label(row, col), each);
            let grid = match each {
                Each::Region => forms(&painting.bitmap())[random.below(3)].clone(),
                _ => painting.grid(),
            };
            let height = [1, 2, 7, 99][random.below(4)];
            let number = |keep| Numbering::of(&grid, each, keep, height).unwrap();
            assert_eq!(listed(&number(Keep::All).into_parts(&grid)), expected, "case {case}");
            let extents = number(Keep::Seams).extents;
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
        let found = at(&painting.grid(), cell.0, cell.1);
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
        let parts = parts(&painting.grid(), EVERY_WAY[random.below(3)]).unwrap();
        for part in parts.iter().step_by(parts.len() / 2 + 1) {
            sparse += usize::from(part.is_sparse());
            let alone = Bitmap::from(&part.in_place());
            let alone = alone.grid();
            assert_eq!(part.census(), square::count(&alone), "case {case}");
            assert!(part.squares().take(4).eq(square::greedy(&alone).take(4)), "case {case}");
            let limits = random_limits(&mut random);
            let expected = rect::greedy(&alone, limits).take(4);
            assert!(part.rects(limits).take(4).eq(expected), "case {case} {limits:?}");
            assert_eq!(part.circle(), circle::reference::largest(&alone), "case {case}");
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
