use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::*;
use crate::grid::Bitmap;
use crate::grid::testing::{edgy_length, pattern};
use crate::solve::regions::testing::{Painting, forms};
use crate::solve::regions::{self, Each};
use crate::support::parallel::for_each_pool;
use crate::support::random::Random;
use crate::support::simd::{self, Level};

fn random_query(random: &mut Random, most_rows: usize, most_cols: usize) -> Query {
    let height = 1 + random.below(most_rows) / (1 + random.below(6));
    let width = match random.below(3) {
        0 => edgy_length(random, 64, most_cols),
        _ => 1 + random.below(most_cols.min(12)),
    };
    let mut query = Query::new(height, width).unwrap();
    if random.chance(0.3) {
        query = query.stride(1 + random.below(5), [1, 2, 3, 7, 64, 65][random.below(6)]).unwrap();
    }
    if random.chance(0.5) {
        query = query.share(["0", "0.01", "0.5", "0.8", "0.95"][random.below(5)].parse().unwrap());
    }
    match random.below(6) {
        0 => query.either_way(),
        1 => query.turned(1 + random.below(4), 1 + random.below(70)).unwrap(),
        _ => query,
    }
}

fn random_budget(random: &mut Random, level: Level) -> Budget {
    Budget {
        level,
        tier_cells: [1, 1 << 20][random.below(2)],
        least_shared: [0, 1 << 20][random.below(2)],
        span_cols: [50, 128, 9999, 9999][random.below(4)],
        held_words: [0, 9999, 9999][random.below(3)],
        short_sums: [0, 1 << 30][random.below(2)],
        block_places: [1, 300, 1 << 16][random.below(3)],
    }
}

/// Asks every question of `finder`, whose cells are those of `bitmap`.
fn check(finder: &Finder<'_>, bitmap: &Bitmap, query: Query, seed: u64) {
    let grid = bitmap.grid();
    let context = format!("{grid:?} {query:?} {:?}", finder.0.budget);
    let expected = reference::places(&grid, query);
    assert!(finder.places().flatten().eq(expected.iter().copied()), "{context}");
    assert_eq!(finder.count(), expected.len() as u64, "{context}");

    let mut random = Random::new(seed);
    let [row, col] = [grid.rows(), grid.cols()].map(|side| random.below(side + 12) as i64 - 9);
    let nearest = reference::nearest_signed(&grid, query, row, col);
    assert_eq!(finder.nearest_signed(row, col), nearest, "{context}");

    check_tiling(&finder.pack(), &reference::pack(&grid, query), seed, &context);
    let (height, width) = query.size;
    match finder.cover() {
        Ok(cover) => check_tiling(&cover, &reference::cover(&grid, height, width), seed, &context),
        Err(_) => assert!(height > grid.rows() || width > grid.cols()),
    }

    let count = [3, random.below(expected.len() + 3)][random.below(2)];
    let sample: Vec<_> = finder.sample(count as u64, seed).flatten().collect();
    assert_eq!(sample.len(), count.min(expected.len()), "{context}");
    let mut all = expected.iter();
    assert!(sample.iter().all(|place| all.any(|other| other == place)), "{context}");
    let mut plain = Plan::of_grid(&grid, query, Budget::default());
    plain.stream = finder.0.stream;
    assert!(Finder(Arc::new(plain)).sample(count as u64, seed).flatten().eq(sample), "{context}");
}

fn check_tiling(tiling: &Tiling<'_>, expected: &[Placement], seed: u64, context: &str) {
    assert_eq!(tiling.places().collect::<Vec<_>>(), expected, "{context}");
    assert_eq!(tiling.count(), expected.len() as u64, "{context}");
    let count = seed as usize % (expected.len() + 2);
    let sample: Vec<_> = tiling.sample(count as u64, seed).collect();
    assert_eq!(sample.len(), count.min(expected.len()), "{context}");
    let mut all = expected.iter();
    assert!(sample.iter().all(|place| all.any(|other| other == place)), "{context}");
}

#[test]
fn parts_that_are_alike_draw_other_places_from_one_seed() {
    let painting = Painting::from_fn(40, 30, |row, _| 1 + row as i64 / 20);
    let parts = regions::parts(&painting.grid(), Each::Label).unwrap();
    let [upper, lower] = [0, 1].map(|part| {
        let sample = Finder::in_part(&parts.get(part), Query::new(2, 2).unwrap()).sample(5, 1);
        sample.flatten().map(|place| (place.top % 20, place.left)).collect::<Vec<_>>()
    });
    assert_ne!(upper, lower);
}

#[test]
fn places_match_the_reference() {
    let mut random = Random::new(51);
    for_each_pool(|| {
        for _ in 0..50 {
            let (rows, cols) = [(12, 12), (90, 70), (20, 700)][random.below(3)];
            let (rows, cols) = (1 + random.below(rows), edgy_length(&mut random, 64, cols));
            let bitmap = pattern(&mut random, rows, cols);
            let forms = forms(&bitmap);
            for (_, level) in simd::levels() {
                let query = random_query(&mut random, rows + 1, cols);
                let budget = random_budget(&mut random, level);
                let plan = Plan::of_grid(&forms[random.below(3)], query, budget);
                check(&Finder(Arc::new(plan)), &bitmap, query, random.next());
            }
        }
    });
}

#[test]
fn a_grid_of_several_slabs_matches_the_reference() {
    let mut random = Random::new(52);
    let bitmap = Bitmap::from_fn(150, 4200, |_, _| random.chance(0.99));
    for (grid, share) in forms(&bitmap).iter().zip(["0.995", "1", "0.995"]) {
        let query = Query::new(70, 3).unwrap().share(share.parse().unwrap());
        check(&Finder::new(grid, query), &bitmap, query, 1);
    }
}

#[test]
fn places_in_a_part_are_those_of_the_grid_with_it_alone_set() {
    let mut random = Random::new(53);
    for case in 0..100 {
        let painting = if case % 2 == 0 {
            let (rows, cols) = (1 + random.below(200), 1 + random.below(500));
            Painting::sparse(&mut random, rows, cols)
        } else {
            Painting::layered(&mut random, 30, 90)
        };
        let each = [Each::Label, Each::LabelRegion][random.below(2)];
        let parts = regions::parts(&painting.grid(), each).unwrap();
        for part in parts.iter().step_by(parts.len() / 2 + 1) {
            let query = random_query(&mut random, 8, 9);
            let alone = Bitmap::from(&part.in_place());
            check(&Finder::in_part(&part, query), &alone, query, random.next());
        }
    }
}

#[test]
fn every_sample_is_equally_likely() {
    let bitmap = Bitmap::from_fn(2, 3, |row, col| (row, col) != (0, 1));
    let finder = Finder::new(&bitmap.grid(), Query::new(1, 1).unwrap());
    for count in [2, 3] {
        let mut seen: HashMap<Vec<_>, i32> = HashMap::new();
        for seed in 0..5000 {
            let sample = finder.sample(count, seed).flatten().map(|place| (place.top, place.left));
            *seen.entry(sample.collect()).or_default() += 1;
        }
        assert_eq!(seen.len(), 10);
        // Four standard deviations.
        assert!(seen.values().all(|times| (times - 500).abs() < 85), "{seen:?}");
    }
}

#[test]
fn a_stream_moves_between_threads_and_ends_when_the_grid_stops() {
    let (bitmap, stop) = (Bitmap::from_fn(600, 600, |_, _| true), AtomicBool::new(false));
    let mut stream = Finder::new(&bitmap.grid().stop_on(&stop), Query::new(2, 2).unwrap()).places();
    let first = std::thread::scope(|scope| scope.spawn(|| stream.next()).join().unwrap());
    assert!(first.unwrap().len() < 599 * 599 / 4);
    stop.store(true, Relaxed);
    assert!(stream.next().is_none());
}

#[test]
fn extreme_sizes_are_answered_or_refused() {
    let bitmap = Bitmap::from_fn(3, 3, |_, _| true);
    let count = |query: Result<Query>| Finder::new(&bitmap.grid(), query.unwrap()).count();
    assert_eq!(count(Query::new(usize::MAX, usize::MAX)), 0);
    assert_eq!(count(Query::new(1, 1).unwrap().stride(usize::MAX, usize::MAX)), 1);
    assert_eq!(Finder::new(&Bitmap::new(0, 0).grid(), Query::new(1, 1).unwrap()).count(), 0);
    assert!(Query::new(0, 1).is_err() && Query::new(1, 1).unwrap().stride(1, 0).is_err());
}

#[test]
fn shares_are_the_decimals_written() {
    let cases = [
        ("1", "1", 1000),
        ("1.000", "1", 1000),
        ("0", "0", 0),
        (" .50 ", "0.5", 500),
        ("0.0011", "0.0011", 2),
        ("9.5e-1", "0.95", 950),
        ("1E-05", "0.00001", 1),
        ("0.9990000000000000001", "0.9990000000000000001", 1000),
    ];
    for (text, shown, of_thousand) in cases {
        let share: Share = text.parse().unwrap();
        assert_eq!((share.to_string().as_str(), share.of(1000)), (shown, of_thousand));
    }
    assert_eq!("1e-300".parse::<Share>().unwrap().of(u64::MAX), 1);
    for text in ["", ".", "-0.5", "1.01", "10", "95", "1e1", "nan", "0.5.1", "1e", "0,5"] {
        assert!(text.parse::<Share>().is_err(), "{text}");
    }
}
