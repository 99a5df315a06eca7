//! The referee and the search for forced wins, on one game.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gridmill::game::{self, Move, Rule};
use gridmill::{forced, omok};
use pyo3::prelude::*;

use crate::errors::raise;
use crate::interruptible::interruptible;

/// A row and a column from 0, or `None` for a pass.
pub(crate) type Point = Option<(i64, i64)>;

pub(crate) fn point_of(played: Move) -> Point {
    match played.point() {
        Some((row, col)) => Some((row as i64, col as i64)),
        None if played == Move::PASS => None,
        None => Some((-1, -1)),
    }
}

pub(crate) fn move_of(point: Point) -> Move {
    let Some((row, col)) = point else { return Move::PASS };
    match (row.try_into(), col.try_into()) {
        (Ok(row), Ok(col)) => Move::new(row, col),
        _ => Move::OFF_BOARD,
    }
}

/// The moves, the rule and the size, which the library checks.
fn terms(points: Vec<Point>, rule: &str, size: i64) -> PyResult<(Vec<Move>, Rule, usize)> {
    let moves = points.into_iter().map(move_of).collect();
    Ok((moves, rule.parse().map_err(raise)?, size.try_into().unwrap_or(0)))
}

#[pyfunction]
pub(crate) fn parse_moves(text: &str) -> PyResult<Vec<Point>> {
    Ok(game::parse_moves(text).map_err(raise)?.into_iter().map(point_of).collect())
}

fn text_of(moves: impl Iterator<Item = Move>) -> String {
    moves.map(|played| played.to_string()).collect::<Vec<_>>().join(" ")
}

#[pyfunction]
pub(crate) fn move_string(points: Vec<Point>) -> String {
    text_of(points.into_iter().map(move_of))
}

/// The rule, the ply, the winner and the reason.
#[pyfunction]
pub(crate) fn replay(
    py: Python<'_>,
    points: Vec<Point>,
    rule: &str,
    size: i64,
) -> PyResult<(&'static str, Option<usize>, &'static str, &'static str)> {
    let (moves, rule, size) = terms(points, rule, size)?;
    let verdict = py.detach(|| omok::replay(&moves, rule, size)).map_err(raise)?;
    let winner = verdict.winner.map_or("none", |winner| winner.name());
    Ok((rule.name(), verdict.ply, winner, verdict.reason.name()))
}

/// The rule, the ply, the attacker, the length, the line and the kind. With a `depth`, wins by
/// threes count too.
#[pyfunction]
pub(crate) fn forced_win(
    py: Python<'_>,
    points: Vec<Point>,
    rule: &str,
    size: i64,
    nodes: u64,
    depth: Option<usize>,
) -> PyResult<(&'static str, usize, &'static str, i64, String, &'static str)> {
    let (moves, rule, size) = terms(points, rule, size)?;
    let stop = AtomicBool::new(false);
    let search = || {
        let by_fours = forced::GameSearch::new(&moves, 0, rule, size, nodes)?.stop_on(&stop);
        depth.map_or(Ok(by_fours), |depth| by_fours.with_threes(depth))?.last()
    };
    let found = interruptible(py, 0, search, || stop.store(true, Relaxed))?.map_err(raise)?;
    Ok((
        rule.name(),
        found.ply,
        found.attacker.name(),
        found.length(),
        text_of(found.line().iter().copied()),
        found.kind.name(),
    ))
}
