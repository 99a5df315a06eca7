//! One run of a batch, from its listing to its finished table.

use std::sync::Arc;

use rayon::ThreadPool;

use super::journal::{Journal, Saved};
use super::task::{Block, Context};
use super::{Batch, Format, GridOptions, Monitor, Summary, finished, schedule, thread_pool};
use crate::job::{Solver, Takes, with_common_columns};
use crate::read::find::discover::{Discovery, Listing};
use crate::read::find::entry::Entry;
use crate::read::find::guard::origin_mark;
use crate::write::output::Output;
use crate::write::table::{Layout, Out, Rows, Table, for_each_row};
use crate::{Error, ErrorKind, Result};

pub(crate) struct Run<'a> {
    batch: &'a Batch,
    pub(crate) solver: Arc<dyn Solver>,
    /// Set when jobs on both grids and games share one listing, and so share out its files.
    pub(crate) mixed: Option<&'a GridOptions>,
    pool: ThreadPool,
}

/// Where a table goes, and the journal that goes with it.
struct Destination<'a> {
    out: Out<'a>,
    terminal: bool,
    journal: Option<&'a mut Journal>,
    saved: Saved,
}

impl<'a> Run<'a> {
    pub(crate) fn new(batch: &'a Batch, solver: Arc<dyn Solver>) -> Result<Self> {
        if batch.shard.is_some() && solver.stage().is_some() {
            return Err(Error::usage(
                "--shard cannot go with --unique or --summary, which need every game",
            ));
        }
        let threads = if batch.threads == 0
            && batch.walked.is_empty()
            && schedule::is_trivial(&batch.paths)
        {
            1
        } else {
            batch.threads
        };
        Ok(Self { batch, solver, mixed: None, pool: thread_pool(threads)? })
    }

    pub(crate) fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    pub(crate) fn taken(&self) -> Takes<'_> {
        self.mixed.map_or_else(|| self.solver.takes(), Takes::Both)
    }

    /// The files to solve, which the `outputs` are kept out of.
    pub(crate) fn list<'o>(
        &self,
        outputs: impl IntoIterator<Item = &'o Output>,
    ) -> Result<Listing> {
        let Batch { paths, walked, io, control, shard, .. } = self.batch;
        let discovery = Discovery { takes: self.taken(), io: *io, control: &control };
        let mut listing = self.pool.install(|| discovery.list(paths, walked))?;
        for output in outputs {
            listing.protect(output, paths, self.taken())?;
        }
        if let Some(shard) = shard {
            listing.drop_tables();
            shard.keep_own(&mut listing.entries);
        }
        Ok(listing)
    }

    pub(crate) fn stream(
        &self,
        listing: &Listing,
        format: Format,
        out: Out<'_>,
        monitor: &mut dyn Monitor,
    ) -> Result<Summary> {
        let destination =
            Destination { out, terminal: false, journal: None, saved: Saved::default() };
        Ok(self.write(listing, format, destination, monitor)?.0)
    }

    pub(crate) fn save(
        &self,
        listing: &Listing,
        format: Format,
        mut output: Output,
        monitor: &mut dyn Monitor,
    ) -> Result<Summary> {
        let Batch { paths, resume, shard, .. } = self.batch;
        let shard = shard.map(|shard| format!(" --shard {shard}")).unwrap_or_default();
        let settings =
            format!("{} --format {format:?}{shard}", self.solver.settings()).to_lowercase();
        let (mut journal, saved) = match output.target() {
            None if *resume => return Err(Error::usage("--resume needs -o FILE")),
            None => (None, Saved::default()),
            Some(target) => {
                if *resume
                    && !Journal::exists_for(target)
                    && let Some(summary) = finished::summary(target, &settings, &listing.entries)?
                {
                    return Ok(Summary { threads: self.threads(), ..summary });
                }
                let (journal, saved) = Journal::open(target, &settings, *resume, &listing.entries)?;
                (Some(journal), saved)
            }
        };
        let terminal = output.is_terminal();
        let destination =
            Destination { out: &mut output, terminal, journal: journal.as_mut(), saved };
        let (summary, reusable) = match self.write(listing, format, destination, monitor) {
            Ok(written) => written,
            Err(error) => {
                // The same options would only fail again, and others would be refused.
                if let Some(journal) = journal.filter(|_| error.kind() == ErrorKind::Usage) {
                    journal.remove();
                }
                return Err(error);
            }
        };
        if journal.is_some() {
            output.mark(&finished::note(
                &origin_mark(paths),
                &settings,
                &listing.entries,
                summary,
                reusable,
            ))?;
        }
        output.commit()?;
        if let Some(journal) = journal {
            journal.remove();
        }
        Ok(summary)
    }

    /// Also tells whether every row would come out the same again.
    fn write(
        &self,
        listing: &Listing,
        format: Format,
        destination: Destination<'_>,
        monitor: &mut dyn Monitor,
    ) -> Result<(Summary, bool)> {
        let Destination { out, terminal, mut journal, saved } = destination;
        let (entries, control) = (&listing.entries[..], &self.batch.control);
        control.begin(entries.iter().map(Entry::size).sum());

        let solved_columns = with_common_columns(self.solver.columns());
        let mut stage = self.solver.stage();
        let columns =
            stage.as_ref().map_or_else(|| solved_columns.clone(), |stage| stage.columns());
        let mut table = Table::new(format, columns, out, terminal)?;
        let mut staged = table.rows();
        let empty = if stage.is_some() {
            Rows::new(Layout::cells(solved_columns.clone()))
        } else {
            table.rows()
        };
        let solver = Arc::clone(&self.solver);
        let context = Context {
            entries,
            solver,
            taken: self.taken(),
            empty,
            saved,
            io: self.batch.io,
            control,
        };

        let mut summary =
            Summary { skipped: listing.skipped, threads: self.threads(), ..Summary::default() };
        let (mut reusable, mut items_before_file) = (true, 0);
        schedule::run(&self.pool, &context, |blocks| {
            if !blocks.is_empty() {
                monitor.writing();
            }
            for Block { entry, mut rows, last } in blocks {
                // Rows made after a cancellation may be cut short.
                control.check()?;
                let was_saved = context.saved.has(entry);
                if let Some(journal) = journal.as_mut().filter(|_| !was_saved) {
                    journal.record(&entries[entry], &rows, last)?;
                }
                rows.tally.messages.iter().for_each(|text| monitor.message(text));
                match &mut stage {
                    Some(stage) => {
                        for_each_row(&rows.bytes, solved_columns.len(), |values| {
                            stage.row(values, &mut staged)
                        })?;
                        table.write(&mut staged)?;
                    }
                    None => table.write(&mut rows)?,
                }
                reusable &= !rows.tally.retry;
                summary.items += rows.tally.items;
                summary.failed += rows.tally.failed;
                summary.disagreements += rows.tally.disagreements;
                if last && std::mem::replace(&mut items_before_file, summary.items) == summary.items
                {
                    summary.skipped += 1;
                } else if last {
                    summary.files += 1;
                    summary.resumed += u64::from(was_saved);
                    summary.bytes += entries[entry].size();
                }
            }
            journal.as_mut().map_or(Ok(()), |journal| journal.flush())?;
            table.flush()?;
            monitor.tick();
            Ok(())
        })?;
        monitor.writing();
        if let Some(stage) = &mut stage {
            stage.finish(&mut staged);
            table.write(&mut staged)?;
        }
        table.finish()?;
        Ok((summary, reusable))
    }
}
