//! A run into files: their journals while it lasts, and their notes when it is done.

use gridmill_io::find::Entry;
use gridmill_io::guard::origin_mark;
use gridmill_io::output::{Keep, Output};
use gridmill_io::support::control::FileProgress;
use gridmill_io::support::escape::path_label;
use gridmill_io::table::{Notice, Table};

use super::journal::{Basis, Journal};
use super::note::{Note, ShardNote};
use super::run::RunListing;
use super::writer::{TableWriter, Totals, Written};
use super::{Format, Monitor, Run, Summary};
use crate::job::JobPlan;
use crate::{Error, ErrorKind, Result};

/// What a run that leaves a journal says when it is cancelled.
const INTERRUPTED: &str = "interrupted; add --resume to go on from here";

/// A table that has still to be written.
struct Saving<'a> {
    index: usize,
    job: &'a JobPlan,
    basis: Basis,
    output: Output,
    journal: Option<Journal>,
}

impl Run<'_> {
    /// Writes each job's table to its output.
    pub(crate) fn save(
        &self,
        listing: &RunListing,
        format: Format,
        outputs: Vec<Output>,
        monitor: &mut dyn Monitor,
    ) -> Result<Vec<Summary>> {
        let mut totals = vec![Totals::default(); self.jobs.len()];
        let mut tables = Vec::new();
        for (index, (job, output)) in self.jobs.iter().zip(outputs).enumerate() {
            let basis = Basis::new(job, self.batch, format);
            match self.finished_before(&output, &basis, listing)? {
                Some(before) => totals[index] = Totals { resumed: before.files, ..before },
                None => {
                    let journal = self.open_journal(job, &output, &basis, listing, monitor)?;
                    tables.push(Saving { index, job, basis, output, journal });
                }
            }
        }
        let written = match self.write_tables(&mut tables, listing, format, monitor) {
            Ok(written) => written,
            Err(error) => return Err(abandon(tables, error)),
        };
        for (table, written) in tables.into_iter().zip(written) {
            totals[table.index] = written.totals;
            self.commit(table, &written, listing)?;
        }
        let jobs = self.jobs.iter().zip(totals);
        Ok(jobs.map(|(job, totals)| self.summary(job, totals, listing, monitor)).collect())
    }

    /// The totals of the table that is there, if resuming would only write it again.
    fn finished_before(
        &self,
        output: &Output,
        basis: &Basis,
        listing: &RunListing,
    ) -> Result<Option<Totals>> {
        match output.target() {
            _ if !self.batch.resume => Ok(None),
            None => Err(Error::usage("--resume needs -o FILE")),
            Some(target) if Journal::exists_for(target) => Ok(None),
            Some(target) => Note::totals_if_current(target, basis, listing),
        }
    }

    fn open_journal(
        &self,
        job: &JobPlan,
        output: &Output,
        basis: &Basis,
        listing: &RunListing,
        monitor: &mut dyn Monitor,
    ) -> Result<Option<Journal>> {
        let Some(target) = output.target() else { return Ok(None) };
        if output.may_be_shared() {
            let warning = "its file system has no locks, so another run could replace it";
            monitor.notice(&Notice::warning(Some(&path_label(target)), warning));
        }
        if !self.batch.resume {
            return Journal::create(target, basis).map(Some);
        }
        let is_unrevised = |entry: &Entry, since: u32| {
            let file = || entry.open(self.wanted, self.batch.io, FileProgress::default()).ok()?;
            let format = || file()?.format();
            job.revised <= since && format().is_some_and(|format| format.about().revised <= since)
        };
        Journal::resume(target, basis, &listing.entries, &is_unrevised).map(Some)
    }

    fn write_tables(
        &self,
        tables: &mut [Saving<'_>],
        listing: &RunListing,
        format: Format,
        monitor: &mut dyn Monitor,
    ) -> Result<Vec<Written>> {
        let mut writers = Vec::new();
        for Saving { job, output, journal, .. } in tables {
            let terminal = output.is_terminal();
            let table = Table::new(format, job.table_schema(), output, terminal)?;
            writers.push(TableWriter::new(job, table, journal.as_mut()));
        }
        if !writers.is_empty() {
            self.solve(listing, &mut writers, monitor)?;
        }
        writers.into_iter().map(|writer| writer.finish(monitor)).collect()
    }

    fn commit(&self, mut table: Saving<'_>, written: &Written, listing: &RunListing) -> Result<()> {
        let shard = self.batch.shard.zip(listing.of_all_shards);
        let shard = shard.map(|(shard, files)| ShardNote::new(shard, files, &table.basis));
        // `merge` goes by the note, so a shard has one even on standard output.
        let keep = if shard.is_some() { Keep::Always } else { Keep::IfPossible };
        if table.journal.is_some() || shard.is_some() {
            let note = Note::new(&table.basis, listing, written, shard);
            table.output.mark(format!("{}\n{note}", origin_mark(&self.batch.paths)), keep);
        }
        table.output.commit()?;
        table.journal.into_iter().for_each(Journal::remove);
        Ok(())
    }
}

/// The error to report for tables that will not be finished.
fn abandon(tables: Vec<Saving<'_>>, error: Error) -> Error {
    let mut journals = tables.into_iter().filter_map(|table| table.journal);
    match error.kind() {
        // The same options would only fail again, and others would be refused.
        ErrorKind::Usage => journals.for_each(Journal::remove),
        ErrorKind::Interrupted if journals.next().is_some() => {
            return Error::new(error.kind(), INTERRUPTED);
        }
        _ => {}
    }
    error
}
