//! The rectangles of a thin part one after another, without reading the part again for each.
//!
//! A *room* is a set rectangle that cannot grow. Any rectangle of what is left lies in a room, and
//! if a taken one cuts that room, then in the piece of it above, below, left or right of the taken
//! one. So a heap of the best rooms, cut when they come to the top, yields every answer down to
//! the best room that was left out. Only then are the rooms of what is left listed again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::staircase;
use crate::grid::{Area, Bands, Grid};
use crate::solve::rect::Rect;

/// The first listing keeps one room for this many runs, and each later one [`GROWTH`] times more.
const RUNS_A_FIRST_ROOM: usize = 16;
const LEAST_ROOMS: usize = if cfg!(test) { 2 } else { 256 };
const MOST_ROOMS: usize = 1 << 19;
const GROWTH: usize = 4;
/// Taking a room from the heap and cutting it costs about as much as listing this many.
const LISTED_A_CUT: usize = 8;
const LEAST_TILE_SIDE: usize = 16;

/// Greater for the better answer.
type Rank = (u64, Reverse<[u32; 3]>);

/// A room, by the rank of the best answer in it. The two share their top-left cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Room {
    rank: Rank,
    size: [u32; 2],
}

impl Room {
    fn new(room: Rect, answer: Rect) -> Self {
        let place = [answer.top, answer.left, answer.height].map(|n| n as u32);
        Self {
            rank: (answer.area(), Reverse(place)),
            size: [room.height as u32, room.width as u32],
        }
    }

    fn answer(self) -> Rect {
        let [top, left, height] = self.rank.1.0.map(|n| n as usize);
        Rect::new(height, (self.rank.0 / height as u64) as usize, top, left)
    }

    /// The largest pieces of the room that `taken`, which overlaps it, leaves. Some may be empty.
    fn pieces(self, taken: &Area) -> [Rect; 4] {
        let [top, left, _] = self.rank.1.0.map(|n| n as usize);
        let [height, width] = self.size.map(|n| n as usize);
        [
            Rect::new(taken.rows.start.saturating_sub(top), width, top, left),
            Rect::new((top + height).saturating_sub(taken.rows.end), width, taken.rows.end, left),
            Rect::new(height, taken.cols.start.saturating_sub(left), top, left),
            Rect::new(height, (left + width).saturating_sub(taken.cols.end), top, taken.cols.end),
        ]
    }
}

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
    Listed(Box<Listed>),
    Done,
}

struct Listed {
    heap: BinaryHeap<Room>,
    /// The rank of the best room that was left out. The heap holds all that are better.
    floor: Option<Rank>,
    /// The rooms that the listing was to keep.
    capacity: usize,
    /// Cuts make pieces that lie within others. After this many, a new listing costs less.
    cuts_left: usize,
    taken: Taken,
}

impl<F: Fn(Rect) -> Option<Rect>> Ranks<F> {
    pub(super) fn new(bands: Bands, bounds: Rect, inside: F) -> Self {
        Self { bands, bounds, inside, stage: Stage::Start }
    }

    /// The best of what is left, unless there is none or `whole` has stopped.
    pub(super) fn next(&mut self, whole: &Grid<'_>) -> Option<Rect> {
        loop {
            let (taken, capacity) = match &mut self.stage {
                Stage::Start => {
                    let first = staircase::best(&self.bands, whole, &self.inside);
                    self.stage = first.map_or(Stage::Done, Stage::After);
                    return first;
                }
                Stage::After(first) => {
                    let rooms = self.bands.runs().len() / RUNS_A_FIRST_ROOM;
                    (vec![first.cells()], rooms.clamp(LEAST_ROOMS, MOST_ROOMS / GROWTH))
                }
                Stage::Listed(listed) => {
                    let found = listed.take_best(whole, &self.inside);
                    if found.is_some() || (listed.heap.is_empty() && listed.floor.is_none()) {
                        return found;
                    }
                    (
                        std::mem::take(&mut listed.taken.areas),
                        MOST_ROOMS.min(GROWTH * listed.capacity),
                    )
                }
                Stage::Done => return None,
            };
            self.stage = Stage::Done;
            if !whole.stopped() {
                self.bands = self.bands.without(taken);
                self.stage = Stage::Listed(Box::new(self.list(whole, capacity)));
            }
        }
    }

    /// Keeps at least the best `capacity` rooms, and at most twice as many.
    fn list(&self, whole: &Grid<'_>, capacity: usize) -> Listed {
        let (mut rooms, mut floor, mut listed) = (Vec::new(), None::<Rank>, 0);
        staircase::for_each_room(&self.bands, whole, |room, bottom_band| {
            listed += 1;
            if floor.is_some_and(|floor| room.area() < floor.0) {
                return;
            }
            let below = self.bands.row(room.top + room.height, bottom_band + 1);
            let under = below.get(below.partition_point(|run| run[1] as usize <= room.left));
            let cols = room.cells().cols;
            if under.is_some_and(|run| run[0] as usize <= cols.start && cols.end <= run[1] as usize)
            {
                return;
            }
            let found = (self.inside)(room).map(|answer| Room::new(room, answer));
            rooms.extend(found.filter(|room| Some(room.rank) >= floor));
            if rooms.len() == 2 * capacity {
                let (_, best_left_out, _) = rooms.select_nth_unstable_by(capacity, |a, b| b.cmp(a));
                floor = Some(best_left_out.rank);
                rooms.truncate(capacity);
            }
        });
        let taken = Taken::new(self.bounds, rooms.len());
        let cuts_left = (listed / LISTED_A_CUT + 2 * rooms.len()).min(4 * MOST_ROOMS) + LEAST_ROOMS;
        Listed { heap: rooms.into(), floor, capacity, cuts_left, taken }
    }
}

impl Listed {
    /// Nothing if the heap is empty, or if the rooms should be listed again.
    fn take_best(
        &mut self,
        whole: &Grid<'_>,
        inside: impl Fn(Rect) -> Option<Rect>,
    ) -> Option<Rect> {
        while let Some(&room) = self.heap.peek() {
            let answer = room.answer();
            let Some(taken) = self.taken.overlapping(&answer.cells()) else {
                self.taken.add(answer.cells());
                return Some(answer);
            };
            if self.cuts_left == 0 || (self.cuts_left.is_multiple_of(4096) && whole.stopped()) {
                return None;
            }
            self.cuts_left -= 1;
            while self.heap.peek() == Some(&room) {
                self.heap.pop();
            }
            let pieces = room.pieces(taken).into_iter().filter(|piece| piece.area() > 0);
            let pieces = pieces.filter_map(|piece| Some(Room::new(piece, inside(piece)?)));
            self.heap.extend(pieces.filter(|piece| Some(piece.rank) >= self.floor));
        }
        None
    }
}

/// The answers since the last listing, each under every square tile that it touches.
struct Taken {
    areas: Vec<Area>,
    bounds: Rect,
    tile_side: usize,
    /// Indices into `areas`, for the tiles in row-major order.
    tiles: Vec<Vec<u32>>,
}

impl Taken {
    /// With no more than `most_tiles`, or else one.
    fn new(bounds: Rect, most_tiles: usize) -> Self {
        let count = |side: usize| bounds.height.div_ceil(side) * bounds.width.div_ceil(side);
        let mut tile_side = LEAST_TILE_SIDE;
        while count(tile_side) > most_tiles.max(1) {
            tile_side *= 2;
        }
        Self { areas: Vec::new(), bounds, tile_side, tiles: vec![Vec::new(); count(tile_side)] }
    }

    fn tiles_of(&self, area: &Area) -> impl Iterator<Item = usize> + use<> {
        let (shift, across) = (self.tile_side.ilog2(), self.bounds.width.div_ceil(self.tile_side));
        let span = |cells: &std::ops::Range<usize>, first: usize| {
            (cells.start - first) >> shift..=(cells.end - 1 - first) >> shift
        };
        let cols = span(&area.cols, self.bounds.left);
        span(&area.rows, self.bounds.top)
            .flat_map(move |row| cols.clone().map(move |col| row * across + col))
    }

    fn add(&mut self, area: Area) {
        for tile in self.tiles_of(&area) {
            self.tiles[tile].push(self.areas.len() as u32);
        }
        self.areas.push(area);
    }

    fn overlapping(&self, area: &Area) -> Option<&Area> {
        let near = self.tiles_of(area).flat_map(|tile| &self.tiles[tile]);
        near.map(|&index| &self.areas[index as usize]).find(|taken| taken.overlap(area).is_some())
    }
}
