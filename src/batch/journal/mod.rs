//! The rows of a run so far, kept beside its output so that it can be resumed.
//!
//! Records are only appended and each has a checksum, so whatever moment a run dies at, the journal
//! is good up to its last whole record.

mod basis;
mod records;

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

pub(super) use basis::{Basis, other_options};

use crate::{Error, ErrorKind, Result};
use gridmill_io::bytes::Stamp;
use gridmill_io::find::{Entry, Origin};
use gridmill_io::output::{PRIVATE, hidden_sibling, make_empty, open_own};
use gridmill_io::support::escape::path_label;
use gridmill_io::table::{Rows, Tally};
use records::{Bodies, Record, VERSION, write_header};

/// A digest of what a file's rows depend on, or none if it cannot be read twice.
pub(super) fn version(entry: &Entry) -> Option<u64> {
    if !matches!(entry.origin, Origin::File | Origin::Member(_)) {
        return None;
    }
    let mut digest = Xxh3::new();
    digest.update(&[u8::from(entry.named)]);
    for file in [entry].into_iter().chain(entry.sides()) {
        let Stamp { size, modified_nanos, changed_nanos, .. } = file.stamp;
        for number in [size, modified_nanos as u64, changed_nanos as u64] {
            digest.update(&number.to_le_bytes());
        }
    }
    Some(digest.digest())
}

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
            let Some(record) = body.as_deref().and_then(|body| Record::parse(body, VERSION)) else {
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
    is_started: bool,
    /// Whether the file being recorded failed in a way that another try may mend.
    is_spoiled: bool,
}

/// Tells whether a file gives the rows that it gave at some earlier revision.
pub(super) type IsUnrevised<'a> = &'a dyn Fn(&Entry, u32) -> bool;

impl Journal {
    pub(super) fn exists_for(output: &Path) -> bool {
        hidden_sibling(output, "resume").exists()
    }

    /// Starts the journal of `output` afresh.
    pub(super) fn create(output: &Path, basis: &Basis) -> Result<Self> {
        Self::begin(hidden_sibling(output, "resume"), basis)
            .map_err(|error| in_journal_of(output, error))
    }

    /// Opens the journal of `output`, and finds what it holds of `entries`.
    pub(super) fn resume(
        output: &Path,
        basis: &Basis,
        entries: &[Entry],
        is_unrevised: IsUnrevised<'_>,
    ) -> Result<Self> {
        let path = hidden_sibling(output, "resume");
        let open = || {
            let mut file = open_private(&path)?;
            let Some((version, header, bodies)) = Bodies::of_journal(&file)? else {
                return Self::begin(path.clone(), basis);
            };
            let Some(revision) = basis.revision_of(version, &header)? else {
                return Self::begin(path.clone(), basis);
            };
            let (mut finished, end) = scan(bodies, version, entries);
            if version < VERSION || header != basis.header().as_bytes() {
                let is_kept = |done: &Finished| {
                    let gave_only_answers = done.tally.items > 0 && done.tally.failed == 0;
                    revision == basis.revision
                        || (gave_only_answers && is_unrevised(&entries[done.entry], revision))
                };
                finished.retain(is_kept);
                upgrade(&file, version, &finished, basis, output)?;
                return Self::resume(output, basis, entries, is_unrevised);
            }
            file.set_len(end)?;
            file.seek(SeekFrom::Start(end))?;
            let mut records = vec![0..0; entries.len()];
            finished.into_iter().for_each(|done| records[done.entry] = done.records);
            let saved = Saved { file: Some(Arc::new(file.try_clone()?)), records };
            Ok(Self::at_end_of(file, path.clone(), saved))
        };
        open().map_err(|error| in_journal_of(output, error))
    }

    fn begin(path: PathBuf, basis: &Basis) -> Result<Self> {
        let file = open_private(&path)?;
        make_empty(&file)?;
        let mut journal = Self::at_end_of(file, path, Saved::default());
        write_header(&mut journal.writer, &basis.header())?;
        journal.flush().map(|()| journal)
    }

    fn at_end_of(file: File, path: PathBuf, saved: Saved) -> Self {
        let writer = BufWriter::with_capacity(64 << 10, file);
        Self { path, writer, saved, is_started: false, is_spoiled: false }
    }

    pub(super) fn take_saved(&mut self) -> Saved {
        std::mem::take(&mut self.saved)
    }

    /// Saves a block of a file's rows. A file counts as done once its last block is saved.
    pub(super) fn record(&mut self, entry: &Entry, rows: &Rows, is_last: bool) -> Result<()> {
        self.is_spoiled |= rows.tally.retry;
        if let Some(file_version) = version(entry).filter(|_| !self.is_spoiled) {
            let Tally { items, failed, counts, .. } = rows.tally;
            let record = Record {
                is_first: !self.is_started,
                is_last,
                file_version,
                tally: Tally { items, failed, counts, ..Tally::default() },
                label: entry.key(),
                rows: &rows.bytes,
            };
            record.write(&mut self.writer).map_err(|error| self.explain(error))?;
        }
        self.is_started = !is_last;
        self.is_spoiled &= !is_last;
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.writer.flush().map_err(|error| self.explain(error))
    }

    pub(super) fn remove(self) {
        fs::remove_file(&self.path).ok();
    }

    fn explain(&self, error: io::Error) -> Error {
        let error = Error::caused_by(ErrorKind::Output, error);
        error.at(format_args!("cannot write {}", path_label(&self.path)))
    }
}

fn in_journal_of(output: &Path, error: Error) -> Error {
    if error.path().is_some() { error } else { error.in_file(output) }
}

/// A journal holds its table's rows, so it is for its owner alone, whoever may read the table.
fn open_private(path: &Path) -> io::Result<File> {
    let file = open_own(path, PRIVATE)?;
    file.set_permissions(Permissions::from_mode(PRIVATE)).ok();
    Ok(file)
}

/// A file whose rows are all in a journal, and which has not changed since.
struct Finished {
    entry: usize,
    records: Range<u64>,
    tally: Tally,
}

/// Those files, and the length of the journal that is good.
fn scan(mut bodies: Bodies<'_>, journal_version: u8, entries: &[Entry]) -> (Vec<Finished>, u64) {
    let mut finished = Vec::new();
    let mut good_length = bodies.position;
    let mut file_start = bodies.position;
    let mut tally = Tally::default();
    loop {
        let record_start = bodies.position;
        let Some(body) = bodies.next() else { break };
        let Some(record) = Record::parse(&body, journal_version) else { break };
        if record.is_first {
            file_start = record_start;
            tally = Tally::default();
        }
        tally.items = tally.items.saturating_add(record.tally.items);
        tally.failed = tally.failed.saturating_add(record.tally.failed);
        if record.is_last {
            good_length = bodies.position;
            let found = entries.binary_search_by(|entry| entry.key().cmp(record.label)).ok();
            let unchanged = found.filter(|&at| version(&entries[at]) == Some(record.file_version));
            let records = file_start..good_length;
            finished.extend(unchanged.map(|entry| Finished {
                entry,
                records,
                tally: tally.clone(),
            }));
        }
    }
    (finished, good_length)
}

/// Replaces an earlier release's journal with one of today's that holds the `kept` files.
fn upgrade(old: &File, version: u8, kept: &[Finished], basis: &Basis, output: &Path) -> Result<()> {
    let mut new = Journal::begin(hidden_sibling(output, "resume-new"), basis)?;
    for Finished { records, .. } in kept {
        for body in Bodies::within(old, records.start, records.end) {
            if let Some(record) = Record::parse(&body, version) {
                record.write(&mut new.writer).map_err(|error| new.explain(error))?;
            }
        }
    }
    new.flush()?;
    Ok(fs::rename(&new.path, hidden_sibling(output, "resume"))?)
}

#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz_journal(file: &File) {
    if let Ok(Some((version, header, bodies))) = Bodies::of_journal(file) {
        Basis::default().revision_of(version, &header).ok();
        scan(bodies, version, &[]);
    }
}
