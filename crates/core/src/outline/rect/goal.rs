//! What makes one rectangle better than another.

use crate::outline::Point;
use crate::outline::vector::{Frame, distance, greater, lesser};

/// The share by which a least size may be missed, so that rounding does not lose an exact fit.
pub(super) const FORGIVEN: f64 = 1e-7;

/// A rectangle about the origin of its frame, with its margin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placed {
    pub(super) frame: Frame,
    /// Its sides along x and y.
    pub(super) size: [f64; 2],
}

/// The sizes in it are those without the margin, and the longer side lies along x.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Goal {
    /// What the margin adds to each size: twice its width.
    pub(super) padding: f64,
    /// The length over the breadth, if that is fixed.
    pub(super) aspect: Option<f64>,
    pub(super) least: [f64; 2],
    /// If there is one, the size is `least`, and a rectangle scores minus its distance from this
    /// point. Otherwise it scores its area.
    pub(super) target: Option<Point>,
}

impl Goal {
    /// The largest size of the right kind that fits, with its margin, in `size`.
    pub(super) fn inner(&self, size: [f64; 2]) -> [f64; 2] {
        let [length, breadth] = size.map(|side| greater(side - self.padding, 0.0));
        match self.aspect {
            _ if self.target.is_some() => {
                [lesser(length, self.least[0]), lesser(breadth, self.least[1])]
            }
            Some(aspect) if length < aspect * breadth => [length, length / aspect],
            Some(aspect) => [aspect * breadth, breadth],
            None => [length, breadth],
        }
    }

    /// The best rectangle within a box, which is given by two corners in `frame`.
    pub(super) fn best_in(&self, frame: &Frame, [low, high]: [Point; 2]) -> Placed {
        let room = [high[0] - low[0], high[1] - low[1]];
        let inner = self.inner(room);
        let size = [0, 1].map(|axis| lesser(inner[axis] + self.padding, room[axis]));
        let wanted = self.target.map(|target| frame.inward(target));
        let centre = [0, 1].map(|axis| {
            let (first, last) = (low[axis] + size[axis] / 2.0, high[axis] - size[axis] / 2.0);
            wanted.map_or((first + last) / 2.0, |wanted| lesser(greater(wanted[axis], first), last))
        });
        Placed { frame: frame.moved(centre), size }
    }

    /// Minus infinity for a rectangle that is too small.
    pub(super) fn score(&self, placed: &Placed) -> f64 {
        let [length, breadth] = self.inner(placed.size);
        let share = 1.0 - if self.target.is_some() { 1e-12 } else { 2.0 * FORGIVEN };
        if length <= share * self.least[0] || breadth <= share * self.least[1] {
            return f64::NEG_INFINITY;
        }
        self.target.map_or(length * breadth, |target| -distance(target, placed.frame.origin))
    }

    /// The score that is better than `score` by the share `gain`: of the area, or of the breadth for
    /// a distance.
    pub(super) fn better(&self, score: f64, gain: f64) -> f64 {
        if self.target.is_some() { score + gain * self.least[1] } else { score / (1.0 - gain) }
    }

    /// The least length and breadth of a rectangle that scores over `score`.
    pub(super) fn least_for(&self, score: f64) -> [f64; 2] {
        let side = greater(score, 0.0).sqrt();
        let [length, breadth] =
            self.aspect.map_or([side, 0.0], |a| [side * a.sqrt(), side / a.sqrt()]);
        [greater(length, self.least[0]), greater(breadth, self.least[1])]
    }
}
