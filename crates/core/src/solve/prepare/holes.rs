//! The small holes of a grid. Stripes are surveyed in parallel, and joined at their seams in order.
//!
//! A stripe is held only while one of its areas is still small and still goes on downwards.

use std::collections::VecDeque;

use super::gaps::{Areas, Gap, LEAKING, Seam, Stripe, touching};
use super::{Preparer, check_running};
use crate::Result;
use crate::grid::Grid;
use crate::support::parallel::in_waves;

const STRIPES_A_THREAD: usize = 4;

/// Calls `found` with the gaps that make holes of at most `most` cells, stripe after stripe from the
/// top. They come by row, then by label, then from the left.
pub(super) fn find(
    how: Preparer<'_>,
    grid: &Grid<'_>,
    most: u64,
    found: &mut dyn FnMut(&[Gap]) -> Result<()>,
) -> Result<()> {
    let (height, most) = (how.stripe_rows(grid), most.min(LEAKING - 1));
    let survey = |index: usize| {
        Stripe::of(how, grid, index * height..grid.rows().min((index + 1) * height), most)
    };
    let mut joined = Joined::default();
    for wave in in_waves(grid.rows().div_ceil(height), STRIPES_A_THREAD, survey) {
        wave?.into_iter().for_each(|stripe| joined.add(stripe));
        joined.hand_on(most, found)?;
    }
    check_running(grid)
}

#[derive(Default)]
struct Joined {
    /// The open areas of the stripes.
    areas: Areas,
    /// Each with the number of its first open area.
    waiting: VecDeque<(usize, Stripe)>,
    /// The lower seam of the last stripe, and the number of that stripe's first open area.
    last: (usize, Seam),
}

impl Joined {
    fn add(&mut self, mut stripe: Stripe) {
        let first = self.areas.add(stripe.open.iter().copied());
        let [top, bottom] = std::mem::take(&mut stripe.seams);
        let mut sides = [std::mem::replace(&mut self.last, (first, bottom)), (first, top)];
        let [(first_above, above), (_, below)] = &mut sides;
        touching(&above.runs, &below.runs, |upper, lower| {
            let (upper, lower) = (&mut above.links[upper], &mut below.links[lower]);
            self.areas.join(*first_above + upper.0 as usize, first + lower.0 as usize);
            upper.1 -= 1;
            lower.1 -= 1;
        });
        // A gap that is missing on the other side was dropped there, as part of no small hole.
        for (first, seam) in sides {
            for (open, _) in seam.links.into_iter().filter(|&(_, missing)| missing > 0) {
                *self.areas.cells(first + open as usize) = LEAKING;
            }
        }
        self.waiting.push_back((first, stripe));
    }

    /// Hands on the holes of the stripes whose areas are all decided.
    fn hand_on(&mut self, most: u64, found: &mut dyn FnMut(&[Gap]) -> Result<()>) -> Result<()> {
        let Self { areas, waiting, last: (last_first, seam) } = self;
        let mut undecided: Vec<_> =
            seam.links.iter().map(|&(open, _)| areas.root(*last_first + open as usize)).collect();
        undecided.retain(|&root| *areas.cells(root) <= most);
        undecided.sort_unstable();
        while let Some((first, mut stripe)) = waiting.pop_front_if(|(first, stripe)| {
            let mut own = *first..*first + stripe.open.len();
            own.all(|area| undecided.binary_search(&areas.root(area)).is_err())
        }) {
            stripe.gaps.retain(|gap| {
                gap.open.is_none_or(|open| *areas.cells(first + open as usize) <= most)
            });
            found(&stripe.gaps)?;
        }
        areas.forget_before(waiting.front().map_or(*last_first, |(first, _)| *first));
        Ok(())
    }
}
