//! The windows of a packing or of a cover: listed, counted or sampled.

use std::fmt;
use std::sync::Arc;

use super::cover::{self, Coverer};
use super::pack::Packer;
use super::plan::Plan;
use super::{Placement, sample};

/// Windows of one top each, whose set cells are not yet counted.
type Rows<'a> = Box<dyn Iterator<Item = Vec<Placement>> + Send + 'a>;

/// Windows that pack a grid or cover it, in row-major order. Each question reads the grid anew, on
/// the current rayon pool, in memory that does not grow with the number of windows.
///
/// ```
/// # use gridmill_core as gridmill;
/// use gridmill::fit::{Finder, Query};
/// use gridmill::grid::Bitmap;
///
/// let bitmap = Bitmap::from_fn(5, 7, |_, _| true);
/// let finder = Finder::new(&bitmap.grid(), Query::new(2, 3)?);
/// assert_eq!((finder.pack().count(), finder.cover()?.count()), (2 * 2, 3 * 3));
/// # Ok::<(), gridmill::Error>(())
/// ```
#[derive(Clone)]
pub struct Tiling<'a> {
    plan: Arc<Plan<'a>>,
    is_cover: bool,
}

impl<'a> Tiling<'a> {
    pub(super) fn packing(plan: Arc<Plan<'a>>) -> Self {
        Self { plan, is_cover: false }
    }

    pub(super) fn covering(plan: Arc<Plan<'a>>) -> Self {
        Self { plan, is_cover: true }
    }

    /// The number of windows.
    pub fn count(&self) -> u64 {
        self.rows().map(|row| row.len() as u64).sum()
    }

    /// Every window.
    pub fn places(&self) -> impl Iterator<Item = Placement> + Send + use<'a> {
        self.with_sets(self.rows())
    }

    /// `count` different windows, chosen as [`Finder::sample`](super::Finder::sample) chooses places.
    pub fn sample(
        &self,
        count: u64,
        seed: u64,
    ) -> impl Iterator<Item = Placement> + Send + use<'a> {
        let (drawn, are_chosen) = sample::draw(&self.plan, self.count(), count, seed);
        let (mut drawn, mut ranks) = (drawn.into_iter().peekable(), 0..);
        self.with_sets(Box::new(self.rows().map(move |mut row| {
            row.retain(|_| {
                ranks.next().and_then(|rank| drawn.next_if_eq(&rank)).is_some() == are_chosen
            });
            row
        })))
    }

    fn rows(&self) -> Rows<'a> {
        if self.is_cover {
            Box::new(Coverer::new(&self.plan))
        } else {
            Box::new(Packer::new(&self.plan))
        }
    }

    fn with_sets(&self, rows: Rows<'a>) -> impl Iterator<Item = Placement> + Send + use<'a> {
        let Self { plan, is_cover } = self.clone();
        let is_solid = plan.footprints.iter().all(|footprint| footprint.is_solid());
        rows.flat_map(move |mut row| {
            if is_cover {
                cover::count_set(&plan, &mut row);
                return row;
            }
            for Placement { height, width, top, left, set } in &mut row {
                *set = match is_solid {
                    true => *height as u64 * *width as u64,
                    false => {
                        plan.grid.window(*top..*top + *height, *left..*left + *width).count_set()
                    }
                };
            }
            row
        })
    }
}

impl fmt::Debug for Tiling<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tiling({:?})", self.plan.grid)
    }
}
