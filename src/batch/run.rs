//! One run of some jobs over one listing, each job into a table of its own.

use gridmill_io::find::{Accepted, Listing};
use gridmill_io::output::Output;
use gridmill_io::support::pool::Pool;
use gridmill_io::table::Table;
use gridmill_io::{Inputs, ItemKind};

use super::task::{Context, TableWork};
use super::writer::TableWriter;
use super::{Batch, Monitor, Shard, Summary, schedule, thread_pool};
use crate::job::JobPlan;
use crate::{Error, Result};

pub(crate) struct Run<'a> {
    /// All but its `job` applies.
    pub(super) batch: &'a Batch,
    pub(crate) jobs: Vec<JobPlan>,
    pub(super) inputs: Inputs,
    pub(super) accepted: Accepted,
    /// Whether the listing gave jobs `--angle any`.
    pub(super) implies_angle: bool,
    pool: Pool,
}

/// The files of a run.
pub(crate) struct RunListing {
    listing: Listing,
    /// If the run is a shard: which, and a digest of the files of all the shards.
    pub(super) of_all_shards: Option<(Shard, u64)>,
}

impl std::ops::Deref for RunListing {
    type Target = Listing;

    fn deref(&self) -> &Listing {
        &self.listing
    }
}

impl<'a> Run<'a> {
    pub(crate) fn of(batch: &'a Batch) -> Result<Self> {
        Self::new(batch, vec![batch.job.plan()?])
    }

    pub(super) fn new(batch: &'a Batch, jobs: Vec<JobPlan>) -> Result<Self> {
        let is_trivial = batch.threads == 0
            && batch.found.is_empty()
            && !jobs.iter().any(|job| job.has_long_items)
            && schedule::is_trivial(&batch.paths);
        let run = Self {
            batch,
            inputs: batch.inputs(),
            accepted: JobPlan::accepted_by(&jobs, batch.from)?,
            jobs,
            implies_angle: false,
            pool: thread_pool(if is_trivial { 1 } else { batch.threads })?,
        };
        if batch.shard.is_some() {
            run.refuse_stage("--shard")?;
        }
        Ok(run)
    }

    /// Lists files as if there were jobs for both grids and games, so that a named file of the
    /// other kind is skipped rather than failed.
    #[cfg(feature = "cli")]
    pub(crate) fn among_all_kinds(self) -> Self {
        Self { accepted: Accepted::ANYTHING, ..self }
    }

    pub(super) fn refuse_stage(&self, splitter: &str) -> Result<()> {
        match self.jobs.iter().find_map(|job| job.stage.as_ref()) {
            Some((flag, _)) => Err(Error::usage(format!(
                "{splitter} cannot go with {flag}, which needs every item on one machine"
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// The files to solve, which the `outputs` are kept out of. Polygons among them may change the jobs.
    pub(crate) fn list<'o>(
        &mut self,
        outputs: impl IntoIterator<Item = &'o Output>,
    ) -> Result<RunListing> {
        let text_files: Vec<_> = self.jobs.iter().filter_map(|job| job.text_file.clone()).collect();
        let text_outputs =
            text_files.iter().map(|it| it.create(&self.batch.paths, self.batch.force));
        let text_outputs: Vec<_> = text_outputs.collect::<Result<_>>()?;
        let mut outputs: Vec<&Output> = outputs.into_iter().collect();
        outputs.extend(text_outputs.iter().filter_map(|output| output.as_ref()));
        let mut listing = self.pool.install(|| {
            for job in &self.jobs {
                outputs.iter().try_for_each(|output| output.spare(&job.also_reads))?;
            }
            self.inputs.list_apart_from(self.accepted, outputs.iter().copied())
        })?;
        self.suit_jobs_to(&mut listing)?;
        self.pool.install(|| {
            for files in self.jobs.iter().filter_map(|job| job.files.as_ref()) {
                files.start(&self.inputs, &mut listing, &outputs, self.batch.force)?;
            }
            self.jobs.iter().try_for_each(|job| job.drop_unselected(&mut listing.entries))?;
            let of_all_shards = self.batch.shard.map(|shard| {
                listing.drop_own_tables(self.accepted, self.inputs.io);
                (shard, shard.keep_own(&mut listing.entries))
            });
            Ok(RunListing { listing, of_all_shards })
        })
    }

    /// Gives `--angle any` to the jobs that lack an angle if the files imply it, and else skips polygons.
    fn suit_jobs_to(&mut self, listing: &mut Listing) -> Result<()> {
        if self.jobs.iter().all(|job| job.for_polygons.is_none()) {
            return Ok(());
        }
        // A share of another batch's files was given its angle by that one.
        let is_of_polygons =
            self.batch.from.is_some_and(|format| format.kind() == ItemKind::Outlines);
        self.implies_angle = is_of_polygons
            || self.batch.found.is_empty() && listing.implies_outlines(self.accepted, &self.inputs);
        for job in &mut self.jobs {
            match (job.for_polygons.take(), job.unless_polygons.take()) {
                (Some(turned), _) if self.implies_angle => *job = turned.plan()?,
                (_, Some(error)) => return Err(error),
                _ => {}
            }
        }
        if self.implies_angle {
            self.pool = thread_pool(self.batch.threads)?;
        } else if !self.accepted.takes_all() {
            self.accepted = JobPlan::accepted_by(&self.jobs, self.batch.from)?;
            listing.keep_only(self.accepted);
        }
        Ok(())
    }

    /// Runs the only job into a table that cannot be resumed.
    pub(crate) fn stream(
        &self,
        listing: &Listing,
        table: Table<'_>,
        monitor: &mut dyn Monitor,
    ) -> Result<Summary> {
        let mut writers = [TableWriter::new(&self.jobs[0], table, None)];
        self.solve(listing, &mut writers, monitor)?;
        let [writer] = writers;
        let written = writer.finish(monitor)?;
        self.jobs[0].text_file.iter().try_for_each(|file| file.commit())?;
        Ok(self.summary(written.totals, listing))
    }

    /// Solves every file for each of the `writers`, and gives them the rows in order.
    pub(super) fn solve(
        &self,
        listing: &Listing,
        writers: &mut [TableWriter<'_, '_>],
        monitor: &mut dyn Monitor,
    ) -> Result<()> {
        let (entries, control) = (&listing.entries[..], &self.batch.control);
        control.begin(listing.bytes());
        let tables: Vec<TableWork> =
            writers.iter_mut().map(|it| it.work_for(self.threads())).collect();
        let context = Context {
            entries,
            tables: &tables,
            accepted: self.accepted,
            io: self.batch.io,
            control,
        };
        // Every table gets the last block of a file before any gets a block of the next.
        let (mut tables_done, mut has_items) = (0, false);
        let mut skipped = listing.skipped.clone();
        schedule::run(&self.pool, &context, |blocks| {
            if !blocks.is_empty() {
                monitor.writing();
            }
            for block in blocks {
                // Rows made after a cancellation may be cut short.
                control.check()?;
                block.rows.tally.notices.iter().for_each(|notice| monitor.notice(notice));
                has_items |= block.rows.tally.items > 0;
                tables_done += usize::from(block.last);
                if tables_done == tables.len() {
                    if !has_items {
                        skipped.add(&entries[block.entry].path);
                    }
                    (tables_done, has_items) = (0, false);
                }
                let was_saved = tables[block.table].saved.has(block.entry);
                writers[block.table].write(
                    &entries[block.entry],
                    block.rows,
                    block.last,
                    was_saved,
                )?;
            }
            writers.iter_mut().try_for_each(TableWriter::flush)?;
            monitor.tick();
            Ok(())
        })?;
        monitor.writing();
        skipped.iter().for_each(|(extension, files)| monitor.skipped(extension, files));
        Ok(())
    }

    /// What the caller learns of one table.
    pub(super) fn summary(&self, totals: super::writer::Totals, listing: &Listing) -> Summary {
        Summary {
            files: totals.files,
            resumed: totals.resumed,
            skipped: listing.skipped.total()
                + (listing.entries.len() as u64).saturating_sub(totals.files),
            bytes: totals.bytes,
            items: totals.items,
            failed: totals.failed,
            disagreements: totals.disagreements,
            threads: self.threads(),
        }
    }
}
