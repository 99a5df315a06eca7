//! The referee and the search for forced wins beside their plain references, on the same games
//! under each rule.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use gridmill::forced::{self, DEFAULT_NODES};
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

    // The plain search has no budget, so it gets only positions that are known to be small.
    let mut group = criterion.benchmark_group("forced");
    for &rule in Rule::ALL {
        let search = |moves: &[Move]| forced::shortest(moves, rule, SIZE, DEFAULT_NODES).unwrap();
        group.throughput(Throughput::Elements(games.len() as u64));
        group.bench_function(format!("{rule}/all"), |bencher| {
            bencher.iter(|| games.iter().for_each(|moves| _ = black_box(search(moves))));
        });
        let is_small = |moves: &&[Move]| search(moves).length() == 0 && search(moves).nodes < 50;
        let small: Vec<_> = games.iter().map(|moves| &moves[..20]).filter(is_small).collect();
        group.throughput(Throughput::Elements(small.len() as u64));
        group.bench_function(format!("{rule}/small"), |bencher| {
            bencher.iter(|| small.iter().for_each(|moves| _ = black_box(search(moves))));
        });
        group.bench_function(format!("{rule}/small-reference"), |bencher| {
            let plain = |moves: &[Move]| forced::reference::length(moves, rule, SIZE);
            bencher.iter(|| small.iter().for_each(|moves| _ = black_box(plain(moves))));
        });
    }
    group.finish();
    criterion.final_summary();
}
