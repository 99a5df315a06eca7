//! One table of a run, as its rows arrive in order.

use gridmill_io::find::Entry;
use gridmill_io::table::{Row, RowFormat, Rows, Table, for_each_row};

use super::Monitor;
use super::journal::{Journal, Saved};
use super::task::TableWork;
use crate::Result;
use crate::job::{JobPlan, Stage};

/// What a table's rows add up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Totals {
    /// Files that gave items, those of them that came from the journal, and their size.
    pub(super) files: u64,
    pub(super) resumed: u64,
    pub(super) bytes: u64,
    pub(super) items: u64,
    pub(super) failed: u64,
    pub(super) disagreements: u64,
}

pub(super) struct Written {
    pub(super) totals: Totals,
    /// Whether every row would come out the same again.
    pub(super) is_reusable: bool,
}

pub(super) struct TableWriter<'j, 'a> {
    job: &'j JobPlan,
    table: Table<'a>,
    /// With the block that it writes to.
    stage: Option<(Box<dyn Stage>, Rows)>,
    journal: Option<&'j mut Journal>,
    written: Written,
    items_before_file: u64,
}

impl<'j, 'a> TableWriter<'j, 'a> {
    pub(super) fn new(
        job: &'j JobPlan,
        table: Table<'a>,
        journal: Option<&'j mut Journal>,
    ) -> Self {
        Self {
            job,
            stage: job.stage.as_ref().map(|(_, make)| (make(), table.rows())),
            table,
            journal,
            written: Written { totals: Totals::default(), is_reusable: true },
            items_before_file: 0,
        }
    }

    /// What so many workers need to make this table's rows.
    pub(super) fn work_for(&mut self, threads: usize) -> TableWork<'j> {
        self.table.use_threads(threads);
        let empty = match self.stage {
            Some(_) => Rows::new(RowFormat::cells(self.job.schema.columns.clone())),
            None => self.table.rows(),
        };
        let saved =
            self.journal.as_mut().map_or_else(Saved::default, |journal| journal.take_saved());
        TableWork { job: self.job, empty, saved }
    }

    /// Takes some rows of a file, which is done after the `last`.
    pub(super) fn write(
        &mut self,
        entry: &Entry,
        mut rows: Rows,
        last: bool,
        was_saved: bool,
    ) -> Result<()> {
        if let Some(journal) = self.journal.as_mut().filter(|_| !was_saved) {
            journal.record(entry, &rows, last)?;
        }
        match &mut self.stage {
            Some((stage, staged)) => {
                let columns = &self.job.schema.columns;
                for_each_row(&rows.bytes, columns.len(), |values| {
                    stage.row(Row { columns, values }, staged)
                })?;
                self.table.write(staged)?;
            }
            None => self.table.write(&mut rows)?,
        }
        self.written.is_reusable &= !rows.tally.retry;
        let totals = &mut self.written.totals;
        totals.items += rows.tally.items;
        totals.failed += rows.tally.failed;
        totals.disagreements += rows.tally.disagreements;
        if last && totals.items > self.items_before_file {
            self.items_before_file = totals.items;
            totals.files += 1;
            totals.resumed += u64::from(was_saved);
            totals.bytes += entry.size();
        }
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.flush())?;
        self.table.flush()
    }

    pub(super) fn finish(mut self, monitor: &mut dyn Monitor) -> Result<Written> {
        if let Some((stage, staged)) = &mut self.stage {
            stage.finish(staged);
            self.table.write(staged)?;
            staged.tally.notices.iter().for_each(|notice| monitor.notice(notice));
        }
        self.job.files.iter().try_for_each(|files| files.finish())?;
        self.table.finish().map(|()| self.written)
    }
}
