//! Squares, or rectangles of given aspects, that do not overlap: the largest first.

use std::ops::RangeInclusive;

use super::bitwise::Search;
use super::remainder::Remainder;
use super::zones::{Known, MOST_ZONES, ZoneSearch, Zones};
use super::{Aspect, Square, tiny};
use crate::grid::{Area, Grid};
use crate::support::simd;

/// Smaller zones are quicker to search again, but a search has a fixed cost of some microseconds,
/// and reads a square's height and width beyond its zone.
const LEAST_ZONE_ROWS: usize = 128;
const LEAST_ZONE_BYTES: usize = 128;
/// The same where rows still come from their source, which may pay for each piece of each row.
const LEAST_UNCOPIED_ZONE_BYTES: usize = 16 << 10;
/// In a small zone a row costs more than its words, so lower blocks than usual save time.
const MOST_LOW_ZONE_ROWS: usize = 512;
const LOW_ZONE_BLOCK_ROWS: usize = 16;
/// Zones are cut anew, and all that is known of them is lost, once they could be this many times
/// as many.
const RECUT_RATIO: usize = 8;

/// The rectangles of one aspect from some side up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Family {
    pub aspect: Aspect,
    pub(crate) least_side: usize,
}

impl Family {
    pub(super) const SQUARES: Self = Self { aspect: Aspect::SQUARE, least_side: 1 };

    /// The sides that fit `grid` and have a number of cells in `cells`.
    fn sides(self, grid: &Grid<'_>, cells: &RangeInclusive<u64>) -> RangeInclusive<usize> {
        let fitting = self.aspect.most_side((grid.rows(), grid.cols()));
        let most_with = |cells: u64| self.aspect.most_side_with(cells, fitting);
        self.least_side.max(most_with(cells.start() - 1) + 1)..=most_with(*cells.end())
    }

    fn area(self, Square { side, top, left }: Square) -> Area {
        let (height, width) = self.aspect.size(side);
        Area { rows: top..top + height, cols: left..left + width }
    }

    fn largest(self, grid: &Grid<'_>) -> Option<Area> {
        let found = if self == Self::SQUARES && tiny::fits(grid) {
            tiny::largest(grid, simd::level())
        } else {
            Search::new(grid, self.aspect).largest(self.least_side..=usize::MAX)
        };
        found.map(|found| self.area(found))
    }
}

/// One family, or that and its turned form.
pub(crate) type Families = [Option<Family>; 2];

/// How top-left cells are dealt into zones, which are numbered in row-major order.
#[derive(Clone, Copy, Debug)]
struct Cut {
    rows: usize,
    bytes: usize,
    across: usize,
    count: usize,
}

impl Cut {
    /// For answers of up to this many cells.
    fn of(rest: &Remainder<'_>, families: Families, most_cells: u64) -> Self {
        let grid = rest.original();
        let mut rows = LEAST_ZONE_ROWS;
        let mut bytes = if rest.is_copied() { LEAST_ZONE_BYTES } else { LEAST_UNCOPIED_ZONE_BYTES };
        for family in families.into_iter().flatten() {
            let (height, width) = family.aspect.size(*family.sides(grid, &(1..=most_cells)).end());
            // A zone as high as its squares reads each row twice, which only a copy makes cheap.
            rows = rows.max(if rest.is_copied() { height } else { 2 * height });
            bytes = bytes.max(width.div_ceil(2));
        }
        loop {
            let across = grid.row_bytes().div_ceil(bytes);
            let down = grid.rows().div_ceil(rows);
            if across * down <= MOST_ZONES {
                return Self { rows, bytes, across, count: across * down };
            }
            if across > down { bytes *= 2 } else { rows *= 2 }
        }
    }
}

struct ShapedSearch<'a> {
    grid: Grid<'a>,
    families: Families,
    cut: Cut,
}

impl ZoneSearch for ShapedSearch<'_> {
    fn search(&self, zone: usize, wanted: RangeInclusive<u64>) -> Known {
        let grid = &self.grid;
        let top = self.first_top(zone);
        let first_byte = zone % self.cut.across * self.cut.bytes;
        let largest = |family: Family| {
            let sides = family.sides(grid, &wanted);
            let overlap = family.aspect.size(*sides.end()).1.div_ceil(8);
            let mut search = Search {
                tops: top..grid.rows().min(top + self.cut.rows),
                bytes: first_byte..grid.row_bytes().min(first_byte + self.cut.bytes + overlap),
                ..Search::new(grid, family.aspect)
            };
            if self.cut.bytes < LEAST_UNCOPIED_ZONE_BYTES && self.cut.rows <= MOST_LOW_ZONE_ROWS {
                search.tuning.block_rows = LOW_ZONE_BLOCK_ROWS;
            }
            search.largest(sides).map(|found| family.area(found))
        };
        let found = self.families.into_iter().flatten().filter_map(largest).max_by_key(Area::rank);
        Known::from_search(found, &wanted)
    }

    fn first_top(&self, zone: usize) -> usize {
        zone / self.cut.across * self.cut.rows
    }

    fn halted(&self) -> bool {
        self.grid.stopped()
    }
}

/// The largest rectangle of any of the families.
pub fn largest(grid: &Grid<'_>, families: Families) -> Option<Area> {
    families.into_iter().flatten().filter_map(|family| family.largest(grid)).max_by_key(Area::rank)
}

/// The answers after the first.
struct LaterShapes<'a> {
    rest: Remainder<'a>,
    families: Families,
    cut: Cut,
    zones: Zones,
}

impl<'a> LaterShapes<'a> {
    fn new(grid: &Grid<'a>, families: Families, first: &Area) -> Self {
        let rest = Remainder::new(grid);
        let cut = Cut::of(&rest, families, first.cells());
        Self { rest, families, cut, zones: Zones::new(cut.count, first.cells()) }
    }

    /// Clears `last`, the answer before, and finds the best of what is left.
    fn after(&mut self, last: &Area) -> Option<Area> {
        self.rest.take(last);
        self.zones.forget(last);
        let finer = Cut::of(&self.rest, self.families, last.cells());
        if finer.count >= RECUT_RATIO * self.cut.count {
            self.cut = finer;
            self.zones = Zones::new(finer.count, last.cells());
        }
        let Self { families, cut, .. } = *self;
        self.zones.best(&ShapedSearch { grid: self.rest.grid(), families, cut })
    }
}

/// The answers in turn. Nothing is set up for the later ones until they are asked for.
pub fn greedy<'a>(grid: &Grid<'a>, families: Families) -> impl Iterator<Item = Area> + use<'a> {
    let grid = grid.clone();
    let mut later = None;
    let mut last = None;
    let next = move || {
        last = match &last {
            None => largest(&grid, families),
            Some(last) => {
                later.get_or_insert_with(|| LaterShapes::new(&grid, families, last)).after(last)
            }
        };
        last.clone()
    };
    std::iter::from_fn(next).fuse()
}
