use std::sync::atomic::AtomicBool;

use super::*;
use crate::grid::Bitmap;
use crate::grid::testing::{edgy_length, pattern};
use crate::solve::regions::testing::{Painting, forms};
use crate::solve::regions::{self, Each};
use crate::support::parallel::for_each_pool;
use crate::support::random::Random;

/// Stripes of two rows, of a few, or of the whole grid.
fn striped(how: Preparer<'static>, random: &mut Random) -> Preparer<'static> {
    Preparer { stripe_cells: [1, 500, STRIPE_CELLS][random.below(3)], ..how }
}

fn most_cells(random: &mut Random) -> u64 {
    [0, 1, 2, 5, 12, 40, u64::MAX][random.below(7)]
}

/// Checks the cells as bits and as runs.
fn assert_cells(found: &Grid<'_>, expected: &Bitmap) {
    assert_eq!(&Bitmap::from(found), expected);
    let extents =
        |grid: &Grid<'_>| regions::extents(grid, Each::Region).unwrap().iter().collect::<Vec<_>>();
    assert_eq!(extents(found), extents(&expected.grid()));
}

#[test]
fn holes_and_margins_match_the_reference() {
    let mut random = Random::new(71);
    for_each_pool(|| {
        for case in 0..60 {
            let (rows, cols) = (1 + random.below(50), edgy_length(&mut random, 64, 80));
            let density = [0.5, 0.6, 0.75, 0.97][case % 4];
            let bitmap = match case % 3 {
                0 => pattern(&mut random, rows, cols),
                _ => Bitmap::from_fn(rows, cols, |_, _| random.chance(density)),
            };
            let grid = &forms(&bitmap)[random.below(3)];
            let (how, most) = (striped(Preparer::of_cells(), &mut random), most_cells(&mut random));
            let filled = how.fill_holes(grid, most).unwrap();
            assert_cells(&filled, &reference::fill_holes(grid, most));

            let [down, across] = [(); 2].map(|()| [0, 1, 1, 2, 3, usize::MAX][random.below(6)]);
            let shrunk = how.keep_margin(&filled, down, across).unwrap();
            assert_cells(&shrunk, &reference::keep_margin(&filled, down, across));
        }
    });
}

#[test]
fn each_label_is_prepared_as_if_it_were_alone() {
    let mut random = Random::new(72);
    let mut layered = 0;
    for _ in 0..60 {
        let (rows, cols, side) = (1 + random.below(30), 1 + random.below(40), 3 + random.below(12));
        let (seed, noise) = (random.next(), [0.03, 0.15, 0.4][random.below(3)]);
        let painting = Painting::from_fn(rows, cols, |row, col| match random.chance(noise) {
            true => random.below(5) as i64,
            false => Random::stream(seed, (row / side * cols + col / side) as u64).below(4) as i64,
        });
        let (how, most) = (striped(Preparer::of_labels(), &mut random), most_cells(&mut random));
        let margin = random.below(2);
        let others = Bitmap::from_fn(rows, cols, |_, col| col != 7);
        let filled = how.fill_holes(&painting.grid(), most).unwrap();
        layered += usize::from(filled.has_layers());
        let prepared =
            how.keep_margin(&filled.within(&others.grid()).unwrap(), margin, margin).unwrap();

        let mut parts = regions::parts(&prepared, Each::Label).unwrap().iter();
        let mut pieces =
            regions::extents(&prepared, Each::LabelRegion).unwrap().iter().collect::<Vec<_>>();
        for label in 1..5 {
            let alone =
                Bitmap::from_fn(rows, cols, |row, col| painting.label(row, col) == Some(label));
            let filled = reference::fill_holes(&alone.grid(), most);
            let expected = reference::keep_margin(
                &filled.grid().within(&others.grid()).unwrap(),
                margin,
                margin,
            );
            if expected.grid().count_set() > 0 {
                let part = parts.next().unwrap();
                assert_eq!(
                    (part.extent().label, &Bitmap::from(&part.in_place())),
                    (Some(label), &expected)
                );
            }
            for region in regions::extents(&expected.grid(), Each::Region).unwrap().iter() {
                let piece = pieces.remove(0);
                assert_eq!(
                    (piece.label, piece.region, piece.cells),
                    (Some(label), region.region, region.cells)
                );
            }
        }
        assert!(parts.next().is_none() && pieces.is_empty());
    }
    assert!(layered > 10);
}

#[test]
fn a_grid_without_labels_or_a_stopped_one_is_an_error() {
    let (bitmap, stop) = (Bitmap::from_fn(5, 5, |_, _| true), AtomicBool::new(true));
    assert_eq!(
        Preparer::of_labels().fill_holes(&bitmap.grid(), 1).unwrap_err().kind(),
        ErrorKind::Usage
    );
    let stopped = Preparer::of_cells().keep_margin(&bitmap.grid().stop_on(&stop), 1, 1);
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Interrupted);
}
