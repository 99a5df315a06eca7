//! A family of rectangles: a range of angles, and a range for each of the four sides.

use std::rc::Rc;

use super::goal::Goal;
use crate::outline::Point;
use crate::outline::tree::Id;
use crate::outline::vector::{Frame, greater, lesser, norm};

/// The stretch of an axis from one number to another, which may be the lesser.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Span {
    pub(super) fn len(self) -> f64 {
        self.high - self.low
    }

    pub(super) fn middle(self) -> f64 {
        (self.low + self.high) / 2.0
    }

    pub(super) fn widened(self, by: f64) -> Self {
        Self { low: self.low - by, high: self.high + by }
    }

    /// The greatest distance of its ends from 0.
    pub(super) fn reach(self) -> f64 {
        greater(-self.low, self.high)
    }
}

/// The most by which a family's rectangles are turned from its frame, either way.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Turn {
    pub(super) sine: f64,
    /// One less the cosine.
    pub(super) versine: f64,
}

impl Turn {
    pub(super) fn of(radians: f64) -> Self {
        Self { sine: radians.sin(), versine: 1.0 - radians.cos() }
    }

    fn halved(self) -> Self {
        let cosine = (1.0 - self.versine / 2.0).sqrt();
        let sine = self.sine / (2.0 * cosine);
        Self { sine, versine: sine * sine / (1.0 + cosine) }
    }

    /// How far along each axis the turn moves a point that is within `reach` of the origin.
    pub(super) fn moves(self, [x, y]: Point) -> Point {
        [y * self.sine + x * self.versine, x * self.sine + y * self.versine]
    }

    /// The factor by which a distance must grow to allow for the turn of its own far end.
    pub(super) fn growth(self) -> f64 {
        1.0 / (1.0 - self.sine - self.versine)
    }
}

/// Each rectangle of it is upright in `frame` turned about its origin by up to `turn`. In those axes
/// it lies within `outer` and its sides are beyond `core`. It is no longer along y than along x.
///
/// A span of the core is reversed while the ranges of its two sides overlap.
#[derive(Clone, Debug)]
pub(super) struct Family {
    pub(super) frame: Frame,
    pub(super) turn: Turn,
    pub(super) outer: [Span; 2],
    pub(super) core: [Span; 2],
    /// No rectangle of it that lies on the ground scores more.
    pub(super) bound: f64,
    /// Whether it is known that a rectangle which meets no edge is on the ground, and not beside it.
    pub(super) is_on_ground: bool,
    /// The capsules that its rectangles may meet, if they are fewer than all.
    pub(super) near: Option<Rc<[Id]>>,
}

/// What a rectangle must be to matter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    pub(super) goal: Goal,
    /// The score to beat.
    pub(super) score: f64,
    /// The least length and breadth that this takes, without the margin.
    pub(super) least: [f64; 2],
    /// The greatest breadth, with the margin, that there is room for anywhere.
    pub(super) thickness: f64,
}

impl Family {
    /// All rectangles at these angles within a box.
    pub(super) fn within(frame: Frame, turn: Turn, [low, high]: [Point; 2]) -> Self {
        let spans = [0, 1].map(|axis| Span { low: low[axis], high: high[axis] });
        let moves = turn.moves(spans.map(Span::reach));
        let outer = [0, 1].map(|axis| spans[axis].widened(moves[axis]));
        let core = outer.map(|span| Span { low: span.high, high: span.low });
        Self { frame, turn, outer, core, bound: f64::INFINITY, is_on_ground: false, near: None }
    }

    /// Narrows the ranges to the rectangles that meet the demand. Gives their least sizes with the
    /// margin, unless none is left.
    #[inline]
    pub(super) fn meet(&mut self, demand: &Demand) -> Option<[f64; 2]> {
        let goal = &demand.goal;
        if let Some(target) = goal.target {
            self.approach(target, demand)?;
        }
        let length = self.outer[0].len();
        let most =
            goal.inner([length, lesser(lesser(self.outer[1].len(), length), demand.thickness)]);
        let mut least = demand.least;
        if goal.target.is_none() {
            self.bound = lesser(self.bound, most[0] * most[1]);
            least = [0, 1].map(|axis| greater(demand.score / most[1 - axis], least[axis]));
        }
        if self.bound <= demand.score || most[0] < least[0] || most[1] < least[1] {
            return None;
        }
        let least = least.map(|side| side + goal.padding);
        let mut is_left = true;
        for axis in 0..2 {
            let (outer, core) = (&mut self.outer[axis], &mut self.core[axis]);
            core.low = lesser(core.low, outer.high - least[axis]);
            core.high = greater(core.high, outer.low + least[axis]);
            outer.low = greater(outer.low, core.high - (most[axis] + goal.padding));
            outer.high = lesser(outer.high, core.low + (most[axis] + goal.padding));
            is_left &= outer.low <= core.low && core.high <= outer.high;
        }
        is_left.then_some(least)
    }

    /// Narrows the ranges to rectangles of the wanted size that are near enough to `target`.
    fn approach(&mut self, target: Point, demand: &Demand) -> Option<()> {
        let half = demand.least.map(|side| (side + demand.goal.padding) / 2.0);
        let centres = [0, 1].map(|axis| self.outer[axis].widened(-half[axis]));
        let moves = self.turn.moves(centres.map(Span::reach));
        let target = self.frame.inward(target);
        let gaps = [0, 1].map(|axis| {
            let span = centres[axis].widened(moves[axis]);
            greater(greater(span.low - target[axis], target[axis] - span.high), 0.0)
        });
        self.bound = lesser(self.bound, -norm(gaps));
        (self.bound > demand.score).then_some(())?;
        for axis in 0..2 {
            let reach =
                (demand.score.powi(2) - gaps[1 - axis].powi(2)).sqrt() + moves[axis] + half[axis];
            self.outer[axis].low = greater(self.outer[axis].low, target[axis] - reach);
            self.outer[axis].high = lesser(self.outer[axis].high, target[axis] + reach);
        }
        Some(())
    }

    /// Moves the origin to the middle if it is far from there, so that the turn moves the sides least.
    pub(super) fn recentre(&mut self) {
        let middle = self.outer.map(Span::middle);
        if (0..2).all(|axis| middle[axis].abs() <= OFF_CENTRE * self.outer[axis].len()) {
            return;
        }
        let moves = self.turn.moves(middle.map(f64::abs));
        self.frame = self.frame.moved(middle);
        for axis in 0..2 {
            let moved =
                |span: Span| Span { low: span.low - middle[axis], high: span.high - middle[axis] };
            self.outer[axis] = moved(self.outer[axis]).widened(moves[axis]);
            self.core[axis] = moved(self.core[axis]).widened(-moves[axis]);
        }
    }

    /// How unsure the lower and the upper long side are, and how much the turn moves them.
    fn doubts(&self) -> [f64; 3] {
        let (outer, core) = (self.outer[1], self.core[1]);
        [core.low - outer.low, outer.high - core.high, self.outer[0].reach() * self.turn.sine]
    }

    pub(super) fn doubt(&self) -> f64 {
        self.doubts().into_iter().fold(0.0, greater)
    }

    /// Halves the range that is most in doubt: keeps one half, and gives the other. The short sides
    /// are never halved, since the edges fix them once the rest is known.
    pub(super) fn halve(&mut self) -> Self {
        let [lower, upper, turn] = self.doubts();
        let mut other = self.clone();
        if TURN_WEIGHT * turn > greater(lower, upper) {
            let half = self.turn.halved();
            (self.turn, other.turn) = (half, half);
            other.frame = self.frame.turned([1.0 - half.versine, half.sine]);
            self.frame = self.frame.turned([1.0 - half.versine, -half.sine]);
        } else if lower > upper {
            self.core[1].low -= lower / 2.0;
            other.outer[1].low = self.core[1].low;
        } else {
            self.core[1].high += upper / 2.0;
            other.outer[1].high = self.core[1].high;
        }
        other
    }
}

/// What a doubt in the angle counts for beside one in a side. It moves all four sides at once.
const TURN_WEIGHT: f64 = 7.0;
/// The share of its size by which a family's middle may stray from its origin.
const OFF_CENTRE: f64 = 0.125;
