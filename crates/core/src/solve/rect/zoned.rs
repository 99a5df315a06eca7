//! Later rectangles by zones, of which only those near the last answer are searched again.
//!
//! A rectangle belongs to each zone that holds one of its columns and a certain row: the first of
//! its anchor as long as branching pays, and from then on its own last. Zones are stripes of rows at
//! first, and are cut by columns too as the answers shrink.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::Rect;
use super::branch::{Branching, Budget, SpareRows};
use super::stripes::{ColumnTops, Oriented};
use crate::grid::Grid;
use crate::solve::square::bitwise::pyramid::Pyramid;
use crate::solve::square::zones::{Cut, Known, MOST_ZONES, ZoneSearch, Zones};

/// What the tops of the columns above every zone may take, unless the threads need more zones.
const MOST_TOPS_BYTES: usize = 32 << 20;
/// Setting a stripe up costs about as much as twenty of its rows.
const LEAST_SWEPT_ROWS: usize = 64;
/// The shares of a sweep that branching may take: at the start, since the tallest anchors are few
/// but slow, and for each zone searched, in multiples of its own share of the rows.
const FIRST_GRANT: f64 = 0.5;
const ZONE_GRANT: f64 = 2.0;
/// Once zones are cut by columns, sweeping is as local as branching is. Beside answers under this
/// area the bound drops little, so branching then gets less still.
const SMALL_AREA: u64 = 128;
const CUT_ZONE_GRANT: f64 = 0.7;
const SMALL_ZONE_GRANT: f64 = 0.3;
/// The share of a sweep that it takes to look through all anchors for long runs.
const ANCHOR_PASS_SWEEPS: f64 = 0.1;
/// Beside smaller answers, runs are too short for chains to pay.
const LEAST_CHAINED_AREA: u64 = if cfg!(test) { 16 } else { 1 << 14 };
/// A run is searched by every zone that it crosses, so zones are wide beside the answers: so many
/// times the side of a square as large, a quarter of that where they are swept, and at least so many words.
const ZONE_SIDES: usize = if cfg!(test) { 1 } else { 16 };
const LEAST_ZONE_WORDS: usize = if cfg!(test) { 1 } else { 16 };
/// Zones are cut anew once they could be this many times as many.
const RECUT_RATIO: usize = 2;
/// By then a grid that can be copied has been, and gives parts of rows cheaply.
const LEAST_RECUT_RANKS: usize = 16;

enum Method {
    Branch { pyramid: Pyramid, budget: Budget, spare: SpareRows },
    Sweep { tops: ColumnTops, chain_work: u64 },
}

pub(super) struct ZonedRects {
    method: Method,
    zones: Zones,
    /// The answers since the zones were cut.
    ranks: usize,
    /// What its searches have cost, in sweeps of the whole grid.
    pub(super) sweeps_spent: f64,
}

impl ZonedRects {
    /// `branched` is what is left of the search that found `last`, if that was by branching.
    pub(super) fn new(
        view: &Oriented<'_>,
        branched: Option<(Pyramid, Budget)>,
        last: Rect,
    ) -> Self {
        let (method, cut) = match branched {
            Some((pyramid, budget)) => {
                budget.grant(FIRST_GRANT);
                let zone_rows =
                    view.grid.rows().div_ceil(MOST_ZONES).next_multiple_of(pyramid.block_rows);
                let cut = Cut::new(&view.grid, zone_rows, view.grid.row_bytes());
                (Method::Branch { pyramid, budget, spare: SpareRows::default() }, cut)
            }
            None => sweeping(view),
        };
        Self { method, zones: Zones::new(cut, last.area()), ranks: 0, sweeps_spent: 0.0 }
    }

    /// The best rectangle of `view`, from which the answer before, `last`, has just been cleared.
    pub(super) fn after(&mut self, last: Rect, view: &Oriented<'_>) -> Option<Rect> {
        let (taken, cleared) = (last.cells(), last.transposed_if(view.transposed).cells());
        self.zones.forget(|best| best.overlap(&taken).is_some());
        self.refine_zones(&view.grid, last);
        match &mut self.method {
            Method::Branch { pyramid, .. } => pyramid.clear(&cleared),
            Method::Sweep { tops, .. } => tops.clear(&cleared),
        }
        loop {
            let search = RectSearch {
                view,
                method: &self.method,
                cut: self.zones.cut(),
                gave_up: AtomicBool::new(false),
                zones_searched: AtomicUsize::new(0),
            };
            let grown_before = self.method.sweeps_grown();
            let best = self.zones.best(&search);
            let share = search.zones_searched.into_inner() as f64 / search.cut.count() as f64;
            self.sweeps_spent +=
                share * self.method.sweeps_a_pass() + self.method.sweeps_grown() - grown_before;
            if !search.gave_up.into_inner() || view.grid.stopped() {
                return best.map(Rect::of_cells);
            }
            let (method, stripes) = sweeping(view);
            let was_striped = self.zones.cut().is_striped();
            let cut = if was_striped { stripes } else { method.finer(&view.grid, stripes, last) };
            (self.method, self.zones) = (method, Zones::new(cut, last.area()));
        }
    }

    /// New zones must all be searched, so they wait until the ranks have cost about that much.
    fn refine_zones(&mut self, grid: &Grid<'_>, last: Rect) {
        self.ranks += 1;
        let cut = self.zones.cut();
        if self.ranks >= LEAST_RECUT_RANKS.max(cut.count() / 2)
            && self.zones.refine(self.method.finer(grid, cut, last), RECUT_RATIO, last.area())
        {
            self.ranks = 0;
            if let Method::Branch { budget, .. } = &self.method {
                budget.renew(FIRST_GRANT * cut_zone_grant(last.area()));
            }
        }
    }
}

impl Method {
    /// What searching every zone once costs in sweeps, apart from growing anchors.
    fn sweeps_a_pass(&self) -> f64 {
        if matches!(self, Self::Branch { .. }) { ANCHOR_PASS_SWEEPS } else { 1.0 }
    }

    /// What growing anchors has cost so far, in sweeps.
    fn sweeps_grown(&self) -> f64 {
        if let Self::Branch { budget, .. } = self { budget.share_spent() } else { 0.0 }
    }

    /// The zones that suit answers no larger than `last`, in place of `cut`.
    fn finer(&self, grid: &Grid<'_>, cut: Cut, last: Rect) -> Cut {
        let sides = if matches!(self, Self::Branch { .. }) { ZONE_SIDES } else { ZONE_SIDES / 4 };
        let bytes = 8 * (sides * last.area().isqrt() as usize / 64).max(LEAST_ZONE_WORDS);
        match self {
            Self::Branch { pyramid, .. } => Cut::of_at_least(grid, pyramid.block_rows, bytes),
            // The tops of the columns fix the rows.
            Self::Sweep { .. } => {
                let most_across = (MOST_ZONES / grid.rows().div_ceil(cut.rows)).max(1);
                Cut::new(grid, cut.rows, grid.row_bytes().div_ceil(most_across).max(bytes))
            }
        }
    }
}

fn cut_zone_grant(most_area: u64) -> f64 {
    if most_area < SMALL_AREA { SMALL_ZONE_GRANT } else { CUT_ZONE_GRANT }
}

/// The method of sweeping `view`, and its zones.
fn sweeping(view: &Oriented<'_>) -> (Method, Cut) {
    let affordable = MOST_TOPS_BYTES / (size_of::<i32>() * view.grid.cols());
    let count = affordable.clamp(1, MOST_ZONES);
    let zone_rows = view.grid.rows().div_ceil(count).max(LEAST_SWEPT_ROWS).min(view.stripe_rows);
    let tops = ColumnTops::new(view, zone_rows);
    let chain_work = match view.grid.rows() {
        1 => 0,
        _ => Budget::against_sweep(&view.grid).chain_work(&view.grid),
    };
    (Method::Sweep { tops, chain_work }, Cut::new(&view.grid, zone_rows, view.grid.row_bytes()))
}

/// Columns from the start of a byte that hold every run of `rows` which has a cell in `bytes`.
fn whole_runs(grid: &Grid<'_>, rows: &Range<usize>, bytes: Range<usize>) -> Range<usize> {
    let mut buffer = Vec::new();
    let mut is_crossed = |margin: Range<usize>| {
        grid.slab(rows.clone(), margin, &mut buffer)
            .iter()
            .any(|row| row.iter().all(|&byte| byte == 0xff))
    };
    let margins =
        || std::iter::successors(Some(1_usize), |margin| Some(margin + margin.div_ceil(2)));
    let start = margins()
        .map(|margin| bytes.start.saturating_sub(margin))
        .find(|&start| start == 0 || !is_crossed(start..bytes.start));
    let end = margins()
        .map(|margin| grid.row_bytes().min(bytes.end + margin))
        .find(|&end| end == grid.row_bytes() || !is_crossed(bytes.end..end));
    let (start, end) = start.zip(end).expect("the margins grow to the grid's edges");
    8 * start..grid.cols().min(8 * end)
}

struct RectSearch<'a> {
    view: &'a Oriented<'a>,
    method: &'a Method,
    cut: Cut,
    gave_up: AtomicBool,
    zones_searched: AtomicUsize,
}

impl ZoneSearch for RectSearch<'_> {
    fn search(&self, zone: usize, wanted: RangeInclusive<u64>) -> Known {
        let (rows, bytes) = self.cut.tile(zone);
        self.zones_searched.fetch_add(1, Relaxed);
        match self.method {
            Method::Branch { pyramid, budget, spare } => {
                let grid = &self.view.grid;
                let share =
                    (rows.len() * bytes.len()) as f64 / (grid.rows() * grid.row_bytes()) as f64;
                budget.grant(
                    share
                        * if self.cut.is_striped() {
                            ZONE_GRANT
                        } else {
                            cut_zone_grant(*wanted.end())
                        },
                );
                let branching = Branching::new(self.view, pyramid, budget, *wanted.start());
                branching.search_from(rows, bytes.start / 8..bytes.end.div_ceil(8), spare);
                self.gave_up.fetch_or(branching.gave_up(), Relaxed);
                Known::from_search(branching.best().map(Rect::cells), &wanted)
            }
            Method::Sweep { tops, chain_work } => {
                // Those that go on below count too, as far as the zone's end. An answer taken
                // further down could leave just that much of them.
                let above = tops.above(rows.start / self.cut.rows);
                let cols = whole_runs(&self.view.grid, &rows, bytes);
                let chain_work = if *wanted.end() >= LEAST_CHAINED_AREA { *chain_work } else { 0 };
                let best = self.view.sweep_to_end(rows, cols, above, chain_work);
                best.map_or(Known::AtMost(0), |best| Known::Best(best.cells()))
            }
        }
    }

    fn halted(&self) -> bool {
        self.gave_up.load(Relaxed) || self.view.grid.stopped()
    }
}
