//! The rectangles of a thin part one after another, from listings of the rooms of its runs.

use super::staircase;
use crate::grid::{Bands, Grid};
use crate::solve::rect::Rect;
use crate::solve::rect::rooms::{RoomQueue, Shortlist};

/// The first listing keeps one room for this many runs.
const RUNS_A_FIRST_ROOM: usize = 16;
/// Taking a room from the heap and cutting it costs about as much as listing this many.
const LISTED_A_CUT: usize = 8;

pub(super) struct Ranks<F> {
    /// The part as it was when its rooms were last listed.
    bands: Bands,
    bounds: Rect,
    /// The best answer in a room, at its top-left cell.
    inside: F,
    stage: Stage,
}

enum Stage {
    Start,
    /// Nothing is set up for the later answers until they are asked for.
    After(Rect),
    Listed(Box<RoomQueue>),
    Done,
}

impl<F: Fn(Rect) -> Option<Rect>> Ranks<F> {
    pub(super) fn new(bands: Bands, bounds: Rect, inside: F) -> Self {
        Self { bands, bounds, inside, stage: Stage::Start }
    }

    /// The best of what is left, unless there is none or `whole` has stopped.
    pub(super) fn next(&mut self, whole: &Grid<'_>) -> Option<Rect> {
        loop {
            let (taken, shortlist) = match &mut self.stage {
                Stage::Start => {
                    let first = staircase::best(&self.bands, whole, &self.inside);
                    self.stage = first.map_or(Stage::Done, Stage::After);
                    return first;
                }
                Stage::After(first) => {
                    let rooms = self.bands.runs().len() / RUNS_A_FIRST_ROOM;
                    (vec![first.cells()], Shortlist::new(rooms))
                }
                Stage::Listed(rooms) => {
                    let found = rooms.take_best(whole, &self.inside);
                    if found.is_some() || rooms.was_complete() {
                        return found;
                    }
                    (rooms.taken().to_vec(), rooms.next_shortlist())
                }
                Stage::Done => return None,
            };
            self.stage = Stage::Done;
            if !whole.stopped() {
                self.bands = self.bands.without(taken);
                self.stage = Stage::Listed(Box::new(self.list(whole, shortlist)));
            }
        }
    }

    fn list(&self, whole: &Grid<'_>, mut shortlist: Shortlist) -> RoomQueue {
        let mut listed = 0;
        staircase::for_each_room(&self.bands, whole, |room, bottom_band| {
            listed += 1;
            if shortlist.rules_out(room.area()) {
                return;
            }
            let below = self.bands.row(room.top + room.height, bottom_band + 1);
            let under = below.get(below.partition_point(|run| run[1] as usize <= room.left));
            let cols = room.cells().cols;
            let grows_down = under
                .is_some_and(|run| run[0] as usize <= cols.start && cols.end <= run[1] as usize);
            if !grows_down && let Some(answer) = (self.inside)(room) {
                shortlist.add(room, answer);
            }
        });
        shortlist.into_queue(self.bounds, listed / LISTED_A_CUT)
    }
}
