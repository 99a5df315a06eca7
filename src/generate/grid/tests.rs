use gridmill_core::support::choice::Choice;

use gridmill_core::solve::fit::Query;
use gridmill_core::solve::rect::Limits;
use gridmill_core::solve::{circle, fit, rect, square};

use super::*;

fn random_recipe(random: &mut Random, pattern: Pattern) -> Recipe {
    let (rows, cols) = (1 + random.below(90), 1 + random.below(150));
    Recipe {
        pattern,
        rows,
        cols,
        density: [0.5, 0.99, 1.0][random.below(3)],
        period: 2 + random.below(30),
        side: 1 + random.below(rows.min(cols)),
        labels: 3,
        seed: random.next(),
    }
}

#[test]
fn the_references_give_the_answers_that_patterns_fix() {
    let mut random = Random::new(8);
    let mut lattice_circles = 0;
    for pattern in Pattern::all() {
        for recipe in (0..150).map(|_| random_recipe(&mut random, pattern)) {
            let Some(square) = recipe.largest_square() else { break };
            let grid = recipe.grid();
            assert_eq!(square::reference::count(&grid).largest, Some(square), "{recipe:?}");
            if let Some(expected) = recipe.largest_rectangle() {
                let found = rect::reference::largest_within(&grid, Limits::default()).unwrap();
                let rows = found.top..found.top + found.height;
                assert_eq!((rows, found.left..found.left + found.width), expected, "{recipe:?}");
            }
            if let Some((squared, centre)) = recipe.largest_circle() {
                let found = circle::reference::largest(&grid).unwrap();
                assert_eq!(
                    (found.squared, found.row, found.col),
                    (squared, centre, centre),
                    "{recipe:?}"
                );
                lattice_circles += usize::from(pattern == Pattern::Lattice);
            }
            if let Some(Square { side, top, left, .. }) = recipe.only_place() {
                let places = fit::reference::places(&grid, Query::new(side, side).unwrap());
                let places: Vec<_> = places.iter().map(|place| (place.top, place.left)).collect();
                assert_eq!(places, [(top, left)], "{recipe:?}");
            }
            assert!(recipe.set_cells().is_none_or(|set| set == grid.count_set()), "{recipe:?}");
        }
    }
    assert!(lattice_circles > 3);
}

#[test]
fn a_part_of_a_row_has_the_cells_of_the_whole() {
    let mut random = Random::new(9);
    for pattern in Pattern::all() {
        let recipe = Recipe { cols: 200, ..random_recipe(&mut random, pattern) };
        let grid = recipe.grid();
        for row in 0..recipe.rows {
            let (mut whole, mut part) = ([0; 25], [0; 11]);
            grid.source().fill(row..row + 1, 0..25, &mut whole);
            grid.source().fill(row..row + 1, 7..18, &mut part);
            assert_eq!(whole[7..18], part, "{recipe:?}");
        }
    }
}

#[test]
fn grids_have_their_density() {
    for (pattern, tolerance) in [(Pattern::Random, 0.003), (Pattern::Land, 0.03)] {
        for density in [0.0, 0.1, 0.5, 0.99, 1.0] {
            let any = random_recipe(&mut Random::new(1), pattern);
            let set = Recipe { rows: 500, cols: 1000, density, ..any }.grid().count_set();
            assert!((set as f64 / 5e5 - density).abs() < tolerance, "{pattern:?} {density}");
        }
    }
}
