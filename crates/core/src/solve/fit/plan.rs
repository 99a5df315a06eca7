//! The positions that are worth trying, cut into tiers that are scanned independently.

use std::ops::Range;
use std::sync::Arc;

use super::Query;
use crate::grid::{Area, Grid};
use crate::solve::regions::{Part, Tier};
use crate::support::parallel::in_order;
use crate::support::random::Random;
use crate::support::simd::{self, Level};

/// How much work and memory each step may take. Tests shrink it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    pub(super) level: Level,
    /// Positions of one tier, unless the window is so high that it needs more.
    pub(super) tier_cells: usize,
    /// Less work than this many positions is not worth another thread.
    pub(super) least_shared: usize,
    /// The widest span, unless the window is wider.
    pub(super) span_cols: usize,
    /// Words of rows that one scan may hold. Past that it keeps sums, which need no rows.
    pub(super) held_words: usize,
    /// The most cells of a window whose sums are kept in 32 bits.
    pub(super) short_sums: u64,
    /// A block ends with the row that gives it this many places.
    pub(super) block_places: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            level: simd::level(),
            tier_cells: 16 << 20,
            least_shared: 1 << 20,
            span_cols: 4 << 20,
            held_words: 4 << 20,
            short_sums: i32::MAX as u64,
            block_places: 1 << 16,
        }
    }
}

/// One way round of the window.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    pub(super) height: usize,
    pub(super) width: usize,
    /// How many of its cells must be set.
    pub(super) needed: u64,
}

impl Footprint {
    pub(super) fn cells(self) -> u64 {
        self.height as u64 * self.width as u64
    }

    pub(super) fn is_solid(self) -> bool {
        self.needed == self.cells()
    }
}

enum Scope {
    /// Every top and left of an area.
    Dense(Area),
    Sparse(Vec<Tier>),
}

pub(super) struct Plan<'a> {
    pub(super) grid: Grid<'a>,
    /// At most two, in the order of places. Each fits inside the grid.
    pub(super) footprints: Vec<Footprint>,
    pub(super) stride: (usize, usize),
    pub(super) budget: Budget,
    scope: Scope,
    /// The window as it was asked for.
    pub(super) size: (usize, usize),
    /// No cell outside it is set.
    pub(super) bounds: Area,
    /// Tells the parts of a grid apart, so that one seed gives each a sample of its own.
    pub(super) stream: u64,
    /// A part that is too small for any place. To spare reading it, `grid` is then the whole one.
    unread: Option<Part<'a>>,
}

impl<'a> Plan<'a> {
    pub(super) fn of_grid(grid: &Grid<'a>, query: Query, budget: Budget) -> Self {
        let footprints = query
            .sizes()
            .filter(|&(height, width)| height <= grid.rows() && width <= grid.cols())
            .map(|(height, width)| Footprint {
                height,
                width,
                needed: query.share.of(height as u64 * width as u64),
            })
            .collect();
        // A longer stride leaves the same places, and could overflow.
        let stride = (query.stride.0.min(grid.rows() + 1), query.stride.1.min(grid.cols() + 1));
        let bounds = Area { rows: 0..grid.rows(), cols: 0..grid.cols() };
        let (scope, size) = (Scope::Dense(bounds.clone()), query.size);
        Self {
            grid: grid.clone(),
            footprints,
            stride,
            budget,
            scope,
            size,
            bounds,
            stream: 0,
            unread: None,
        }
    }

    pub(super) fn of_part(part: &Part<'a>, query: Query, budget: Budget) -> Self {
        let mut plan = Self::of_grid(part.whole(), query, budget);
        let extent = part.extent();
        plan.bounds = extent.bounds();
        plan.stream =
            Random::stream(extent.label.unwrap_or(0) as u64, extent.region.unwrap_or(0)).next();
        plan.footprints.retain(|footprint| {
            let height = footprint.height.min(extent.height) as u64;
            let width = footprint.width.min(extent.width) as u64;
            footprint.needed <= extent.cells.min(height * width)
        });
        if plan.footprints.is_empty() {
            return Self { unread: Some(part.clone()), ..plan };
        }
        plan.grid = part.in_place();
        if plan.footprints.iter().all(|footprint| footprint.needed > 0) {
            // A place holds a cell of the part, which is its first cell if it is wholly set.
            let loose = || plan.footprints.iter().filter(|footprint| !footprint.is_solid());
            let down = loose().map(|footprint| footprint.height - 1).max().unwrap_or(0);
            let across = loose().map(|footprint| footprint.width - 1).max().unwrap_or(0);
            plan.scope = if part.is_sparse() {
                Scope::Sparse(part.cover(plan.least_tier_rows().max(64), down, across))
            } else {
                let Area { rows, cols } = extent.bounds();
                Scope::Dense(Area {
                    rows: rows.start.saturating_sub(down)..rows.end,
                    cols: cols.start.saturating_sub(across)..cols.end,
                })
            };
        }
        plan
    }

    /// The plan for a cover, which needs the cells even of a part that has no place.
    pub(super) fn for_cover(self: &Arc<Self>) -> Arc<Self> {
        let Some(part) = &self.unread else { return Arc::clone(self) };
        let (grid, bounds) = (part.in_place(), self.bounds.clone());
        let scope = Scope::Dense(bounds.clone());
        Arc::new(Self { grid, bounds, scope, footprints: Vec::new(), unread: None, ..**self })
    }

    /// A tier reads the window's height in rows before its first place.
    fn least_tier_rows(&self) -> usize {
        4 * self.footprints.iter().map(|footprint| footprint.height).max().unwrap_or(1)
    }

    /// Tiers whose places follow one another in row-major order.
    pub(super) fn tiers_in_order(&self) -> Vec<Tier> {
        self.tiers(true)
    }

    pub(super) fn tiers_in_any_order(&self) -> Vec<Tier> {
        self.tiers(false)
    }

    fn tiers(&self, keep_order: bool) -> Vec<Tier> {
        let Some(widest) = self.footprints.iter().map(|footprint| footprint.width).max() else {
            return Vec::new();
        };
        let area = match &self.scope {
            Scope::Dense(area) => area,
            Scope::Sparse(tiers) => return tiers.clone(),
        };
        let width = self.budget.span_cols.max(widest).min(area.cols.len());
        let height = if keep_order && width < area.cols.len() {
            1
        } else {
            self.least_tier_rows().max(self.budget.tier_cells / width.max(64))
        };
        let tiers_of = |rows: Range<usize>| {
            let tier = move |span| Tier { rows: rows.clone(), spans: vec![span] };
            cut(area.cols.clone(), width).map(tier)
        };
        cut(area.rows.clone(), height).flat_map(tiers_of).collect()
    }

    /// Whether a tier is enough work to hand to another thread.
    pub(super) fn is_worth_sharing(&self, tier: &Tier) -> bool {
        let cols: usize = tier.spans.iter().map(|span| span.len().max(64)).sum();
        tier.rows.len().saturating_mul(cols) >= self.budget.least_shared
    }

    /// Runs `task` on each tier and its index, roughly in order, until the grid stops.
    pub(super) fn for_each(&self, tiers: &[Tier], task: impl Fn(usize, &Tier) + Sync) {
        let proceed = |index: usize| {
            task(index, &tiers[index]);
            !self.grid.stopped()
        };
        if tiers.iter().any(|tier| self.is_worth_sharing(tier)) {
            in_order(tiers.len(), || (), |(), index| proceed(index));
        } else {
            (0..tiers.len()).all(proceed);
        }
    }
}

fn cut(range: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(length).map(move |start| start..range.end.min(start + length))
}
