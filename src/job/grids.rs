//! What the jobs on grids share: rounds of items, each decoded once and solved in parallel.

use std::collections::VecDeque;
use std::sync::Arc;

use gridmill_core::grid::Grid;
use gridmill_io::bytes::Input;
use gridmill_io::grids::{GridItem, GridItems, PendingGrid};
use gridmill_io::table::Rows;
use gridmill_io::{GridFile, GridOptions};
use rayon::prelude::*;

use super::RowRounds;
use super::question::Findings;
use crate::{Error, Result};

/// A round ends at either of these, for each thread.
const ROUND_ITEMS: usize = 2048;
const ROUND_CELLS: u64 = 256 << 20;
/// The bytes of an item's rows that are made before its turn to be written, and the items a thread
/// of a round in which each may make that many: 1 MiB in all.
const FIRST_BLOCK_BYTES: usize = 32 << 10;
const ROUND_LONG_ITEMS: usize = 32;
/// The bytes of each further block of one item.
const BLOCK_BYTES: usize = 1 << 20;

/// A grid this small is solved at once, and letting it be stopped would cost a share of that.
const UNSTOPPED_CELLS: usize = 128 * 128;

/// A question about each grid.
pub(crate) trait GridJob: Send + Sync {
    /// Whether `answer` reads a grid that is stored by columns in that order. If not, such a grid
    /// is transposed first.
    fn reads_columns(&self, _grid: &Grid<'_>) -> bool {
        true
    }

    /// Writes a grid's rows, if they are few. Else it returns what makes them.
    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>>;

    /// What its rows place on a grid, for a picture.
    fn findings(
        &self,
        _stored: &GridItem,
        _name: ItemName<'_>,
        _warn: &mut dyn FnMut(&str),
    ) -> Result<Findings> {
        Err(Error::usage("the answers of this job cannot be drawn"))
    }

    /// What a picture calls one of its findings.
    fn finding_noun(&self) -> &'static str {
        "answer"
    }

    /// A job whose findings are so many of this one's, taken at random, if there is such a job.
    fn sampled(&self, _count: u64) -> Option<Box<dyn GridJob>> {
        None
    }
}

/// The `path` and `item` of a grid's rows.
#[derive(Clone, Copy)]
pub(crate) struct ItemName<'a> {
    pub(crate) label: &'a str,
    pub(crate) item: u64,
}

/// Writes some more of an item's rows each time that it is called, a few MiB at most.
pub(crate) type MoreRows = Box<dyn FnMut(&mut Rows) -> Result<Step> + Send>;

pub(crate) enum Step {
    /// With the share of the item that is done, for the progress bar.
    More(f64),
    Done,
}

pub(super) fn rounds(
    file: GridFile,
    options: &GridOptions,
    jobs: Vec<(Arc<dyn GridJob>, Rows)>,
    has_long_items: bool,
) -> Result<RowRounds> {
    Ok(Box::new(GridRounds {
        pending: file.grids(options)?,
        next_item: 0,
        items_a_thread: if has_long_items { ROUND_LONG_ITEMS } else { ROUND_ITEMS },
        round: Round { input: file.input, jobs, first_item: 0, items: 0, progress_before: 0 },
        made: VecDeque::new(),
    }))
}

struct GridRounds {
    pending: GridItems,
    next_item: u64,
    items_a_thread: usize,
    round: Round,
    /// What the round has made and not yet handed on, in order.
    made: VecDeque<Made>,
}

struct Round {
    input: Input,
    jobs: Vec<(Arc<dyn GridJob>, Rows)>,
    first_item: u64,
    items: usize,
    progress_before: u64,
}

enum Made {
    /// A block for each job.
    Blocks(Vec<Rows>),
    Unfinished(Unfinished),
}

/// An item whose further rows for one job wait for their turn.
struct Unfinished {
    job: usize,
    item: u64,
    more: MoreRows,
}

impl Iterator for GridRounds {
    type Item = Vec<(usize, Rows)>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.made.is_empty() {
            self.solve_round();
        }
        if let Made::Unfinished(unfinished) = self.made.front_mut()? {
            let job = unfinished.job;
            let mut rows = self.round.jobs[job].1.fresh();
            if !self.round.go_on(unfinished, BLOCK_BYTES, &mut rows) {
                self.made.pop_front();
            }
            return Some(vec![(job, rows)]);
        }
        let mut blocks = Vec::new();
        while let Some(Made::Blocks(rows)) =
            self.made.pop_front_if(|made| matches!(made, Made::Blocks(_)))
        {
            blocks.extend(rows.into_iter().enumerate());
        }
        Some(blocks)
    }
}

impl GridRounds {
    fn solve_round(&mut self) {
        let (threads, progress) = (rayon::current_num_threads(), self.round.input.progress());
        progress.worked(0, if self.next_item > 0 { 1.0 } else { 0.0 });
        self.round.progress_before = progress.shown();
        self.round.first_item = self.next_item;
        let mut items = Vec::new();
        let mut cells = 0u64;
        while items.len() < self.items_a_thread * threads && cells < ROUND_CELLS * threads as u64 {
            let Some(grid) = self.pending.next() else { break };
            cells = cells.saturating_add(grid.cells);
            items.push((self.next_item, grid));
            self.next_item += 1;
        }
        self.round.items = items.len();
        let solve = |made, (item, grid)| self.round.solve(made, item, grid);
        self.made = if items.len() <= 1 {
            items.into_iter().fold(Vec::new(), solve).into()
        } else {
            items.into_par_iter().fold(Vec::new, solve).flatten_iter().collect()
        };
    }
}

impl Round {
    /// Adds what one item gives to what the items just before it gave.
    fn solve(&self, mut made: Vec<Made>, item: u64, grid: PendingGrid) -> Vec<Made> {
        let mut blocks = match made.pop_if(|last| matches!(last, Made::Blocks(_))) {
            Some(Made::Blocks(blocks)) => blocks,
            _ => self.jobs.iter().map(|(_, empty)| empty.fresh()).collect(),
        };
        let stored = self.load(grid);
        let mut waiting = Vec::new();
        for (job, out) in blocks.iter_mut().enumerate() {
            let answered = stored.as_ref().map_err(Clone::clone).and_then(|stored| {
                stored.warnings.iter().for_each(|warning| out.warn(warning));
                self.jobs[job].0.answer(stored, item, out)
            });
            match answered {
                Ok(Some(more)) => {
                    let mut unfinished = Unfinished { job, item, more };
                    if self.go_on(&mut unfinished, FIRST_BLOCK_BYTES, out) {
                        waiting.push(Made::Unfinished(unfinished));
                    }
                }
                other => conclude(item, other.map(drop), out),
            }
        }
        made.push(Made::Blocks(blocks));
        made.append(&mut waiting);
        made
    }

    fn load(&self, grid: PendingGrid) -> Result<GridItem> {
        let mut stored = (grid.load)()?;
        if !self.jobs.iter().all(|(job, _)| job.reads_columns(&stored.grid)) {
            stored = stored.by_rows(&self.input)?;
        }
        if stored.grid.rows() * stored.grid.cols() > UNSTOPPED_CELLS {
            stored.grid = self.input.stoppable(stored.grid);
        }
        Ok(stored)
    }

    /// Adds about so many bytes of an item's rows, and tells whether it has more.
    fn go_on(&self, unfinished: &mut Unfinished, bytes: usize, out: &mut Rows) -> bool {
        let enough = out.bytes.len() + bytes;
        while out.bytes.len() < enough {
            match self.input.check().and_then(|()| (unfinished.more)(out)) {
                Ok(Step::More(share)) => {
                    let done = (unfinished.item - self.first_item) as f64 + share;
                    self.input.progress().worked(self.progress_before, done / self.items as f64);
                }
                ended => {
                    conclude(unfinished.item, ended.map(drop), out);
                    return false;
                }
            }
        }
        true
    }
}

fn conclude(item: u64, ended: Result<()>, out: &mut Rows) {
    out.tally.items += 1;
    if let Err(error) = ended {
        out.fail(item, &error);
    }
}
