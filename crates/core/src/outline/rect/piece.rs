//! A capsule as a family of rectangles sees it.

use super::family::Span;
use crate::outline::Point;
use crate::outline::tree::{Capsule, Id};
use crate::outline::vector::{Frame, greater, lesser};

/// A capsule in the frame of a family.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) id: Id,
    pub(super) from: Point,
    pub(super) to: Point,
    pub(super) slack: f64,
}

impl Piece {
    #[inline(always)]
    pub(super) fn new(id: Id, capsule: &Capsule, frame: &Frame, growth: f64) -> Self {
        let [from, to] = capsule.ends;
        Self { id, from: frame.inward(from), to: frame.inward(to), slack: capsule.slack * growth }
    }

    /// The stretch of `axis` that the segment covers between two levels of the other axis. If `band`
    /// is reversed, it must cross all of that.
    #[inline(always)]
    pub(super) fn stretch(&self, axis: usize, band: Span) -> Option<Span> {
        let (from, to) = (self.from[1 - axis], self.to[1 - axis]);
        ((lesser(from, to) < band.high) & (greater(from, to) > band.low)).then(|| {
            let scale = 1.0 / (to - from);
            let at = |level: f64| {
                let share = lesser(greater((level - from) * scale, 0.0), 1.0);
                self.from[axis] + share * (self.to[axis] - self.from[axis])
            };
            let (a, b) = (at(band.low), at(band.high));
            Span { low: lesser(a, b), high: greater(a, b) }
        })
    }

    /// False only if the capsule misses the box.
    #[inline(always)]
    pub(super) fn reaches(&self, cols: Span, rows: Span) -> bool {
        let (cols, rows) = (cols.widened(self.slack), rows.widened(self.slack));
        let ([x0, y0], [x1, y1]) = (self.from, self.to);
        let offset = (x1 - x0) * (rows.middle() - y0) - (y1 - y0) * (cols.middle() - x0);
        (lesser(x0, x1) <= cols.high)
            & (greater(x0, x1) >= cols.low)
            & (lesser(y0, y1) <= rows.high)
            & (greater(y0, y1) >= rows.low)
            & (2.0 * offset.abs() <= (x1 - x0).abs() * rows.len() + (y1 - y0).abs() * cols.len())
    }
}
