//! The rows of a run so far, kept beside its output so that it can be resumed.
//!
//! Records are only appended and each has a checksum, so whatever moment a run dies at, the journal
//! is good up to its last whole record.

mod records;

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use gridmill_io::find::Entry;
use gridmill_io::os::open_private_file;
use gridmill_io::output::{hidden_sibling, make_empty};
use gridmill_io::support::escape::path_label;
use gridmill_io::table::{Rows, Tally};

use super::key::{RunKey, check_settings, version};
use crate::{Error, ErrorKind, Result};
use records::{Bodies, Record, write_header};

const SUFFIX: &str = "resume";

/// Where the finished files' records lie.
#[derive(Default)]
pub(super) struct Saved {
    file: Option<Arc<File>>,
    /// By entry.
    records: Vec<Range<u64>>,
}

impl Saved {
    pub(super) fn has(&self, index: usize) -> bool {
        self.records.get(index).is_some_and(|range| !range.is_empty())
    }

    /// The saved blocks of the entry at `index`.
    pub(super) fn blocks(
        &self,
        index: usize,
        empty: Rows,
    ) -> impl Iterator<Item = Result<Rows>> + Send + use<> {
        let file = self.file.clone();
        let mut rest = self.records[index].clone();
        std::iter::from_fn(move || {
            let file = file.as_deref().filter(|_| !rest.is_empty())?;
            let mut bodies = Bodies::within(file, rest.start, rest.end);
            let body = bodies.next();
            rest.start = if body.is_some() { bodies.position } else { rest.end };
            let Some(record) = body.as_deref().and_then(Record::parse) else {
                return Some(Err(Error::malformed("the resume journal changed during the run")));
            };
            let mut rows = empty.fresh();
            rows.bytes = record.rows.to_vec();
            rows.tally = record.tally;
            Some(Ok(rows))
        })
    }
}

pub(super) struct Journal {
    path: PathBuf,
    writer: BufWriter<File>,
    saved: Saved,
    /// Whether the file being recorded has a record yet.
    is_mid_file: bool,
    /// None if it was resumed.
    started: Option<Instant>,
    /// Whether the file being recorded failed in a way that another try may mend.
    is_spoiled: bool,
}

impl Journal {
    pub(super) fn exists_for(output: &Path) -> bool {
        hidden_sibling(output, SUFFIX).exists()
    }

    /// Starts the journal of `output` afresh.
    pub(super) fn create(output: &Path, key: &RunKey) -> Result<Self> {
        let path = hidden_sibling(output, SUFFIX);
        let begin = || {
            // It holds the table's rows, so it is private whoever may read the table.
            let mut file = open_private_file(&path)?;
            make_empty(&file)?;
            write_header(&mut file, key).map(|()| file)
        };
        let file = begin().map_err(|error| unwritable(&path, error))?;
        Ok(Self::at_end_of(file, path, Saved::default()))
    }

    /// Opens the journal of `output`, and finds what it holds of `entries`. One from another build,
    /// or from before a change to a file that the options name, is dropped.
    pub(super) fn resume(output: &Path, key: &RunKey, entries: &[Entry]) -> Result<Self> {
        let path = hidden_sibling(output, SUFFIX);
        let failed = |error| unwritable(&path, error);
        let mut file = open_private_file(&path).map_err(failed)?;
        // Workers read through a handle of their own, so as not to move the position of this one.
        let reading = Arc::new(File::open(&path).map_err(failed)?);
        let Some((saved_key, bodies)) = Bodies::of_journal(&reading) else {
            return Self::create(output, key);
        };
        check_settings(&saved_key.settings, &key.settings).map_err(|it| it.in_file(output))?;
        if saved_key.option_files != key.option_files {
            return Self::create(output, key);
        }
        let (records, end) = scan(bodies, entries);
        file.set_len(end).and_then(|()| file.seek(SeekFrom::Start(end))).map_err(failed)?;
        Ok(Self::at_end_of(file, path, Saved { file: Some(reading), records }))
    }

    fn at_end_of(file: File, path: PathBuf, saved: Saved) -> Self {
        let writer = BufWriter::with_capacity(64 << 10, file);
        let started = saved.file.is_none().then(Instant::now);
        Self { path, writer, saved, started, is_mid_file: false, is_spoiled: false }
    }

    pub(super) fn take_saved(&mut self) -> Saved {
        std::mem::take(&mut self.saved)
    }

    /// Saves a block of a file's rows. A file counts as done once its last block is saved.
    pub(super) fn record(&mut self, entry: &Entry, rows: &Rows, is_last: bool) -> Result<()> {
        self.is_spoiled |= rows.tally.retry;
        if let Some(file_version) = version(entry).filter(|_| !self.is_spoiled) {
            let Tally { items, failed, disagreements, .. } = rows.tally;
            let record = Record {
                is_first: !self.is_mid_file,
                is_last,
                file_version,
                tally: Tally { items, failed, disagreements, ..Tally::default() },
                label: entry.key(),
                rows: &rows.bytes,
            };
            record.write(&mut self.writer).map_err(|error| unwritable(&self.path, error))?;
        }
        self.is_mid_file = !is_last;
        self.is_spoiled &= !is_last;
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.writer.flush().map_err(|error| unwritable(&self.path, error))
    }

    pub(super) fn remove(self) {
        fs::remove_file(&self.path).ok();
    }

    /// Whether it was resumed, or took more than a moment to fill.
    pub(super) fn holds_much_work(&self) -> bool {
        self.started.is_none_or(|started| started.elapsed() > Duration::from_secs(5))
    }
}

fn unwritable(journal: &Path, error: io::Error) -> Error {
    let error = Error::caused_by(ErrorKind::Output, error);
    error.at(format_args!("cannot write {}", path_label(journal)))
}

/// Where the records of each finished and unchanged entry lie, and the length of the journal that
/// is good.
fn scan(mut bodies: Bodies<'_>, entries: &[Entry]) -> (Vec<Range<u64>>, u64) {
    let mut records = vec![0..0; entries.len()];
    let (mut file_start, mut good_length) = (bodies.position, bodies.position);
    loop {
        let record_start = bodies.position;
        let Some(body) = bodies.next() else { break };
        let Some(record) = Record::parse(&body) else { break };
        if record.is_first {
            file_start = record_start;
        }
        if record.is_last {
            good_length = bodies.position;
            if let Ok(at) = entries.binary_search_by(|entry| entry.key().cmp(record.label))
                && version(&entries[at]) == Some(record.file_version)
            {
                records[at] = file_start..good_length;
            }
        }
    }
    (records, good_length)
}

#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz_journal(file: &File) {
    Bodies::of_journal(file).map(|(_, bodies)| scan(bodies, &[]));
    scan(Bodies::within(file, 0, file.metadata().map_or(0, |it| it.len())), &[]);
}
