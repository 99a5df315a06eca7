//! Branch and bound over families of rectangles, the one with the highest bound first.

use std::f64::consts::{PI, SQRT_2};

use super::confirm::confirmed;
use super::family::{Demand, Family, Turn};
use super::goal::{Goal, Placed};
use super::grow::{Effort, Grower};
use super::narrow::{Narrowed, Narrower};
use crate::outline::circle::Found;
use crate::outline::ground::Ground;
use crate::outline::queue::{Budget, Queue};
use crate::outline::shapes::direction;
use crate::outline::vector::{Frame, greater, times};

/// How many ranges half a turn starts as.
const FIRST_RANGES: usize = 8;
/// A search that takes this many steps may lack a good rectangle to beat. It then tries the angles
/// of the longest edges, each of which costs little alone.
const STEPS_BEFORE_LIKELY_ANGLES: u64 = 5000;

/// What one search is for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Task {
    pub(super) goal: Goal,
    /// In degrees. Without one, every angle is searched.
    pub(super) angle: Option<f64>,
    pub(super) tolerance: f64,
    /// A lower score is of no use.
    pub(super) floor: f64,
    /// A score that ends the search.
    pub(super) plenty: f64,
    /// Tests turn growth off, since it finds what a wrong bound would hide.
    pub(super) grows: bool,
}

pub(super) struct Prover<'a> {
    ground: &'a Ground,
    task: Task,
    demand: Demand,
    grower: Grower<'a>,
    /// The best rectangle so far, which may score under the floor.
    pub(super) best: Option<Placed>,
    score: f64,
}

impl<'a> Prover<'a> {
    /// `circle` is a large circle on the ground, with a bound for all circles.
    pub(super) fn new(ground: &'a Ground, task: Task, circle: &Found) -> Self {
        let goal = task.goal;
        let demand = Demand { goal, score: 0.0, least: [0.0; 2], thickness: 2.0 * circle.bound };
        let grower = Grower::new(ground, task.angle.is_none());
        let mut prover =
            Self { ground, task, demand, grower, best: None, score: f64::NEG_INFINITY };
        prover.raise_demand();
        prover
    }

    /// Grows the square in a circle, which gives a first rectangle even in a sliver.
    pub(super) fn start_in(&mut self, circle: &Found) {
        let axes =
            self.task.angle.map_or(vec![circle.along], |a| vec![direction(a), direction(a + 90.0)]);
        let corner = [circle.radius / SQRT_2; 2];
        for axis in axes.into_iter().filter(|_| circle.radius > 0.0) {
            let frame = Frame { origin: circle.centre, axis };
            self.grow(self.task.goal.best_in(&frame, [times(corner, -1.0), corner]), 1.0);
        }
    }

    /// Grows a rectangle that is on the ground, and keeps it if it is then the best.
    pub(super) fn grow(&mut self, start: Placed, first_stride: f64) {
        let fine = self.task.tolerance / 16.0;
        let effort = Effort { detail: fine, least_gain: fine, first_stride };
        self.offer(start);
        if self.task.grows {
            let grown = self.grower.grow(&self.task.goal, start, effort);
            self.offer(grown);
        }
    }

    /// Grows the best rectangle as far as it goes against the true edges.
    pub(super) fn finish(&mut self) {
        if let Some(best) = self.best.filter(|_| self.task.grows) {
            let effort = Effort { detail: 0.0, least_gain: 1e-10, first_stride: 1.0 / 64.0 };
            let grown = self.grower.grow(&self.task.goal, best, effort);
            self.offer(grown);
        }
    }

    fn offer(&mut self, placed: Placed) {
        let score = self.task.goal.score(&placed);
        // A place for a given size cannot be made smaller later, so it must be inside as it is.
        let is_inside = || match self.task.goal.target {
            Some(_) => confirmed(self.ground, &self.task.goal, &placed, self.task.angle).is_some(),
            None => self.ground.contains(placed.frame.origin),
        };
        if score > self.score && is_inside() {
            (self.best, self.score) = (Some(placed), score);
            self.raise_demand();
        }
    }

    /// Under the floor the tolerance is finer, so that few searches end undecided.
    fn tolerance(&self) -> f64 {
        let tolerance = self.task.tolerance / if self.score < self.task.floor { 8.0 } else { 1.0 };
        // The answer will be made smaller by some roundings, which counts in a sliver.
        let breadth = self.best.map_or(f64::MAX, |best| self.task.goal.inner(best.size)[1]);
        tolerance - (32.0 * self.ground.output_grain / breadth).min(0.9 * tolerance)
    }

    fn raise_demand(&mut self) {
        let goal = &self.task.goal;
        self.demand.score = goal.better(self.score, self.tolerance()).max(self.task.floor);
        // Rectangles as thin as rounding cannot be told from the edges.
        let thinnest = 32.0 * self.ground.tree.grain;
        self.demand.least = goal.least_for(self.demand.score).map(|side| greater(side, thinnest));
    }

    /// Searches, and gives a score that no rectangle beats. That is the floor if none reaches it.
    pub(super) fn prove(&mut self, budget: &mut Budget<'_>) -> f64 {
        self.search(self.task.angle, budget)
    }

    fn search(&mut self, angle: Option<f64>, budget: &mut Budget<'_>) -> f64 {
        let (mut open, mut narrower) = (Queue::new(), Narrower::default());
        self.first_families(angle).for_each(|family| open.push(family.bound, family));
        let mut undecided = f64::NEG_INFINITY;
        let (mut steps, mut next_try) = (0, 0);
        while !budget.is_spent() && self.score < self.task.plenty {
            let Some((_, mut family)) = open.pop() else { break };
            let narrowed = narrower.narrow(self.ground, &self.demand, &mut family);
            budget.spend(
                std::mem::take(&mut narrower.looks) + std::mem::take(&mut self.grower.looks),
            );
            steps += 1;
            if steps == STEPS_BEFORE_LIKELY_ANGLES && angle.is_none() {
                for angle in self.ground.likely_angles() {
                    self.search(Some(angle), budget);
                }
            }
            for part in narrower.parts.drain(..) {
                self.add(part, &mut open);
            }
            let Narrowed::Open(free) = narrowed else { continue };
            let doubt = family.doubt();
            if let Some(free) = free {
                // A free box that is better is always grown. Others are now and then, ever more seldom.
                let start = self.task.goal.best_in(&family.frame, free);
                let is_better = self.task.goal.score(&start)
                    > self.task.goal.better(self.score, self.tolerance() / 4.0);
                let stride = 4.0 * doubt / start.size[1];
                if is_better || steps >= next_try && stride < 1.0 {
                    next_try = steps + steps / 2 + 16;
                    self.grow(start, stride.clamp(0.05, 0.5));
                }
            }
            if doubt <= 2.0 * self.ground.tree.grain {
                undecided = undecided.max(family.bound);
            } else {
                self.add(family.halve(), &mut open);
                self.add(family, &mut open);
            }
        }
        self.demand.score.max(undecided).max(open.highest_bound())
    }

    fn add(&self, mut family: Family, open: &mut Queue<Family>) {
        if family.meet(&self.demand).is_some() {
            open.push(family.bound, family);
        }
    }

    fn first_families(&self, angle: Option<f64>) -> impl Iterator<Item = Family> {
        let (first, step, turn) = match angle {
            Some(angle) => (angle, 90.0, Turn::default()),
            None => (0.0, 180.0 / FIRST_RANGES as f64, Turn::of(PI / 2.0 / FIRST_RANGES as f64)),
        };
        // A square is the same after a quarter of a turn.
        let all = if self.task.goal.aspect == Some(1.0) { 90.0 } else { 180.0 };
        (0..(all / step) as usize).filter_map(move |index| {
            let frame = Frame { origin: [0.0; 2], axis: direction(first + step * index as f64) };
            let [low, high] = self.ground.bounds(&frame)?;
            let frame = frame.moved([0, 1].map(|axis| (low[axis] + high[axis]) / 2.0));
            Some(Family::within(frame, turn, self.ground.bounds(&frame)?))
        })
    }
}
