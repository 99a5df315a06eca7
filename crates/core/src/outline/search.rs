//! What to look for in an outline, and what comes of it.

use super::TurnedRect;
use crate::{Error, Result};

/// Which shapes count, and how close the answer must come to its bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Search {
    pub(super) angle: Option<f64>,
    pub(super) tolerance: f64,
    pub(super) margin: f64,
    pub(super) min_size: [f64; 2],
    pub(super) aspect: Option<f64>,
}

/// Any angle and size, to within [`Search::TOLERANCE`].
impl Default for Search {
    fn default() -> Self {
        Self {
            angle: None,
            tolerance: Self::TOLERANCE,
            margin: 0.0,
            min_size: [0.0; 2],
            aspect: None,
        }
    }
}

impl Search {
    /// The tolerance unless another is given.
    pub const TOLERANCE: f64 = 0.01;

    /// Only rectangles whose sides point at this many degrees, and at 90 more.
    pub fn angle(self, degrees: f64) -> Self {
        Self { angle: Some(degrees), ..self }
    }

    /// The share of the bound that the answer may fall short by: at least 0.000001, and under 1.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Only shapes that still fit when each side is moved outwards by this much.
    pub fn margin(self, margin: f64) -> Self {
        Self { margin, ..self }
    }

    /// Only rectangles with sides at least this long, either way round. One part in five million is
    /// forgiven where no more fits.
    pub fn min_size(self, length: f64, breadth: f64) -> Self {
        Self { min_size: [length, breadth], ..self }
    }

    /// Only rectangles whose sides have this ratio, either way round. `aspect(1.0, 1.0)` gives squares.
    pub fn aspect(self, length: f64, breadth: f64) -> Self {
        Self { aspect: Some(length.max(breadth) / length.min(breadth)), ..self }
    }

    /// The tolerance less a little, which is left for the rounding of the answer.
    pub(super) fn searched_tolerance(&self) -> f64 {
        0.995 * self.tolerance
    }

    /// Fails for a number that makes no sense, as every search with it would.
    pub fn check(&self) -> Result<()> {
        let is_size = |size: &f64| (0.0..=super::MOST_COORDINATE).contains(size);
        let fault = if !(1e-6..1.0).contains(&self.tolerance) {
            "the tolerance must be at least 0.000001, and under 1"
        } else if !self.angle.is_none_or(f64::is_finite) {
            "the angle must be a finite number"
        } else if !is_size(&self.margin) || !self.min_size.iter().all(is_size) {
            "a margin or least size must be finite, and not negative"
        } else if !self.aspect.is_none_or(|aspect| is_size(&aspect) && aspect >= 1.0) {
            "both terms of an aspect must be finite and positive"
        } else {
            return Ok(());
        };
        Err(Error::usage(fault))
    }
}

/// The largest shape that was found, and a proved limit on all others.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Proved<Shape> {
    /// It lies inside. There is none if no shape was found.
    pub shape: Option<Shape>,
    /// No rectangle has a greater area, or no circle a greater radius. It is 0 if there is none.
    ///
    /// The shape is within the tolerance of it, unless the search reached its limit of work, or the
    /// polygon is about as thin as the rounding of its coordinates.
    pub bound: f64,
}

/// Whether a rectangle of a given size fits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    /// It lies inside here.
    At(TurnedRect),
    /// It is proved to fit nowhere.
    Nowhere,
    /// The size is within the tolerance of the largest that fits, or the search reached its limit
    /// of work.
    Undecided,
}
