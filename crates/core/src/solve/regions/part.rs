//! One part, and the choice between solving its box and solving its runs.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::cells::{CELLS_A_RUN, Cells, Fragments};
use super::extent::Extent;
use super::ranks::Ranks;
use super::stripe::Reading;
use super::survey::Extents;
use super::{small, staircase};
use crate::Result;
use crate::grid::{Bands, Grid};
use crate::solve::circle::{self, Circle};
use crate::solve::rect::{self, Limits, Rect};
use crate::solve::square::{self, Census, Square};

/// A box of more cells than this for each cell of the part is not worth packing.
const MOST_BOX_PER_CELL: u64 = 16;
/// A box up to this size costs less as runs than setting up a search of its bits.
const SMALL_BOX: u64 = 1 << 12;
/// The solvers of a box up to this size take too little memory to ask the system for.
const UNCOUNTED_BOX: u64 = 1 << 26;
/// Above this, a circle is looked for in the runs first. Below, the box's own search skips more.
const MOST_BOX_PER_CELL_FOR_CIRCLES: u64 = 4;

type Answers<'a, T> = Box<dyn Iterator<Item = T> + Send + Sync + 'a>;

/// Every part of a grid with its cells, in order. Any thread may take any part.
#[derive(Clone)]
pub struct Parts<'a>(Arc<(Grid<'a>, Extents)>);

impl<'a> Parts<'a> {
    pub(super) fn of(grid: &Grid<'a>, reading: &Reading<'_>) -> Result<Self> {
        let extents = Extents::of(reading)?;
        if grid.rows() as u64 * grid.cols() as u64 > UNCOUNTED_BOX {
            // Each thread gathers the cells of one part at a time.
            let large =
                (0..extents.len()).filter(|&part| extents.get(part).box_cells() > UNCOUNTED_BOX);
            let mut bytes: Vec<_> =
                large.map(|part| extents.fragments(part).gathered_bytes()).collect();
            bytes.sort_unstable();
            reading.allowance.admit(bytes.iter().rev().take(rayon::current_num_threads()).sum())?;
        }
        Ok(Self(Arc::new((grid.clone(), extents))))
    }

    /// The number of parts.
    #[inline]
    pub fn len(&self) -> usize {
        self.extents().len()
    }

    /// Whether there is no part.
    pub fn is_empty(&self) -> bool {
        self.extents().is_empty()
    }

    /// A part, counted from 0. Panics past the last.
    #[inline]
    pub fn get(&self, index: usize) -> Part<'a> {
        assert!(index < self.len(), "no such part");
        Part { parts: self.clone(), index }
    }

    /// Calls `visit` with some parts in order, until it returns false. They have a reference count of
    /// their own: threads that took millions of small parts from one would wait for its cache line.
    #[doc(hidden)]
    pub fn visit(
        &self,
        indices: &mut Range<usize>,
        mut visit: impl FnMut(usize, &Part<'a>) -> bool,
    ) {
        assert!(indices.end <= self.len(), "no such part");
        let mut part = Part { parts: Self(Arc::new((*self.0).clone())), index: 0 };
        indices.all(|index| {
            part.index = index;
            visit(index, &part)
        });
    }

    /// Every part in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Part<'a>> + use<'a> {
        let parts = self.clone();
        (0..self.len()).map(move |index| parts.get(index))
    }

    /// The extents of the parts.
    #[inline]
    pub fn extents(&self) -> &Extents {
        &self.0.1
    }
}

impl fmt::Debug for Parts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Parts({} of {:?})", self.len(), self.0.0)
    }
}

/// One part of a grid. Cloning is cheap.
///
/// Its solvers answer as if only this part were set, with positions in the whole grid. Their cost
/// follows the part and not its box, which for a thin diagonal or a ring is far larger.
#[derive(Clone)]
pub struct Part<'a> {
    parts: Parts<'a>,
    index: usize,
}

impl<'a> Part<'a> {
    /// Its name, size and bounding box.
    pub fn extent(&self) -> Extent {
        self.parts.extents().get(self.index)
    }

    /// Its bounding box with only this part set. Positions in it count from the box's corner.
    pub fn grid(&self) -> Grid<'a> {
        let Extent { height, width, left, .. } = self.extent();
        self.framed().0.window(0..height, left % 8..left % 8 + width)
    }

    /// Its squares as [`square::greedy`] gives them: the largest first.
    pub fn squares(&self) -> impl Iterator<Item = Square> + use<'a> {
        let of_grid = |grid: &Grid<'a>| square::greedy(grid).map(Rect::from);
        self.greedy(self.evident_square().map(Rect::from), staircase::square_in, of_grid)
            .map(square_of)
    }

    /// Its largest square and its number of squares, as [`square::count`] gives them.
    pub fn census(&self) -> Census {
        if self.suits_staircase() {
            let squares = staircase::count_squares(&self.bands(), self.whole());
            return Census { largest: self.squares().next(), squares };
        }
        let (grid, [top, left]) = self.framed();
        let census = square::count(&grid);
        let placed = |found: Square| Square::new(found.side, top + found.top, left + found.left);
        Census { largest: census.largest.map(placed), ..census }
    }

    /// Its rectangles as [`rect::greedy`] gives them: the largest first.
    pub fn rects(&self, limits: Limits) -> impl Iterator<Item = Rect> + use<'a> {
        let inside = move |room| staircase::rect_in(room, limits);
        self.greedy(self.evident_rect(limits), inside, move |grid: &Grid<'a>| {
            rect::greedy(grid, limits)
        })
    }

    /// The first of [`Self::rects`], if the part is so small or solid that it takes no search. That
    /// costs half as much as the iterator, which counts among millions of specks.
    #[doc(hidden)]
    pub fn evident_rect(&self, limits: Limits) -> Option<Rect> {
        small::best(self.fragments(), |room| staircase::rect_in(room, limits))
    }

    /// The same for [`Self::squares`].
    #[doc(hidden)]
    pub fn evident_square(&self) -> Option<Square> {
        small::best(self.fragments(), staircase::square_in).map(square_of)
    }

    /// Its largest circle, as [`circle::largest`] gives it.
    pub fn circle(&self) -> Option<Circle> {
        self.circles().next()
    }

    /// Its circles as [`circle::greedy`] gives them: the largest first.
    pub fn circles(&self) -> impl Iterator<Item = Circle> + use<'a> {
        let (part, extent) = (self.clone(), self.extent());
        let first = (extent.cells == extent.box_cells()).then(|| Circle::within(&extent.bounds()));
        known_first(first, move || {
            let box_cells = extent.box_cells();
            let is_thin = box_cells > MOST_BOX_PER_CELL_FOR_CIRCLES * extent.cells;
            if box_cells <= SMALL_BOX || (is_thin && part.is_smaller_as_runs()) {
                return Box::new(part.circles_of_runs());
            }
            let (grid, [top, left]) = part.framed();
            Box::new(circle::greedy(&grid).map(move |found| found.moved(top, left)))
        })
    }

    /// Searches all the runs for each circle, until that has cost as much as the box would.
    fn circles_of_runs(self) -> impl Iterator<Item = Circle> + use<'a> {
        let frame = self.fragments().frame();
        let (mut bands, mut work) = (self.bands(), circle::work_of_search(frame.cells()));
        let mut last: Option<Circle> = None;
        let mut of_box = None;
        let next = move || {
            if of_box.is_none() {
                if let Some(last) = last {
                    bands = bands.without(last.row_areas().collect());
                }
                if let Ok(found) = circle::largest_in_runs(&bands, self.whole(), &mut work) {
                    last = found;
                    return found;
                }
                let rest =
                    Cells::Runs(std::mem::take(&mut bands)).view(self.whole(), frame.clone());
                of_box = Some(Box::new(circle::greedy(&rest)));
            }
            Some(of_box.as_mut()?.next()?.moved(frame.rows.start, frame.cols.start))
        };
        std::iter::from_fn(next).fuse()
    }

    /// The whole grid with only this part set.
    #[doc(hidden)]
    pub fn in_place(&self) -> Grid<'a> {
        self.fragments().cells(self.whole()).in_place(self.whole())
    }

    /// Whether its box is large and nearly empty.
    pub(crate) fn is_sparse(&self) -> bool {
        let extent = self.extent();
        extent.box_cells() > SMALL_BOX.max(MOST_BOX_PER_CELL * extent.cells)
            && self.is_smaller_as_runs()
    }

    pub(super) fn bands(&self) -> Bands {
        self.fragments().bands(self.whole())
    }

    /// The grid that it is a part of.
    pub(crate) fn whole(&self) -> &Grid<'a> {
        &self.parts.0.0
    }

    #[inline]
    fn fragments(&self) -> Fragments<'_> {
        self.parts.extents().fragments(self.index)
    }

    /// A grid of little more than its box, and the row and column of that grid's corner.
    fn framed(&self) -> (Grid<'a>, [usize; 2]) {
        let fragments = self.fragments();
        let frame = fragments.frame();
        let corner = [frame.rows.start, frame.cols.start];
        (fragments.cells(self.whole()).view(self.whole(), frame), corner)
    }

    fn is_smaller_as_runs(&self) -> bool {
        let fragments = self.fragments();
        fragments.texture().runs * CELLS_A_RUN <= fragments.extent.box_cells()
    }

    fn suits_staircase(&self) -> bool {
        let fragments = self.fragments();
        let box_cells = fragments.extent.box_cells();
        box_cells <= SMALL_BOX || {
            let texture = fragments.texture();
            box_cells >= (texture.runs * CELLS_A_RUN).max(texture.band_cells * MOST_BOX_PER_CELL)
        }
    }

    /// The best that `inside` makes of any rectangle of the part, then of what is left, and so on.
    /// `of_grid` must give the same for any grid. `first` is the first of them, if that is known.
    fn greedy<F, G, I>(
        &self,
        first: Option<Rect>,
        inside: F,
        of_grid: G,
    ) -> impl Iterator<Item = Rect> + use<'a, F, G, I>
    where
        F: Fn(Rect) -> Option<Rect> + Send + Sync + 'a,
        G: FnOnce(&Grid<'a>) -> I,
        I: Iterator<Item = Rect> + Send + Sync + 'a,
    {
        let part = self.clone();
        known_first(first, move || {
            if part.suits_staircase() {
                let Extent { height, width, top, left, .. } = part.extent();
                let bounds = Rect::new(height, width, top, left);
                let mut ranks = Ranks::new(part.bands(), bounds, inside);
                return Box::new(std::iter::from_fn(move || ranks.next(part.whole())));
            }
            let (grid, [top, left]) = part.framed();
            let placed =
                move |rect: Rect| Rect { top: top + rect.top, left: left + rect.left, ..rect };
            Box::new(of_grid(&grid).map(placed))
        })
    }
}

fn square_of(rect: Rect) -> Square {
    Square::new(rect.height, rect.top, rect.left)
}

/// The answers of `search`, which is not begun for the first of them if that is known. Most parts
/// of a speckled grid are too small to need a search.
fn known_first<'a, T, S: FnOnce() -> Answers<'a, T>>(
    first: Option<T>,
    search: S,
) -> impl Iterator<Item = T> + use<'a, T, S> {
    let known = usize::from(first.is_some());
    first.into_iter().chain(std::iter::once_with(move || search().skip(known)).flatten())
}

impl fmt::Debug for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Part").field(&self.extent()).finish()
    }
}
