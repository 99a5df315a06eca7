//! A run into files: their journals while it lasts, and their provenance when it is done.

use gridmill_io::output::Output;

use gridmill_io::support::escape::path_label;
use gridmill_io::table::Notice;

use super::journal::Journal;
use super::key::RunKey;
use super::provenance::Provenance;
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
    key: RunKey,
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
            let key = RunKey::new(job, self.batch, format);
            let has_its_files = job.files.iter().all(|files| files.may_resume());
            // A finished table does not show that its side file is still there.
            let may_be_finished = has_its_files && job.text_file.is_none();
            match self.finished_before(&output, &key, listing)?.filter(|_| may_be_finished) {
                Some(before) => totals[index] = Totals { resumed: before.files, ..before },
                None => {
                    let journal =
                        self.open_journal(&output, &key, listing, has_its_files, monitor)?;
                    tables.push(Saving { index, job, key, output, journal });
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
        Ok(totals.into_iter().map(|totals| self.summary(totals, listing)).collect())
    }

    /// The totals of the table that is there, if resuming would only write it again.
    fn finished_before(
        &self,
        output: &Output,
        key: &RunKey,
        listing: &RunListing,
    ) -> Result<Option<Totals>> {
        match output.target() {
            _ if !self.batch.resume => Ok(None),
            None => Err(Error::usage("--resume needs -o FILE")),
            Some(target) if Journal::exists_for(target) => Ok(None),
            Some(target) => Provenance::totals_if_current(target, key, listing),
        }
    }

    fn open_journal(
        &self,
        output: &Output,
        key: &RunKey,
        listing: &RunListing,
        has_its_files: bool,
        monitor: &mut dyn Monitor,
    ) -> Result<Option<Journal>> {
        let Some(target) = output.target() else { return Ok(None) };
        if output.may_be_shared() {
            let warning = "its file system has no locks, so another run could replace it";
            monitor.notice(&Notice::warning(Some(&path_label(target)), warning));
        }
        if !self.batch.resume || !has_its_files {
            return Journal::create(target, key).map(Some);
        }
        Journal::resume(target, key, &listing.entries).map(Some)
    }

    fn write_tables(
        &self,
        tables: &mut [Saving<'_>],
        listing: &RunListing,
        format: Format,
        monitor: &mut dyn Monitor,
    ) -> Result<Vec<Written>> {
        let mut writers = Vec::new();
        for Saving { job, output, journal, .. } in &mut *tables {
            let terminal = output.is_terminal();
            let table = job.table(format, output, terminal)?;
            writers.push(TableWriter::new(job, table, journal.as_mut()));
        }
        if !writers.is_empty() {
            self.solve(listing, &mut writers, monitor)?;
        }
        let written = writers.into_iter().map(|it| it.finish(monitor)).collect::<Result<_>>()?;
        tables.iter_mut().try_for_each(|table| table.output.finish()).map(|()| written)
    }

    fn commit(&self, mut table: Saving<'_>, written: &Written, listing: &RunListing) -> Result<()> {
        if table.output.is_signed() {
            let provenance = Provenance::new(&table.key, listing, written);
            table.output.set_provenance(provenance.text(&self.batch.paths));
        }
        table.job.text_file.iter().try_for_each(|file| file.commit())?;
        table.output.commit()?;
        table.journal.into_iter().for_each(Journal::remove);
        Ok(())
    }
}

/// The error to report for tables that will not be finished.
fn abandon(tables: Vec<Saving<'_>>, error: Error) -> Error {
    let has_journal = tables.iter().any(|table| table.journal.is_some());
    for Saving { output, journal, .. } in tables {
        // After a usage error the same options would fail again, and others would be refused. But a
        // long run that was not allowed to replace its output can go on with `--force`.
        let may_go_on = |journal: &Journal| output.may_be_refused() && journal.holds_much_work();
        let useless = journal.filter(|it| error.kind() == ErrorKind::Usage && !may_go_on(it));
        useless.into_iter().for_each(Journal::remove);
    }
    match error.kind() {
        ErrorKind::Interrupted if has_journal => Error::new(error.kind(), INTERRUPTED),
        _ => error,
    }
}
