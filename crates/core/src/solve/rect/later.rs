//! The rectangles after the first, each the largest of what is left.
//!
//! Zones are stripes of rows. A rectangle belongs to the one in which its anchor starts, as long
//! as branching pays, and from then on to the one that holds its last row.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Rect;
use super::branch::{Branching, Budget};
use super::stripes::{ColumnTops, Oriented};
use crate::solve::square::bitwise::pyramid::Pyramid;
use crate::solve::square::remainder::Remainder;
use crate::solve::square::zones::{Known, MOST_ZONES, ZoneSearch, Zones};

/// What the tops of the columns above every zone may take, unless the threads need more zones.
const MOST_TOPS_BYTES: usize = 32 << 20;
/// Setting a stripe up costs about as much as twenty of its rows.
const LEAST_SWEPT_ROWS: usize = 64;
/// The shares of a sweep that branching may take: at the start, since the tallest anchors are few
/// but slow, and for each zone searched, in multiples of its own share of the rows.
const FIRST_GRANT: f64 = 0.5;
const ZONE_GRANT: f64 = 2.0;

enum Method {
    Branch { pyramid: Pyramid, budget: Budget },
    Sweep(ColumnTops),
}

pub(super) struct LaterRects<'a> {
    view: Oriented<'a>,
    /// Of the view's grid.
    rest: Remainder<'a>,
    method: Method,
    zone_rows: usize,
    zones: Zones,
}

impl<'a> LaterRects<'a> {
    /// `branched` is what is left of the search that found `first`, if that was by branching.
    pub(super) fn new(
        view: Oriented<'a>,
        branched: Option<(Pyramid, Budget)>,
        first: Rect,
    ) -> Self {
        let rest = Remainder::new(&view.grid);
        let rows = view.grid.rows();
        let (method, zone_rows) = match branched {
            Some((pyramid, budget)) => {
                budget.grant(FIRST_GRANT);
                let zone_rows = rows.div_ceil(MOST_ZONES).next_multiple_of(pyramid.block_rows);
                (Method::Branch { pyramid, budget }, zone_rows)
            }
            None => sweeping(&view),
        };
        let zones = Zones::new(rows.div_ceil(zone_rows), first.area());
        Self { view, rest, method, zone_rows, zones }
    }

    /// Clears `last`, the answer before, and finds the best of what is left.
    pub(super) fn after(&mut self, last: Rect) -> Option<Rect> {
        let cleared = last.transposed_if(self.view.transposed).cells();
        self.rest.take(&cleared);
        self.zones.forget(&last.cells());
        match &mut self.method {
            Method::Branch { pyramid, .. } => pyramid.clear(&cleared),
            Method::Sweep(tops) => tops.clear(&cleared),
        }
        let view = self.view.of_cells(self.rest.grid());
        loop {
            let search = StripeSearch {
                view: &view,
                method: &self.method,
                zone_rows: self.zone_rows,
                gave_up: AtomicBool::new(false),
            };
            let best = self.zones.best(&search);
            if !search.gave_up.into_inner() || view.grid.stopped() {
                return best.map(Rect::of_cells);
            }
            (self.method, self.zone_rows) = sweeping(&view);
            self.zones = Zones::new(view.grid.rows().div_ceil(self.zone_rows), last.area());
        }
    }
}

/// The method of sweeping `view`, and the rows of its zones.
fn sweeping(view: &Oriented<'_>) -> (Method, usize) {
    let affordable = MOST_TOPS_BYTES / (size_of::<i32>() * view.grid.cols());
    let count = affordable.clamp(1, MOST_ZONES);
    let zone_rows = view.grid.rows().div_ceil(count).max(LEAST_SWEPT_ROWS).min(view.stripe_rows);
    (Method::Sweep(ColumnTops::new(&view.grid, zone_rows)), zone_rows)
}

struct StripeSearch<'a> {
    view: &'a Oriented<'a>,
    method: &'a Method,
    zone_rows: usize,
    gave_up: AtomicBool,
}

impl StripeSearch<'_> {
    fn rows(&self, zone: usize) -> Range<usize> {
        zone * self.zone_rows..self.view.grid.rows().min((zone + 1) * self.zone_rows)
    }
}

impl ZoneSearch for StripeSearch<'_> {
    fn search(&self, zone: usize, wanted: RangeInclusive<u64>) -> Known {
        let rows = self.rows(zone);
        match self.method {
            Method::Branch { pyramid, budget } => {
                budget.grant(ZONE_GRANT * rows.len() as f64 / self.view.grid.rows() as f64);
                let branching = Branching::new(self.view, pyramid, budget, *wanted.start());
                branching.search_from(rows);
                self.gave_up.fetch_or(branching.gave_up(), Relaxed);
                Known::from_search(branching.best().map(Rect::cells), &wanted)
            }
            Method::Sweep(tops) => {
                // Those that go on below count too, as far as the zone's end. An answer taken
                // further down could leave just that much of them.
                let best = self.view.sweep_to_end(rows, tops.above(zone));
                best.map_or(Known::AtMost(0), |best| Known::Best(best.cells()))
            }
        }
    }

    fn halted(&self) -> bool {
        self.gave_up.load(Relaxed) || self.view.grid.stopped()
    }
}
