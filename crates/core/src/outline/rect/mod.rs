//! The largest rectangle at any angle, and a place for one of a given size.

mod confirm;
mod family;
mod goal;
mod grow;
mod narrow;
mod piece;
mod relax;
mod search;

use confirm::confirmed;
use goal::{FORGIVEN, Goal, Placed};
use search::{Prover, Task};

use super::circle::{self, Found};
use super::ground::Ground;
use super::queue::Budget;
use super::vector::{Frame, distance, minus};
use super::{Fit, Point, Proved, Search, TurnedRect};

fn task(search: &Search, goal: Goal) -> Task {
    let tolerance = search.searched_tolerance();
    Task { goal, angle: search.angle, tolerance, floor: 0.0, plenty: f64::INFINITY, grows: true }
}

/// A rough largest circle gives a place to start, and bounds the breadth.
fn rough_circle(ground: &Ground, budget: &mut Budget<'_>) -> Found {
    circle::search(ground, &[], 0.0, 0.3, budget)
}

/// The size with its greater side first.
fn longer_first([a, b]: [f64; 2]) -> [f64; 2] {
    [a.max(b), a.min(b)]
}

pub(super) fn largest(
    ground: &Ground,
    search: &Search,
    grows: bool,
    budget: &mut Budget<'_>,
) -> Proved<TurnedRect> {
    let least = longer_first(search.min_size);
    let aspect = search.aspect;
    // With an aspect, a least size is no more than a least area.
    let (least, floor) = match aspect {
        Some(aspect) => ([0.0; 2], aspect * least[1].max(least[0] / aspect).powi(2)),
        None => (least, least[0] * least[1]),
    };
    let goal = Goal { padding: 2.0 * search.margin, aspect, least, target: None };
    let floor = floor * (1.0 - FORGIVEN);
    let circle = rough_circle(ground, budget);
    let mut prover = Prover::new(ground, Task { floor, grows, ..task(search, goal) }, &circle);
    prover.start_in(&circle);
    let bound = prover.prove(budget);
    prover.finish();
    let best = prover.best.filter(|best| goal.score(best) >= floor * (1.0 - 4.0 * FORGIVEN));
    let shape = best.and_then(|best| confirmed(ground, &goal, &best, search.angle));
    let bound = if bound > floor { bound } else { 0.0 };
    Proved { shape, bound: shape.map_or(bound, |shape| bound.max(shape.area())) }
}

pub(super) fn fit(
    ground: &Ground,
    search: &Search,
    size: [f64; 2],
    nearest: Option<Point>,
    budget: &mut Budget<'_>,
) -> Fit {
    // The size fits if the largest rectangle of its aspect is as large.
    let size = longer_first(size);
    let (padding, area) = (2.0 * search.margin, size[0] * size[1]);
    let goal = Goal { padding, aspect: Some(size[0] / size[1]), ..Goal::default() };
    let floor = area * (1.0 - FORGIVEN);
    let plenty = area * (1.0 + FORGIVEN + 64.0 * ground.output_grain / size[1]);
    let circle = rough_circle(ground, budget);
    let mut prover = Prover::new(ground, Task { floor, plenty, ..task(search, goal) }, &circle);
    prover.start_in(&circle);
    let bound = prover.prove(budget);
    if prover.best.is_some_and(|best| goal.score(&best) < plenty) && bound > floor {
        prover.finish();
    }
    let Some(roomy) = prover.best.filter(|best| goal.score(best) >= floor) else {
        return if bound > floor { Fit::Undecided } else { Fit::Nowhere };
    };

    let target = nearest.map_or([0.0; 2], |point| minus(point, ground.origin));
    let goal = Goal { padding, aspect: None, least: size, target: Some(target) };
    let first = Placed { size: size.map(|side| side + padding), ..roomy };
    let mut places = vec![first];
    if nearest.is_some() {
        let task = Task { floor: f64::NEG_INFINITY, ..task(search, goal) };
        let mut prover = Prover::new(ground, task, &circle);
        prover.grow(first, 1.0);
        prover.prove(budget);
        prover.finish();
        places.extend(prover.best);
        // Steps towards the target come close to it, but seldom end on it.
        let on_target =
            |best: Placed| Placed { frame: Frame { origin: target, ..best.frame }, ..best };
        let is_close =
            |best: &Placed| distance(best.frame.origin, target) < search.tolerance * size[1];
        places.extend(prover.best.filter(is_close).map(on_target));
    }
    let place = places.iter().rev().find_map(|place| confirmed(ground, &goal, place, search.angle));
    place.map_or(Fit::Undecided, Fit::At)
}
