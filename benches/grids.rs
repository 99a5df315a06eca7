//! Each grid kernel beside its plain reference, on one thread.

use criterion::{Criterion, Throughput};
use gridmill::grid::{Bitmap, CellRule, Grid};
use gridmill::rect::Limits;
use gridmill::regions::{self, Each};
use gridmill::{chess, circle, rect, square};

const SIDE: usize = 4096;

type Pattern = fn(usize, usize) -> bool;

fn hash(row: usize, col: usize) -> u64 {
    let mixed = ((row * SIDE + col) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let patterns: [(&str, Pattern); 3] = [
        ("random", |row, col| !hash(row, col).is_multiple_of(100)),
        ("disc", |row, col| {
            row.abs_diff(SIDE / 2).pow(2) + col.abs_diff(SIDE / 2).pow(2) < SIDE * SIDE / 4
        }),
        ("walls", |row, col| !(row + col).is_multiple_of(200)),
    ];
    let mut group = criterion.benchmark_group("grids");
    group.throughput(Throughput::Elements((SIDE * SIDE) as u64));
    let mut bench = |name: String, kernel: &dyn Fn() -> bool| {
        _ = group.bench_function(name, |bencher| bencher.iter(kernel))
    };
    for (name, is_set) in patterns {
        let bitmap = Bitmap::from_fn(SIDE, SIDE, is_set);
        let grid = bitmap.grid();
        bench(format!("square/{name}/bitwise"), &|| square::largest(&grid).is_some());
        bench(format!("square/{name}/wavefront"), &|| square::count(&grid).squares > 0);
        bench(format!("square/{name}/reference"), &|| square::reference::count(&grid).squares > 0);
        bench(format!("rect/{name}/largest"), &|| rect::largest(&grid).is_some());
        bench(format!("rect/{name}/top-100"), &|| {
            rect::greedy(&grid, Limits::default()).nth(99).is_some()
        });
        bench(format!("square/{name}/top-100"), &|| square::greedy(&grid).nth(99).is_some());
        bench(format!("circle/{name}/largest"), &|| circle::largest(&grid).is_some());
        bench(format!("circle/{name}/top-100"), &|| circle::greedy(&grid).nth(99).is_some());
        bench(format!("regions/{name}/rects"), &|| {
            let parts = regions::parts(&grid, Each::Region).unwrap();
            parts.iter().all(|part| part.rects(Limits::default()).take(10).count() > 0)
        });
        bench(format!("rect/{name}/reference"), &|| {
            rect::reference::largest_within(&grid, Limits::default()).is_some()
        });
    }

    for (name, rows, cols) in [("tall", SIDE * SIDE, 1), ("wide", 1, SIDE * SIDE)] {
        let bitmap =
            Bitmap::from_fn(rows, cols, |row, col| !hash(0, row + col).is_multiple_of(100));
        bench(format!("square/{name}/count"), &|| square::count(&bitmap.grid()).squares > 0);
        bench(format!("rect/{name}/largest"), &|| rect::largest(&bitmap.grid()).is_some());
    }

    // As many cells as the others, in the grids of 8x8 that small regions make.
    let tiny: Vec<_> = (0..SIDE * SIDE / 64)
        .map(|index| {
            Bitmap::from_fn(8, 8, |row, col| !hash(0, 64 * index + 8 * row + col).is_multiple_of(8))
        })
        .collect();
    bench("square/tiny/largest".into(), &|| {
        tiny.iter().all(|one| square::largest(&one.grid()).is_some())
    });
    bench("rect/tiny/largest".into(), &|| {
        tiny.iter().all(|one| rect::largest(&one.grid()).is_some())
    });

    let board = Bitmap::from_fn(SIDE, SIDE, |row, col| (row / 2 + col / 4).is_multiple_of(2));
    bench("chess/words".into(), &|| chess::solve(&board.grid()).swaps().is_some());
    bench("chess/reference".into(), &|| chess::reference::solve(&board.grid()).swaps().is_some());

    let bytes: Vec<u8> = (0..SIDE * SIDE).map(|cell| hash(0, cell) as u8 & 1).collect();
    let samples = Grid::from_samples(&bytes, SIDE, SIDE, &CellRule::default()).unwrap();
    bench("packing/vectors".into(), &|| Bitmap::from(&samples).get(1, 1));
    bench("packing/reference".into(), &|| {
        Bitmap::from_fn(SIDE, SIDE, |row, col| bytes[row * SIDE + col] != 0).get(1, 1)
    });
    group.finish();
    criterion.final_summary();
}
