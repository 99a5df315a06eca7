//! The largest rectangle at any angle and the largest circle, in a polygon or in a grid's set cells.
//!
//! An answer always lies inside, and comes with a proved bound that it is within a tolerance of. A
//! search runs on the calling thread, and gives the same answer every time.
//!
//! ```
//! # use gridmill_core as gridmill;
//! use gridmill::outline::{Outline, Polygon, Search};
//!
//! let diamond = Polygon::new(vec![vec![[0.0, 3.0], [4.0, 0.0], [10.0, 8.0], [6.0, 11.0]]]);
//! let found = Outline::new(&diamond)?.largest_rect(Search::default())?;
//! let rect = found.shape.unwrap();
//! assert!((rect.length - 10.0).abs() < 1e-9 && (rect.breadth - 5.0).abs() < 1e-9);
//! assert!(rect.area() >= 0.99 * found.bound);
//! # Ok::<(), gridmill::Error>(())
//! ```

mod circle;
mod doubled;
mod ground;
mod hull;
mod polygon;
mod queue;
mod rect;
pub mod reference;
mod search;
mod shapes;
mod simplex;
mod stop;
#[cfg(test)]
mod tests;
mod trace;
mod tree;
mod vector;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[doc(hidden)]
pub use ground::Edges;
use ground::Ground;
pub use polygon::{Point, Polygon, Ring};
use queue::Budget;
pub use search::{Fit, Proved, Search};
pub use shapes::{Disc, TurnedRect};
use stop::unless_stopped;

use crate::grid::Grid;
use crate::{Error, Result};

/// The most points that an outline may have, with those of all that it excludes.
pub const MOST_POINTS: usize = 10_000_000;
/// The greatest size of a coordinate.
pub const MOST_COORDINATE: f64 = 1e30;

/// A polygon that is ready to be searched, less any that are excluded from it.
#[derive(Clone)]
pub struct Outline<'a> {
    ground: Ground,
    is_stopped: Arc<dyn Fn() -> bool + Send + Sync + 'a>,
}

impl<'a> Outline<'a> {
    /// Fails if a coordinate is not finite, or the polygon is past a limit.
    pub fn new(polygon: &Polygon) -> Result<Self> {
        Self::stopping_when(polygon, Edges::MayOverlap, || false)
    }

    /// The outline of [`Polygon::of_grid`].
    pub fn of_grid(grid: &Grid<'_>) -> Result<Self> {
        Self::stopping_when(&Polygon::of_grid(grid)?, Edges::Distinct, || false)
    }

    /// As `new`, but that too is interrupted once `is_due`: millions of points take seconds.
    #[doc(hidden)]
    pub fn stopping_when(
        polygon: &Polygon,
        edges: Edges,
        is_due: impl Fn() -> bool + Send + Sync + 'a,
    ) -> Result<Self> {
        Ok(Self { ground: Ground::new(polygon, edges, &is_due)?, is_stopped: Arc::new(is_due) })
    }

    /// Keeps shapes out of these polygons, which may overlap each other.
    pub fn exclude<'p>(&mut self, polygons: impl IntoIterator<Item = &'p Polygon>) -> Result<()> {
        self.ground.exclude(&mut polygons.into_iter(), &*self.is_stopped)
    }

    /// Makes searches fail with [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted) once `flag` is set.
    pub fn stop_on(self, flag: &'a AtomicBool) -> Self {
        Self { is_stopped: Arc::new(|| flag.load(Ordering::Relaxed)), ..self }
    }

    /// The largest rectangle. The bound is on its area.
    pub fn largest_rect(&self, search: Search) -> Result<Proved<TurnedRect>> {
        self.run(&search, |budget| rect::largest(&self.ground, &search, true, budget))
    }

    /// The largest circle. The bound is on its radius. Of `search`, only the tolerance and the margin
    /// apply.
    pub fn largest_circle(&self, search: Search) -> Result<Proved<Disc>> {
        self.largest_circle_beside(&[], search)
    }

    /// The largest circle that, with its margin, overlaps none of `taken`.
    pub fn largest_circle_beside(&self, taken: &[Disc], search: Search) -> Result<Proved<Disc>> {
        self.run(&search, |budget| circle::largest(&self.ground, taken, &search, budget))
    }

    /// A place for a rectangle with these sides. Of `search`, the least size and the aspect do not
    /// apply.
    ///
    /// With `nearest`, no other place has its centre nearer to that point by more than the tolerance
    /// times the shorter side.
    pub fn fit(&self, size: [f64; 2], nearest: Option<Point>, search: Search) -> Result<Fit> {
        let is_usable = |value: &f64| value.abs() <= MOST_COORDINATE;
        if !size.iter().all(|side| is_usable(side) && *side >= 1.0 / MOST_COORDINATE) {
            return Err(Error::usage("both sides of a size must be finite and positive"));
        }
        if !nearest.iter().flatten().all(is_usable) {
            return Err(Error::usage("the nearest place must be to a finite point"));
        }
        self.run(&search, |budget| rect::fit(&self.ground, &search, size, nearest, budget))
    }

    fn run<T>(&self, search: &Search, solve: impl FnOnce(&mut Budget<'_>) -> T) -> Result<T> {
        search.check()?;
        let answer = solve(&mut Budget::new(&self.ground, search.tolerance, &*self.is_stopped));
        unless_stopped(&*self.is_stopped).map(|()| answer)
    }
}

impl fmt::Debug for Outline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outline").finish_non_exhaustive()
    }
}
