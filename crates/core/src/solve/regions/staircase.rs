//! Squares and rectangles straight from runs.
//!
//! This is the histogram and stack, with neighbouring columns of one height taken as one step. A
//! row costs its steps, which are at most its set cells, and clear cells cost nothing.

use std::cmp::Reverse;

use super::cells::RowRun;
use crate::grid::Grid;
use crate::solve::rect::{Limits, Rect};

/// Columns `start..end`, all set from row `top` down to the current one.
#[derive(Clone, Copy)]
struct Step {
    start: u32,
    end: u32,
    top: u32,
}

/// Calls `visit` with each rectangle that cannot grow up or sideways, and with the height of the
/// next wider one on the same bottom row, or 0.
fn for_each_room(runs: &[RowRun], whole: &Grid<'_>, mut visit: impl FnMut(Rect, usize)) {
    let mut above = Vec::new();
    let mut steps = Vec::new();
    let mut rising = Vec::new();
    let mut bottom = 0;
    for (index, row) in runs.chunk_by(|first, second| first.row == second.row).enumerate() {
        if index % 64 == 63 && whole.stopped() {
            return;
        }
        std::mem::swap(&mut above, &mut steps);
        steps.clear();
        let mut inherited = if row[0].row == bottom { &above[..] } else { &[] };
        bottom = row[0].row + 1;
        for &run in row {
            let first = steps.len();
            push_steps(run, &mut inherited, &mut steps);
            close_rooms(&steps[first..], bottom, &mut rising, &mut visit);
        }
    }
}

/// Cuts a run into steps by those of the row above, and drops those of them that it has passed.
#[inline(always)]
fn push_steps(run: RowRun, above: &mut &[Step], steps: &mut Vec<Step>) {
    let mut start = run.start;
    while start < run.end {
        while above.first().is_some_and(|step| step.end <= start) {
            *above = &above[1..];
        }
        let (end, top) = match above.first() {
            Some(step) if step.start <= start => (step.end, step.top),
            Some(step) => (step.start, run.row),
            None => (run.end, run.row),
        };
        steps.push(Step { start, end: end.min(run.end), top });
        start = end;
    }
}

/// Visits the rooms that stand on the steps of one run. `rising` is empty before and after.
#[inline(always)]
fn close_rooms(
    steps: &[Step],
    bottom: u32,
    rising: &mut Vec<Step>,
    visit: &mut impl FnMut(Rect, usize),
) {
    let end = steps[steps.len() - 1].end;
    let floor = Step { start: end, end, top: bottom };
    for &step in steps.iter().chain([&floor]) {
        let mut start = step.start;
        while let Some(closed) = rising.pop_if(|open| open.top < step.top) {
            let wider_top = rising.last().map_or(bottom, |open| open.top).min(step.top);
            let room = Rect {
                height: (bottom - closed.top) as usize,
                width: (step.start - closed.start) as usize,
                top: closed.top as usize,
                left: closed.start as usize,
            };
            visit(room, (bottom - wider_top) as usize);
            start = closed.start;
        }
        if step.top < rising.last().map_or(bottom, |open| open.top) {
            rising.push(Step { start, ..step });
        }
    }
}

/// The best rectangle that `inside` finds in any wholly set one, with the ties of [`Rect`].
pub(super) fn best(
    runs: &[RowRun],
    whole: &Grid<'_>,
    inside: impl Fn(Rect) -> Option<Rect>,
) -> Option<Rect> {
    let rank = |rect: Rect| (rect.area(), Reverse((rect.top, rect.left, rect.height)));
    let mut best = None;
    let mut best_area = 0;
    for_each_room(runs, whole, |room, _| {
        if room.area() >= best_area
            && let Some(found) = inside(room)
            && Some(rank(found)) > best.map(rank)
        {
            best = Some(found);
            best_area = found.area();
        }
    });
    best
}

pub(super) fn square_in(room: Rect) -> Option<Rect> {
    let side = room.height.min(room.width);
    Some(Rect { height: side, width: side, ..room })
}

pub(super) fn rect_in(room: Rect, limits: Limits) -> Option<Rect> {
    let (height, width) = limits.largest_size_in(room.height, room.width)?;
    Some(Rect { height, width, ..room })
}

pub(super) fn count_squares(runs: &[RowRun], whole: &Grid<'_>) -> u64 {
    let mut squares = 0;
    // A room owns the squares on its bottom row that are too high for the next wider room.
    for_each_room(runs, whole, |room, lower| {
        let highest = room.height.min(room.width);
        if highest > lower {
            let most = (room.width - lower) as u64;
            let fewest = (room.width - highest + 1) as u64;
            squares += (most + fewest) * (highest - lower) as u64 / 2;
        }
    });
    squares
}

/// The runs that are left once a wholly set rectangle is cleared.
pub(super) fn without(runs: &[RowRun], taken: Rect) -> Vec<RowRun> {
    let area = taken.cells();
    let mut left = Vec::with_capacity(runs.len() + taken.height);
    for &run in runs {
        if area.rows.contains(&(run.row as usize)) && run.cols().contains(&taken.left) {
            let before = RowRun { end: area.cols.start as u32, ..run };
            let after = RowRun { start: area.cols.end as u32, ..run };
            left.extend([before, after].into_iter().filter(|side| side.start < side.end));
        } else {
            left.push(run);
        }
    }
    left
}
