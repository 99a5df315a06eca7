//! What a worker does: open files, run the jobs on them, and turn every failure into a row.

use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use gridmill_io::bytes::{Input, Io};
use gridmill_io::find::{Accepted, Entry};
use gridmill_io::no_item;
use gridmill_io::support::control::{Control, FileProgress};
use gridmill_io::table::Rows;

use super::journal::Saved;
use crate::job::{self, JobPlan, RowRounds};
use crate::{Error, ErrorKind, Result};

/// Bytes of rows after which a task hands back what it has, so that memory stays bounded.
const HAND_BACK_BYTES: usize = 1 << 20;
/// What a block and a notice count for besides their text.
const OVERHEAD_BYTES: usize = 100;

/// What all the tasks of a run share.
pub(super) struct Context<'a> {
    pub(super) entries: &'a [Entry],
    pub(super) tables: &'a [TableWork<'a>],
    pub(super) accepted: Accepted,
    pub(super) io: Io,
    pub(super) control: &'a Control,
}

/// What the workers know of one table.
pub(super) struct TableWork<'a> {
    pub(super) job: &'a JobPlan,
    pub(super) empty: Rows,
    pub(super) saved: Saved,
}

/// Some rows of one file for one table.
pub(super) struct Block {
    pub(super) entry: usize,
    pub(super) table: usize,
    pub(super) rows: Rows,
    /// True for a file's last block. A file that gave no items counts as skipped.
    pub(super) last: bool,
}

/// One table's progress through one file.
struct TableShare {
    entry: usize,
    table: usize,
    empty: Rows,
    items: u64,
    /// Another job reports this file's errors and warnings, so this one drops them.
    drops_notices: bool,
}

impl TableShare {
    fn block(&self, mut rows: Rows) -> Block {
        if self.drops_notices {
            rows.tally.notices.clear();
        }
        Block { entry: self.entry, table: self.table, rows, last: false }
    }

    /// Ends the file, with an error row for the item that would have come next if it `failed`.
    fn end(mut self, failed: Option<&Error>, blocks: &mut Vec<Block>) {
        if let Some(error) = failed {
            self.empty.tally.items = 1;
            self.empty.fail(self.items, error);
            if self.drops_notices {
                self.empty.tally.notices.clear();
            }
        } else if let Some(block) = blocks.last_mut()
            && (block.entry, block.table) == (self.entry, self.table)
        {
            block.last = true;
            return;
        }
        blocks.push(Block { entry: self.entry, table: self.table, rows: self.empty, last: true });
    }
}

/// Where the rows of the file at hand come from.
enum RowSource {
    Journal(TableShare, Box<dyn Iterator<Item = Result<Rows>> + Send>),
    Solving(Vec<TableShare>, Input, RowRounds),
}

/// A run of consecutive files, which can be paused between any two rounds.
pub(super) struct Task {
    waiting: Range<usize>,
    open: VecDeque<RowSource>,
    archive: Option<Arc<Input>>,
}

impl Task {
    pub(super) fn new(entries: Range<usize>) -> Self {
        Self { waiting: entries, open: VecDeque::new(), archive: None }
    }

    pub(super) fn is_done(&self) -> bool {
        self.open.is_empty() && self.waiting.is_empty()
    }

    pub(super) fn advance(&mut self, context: &Context<'_>) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        let mut bytes = 0;
        while !self.is_done() && bytes < HAND_BACK_BYTES && !context.control.cancelled() {
            let before = blocks.len();
            match self.open.pop_front() {
                Some(source) => {
                    if let Some(rest) = source.round(&mut blocks)? {
                        self.open.push_front(rest);
                    }
                }
                None => self.open_next(context, &mut blocks),
            }
            let weight = |block: &Block| {
                block.rows.bytes.len() + OVERHEAD_BYTES * (1 + block.rows.tally.notices.len())
            };
            bytes += blocks[before..].iter().map(weight).sum::<usize>();
        }
        Ok(blocks)
    }

    fn open_next(&mut self, context: &Context<'_>, blocks: &mut Vec<Block>) {
        let index = self.waiting.next().expect("a file is waiting");
        let entry = &context.entries[index];
        let mut unsaved = Vec::new();
        for (table, work) in context.tables.iter().enumerate() {
            let share = TableShare {
                entry: index,
                table,
                empty: work.empty.for_path(entry.label()),
                items: 0,
                drops_notices: false,
            };
            if work.saved.has(index) {
                let saved = work.saved.blocks(index, share.empty.fresh());
                self.open.push_back(RowSource::Journal(share, Box::new(saved)));
            } else {
                unsaved.push(share);
            }
        }
        let is_long = context.tables.iter().any(|table| table.job.has_long_items);
        let progress = if is_long { FileProgress::of_work } else { FileProgress::new };
        let progress = progress(context.control, entry.size());
        if unsaved.is_empty() {
            return;
        }
        self.archive = entry.hold_archive(context.control);
        let started = guarded(|| {
            let file = entry.open(context.accepted, context.io, progress)?;
            let job_of = |share: &TableShare| context.tables[share.table].job;
            let skips = |share: &mut TableShare| {
                !file.as_ref().is_some_and(|file| job_of(share).takes(file))
            };
            unsaved.extract_if(.., skips).for_each(|share| share.end(None, blocks));
            let Some(file) = file.filter(|_| !unsaved.is_empty()) else { return Ok(None) };
            let jobs = unsaved.iter().map(|share| (job_of(share), share.empty.fresh())).collect();
            Ok(Some((file.input().clone(), job::rounds(file, jobs)?)))
        });
        unsaved.iter_mut().skip(1).for_each(|share| share.drops_notices = true);
        match started {
            Ok(Some((input, rounds))) => {
                self.open.push_back(RowSource::Solving(unsaved, input, rounds))
            }
            Ok(None) => {}
            Err(error) => unsaved.into_iter().for_each(|share| share.end(Some(&error), blocks)),
        }
    }
}

impl RowSource {
    /// Adds one round's rows to `blocks`, and gives the source back if it has more.
    fn round(mut self, blocks: &mut Vec<Block>) -> Result<Option<Self>> {
        let failed = match &mut self {
            Self::Journal(share, saved) => match saved.next().transpose()? {
                Some(rows) => {
                    blocks.push(share.block(rows));
                    return Ok(Some(self));
                }
                None => None,
            },
            Self::Solving(shares, input, rounds) => {
                let round = guarded(|| Ok(rounds.next()));
                match input.verify().and(round) {
                    Ok(Some(round)) => {
                        for (share, rows) in round {
                            shares[share].items += rows.tally.items;
                            blocks.push(shares[share].block(rows));
                        }
                        return Ok(Some(self));
                    }
                    Ok(None) => (shares[0].items == 0).then(no_item),
                    Err(error) => Some(error),
                }
            }
        };
        match self {
            Self::Journal(share, _) => share.end(None, blocks),
            Self::Solving(shares, ..) => {
                shares.into_iter().for_each(|share| share.end(failed.as_ref(), blocks));
            }
        }
        Ok(None)
    }
}

/// A fault in one decoder must cost one file, not the batch.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let text = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("panic");
        Err(Error::new(ErrorKind::Internal, format_args!("internal error: {text}")))
    })
}
