//! Many ranks from one listing of the best rooms.
//!
//! A *room* is a set rectangle that cannot grow. Any rectangle of what is left lies in a room, and
//! if a taken one cuts that room, then in the piece of it above, below, left or right of the taken
//! one. So a heap of the best rooms, cut when they come to the top, yields every answer down to
//! the best room that was left out. Only then must the rooms of what is left be listed again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Rect;
use crate::grid::{Area, Grid};

const LEAST_ROOMS: usize = if cfg!(test) { 2 } else { 256 };
/// A listing holds up to twice as many, in 32 MiB.
const MOST_ROOMS: usize = if cfg!(test) { 64 } else { 1 << 19 };
/// Each listing keeps this many times the rooms of the one before.
const GROWTH: usize = 4;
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

/// The best rooms so far of a listing. It keeps at least `capacity`, and at most twice as many.
pub(crate) struct Shortlist {
    rooms: Vec<Room>,
    capacity: usize,
    /// The best room that was left out.
    floor: Option<Room>,
}

impl Shortlist {
    /// For a first listing, which keeps about so many rooms.
    pub(crate) fn new(rooms: usize) -> Self {
        Self::of_capacity(rooms.clamp(LEAST_ROOMS, MOST_ROOMS / GROWTH))
    }

    fn of_capacity(capacity: usize) -> Self {
        Self { rooms: Vec::new(), capacity, floor: None }
    }

    /// The answer that a room's own must beat.
    pub(crate) fn to_beat(&self) -> Option<Rect> {
        self.floor.map(Room::answer)
    }

    /// Whether a room of this area is too small to hold an answer that is kept.
    #[inline]
    pub(crate) fn rules_out(&self, area: u64) -> bool {
        self.floor.is_some_and(|floor| area < floor.rank.0)
    }

    /// `answer` is the best in `room`, at its top-left cell.
    #[inline]
    pub(crate) fn add(&mut self, room: Rect, answer: Rect) {
        let room = Room::new(room, answer);
        if self.floor.is_none_or(|floor| room.rank >= floor.rank) {
            self.rooms.push(room);
        }
        if self.rooms.len() == 2 * self.capacity {
            self.floor = Some(*self.rooms.select_nth_unstable_by(self.capacity, |a, b| b.cmp(a)).1);
            self.rooms.truncate(self.capacity);
        }
    }

    /// Ends a listing of the rooms within `bounds`, which cost as much as `cuts` cuts of a room do.
    pub(crate) fn into_heap(self, bounds: Rect, cuts: usize) -> RoomHeap {
        let Self { rooms, capacity, floor } = self;
        RoomHeap {
            taken: Taken::new(bounds, rooms.len()),
            cuts_left: (cuts + 2 * rooms.len()).min(4 * MOST_ROOMS) + LEAST_ROOMS,
            heap: rooms.into(),
            floor: floor.map(|floor| floor.rank),
            capacity,
        }
    }
}

/// The rooms of a finished listing, from which answers are taken.
pub(crate) struct RoomHeap {
    heap: BinaryHeap<Room>,
    /// The rank of the best room that was left out. The heap holds all that are better.
    floor: Option<Rank>,
    /// The rooms that the listing was to keep.
    capacity: usize,
    /// Cuts make pieces that lie within others. After this many, a new listing costs less.
    cuts_left: usize,
    taken: Taken,
}

impl RoomHeap {
    /// Whether every answer has been taken, so that no listing need follow.
    pub(crate) fn was_complete(&self) -> bool {
        self.heap.is_empty() && self.floor.is_none()
    }

    pub(crate) fn next_shortlist(&self) -> Shortlist {
        Shortlist::of_capacity(MOST_ROOMS.min(GROWTH * self.capacity))
    }

    /// Whether no later listing will keep more rooms than this one.
    pub(crate) fn is_largest(&self) -> bool {
        self.capacity == MOST_ROOMS
    }

    /// The answers that it has given.
    pub(crate) fn taken(&self) -> &[Area] {
        &self.taken.areas
    }

    /// The best answer that is left, where `inside` gives the best of a room. Nothing if the heap is
    /// empty, or if the rooms should be listed again.
    pub(crate) fn take_best(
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
