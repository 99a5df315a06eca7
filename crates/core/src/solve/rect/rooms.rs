//! Many ranks from one listing of the best rooms.
//!
//! A *room* is a set rectangle that cannot grow. Any rectangle of what is left lies in a room, and
//! if a taken one cuts that room, then in the piece of it above, below, left or right of the taken
//! one. So a queue of the best rooms, cut when they come to the front, yields every answer down to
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

/// Greater for the better answer. From the top bit down it holds the answer's area and the
/// complements of its top and left, so that one comparison nearly always settles the order.
type Key = u128;

/// A room, in the order of the best answer in it. The two share their top-left cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Room {
    key: Key,
    answer_height: Reverse<u32>,
    size: [u32; 2],
}

impl Room {
    fn new(room: Rect, answer: Rect) -> Self {
        let place = !((answer.top as u64) << 32 | answer.left as u64);
        Self {
            key: Key::from(answer.area()) << 64 | Key::from(place),
            answer_height: Reverse(answer.height as u32),
            size: [room.height as u32, room.width as u32],
        }
    }

    /// Whether its answer is at least as good as that of `floor`, if there is one.
    fn reaches(self, floor: Option<Self>) -> bool {
        floor.is_none_or(|floor| (self.key, self.answer_height) >= (floor.key, floor.answer_height))
    }

    fn answer_area(self) -> u64 {
        (self.key >> 64) as u64
    }

    fn corner(self) -> [usize; 2] {
        [32, 0].map(|shift| (!self.key >> shift) as u32 as usize)
    }

    fn answer(self) -> Rect {
        let ([top, left], Reverse(height)) = (self.corner(), self.answer_height);
        Rect::new(height as usize, (self.answer_area() / u64::from(height)) as usize, top, left)
    }

    /// The largest pieces of the room that `taken`, which overlaps it, leaves. Some may be empty.
    fn pieces(self, taken: &Area) -> [Rect; 4] {
        let [top, left] = self.corner();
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
        self.floor.is_some_and(|floor| area < floor.answer_area())
    }

    /// `answer` is the best in `room`, at its top-left cell.
    #[inline]
    pub(crate) fn add(&mut self, room: Rect, answer: Rect) {
        let room = Room::new(room, answer);
        if room.reaches(self.floor) {
            self.rooms.push(room);
        }
        if self.rooms.len() == 2 * self.capacity {
            self.floor = Some(*self.rooms.select_nth_unstable(self.capacity - 1).1);
            self.rooms.drain(..self.capacity);
        }
    }

    /// Ends a listing of the rooms within `bounds`, which cost as much as `cuts` cuts of a room do.
    pub(crate) fn into_queue(self, bounds: Rect, cuts: usize) -> RoomQueue {
        let Self { mut rooms, capacity, floor } = self;
        rooms.sort_unstable();
        RoomQueue {
            taken: Taken::new(bounds, rooms.len()),
            cuts_left: (cuts + 2 * rooms.len()).min(4 * MOST_ROOMS) + LEAST_ROOMS,
            listed: rooms,
            pieces: BinaryHeap::new(),
            floor,
            capacity,
        }
    }
}

/// The rooms of a finished listing, from which answers are taken.
pub(crate) struct RoomQueue {
    /// The best last. Sorting them once costs less than taking each from a heap too large for the cache.
    listed: Vec<Room>,
    /// What cuts have left of rooms.
    pieces: BinaryHeap<Room>,
    /// The best room that was left out. All whose answers are better are held.
    floor: Option<Room>,
    /// The rooms that the listing was to keep.
    capacity: usize,
    /// Cuts make pieces that lie within others. After this many, a new listing costs less.
    cuts_left: usize,
    taken: Taken,
}

impl RoomQueue {
    /// Whether every answer has been taken, so that no listing need follow.
    pub(crate) fn was_complete(&self) -> bool {
        self.best().is_none() && self.floor.is_none()
    }

    fn best(&self) -> Option<Room> {
        self.listed.last().max(self.pieces.peek()).copied()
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

    /// The best answer that is left, where `inside` gives the best of a room. Nothing if no room is
    /// left, or if the rooms should be listed again.
    pub(crate) fn take_best(
        &mut self,
        whole: &Grid<'_>,
        inside: impl Fn(Rect) -> Option<Rect>,
    ) -> Option<Rect> {
        while let Some(room) = self.best() {
            let answer = room.answer();
            let Some(taken) = self.taken.overlapping(&answer.cells()) else {
                self.taken.add(answer.cells());
                return Some(answer);
            };
            if self.cuts_left == 0 || (self.cuts_left.is_multiple_of(4096) && whole.stopped()) {
                return None;
            }
            self.cuts_left -= 1;
            while self.listed.pop_if(|last| *last == room).is_some() {}
            while self.pieces.peek() == Some(&room) {
                self.pieces.pop();
            }
            let pieces = room.pieces(taken).into_iter().filter(|piece| piece.area() > 0);
            let pieces = pieces.filter_map(|piece| Some(Room::new(piece, inside(piece)?)));
            self.pieces.extend(pieces.filter(|piece| piece.reaches(self.floor)));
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
