use std::collections::{HashMap, VecDeque};

use super::*;
use crate::grid::Bitmap;
use crate::grid::testing::{by_columns, views};
use crate::support::parallel::for_each_pool;
use crate::support::random::Random;

type Board = Vec<Vec<bool>>;

fn chessboard(rows: usize, cols: usize, corner: usize) -> Board {
    (0..rows).map(|row| (0..cols).map(|col| (row + col) % 2 == corner).collect()).collect()
}

/// The distance of every board that some swaps lead to from a chessboard.
fn breadth_first(rows: usize, cols: usize) -> HashMap<Board, usize> {
    let mut queue: VecDeque<_> = [0, 1].map(|corner| (chessboard(rows, cols, corner), 0)).into();
    let mut distance = HashMap::new();
    while let Some((board, swaps)) = queue.pop_front() {
        if distance.contains_key(&board) {
            continue;
        }
        let pairs = |n: usize| (0..n).flat_map(move |a| (0..a).map(move |b| vec![(b, a)]));
        let by_rows = pairs(rows).map(|rows| Plan { rows, cols: vec![] });
        let plans = by_rows.chain(pairs(cols).map(|cols| Plan { rows: vec![], cols }));
        queue.extend(plans.map(|plan| (apply(&plan, board.clone()), swaps + 1)));
        distance.insert(board, swaps);
    }
    distance
}

fn apply(plan: &Plan, mut board: Board) -> Board {
    plan.rows.iter().for_each(|&(a, b)| board.swap(a, b));
    plan.cols.iter().for_each(|&(a, b)| board.iter_mut().for_each(|row| row.swap(a, b)));
    board
}

fn bitmap(board: &Board) -> Bitmap {
    Bitmap::from_fn(board.len(), board[0].len(), |row, col| board[row][col])
}

fn assert_plan_solves(board: &Board, swaps: usize) {
    let plan = plan(&bitmap(board).grid());
    assert_eq!(plan.rows.len() + plan.cols.len(), swaps);
    let solved = apply(&plan, board.clone());
    assert_eq!(solved, chessboard(board.len(), board[0].len(), usize::from(!solved[0][0])));
}

#[test]
fn every_small_board_matches_breadth_first_search() {
    for (rows, cols) in (1..=8).flat_map(|rows| (1..=8).map(move |cols| (rows, cols))) {
        if rows * cols > 16 {
            continue;
        }
        let distance = breadth_first(rows, cols);
        for cells in 0..1u32 << (rows * cols) {
            let row = |row| (0..cols).map(|col| cells >> (row * cols + col) & 1 == 1).collect();
            let board: Board = (0..rows).map(row).collect();
            let outcome = solve(&bitmap(&board).grid());
            assert_eq!(outcome.swaps(), distance.get(&board).copied(), "{board:?}");
            assert_eq!(outcome, reference::solve(&bitmap(&board).grid()), "{board:?}");
            assert_eq!(outcome, solve(&by_columns(&bitmap(&board))), "{board:?}");
            outcome.swaps().inspect(|&swaps| assert_plan_solves(&board, swaps));
        }
    }
}

#[test]
fn large_boards_match_the_reference() {
    let mut random = Random::new(11);
    for_each_pool(|| {
        for case in 0..40 {
            let (rows, cols) = (1 + random.below(70), [1, 63, 64, 65, 255, 256, 1031][case % 7]);
            let mut pairs = |n| (0..n).map(|_| (random.below(n), random.below(n))).collect();
            let mut board =
                apply(&Plan { rows: pairs(rows), cols: pairs(cols) }, chessboard(rows, cols, 0));
            match case % 4 {
                0 => (0..2 + case / 4)
                    .for_each(|_| board[random.below(rows)][random.below(cols)] ^= true),
                1 => board[random.below(rows)].iter_mut().for_each(|cell| *cell ^= true),
                _ => {}
            }
            let expected = reference::solve(&bitmap(&board).grid());
            expected.swaps().inspect(|&swaps| assert_plan_solves(&board, swaps));
            let columns = by_columns(&bitmap(&board));
            assert_eq!(plan(&columns), plan(&bitmap(&board).grid()), "case {case}");
            for grid in views(&bitmap(&board)).into_iter().chain([columns]) {
                for (name, level) in simd::levels() {
                    let task_bytes = [32, 1500, 20_000][random.below(3)];
                    assert_eq!(
                        solve_with(&grid, level, task_bytes),
                        expected,
                        "{name} case {case}"
                    );
                }
            }
        }
    });
}
