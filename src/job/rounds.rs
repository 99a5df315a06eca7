//! Rounds of a file's items, each decoded once and solved in parallel.

use std::collections::VecDeque;

use gridmill_io::bytes::Input;
use gridmill_io::table::Rows;
use rayon::prelude::*;

use crate::Result;

/// A round ends once it has so many items, or so many cells, for each thread.
const ROUND_ITEMS: usize = 2048;
const ROUND_CELLS: u64 = 256 << 20;
/// The bytes of an item's rows that are made before its turn to be written, and the items a thread
/// of a round in which each may make that many: 1 MiB in all.
const FIRST_BLOCK_BYTES: usize = 32 << 10;
const ROUND_LONG_ITEMS: usize = 32;
/// The bytes of each further block of one item.
const BLOCK_BYTES: usize = 1 << 20;

/// A file's rows, in blocks that are in order, each with the index of its job. A round is a bounded
/// amount of work, done in parallel inside `next`. The runner checks the file after each, so a
/// round may stop short.
pub(crate) type RowRounds = Box<dyn Iterator<Item = Vec<(usize, Rows)>> + Send>;

/// Writes some more of an item's rows each time that it is called, a few MiB at most.
pub type MoreRows = Box<dyn FnMut(&mut Rows) -> Result<Step> + Send>;

pub enum Step {
    /// With the share of the item that is done, for the progress bar.
    More(f64),
    Done,
}

/// The jobs on one kind of item, numbered as their empty blocks are.
pub(super) trait Solvers: Send + Sync + 'static {
    /// An item that has been found, but not yet decoded.
    type Pending: Send;
    type Item;

    /// Its size, for scheduling.
    fn cells(pending: &Self::Pending) -> u64;

    fn load(&self, pending: Self::Pending, input: &Input) -> Result<Self::Item>;

    /// Writes an item's warnings, and its rows if they are few. Else it returns what makes them.
    fn answer(
        &self,
        job: usize,
        stored: &Self::Item,
        item: u64,
        out: &mut Rows,
    ) -> Result<Option<MoreRows>>;
}

pub(super) fn of<S: Solvers>(
    pending: Box<dyn Iterator<Item = S::Pending> + Send>,
    input: Input,
    solvers: S,
    empty_blocks: Vec<Rows>,
    has_long_items: bool,
) -> RowRounds {
    Box::new(Rounds {
        pending,
        next_item: 0,
        items_a_thread: if has_long_items { ROUND_LONG_ITEMS } else { ROUND_ITEMS },
        round: Round { input, solvers, empty_blocks, first_item: 0, items: 0, progress_before: 0 },
        made: VecDeque::new(),
    })
}

struct Rounds<S: Solvers> {
    pending: Box<dyn Iterator<Item = S::Pending> + Send>,
    next_item: u64,
    items_a_thread: usize,
    round: Round<S>,
    /// What the round has made and not yet handed on, in order.
    made: VecDeque<Made>,
}

struct Round<S> {
    input: Input,
    solvers: S,
    empty_blocks: Vec<Rows>,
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

impl<S: Solvers> Iterator for Rounds<S> {
    type Item = Vec<(usize, Rows)>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.made.is_empty() {
            self.solve_round();
        }
        if let Made::Unfinished(unfinished) = self.made.front_mut()? {
            let job = unfinished.job;
            let mut rows = self.round.empty_blocks[job].fresh();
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

impl<S: Solvers> Rounds<S> {
    fn solve_round(&mut self) {
        let (threads, progress) = (rayon::current_num_threads(), self.round.input.progress());
        progress.worked(0, if self.next_item > 0 { 1.0 } else { 0.0 });
        self.round.progress_before = progress.shown();
        self.round.first_item = self.next_item;
        let mut items = Vec::new();
        let mut cells = 0u64;
        while items.len() < self.items_a_thread * threads && cells < ROUND_CELLS * threads as u64 {
            let Some(pending) = self.pending.next() else { break };
            cells = cells.saturating_add(S::cells(&pending));
            items.push((self.next_item, pending));
            self.next_item += 1;
        }
        self.round.items = items.len();
        let solve = |made, (item, pending)| self.round.solve(made, item, pending);
        self.made = if items.len() <= 1 {
            items.into_iter().fold(Vec::new(), solve).into()
        } else {
            items.into_par_iter().fold(Vec::new, solve).flatten_iter().collect()
        };
    }
}

impl<S: Solvers> Round<S> {
    /// Adds what one item gives to what the items just before it gave.
    fn solve(&self, mut made: Vec<Made>, item: u64, pending: S::Pending) -> Vec<Made> {
        let mut blocks = match made.pop_if(|last| matches!(last, Made::Blocks(_))) {
            Some(Made::Blocks(blocks)) => blocks,
            _ => self.empty_blocks.iter().map(Rows::fresh).collect(),
        };
        let stored = self.solvers.load(pending, &self.input);
        let mut waiting = Vec::new();
        for (job, out) in blocks.iter_mut().enumerate() {
            let answered = stored
                .as_ref()
                .map_err(Clone::clone)
                .and_then(|stored| self.solvers.answer(job, stored, item, out));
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
