//! One part, and the choice between solving its box and solving its runs.

use std::fmt;
use std::sync::Arc;

use rayon::iter::Either;

use super::cells::{self, RowRun, Selection};
use super::{Extent, Store, staircase};
use crate::grid::{Area, Grid};
use crate::solve::circle::{self, Circle};
use crate::solve::rect::{self, Limits, Rect};
use crate::solve::square::{self, Census, Square};

/// A box of more cells than this for each cell of the part is not worth packing.
const MOST_BOX_PER_CELL: u64 = 16;
/// A box up to this size costs less than choosing what to leave out of it.
const SMALL_BOX: u64 = 1 << 12;

/// One part of a grid. Cloning is cheap.
///
/// Its solvers answer as if only this part were set, with positions in the whole grid. Their cost
/// follows the part and not its box, which for a thin diagonal or a ring is far larger.
#[derive(Clone)]
pub struct Part<'a> {
    pub(super) store: Arc<Store<'a>>,
    pub(super) index: usize,
}

impl<'a> Part<'a> {
    /// Its name, size and bounding box.
    pub fn extent(&self) -> Extent {
        self.store.extents.get(self.index)
    }

    /// Its bounding box with only this part set. Positions in it count from the box's corner.
    pub fn grid(&self) -> Grid<'a> {
        cells::view(self.clone(), self.extent().bounds())
    }

    /// Its squares as [`square::greedy`] gives them: the largest first.
    pub fn squares(&self) -> impl Iterator<Item = Square> + use<'a> {
        if self.suits_runs() {
            let as_square =
                |rect: Rect| Square { side: rect.height, top: rect.top, left: rect.left };
            return Either::Left(self.greedy(staircase::square_in).map(as_square));
        }
        let extent = self.extent();
        Either::Right(square::greedy(&self.grid()).map(move |square| placed(square, extent)))
    }

    /// Its largest square and its number of squares, as [`square::count`] gives them.
    pub fn census(&self) -> Census {
        if self.suits_runs() {
            let squares = staircase::count_squares(self.runs(), self.whole());
            return Census { largest: self.squares().next(), squares };
        }
        let census = square::count(&self.grid());
        Census { largest: census.largest.map(|square| placed(square, self.extent())), ..census }
    }

    /// Its rectangles as [`rect::greedy`] gives them: the largest first.
    pub fn rects(&self, limits: Limits) -> impl Iterator<Item = Rect> + use<'a> {
        if self.suits_runs() {
            return Either::Left(self.greedy(move |room| staircase::rect_in(room, limits)));
        }
        let Extent { top, left, .. } = self.extent();
        let placed = move |rect: Rect| Rect { top: top + rect.top, left: left + rect.left, ..rect };
        Either::Right(rect::greedy(&self.grid(), limits).map(placed))
    }

    /// Its largest circle, as [`circle::largest`] gives it.
    pub fn circle(&self) -> Option<Circle> {
        let solve = |area: Area| {
            let (top, left) = (area.rows.start, area.cols.start);
            Some(circle::largest(&cells::view(self.clone(), area))?.moved(top, left))
        };
        let bounds = self.extent().bounds();
        if !self.is_sparse() {
            return solve(bounds);
        }
        // A circle holds a square of over half its diameter, so none is higher than this. Each
        // lies whole in the box of its top row, and one that a box cuts only looks smaller.
        let diameter = 2 * self.squares().next()?.side + 4;
        let tiers = self.cover((2 * diameter).max(256), diameter, 0);
        let boxes = tiers.into_iter().flat_map(|tier| {
            let rows = tier.rows.start..bounds.rows.end.min(tier.rows.end + diameter);
            tier.spans.into_iter().map(move |cols| Area { rows: rows.clone(), cols })
        });
        boxes.take_while(|_| !self.whole().stopped()).filter_map(solve).max_by_key(Circle::rank)
    }

    /// The whole grid with only this part set.
    #[doc(hidden)]
    pub fn in_place(&self) -> Grid<'a> {
        let whole = self.whole();
        cells::view(self.clone(), Area { rows: 0..whole.rows(), cols: 0..whole.cols() })
    }

    /// Whether its box is large and nearly empty.
    pub(crate) fn is_sparse(&self) -> bool {
        self.box_cells() > SMALL_BOX.max(MOST_BOX_PER_CELL * self.extent().cells)
    }

    fn suits_runs(&self) -> bool {
        self.box_cells() <= SMALL_BOX || self.is_sparse()
    }

    fn box_cells(&self) -> u64 {
        let extent = self.extent();
        extent.height as u64 * extent.width as u64
    }

    /// The best that `inside` makes of any rectangle of the part, then of what is left, and so on.
    fn greedy<F: Fn(Rect) -> Option<Rect>>(
        &self,
        inside: F,
    ) -> impl Iterator<Item = Rect> + use<'a, F> {
        let part = self.clone();
        let mut remaining: Option<Vec<RowRun>> = None;
        let mut taken = None;
        std::iter::from_fn(move || {
            if let Some(taken) = taken {
                let runs = remaining.as_deref().unwrap_or(part.runs());
                remaining = Some(staircase::without(runs, taken));
            }
            let runs = remaining.as_deref().unwrap_or(part.runs());
            taken = staircase::best(runs, part.whole(), &inside);
            taken
        })
    }
}

fn placed(square: Square, extent: Extent) -> Square {
    Square { top: extent.top + square.top, left: extent.left + square.left, ..square }
}

impl Selection for Part<'_> {
    fn whole(&self) -> &Grid<'_> {
        &self.store.whole
    }

    fn runs(&self) -> &[RowRun] {
        &self.store.runs[self.store.starts[self.index]..self.store.starts[self.index + 1]]
    }
}

impl fmt::Debug for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Part").field(&self.extent()).finish()
    }
}
