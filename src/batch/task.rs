//! What a worker does: open files, run the job on them, and turn every failure into a row.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::journal::Saved;
use crate::job::{Rounds, Solver, Takes};
use crate::read::bytes::{Input, Io};
use crate::read::find::entry::{Entry, Origin};
use crate::support::control::{Control, FileProgress};
use crate::write::table::Rows;
use crate::{Error, Result};

/// Bytes of rows after which a task hands back what it has, so that memory stays bounded.
const HAND_BACK_BYTES: usize = 1 << 20;

/// What all the tasks of a run share.
pub(super) struct Context<'a> {
    pub(super) entries: &'a [Entry],
    pub(super) solver: Arc<dyn Solver>,
    /// The kinds of file that some job of this command takes.
    pub(super) taken: Takes<'a>,
    pub(super) empty: Rows,
    pub(super) saved: Saved,
    pub(super) io: Io,
    pub(super) control: &'a Control,
}

/// Some rows of one file.
pub(super) struct Block {
    pub(super) entry: usize,
    pub(super) rows: Rows,
    /// Whether the file is done. It was skipped if it had no item by then.
    pub(super) last: bool,
}

enum Work {
    Solving(Input, Rounds),
    Saved(Box<dyn Iterator<Item = Result<Rows>> + Send>),
}

struct OpenFile {
    entry: usize,
    work: Work,
    empty: Rows,
    items: u64,
}

/// A run of consecutive files, which can be paused between any two rounds.
pub(super) struct Task {
    waiting: Range<usize>,
    open: Option<OpenFile>,
    archive: Option<Arc<Input>>,
}

impl Task {
    pub(super) fn new(entries: Range<usize>) -> Self {
        Self { waiting: entries, open: None, archive: None }
    }

    pub(super) fn is_done(&self) -> bool {
        self.open.is_none() && self.waiting.is_empty()
    }

    pub(super) fn advance(&mut self, context: &Context<'_>) -> Result<Vec<Block>> {
        let (mut blocks, mut bytes) = (Vec::new(), 0);
        while !self.is_done() && bytes < HAND_BACK_BYTES && !context.control.cancelled() {
            let before = blocks.len();
            match self.open.take() {
                Some(file) => self.open = file.round(&mut blocks)?,
                None => self.open_next(context, &mut blocks),
            }
            let weight = |block: &Block| {
                block.rows.bytes.len() + 100 * block.rows.tally.messages.len() + 100
            };
            bytes += blocks[before..].iter().map(weight).sum::<usize>();
        }
        Ok(blocks)
    }

    fn open_next(&mut self, context: &Context<'_>, blocks: &mut Vec<Block>) {
        let index = self.waiting.next().expect("a file is waiting");
        let entry = &context.entries[index];
        let mut empty = context.empty.for_path(entry.label());
        let work = if context.saved.has(index) {
            drop(FileProgress::new(context.control, entry.size()));
            Ok(Some(Work::Saved(Box::new(context.saved.blocks(index, empty.fresh())))))
        } else {
            if let Origin::Member(member) = &entry.origin {
                self.archive = member.hold(context.control);
            }
            guarded(|| start(context, entry, empty.fresh()))
        };
        match work {
            Ok(Some(work)) => {
                return self.open = Some(OpenFile { entry: index, work, empty, items: 0 });
            }
            Ok(None) => {}
            Err(error) => empty.fail(0, &error),
        }
        blocks.push(Block { entry: index, rows: empty, last: true });
    }
}

/// Opens a file for solving, unless it is to be skipped.
fn start(context: &Context<'_>, entry: &Entry, empty: Rows) -> Result<Option<Work>> {
    let input = entry.open(context.io, context.control, context.taken)?;
    let takes = context.solver.takes();
    let skip = if entry.named {
        context.taken.is_for_other_job(takes, &input)
    } else {
        takes.passes_over(&input)
    };
    let rounds = match (skip, input.len()) {
        (true, _) => Ok(None),
        (false, 0) => Err(Error::malformed("the file is empty")),
        _ => Arc::clone(&context.solver).solve(input.clone(), empty).map(Some),
    };
    if !matches!(rounds, Ok(Some(_))) {
        // If the file changed, that is the cause to report.
        input.verify()?;
    }
    Ok(rounds?.map(|rounds| Work::Solving(input, rounds)))
}

impl OpenFile {
    /// Adds one round's rows to `blocks`, and gives the file back if it has more.
    fn round(mut self, blocks: &mut Vec<Block>) -> Result<Option<Self>> {
        let round = match &mut self.work {
            Work::Saved(saved) => Ok(saved.next().transpose()?.map(|rows| vec![rows])),
            Work::Solving(input, rounds) => {
                let round = guarded(|| Ok(rounds.next()));
                match input.verify().and(round) {
                    Ok(None) if self.items == 0 => Err(Error::malformed("the file holds no item")),
                    other => other,
                }
            }
        };
        let entry = self.entry;
        match round {
            Ok(Some(round)) => {
                self.items += round.iter().map(|rows| rows.tally.items).sum::<u64>();
                blocks.extend(round.into_iter().map(|rows| Block { entry, rows, last: false }));
                return Ok(Some(self));
            }
            Ok(None) => match blocks.last_mut() {
                Some(block) if block.entry == entry => block.last = true,
                _ => blocks.push(Block { entry, rows: self.empty, last: true }),
            },
            Err(error) => {
                self.empty.fail(self.items, &error);
                blocks.push(Block { entry, rows: self.empty, last: true });
            }
        }
        Ok(None)
    }
}

/// A fault in one decoder must cost one file, not the batch.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Error::malformed(format!("internal error: {}", text.unwrap_or("panic"))))
    })
}
