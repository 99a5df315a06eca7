//! The largest rectangle on the ground, where cells shrink towards a pole as they do in degrees
//! and in Mercator. Each row has cells of one size, so a sweep down the rows can weigh them.

use std::cmp::Reverse;
use std::sync::Arc;

use gridmill_core::grid::{Area, Grid, SetRuns};
use gridmill_core::solve::rect::{Limits, Rect};
use gridmill_geo::{CELL_TOLERANCE, Sides};
use gridmill_io::grids::GridItem;

use super::scale::SMALLER_PART;
use super::{Scale, Size};
use crate::{Error, Result};

/// Finds rectangles by their area on the ground. Cloning is cheap.
#[derive(Clone)]
pub(in crate::job) struct GroundRects {
    /// Prefix sums down a column: entry `r` is the total size of the cells in rows `0..r`.
    above: Arc<[Sides]>,
    least: Size,
    either_way: bool,
}

/// Columns whose cells are set from `top` down to the current row.
#[derive(Clone, Copy)]
struct Pillar {
    left: u32,
    right: u32,
    top: usize,
}

fn differ(least: f64, most: f64, tolerance: f64) -> bool {
    most > least * (1.0 + tolerance)
}

impl GroundRects {
    /// `None` if the cells are so alike that the largest rectangle in cells is the answer.
    pub(in crate::job) fn if_needed(
        stored: &GridItem,
        scale: &Scale,
        limits: Limits,
        least: Option<Size>,
    ) -> Result<Option<Self>> {
        let are_alike = |[least, most]: [Sides; 2]| !differ(least.area, most.area, CELL_TOLERANCE);
        if are_alike(scale.extremes(&stored.grid, are_alike)?) {
            return Ok(None);
        }
        let (rows, cols) = (stored.grid.rows(), stored.grid.cols());
        let is_even = |row: usize| {
            let cells = scale.0.extremes(&Area { rows: row..row + 1, cols: 0..cols });
            cells.is_some_and(|[least, most]| !differ(least.area, most.area, CELL_TOLERANCE / 10.0))
        };
        if limits.aspect.is_some() || ![0, rows / 2, rows - 1].into_iter().all(is_even) {
            return Err(Error::usage(format!(
                "its cells differ in area by more than 1%, so the largest rectangle in cells may \
                 not be that on the ground: {SMALLER_PART}"
            )));
        }
        let cell = |row: usize| scale.0.cell_at([row as f64 + 0.5, cols as f64 / 2.0]);
        if let Some(units @ Size::Units(..)) = least {
            units.in_cells(stored)?;
        }
        let least = least.unwrap_or(Size::Cells(limits.min_size.0, limits.min_size.1));
        Ok(Some(Self::new((0..rows).map(cell), least, limits.either_way)))
    }

    fn new(cells: impl Iterator<Item = Option<Sides>>, least: Size, either_way: bool) -> Self {
        let nothing = Sides { height: 0.0, width: 0.0, area: 0.0 };
        let sums = cells.scan(nothing, |sum, cell| {
            let Sides { height, width, area } = cell.unwrap_or(nothing);
            *sum = Sides {
                height: sum.height + height,
                width: sum.width + width,
                area: sum.area + area,
            };
            Some(*sum)
        });
        Self { above: [nothing].into_iter().chain(sums).collect(), least, either_way }
    }

    /// Its area on the ground, if it is large enough to count.
    fn area_of(&self, rect: Rect) -> Option<f64> {
        let (top, bottom) = (self.above[rect.top], self.above[rect.top + rect.height]);
        let (rows, cols) = (rect.height as f64, rect.width as f64);
        let (height, width) = if self.least.is_in_metres() {
            (bottom.height - top.height, (bottom.width - top.width) / rows * cols)
        } else {
            (rows, cols)
        };
        let holds =
            |[least_height, least_width]: [f64; 2]| height >= least_height && width >= least_width;
        let counts =
            holds(self.least.sides()) || self.either_way && holds(self.least.turned().sides());
        counts.then_some((bottom.area - top.area) * cols)
    }

    /// The largest, then the largest of what is left, and so on. `cells` is the part of the whole
    /// grid that starts at the row and column `corner`.
    pub(in crate::job) fn greedy(
        self,
        cells: Grid<'static>,
        corner: [usize; 2],
    ) -> impl Iterator<Item = Rect> + Send + use<> {
        let mut taken = Vec::new();
        std::iter::from_fn(move || {
            let found = self.largest(&cells, corner, &taken)?;
            taken.insert(taken.partition_point(|it: &Rect| it.left < found.left), found);
            Some(found)
        })
    }

    /// The largest rectangle that avoids those `taken`, which are sorted by `left`.
    fn largest(&self, cells: &Grid<'_>, corner: [usize; 2], taken: &[Rect]) -> Option<Rect> {
        let mut best = None;
        let mut runs = SetRuns::default();
        let (mut pillars, mut previous, mut open) = (Vec::new(), Vec::new(), Vec::new());
        for first in (0..cells.rows()).step_by(cells.slab_rows()).take_while(|_| !cells.stopped()) {
            let count = cells.slab_rows().min(cells.rows() - first);
            runs.clear();
            cells.read_runs(first..first + count, &mut runs);
            for index in 0..count {
                let row = corner[0] + first + index;
                let placed =
                    runs.row(index).iter().map(|run| run.map(|col| col + corner[1] as u32));
                std::mem::swap(&mut pillars, &mut previous);
                extend(&previous, &free_runs(placed, row, taken), row, &mut pillars);
                for_each_widest(&pillars, row, &mut open, |rect| {
                    let Some(area) = self.area_of(rect) else { return };
                    let rank = (area, Reverse((rect.top, rect.left, rect.height)));
                    if best.is_none_or(|(its_rank, _)| rank > its_rank) {
                        best = Some((rank, rect));
                    }
                });
            }
        }
        best.map(|(_, rect)| rect)
    }
}

/// A row's runs less the rectangles that are taken, each of which lies within one run.
fn free_runs(runs: impl Iterator<Item = [u32; 2]>, row: usize, taken: &[Rect]) -> Vec<[u32; 2]> {
    let crossing = taken.iter().filter(|rect| (rect.top..rect.top + rect.height).contains(&row));
    let mut holes =
        crossing.map(|rect| [rect.left, rect.left + rect.width].map(|col| col as u32)).peekable();
    let mut free = Vec::new();
    for [mut start, end] in runs {
        while let Some([left, right]) = holes.next_if(|hole| hole[0] < end) {
            free.push([start, left]);
            start = right;
        }
        free.push([start, end]);
    }
    free
}

/// The pillars that stand on a row's runs, from those that stood on the row above.
fn extend(previous: &[Pillar], runs: &[[u32; 2]], row: usize, out: &mut Vec<Pillar>) {
    out.clear();
    let mut previous = previous.iter().peekable();
    for &[mut left, end] in runs {
        while left < end {
            while previous.next_if(|old| old.right <= left).is_some() {}
            let (right, top) = match previous.peek() {
                Some(old) if old.left <= left => (old.right.min(end), old.top),
                next => (next.map_or(end, |old| old.left.min(end)), row),
            };
            out.push(Pillar { left, right, top });
            left = right;
        }
    }
}

/// Visits each rectangle that ends on `row` and can grow neither up nor sideways. In `open`, the
/// pillars get taller from first to last, and each reaches left as far as its height allows.
fn for_each_widest(
    pillars: &[Pillar],
    row: usize,
    open: &mut Vec<Pillar>,
    mut visit: impl FnMut(Rect),
) {
    for (index, pillar) in pillars.iter().enumerate() {
        let neighbour = pillars.get(index + 1).filter(|next| next.left == pillar.right);
        let next_top = neighbour.map_or(usize::MAX, |next| next.top);
        if open.last().is_none_or(|last| last.top > pillar.top) {
            open.push(*pillar);
        }
        while let Some(Pillar { left, top, .. }) = open.pop_if(|last| last.top < next_top) {
            visit(Rect::new(row + 1 - top, (pillar.right - left) as usize, top, left as usize));
            if neighbour.is_some() && open.last().is_none_or(|last| last.top > next_top) {
                open.push(Pillar { left, top: next_top, ..*pillar });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use gridmill_core::grid::Bitmap;

    use super::*;

    /// Tries every rectangle.
    fn reference(rects: &GroundRects, is_free: &dyn Fn(usize, usize) -> bool) -> Option<Rect> {
        let spans =
            |length: usize| (0..length).flat_map(move |at| (1..=length - at).map(move |n| (at, n)));
        let all = spans(7).flat_map(|(top, height)| {
            spans(9).map(move |(left, width)| Rect::new(height, width, top, left))
        });
        let is_set = |it: &Rect| {
            (it.top..it.top + it.height)
                .all(|row| (it.left..it.left + it.width).all(|col| is_free(row, col)))
        };
        let ranked = all.filter(is_set).filter_map(|it| {
            Some(((rects.area_of(it)? as u64, Reverse((it.top, it.left, it.height))), it))
        });
        ranked.max_by_key(|(rank, _)| *rank).map(|(_, rect)| rect)
    }

    #[test]
    fn each_rectangle_is_the_heaviest_that_is_left() {
        for seed in 0..40_usize {
            let cell = |row| Some(Sides { height: 1.0, width: row as f64, area: row as f64 });
            let rects =
                GroundRects::new((1..=7).map(cell), Size::Cells(1, 1 + seed % 3), seed % 2 == 0);
            let is_set = move |row: usize, col: usize| (row * 31 + col * 17 + seed).pow(2) % 23 > 2;
            let mut taken: Vec<Rect> = Vec::new();
            for found in rects
                .clone()
                .greedy(Box::leak(Box::new(Bitmap::from_fn(7, 9, is_set))).grid(), [0, 0])
                .take(4)
            {
                let holds = |it: &Rect, row, col| {
                    (it.top..it.top + it.height).contains(&row)
                        && (it.left..it.left + it.width).contains(&col)
                };
                let is_free =
                    |row, col| is_set(row, col) && !taken.iter().any(|it| holds(it, row, col));
                assert_eq!(Some(found), reference(&rects, &is_free), "{seed}");
                taken.push(found);
            }
            assert!(!taken.is_empty());
        }
    }
}
