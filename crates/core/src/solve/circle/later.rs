//! The circles after the first, each the largest of what is left.
//!
//! Zones are tiles of centres. A zone is searched with a margin as wide as its largest circle can
//! be. A circle that the margin's edge cuts only looks smaller, and its own zone has it whole.

use std::ops::RangeInclusive;

use super::found::Circle;
use super::search;
use crate::grid::Grid;
use crate::solve::square::remainder::Remainder;
use crate::solve::square::zones::{Answer, Cut, Known, ZoneSearch, Zones};

/// Smaller zones are quicker to search again, but their margins are read too.
const ZONE_RADII: usize = 4;
const LEAST_ZONE_SIDE: usize = if cfg!(test) { 8 } else { 128 };
/// Zones are cut anew once they could be this many times as many.
const RECUT_RATIO: usize = 4;

impl Answer for Circle {
    fn size(&self) -> u64 {
        self.squared
    }

    fn top(&self) -> usize {
        self.row
    }

    fn order(&self) -> impl Ord + use<> {
        self.rank()
    }
}

pub(super) struct LaterCircles<'a> {
    rest: Remainder<'a>,
    zones: Zones<Circle>,
}

impl<'a> LaterCircles<'a> {
    pub(super) fn new(grid: &Grid<'a>, first: Circle) -> Self {
        Self { rest: Remainder::new(grid), zones: Zones::new(cut_for(grid, first), first.squared) }
    }

    /// Clears `last`, the answer before, and finds the best of what is left.
    pub(super) fn after(&mut self, last: Circle) -> Option<Circle> {
        last.row_areas().for_each(|row| self.rest.take(&row));
        self.zones.forget(|best| best.may_overlap(last));
        self.zones.refine(cut_for(self.rest.original(), last), RECUT_RATIO, last.squared);
        self.zones.best(&TileSearch { grid: self.rest.grid(), cut: self.zones.cut() })
    }
}

fn cut_for(grid: &Grid<'_>, largest: Circle) -> Cut {
    let side = LEAST_ZONE_SIDE.max(ZONE_RADII * largest.squared.isqrt() as usize);
    Cut::of_at_least(grid, side, side.div_ceil(8))
}

struct TileSearch<'a> {
    grid: Grid<'a>,
    cut: Cut,
}

impl ZoneSearch<Circle> for TileSearch<'_> {
    fn search(&self, zone: usize, wanted: RangeInclusive<u64>) -> Known<Circle> {
        let (rows, bytes) = self.cut.tile(zone);
        let margin = wanted.end().isqrt() as usize + 1;
        let top = rows.start.saturating_sub(margin);
        let left = 8 * bytes.start.saturating_sub(margin.div_ceil(8));
        let window = self.grid.window(top..rows.end + margin, left..8 * bytes.end + margin);
        search::largest(&window).map_or(Known::AtMost(0), |best| Known::Best(best.moved(top, left)))
    }

    fn first_top(&self, zone: usize) -> usize {
        self.cut.tile(zone).0.start
    }

    fn halted(&self) -> bool {
        self.grid.stopped()
    }
}
