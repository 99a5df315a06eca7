//! The referee beside its plain reference, on the same games under each rule.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use gridmill::game::{Move, Rule};
use gridmill::omok::{reference, replay};

const SIZE: usize = 15;

/// Clustered games of 60 moves that no rule ends early, so that every rule judges every move.
fn games() -> Vec<Vec<Move>> {
    let mut state = 1u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let game = |_| {
        let mut moves = vec![Move::new(SIZE / 2, SIZE / 2)];
        while moves.len() < 60 {
            let (row, col) = moves[below(moves.len())].point().unwrap();
            moves.push(Move::new(
                (row + below(3)).wrapping_sub(1),
                (col + below(3)).wrapping_sub(1),
            ));
            if Rule::ALL.iter().any(|&rule| replay(&moves, rule, SIZE).unwrap().ply.is_some()) {
                moves.pop();
            }
        }
        moves
    };
    (0..2000).map(game).collect()
}

fn main() {
    let games = games();
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("omok");
    group.throughput(Throughput::Elements(games.iter().map(|moves| moves.len() as u64).sum()));
    for &rule in Rule::ALL {
        group.bench_function(format!("{rule}/bitboards"), |bencher| {
            bencher
                .iter(|| games.iter().for_each(|moves| _ = black_box(replay(moves, rule, SIZE))));
        });
        group.bench_function(format!("{rule}/reference"), |bencher| {
            bencher.iter(|| {
                games.iter().for_each(|moves| _ = black_box(reference::replay(moves, rule, SIZE)))
            });
        });
    }
    group.finish();
    criterion.final_summary();
}
