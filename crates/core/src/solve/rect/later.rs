//! The rectangles after the first, each the largest of what is left.
//!
//! Large answers are found by zones, since each overlaps a great many rooms that are nearly as large.
//! A small one overlaps few, so one sweep that lists the best rooms yields thousands of ranks.

use super::Rect;
use super::branch::Budget;
use super::rooms::{RoomQueue, Shortlist};
use super::stripes::Oriented;
use super::zoned::ZonedRects;
use crate::solve::square::bitwise::pyramid::Pyramid;
use crate::solve::square::remainder::Remainder;
use crate::solve::square::zones::MOST_ZONES;

/// Rooms are listed only beside answers up to this area.
const MOST_LISTED_AREA: u64 = 1 << 12;
/// Zones come first, until they have cost this many sweeps, since few ranks may be asked for.
const FIRST_PATIENCE: f64 = 0.5;
/// The first listing keeps one room for this many cells, which adds little to its sweep.
const CELLS_A_FIRST_ROOM: usize = 4096;
/// Cutting a room costs about as much as sweeping this many cells.
const CELLS_A_CUT: usize = 512;
/// If the largest listing yields fewer ranks, zones would have cost less.
const LEAST_LISTED_RANKS: usize = if cfg!(test) { 8 } else { MOST_ZONES / 4 };

enum Method {
    Zones(ZonedRects),
    Rooms(RoomQueue),
}

pub(super) struct LaterRects<'a> {
    view: Oriented<'a>,
    /// Of the view's grid.
    rest: Remainder<'a>,
    method: Method,
    /// The sweeps that zones may cost before rooms are listed.
    pub(super) patience: f64,
}

impl<'a> LaterRects<'a> {
    /// `branched` is what is left of the search that found `first`, if that was by branching.
    pub(super) fn new(
        view: Oriented<'a>,
        branched: Option<(Pyramid, Budget)>,
        first: Rect,
    ) -> Self {
        let method = Method::Zones(ZonedRects::new(&view, branched, first));
        Self { rest: Remainder::new(&view.grid), view, method, patience: FIRST_PATIENCE }
    }

    /// Clears `last`, the answer before, and finds the best of what is left.
    pub(super) fn after(&mut self, last: Rect) -> Option<Rect> {
        self.rest.take(&last.transposed_if(self.view.transposed).cells());
        let view = self.view.of_cells(self.rest.grid());
        let cells = view.grid.rows() * view.grid.cols();
        let min_sizes = view.upright_min_sizes();
        let if_allowed = |room: Rect| min_sizes.allow(room.height, room.width).then_some(room);
        while !view.grid.stopped() {
            let shortlist = match &mut self.method {
                Method::Zones(zones) => {
                    if last.area() > MOST_LISTED_AREA || zones.sweeps_spent < self.patience {
                        return zones.after(last, &view);
                    }
                    Shortlist::new(cells / CELLS_A_FIRST_ROOM)
                }
                Method::Rooms(rooms) => {
                    let found = rooms.take_best(&view.grid, if_allowed);
                    if found.is_some() || rooms.was_complete() {
                        return found;
                    }
                    if rooms.is_largest() && rooms.taken().len() < LEAST_LISTED_RANKS {
                        self.patience = 2.0 * self.patience + 2.0;
                        self.method = Method::Zones(ZonedRects::new(&view, None, last));
                        continue;
                    }
                    rooms.next_shortlist()
                }
            };
            let bounds =
                Rect::new(view.grid.rows(), view.grid.cols(), 0, 0).transposed_if(view.transposed);
            let rooms = view.list_rooms(shortlist).into_queue(bounds, cells / CELLS_A_CUT);
            self.method = Method::Rooms(rooms);
        }
        None
    }
}
