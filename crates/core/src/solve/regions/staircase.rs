//! Squares and rectangles straight from runs.
//!
//! This is the histogram and stack, with neighbouring columns of one height taken as one step. A
//! band costs its steps, which are at most the set cells of one row, and clear cells cost nothing.

use crate::grid::{Band, Bands, Grid};
use crate::solve::rect::{Limits, Rect};

/// Columns `start..end`, all set from row `top` down to the current one.
#[derive(Clone, Copy)]
struct Step {
    start: u32,
    end: u32,
    top: u32,
}

/// Enough for a small part, which then never has to grow a buffer.
const FIRST_STEPS: usize = 16;
/// Steps of rows between two looks at whether the grid has stopped.
const UNCHECKED_STEPS: usize = 1 << 16;

/// Calls `visit` with the index of each band, the band, and the steps of each of its runs.
#[inline(always)]
fn for_each_stair(
    bands: &Bands,
    whole: &Grid<'_>,
    mut visit: impl FnMut(usize, Band<'_>, &[Step]),
) {
    let [mut above, mut steps] = [(); 2].map(|()| Vec::with_capacity(FIRST_STEPS));
    let (mut bottom, mut unchecked) = (0, 0);
    for (index, band) in bands.iter().enumerate() {
        unchecked += steps.len() * (band.bottom - band.top) as usize;
        if unchecked > UNCHECKED_STEPS {
            unchecked = 0;
            if whole.stopped() {
                return;
            }
        }
        std::mem::swap(&mut above, &mut steps);
        steps.clear();
        let mut inherited = if band.top == bottom { &above[..] } else { &[] };
        bottom = band.bottom;
        for &run in band.runs {
            let first = steps.len();
            push_steps(run, band.top, &mut inherited, &mut steps);
            visit(index, band, &steps[first..]);
        }
    }
}

/// Calls `visit` with each rectangle that ends with a band and cannot grow up or sideways, and
/// with the index of that band.
#[inline(always)]
pub(super) fn for_each_room(bands: &Bands, whole: &Grid<'_>, mut visit: impl FnMut(Rect, usize)) {
    let mut rising = Vec::with_capacity(FIRST_STEPS);
    for_each_stair(bands, whole, |index, band, steps| {
        close_rooms(steps, band.bottom, &mut rising, &mut |room, _| visit(room, index));
    });
}

/// Cuts a run of the band that starts at `row` into steps by those of the row above, and drops
/// those of them that it has passed.
#[inline(always)]
fn push_steps(
    [mut start, run_end]: [u32; 2],
    row: u32,
    above: &mut &[Step],
    steps: &mut Vec<Step>,
) {
    while start < run_end {
        while above.first().is_some_and(|step| step.end <= start) {
            *above = &above[1..];
        }
        let (end, top) = match above.first() {
            Some(step) if step.start <= start => (step.end, step.top),
            Some(step) => (step.start, row),
            None => (run_end, row),
        };
        steps.push(Step { start, end: end.min(run_end), top });
        start = end;
    }
}

/// Visits the rooms that stand on the steps of one run, each with the height of the next wider one,
/// or 0. `rising` is empty before and after.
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
    bands: &Bands,
    whole: &Grid<'_>,
    inside: impl Fn(Rect) -> Option<Rect>,
) -> Option<Rect> {
    let mut best: Option<Rect> = None;
    let mut best_area = 0;
    for_each_room(bands, whole, |room, _| {
        if room.area() >= best_area
            && let Some(found) = inside(room)
            && best.is_none_or(|best| found.rank() > best.rank())
        {
            best = Some(found);
            best_area = found.area();
        }
    });
    best
}

#[inline]
pub(super) fn square_in(room: Rect) -> Option<Rect> {
    let side = room.height.min(room.width);
    Some(Rect { height: side, width: side, ..room })
}

#[inline]
pub(super) fn rect_in(room: Rect, limits: Limits) -> Option<Rect> {
    if limits.allow_all() {
        return Some(room);
    }
    let (height, width) = limits.largest_size_in(room.height, room.width)?;
    Some(Rect { height, width, ..room })
}

pub(super) fn count_squares(bands: &Bands, whole: &Grid<'_>) -> u64 {
    let mut squares = 0;
    let mut rising = Vec::with_capacity(FIRST_STEPS);
    // A room owns the squares on its bottom row that are too high for the next wider room.
    let mut count = |room: Rect, lower: usize| {
        let highest = room.height.min(room.width);
        if highest > lower {
            let most = (room.width - lower) as u64;
            let fewest = (room.width - highest + 1) as u64;
            squares += (most + fewest) * (highest - lower) as u64 / 2;
        }
    };
    for_each_stair(bands, whole, |_, band, steps| {
        for bottom in band.top + 1..=band.bottom {
            close_rooms(steps, bottom, &mut rising, &mut count);
        }
    });
    squares
}
