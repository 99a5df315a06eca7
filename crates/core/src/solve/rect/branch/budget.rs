//! When to give up on branching and sweep instead. It affects the time, and never the answer.
//!
//! Work is counted, not timed, in units of roughly a nanosecond of one core.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::grid::{Grid, SetRuns};
use crate::solve::rect::chains;

/// What the sweep takes for 512 cells: in a row equal to the one above, in any other row, and in
/// addition if they themselves differ from those above. Measured with AVX-512, its best case.
const SWEEP_EQUAL_WORK: usize = 10;
const SWEEP_LOAD_WORK: usize = 100;
const SWEEP_CHANGE_WORK: usize = 180;
/// What chains of runs take to read 512 cells.
const CHAIN_READ_WORK: usize = 15;
/// Pairs of rows compared, to tell how much of a grid repeats.
const SAMPLES: usize = 16;
/// If runs begin, end, split or join in more of the pairs, chains are not counted on.
const MOST_UNEVEN_SAMPLES: usize = 4;

/// The share of the fallback's work that the pass may lose in finding out that branching does not pay.
const PASS_STAKE: f64 = 0.04;
/// On the tall anchors nothing tells how far is left. They may lose this share of a sweep, up to
/// that share of the fallback.
const TALL_STAKE: f64 = 0.1;
const MOST_TALL_STAKE: f64 = 0.35;
/// Added to each, since climbing to a first good rectangle takes about this on any grid.
const START_WORK: f64 = 40_000.0;
/// The share that branching may take in all, and that the rest of a pass may be expected to take.
const MOST: f64 = 0.8;
/// The share that chains of runs may take once branching has given up.
const CHAIN_SHARE: f64 = 0.4;
/// In a smaller grid, starting the chains of each stripe costs what they would save.
const LEAST_CHAINED_CELLS: usize = if cfg!(test) { 1 } else { 1 << 22 };

fn is_chained(grid: &Grid<'_>) -> bool {
    grid.rows() * grid.cols() >= LEAST_CHAINED_CELLS
}

pub(in crate::solve::rect) struct Budget {
    /// What a sweep of the whole grid would take.
    sweep: f64,
    /// What giving up would take: less than the sweep, where chains of runs are likely to pay.
    fallback: f64,
    spent: AtomicU64,
    limit: AtomicU64,
}

impl Budget {
    /// `grid` must have two rows.
    pub(in crate::solve::rect) fn against_sweep(grid: &Grid<'_>) -> Self {
        let mut buffer = Vec::new();
        let (mut work, mut set, mut chain_works) = (0, SetRuns::default(), Vec::new());
        for sample in 0..SAMPLES {
            // The golden ratio spreads the samples without falling into step with any period.
            let top =
                ((sample as f64 * 0.618_034 + 0.3).fract() * (grid.rows() - 1) as f64) as usize;
            let slab = grid.slab(top..top + 2, 0..grid.row_bytes(), &mut buffer);
            let pairs = slab.row(0).chunks(64).zip(slab.row(1).chunks(64));
            let changed = pairs.clone().filter(|(upper, lower)| upper != lower).count();
            let each = if changed == 0 { SWEEP_EQUAL_WORK } else { SWEEP_LOAD_WORK };
            work += pairs.len() * each + changed * SWEEP_CHANGE_WORK;
            if is_chained(grid) && sample - chain_works.len() <= MOST_UNEVEN_SAMPLES {
                set.clear();
                slab.iter().for_each(|row| set.push_packed(row, grid.cols()));
                let read = (pairs.len() * CHAIN_READ_WORK) as u64;
                chain_works.extend(chains::work_of_row(set.row(0), set.row(1)).map(|it| it + read));
            }
        }
        let sweep = work as f64 / SAMPLES as f64 * grid.rows() as f64;
        if SAMPLES - chain_works.len() > MOST_UNEVEN_SAMPLES {
            return Self::new(sweep, sweep);
        }
        let chains = chain_works.iter().sum::<u64>() as f64 / chain_works.len() as f64;
        Self::new(sweep, sweep.min(chains * grid.rows() as f64))
    }

    pub(in crate::solve::rect) fn new(sweep: f64, fallback: f64) -> Self {
        let limit = AtomicU64::new((PASS_STAKE * fallback + START_WORK) as u64);
        Self { sweep, fallback, spent: AtomicU64::new(0), limit }
    }

    /// What chains of runs may take for each row of `grid`, in place of the sweep.
    pub(in crate::solve::rect) fn chain_work(&self, grid: &Grid<'_>) -> u64 {
        if !is_chained(grid) {
            return 0;
        }
        (CHAIN_SHARE * self.sweep / grid.rows() as f64) as u64
    }

    pub(super) fn spend(&self, work: u64) {
        self.spent.fetch_add(work, Relaxed);
    }

    /// What has been spent, as a share of a sweep.
    pub(in crate::solve::rect) fn share_spent(&self) -> f64 {
        self.spent.load(Relaxed) as f64 / self.sweep
    }

    pub(super) fn is_spent(&self) -> bool {
        self.spent.load(Relaxed) > self.limit.load(Relaxed)
    }

    /// Notes that this share of the pass is done. What is spent is lost either way, so the pass
    /// goes on as long as the rest of it, at the rate so far, is cheaper than giving up.
    pub(super) fn passed(&self, share: f64) {
        let allowed = (MOST * share / (1.0 - share)).min(MOST);
        self.limit.fetch_max((allowed * self.fallback + START_WORK) as u64, Relaxed);
    }

    /// Allows what the tall anchors may take, whatever the pass has spent or saved.
    pub(super) fn renew_for_tall_anchors(&self) {
        self.renew(TALL_STAKE.min(MOST_TALL_STAKE * self.fallback / self.sweep));
    }

    /// Allows this share of a sweep, whatever has been spent or saved so far.
    pub(in crate::solve::rect) fn renew(&self, share: f64) {
        let stake = (share * self.sweep + START_WORK) as u64;
        self.limit.store(self.spent.load(Relaxed) + stake, Relaxed);
    }

    /// Allows what sweeping this share of the grid would take, on top of what is left.
    pub(in crate::solve::rect) fn grant(&self, share: f64) {
        self.limit.fetch_add((share * self.sweep) as u64, Relaxed);
    }
}
