//! Squares, or rectangles of given aspects, that do not overlap: the largest first.

use std::ops::RangeInclusive;

use super::bitwise::Search;
use super::remainder::Remainder;
use super::zones::{Cut, Known, ZoneSearch, Zones};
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

/// How top-left cells are dealt into zones, for answers of up to this many cells.
fn cut_for(rest: &Remainder<'_>, families: Families, most_cells: u64) -> Cut {
    let grid = rest.original();
    let mut rows = LEAST_ZONE_ROWS;
    let mut bytes = if rest.is_copied() { LEAST_ZONE_BYTES } else { LEAST_UNCOPIED_ZONE_BYTES };
    for family in families.into_iter().flatten() {
        let (height, width) = family.aspect.size(*family.sides(grid, &(1..=most_cells)).end());
        // A zone as high as its squares reads each row twice, which only a copy makes cheap.
        rows = rows.max(if rest.is_copied() { height } else { 2 * height });
        bytes = bytes.max(width.div_ceil(2));
    }
    Cut::of_at_least(grid, rows, bytes)
}

struct ShapedSearch<'a> {
    grid: Grid<'a>,
    families: Families,
    cut: Cut,
}

impl ZoneSearch for ShapedSearch<'_> {
    fn search(&self, zone: usize, wanted: RangeInclusive<u64>) -> Known {
        let grid = &self.grid;
        let (tops, bytes) = self.cut.tile(zone);
        let largest = |family: Family| {
            let sides = family.sides(grid, &wanted);
            let overlap = family.aspect.size(*sides.end()).1.div_ceil(8);
            let mut search = Search {
                tops: tops.clone(),
                bytes: bytes.start..grid.row_bytes().min(bytes.end + overlap),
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
        self.cut.tile(zone).0.start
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
    zones: Zones,
}

impl<'a> LaterShapes<'a> {
    fn new(grid: &Grid<'a>, families: Families, first: &Area) -> Self {
        let rest = Remainder::new(grid);
        let zones = Zones::new(cut_for(&rest, families, first.cells()), first.cells());
        Self { rest, families, zones }
    }

    /// Clears `last`, the answer before, and finds the best of what is left.
    fn after(&mut self, last: &Area) -> Option<Area> {
        self.rest.take(last);
        self.zones.forget(|best| best.overlap(last).is_some());
        self.zones.refine(
            cut_for(&self.rest, self.families, last.cells()),
            RECUT_RATIO,
            last.cells(),
        );
        let (families, cut) = (self.families, self.zones.cut());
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
