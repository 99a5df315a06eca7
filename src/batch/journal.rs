//! The rows of a run so far, kept beside its output so that it can be resumed.
//!
//! The layout is in docs/long-runs.md. Records are only appended and each has a checksum, so
//! whatever moment a run dies at, the journal is good up to its last whole record.

use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

use crate::read::find::entry::{Entry, Origin};
use crate::support::escape::path_label;
use crate::support::fuzzable::checksum_holds;
use crate::write::output::{hidden_sibling, open_own};
use crate::write::table::{Rows, Tally};
use crate::{Error, ErrorKind, Result};

const MAGIC: &[u8] = b"gridmill resume 1\n";
/// A record's length and checksum.
const FRAME: usize = 12;
const FIRST: u64 = 1;
const LAST: u64 = 2;

/// A digest of what a file's rows depend on, or none if it cannot be read twice.
pub(super) fn version(entry: &Entry) -> Option<u64> {
    matches!(entry.origin, Origin::File | Origin::Member(_)).then_some(())?;
    let mut digest = Xxh3::new();
    digest.update(&[u8::from(entry.named)]);
    for stamp in [&entry.stamp].into_iter().chain(entry.companion.as_deref()) {
        for number in [stamp.size, stamp.modified_nanos as u64, stamp.changed_nanos as u64] {
            digest.update(&number.to_le_bytes());
        }
    }
    Some(digest.digest())
}

struct Record<'a> {
    flags: u64,
    version: u64,
    tally: Tally,
    label: &'a [u8],
    rows: &'a [u8],
}

impl<'a> Record<'a> {
    fn parse(body: &'a [u8]) -> Option<Self> {
        let (numbers, rest) = body.split_at_checked(6 * 8)?;
        let number = |index: usize| u64::from_le_bytes(numbers.as_chunks().0[index]);
        let (label, rows) = rest.split_at_checked(usize::try_from(number(5)).ok()?)?;
        let tally = Tally {
            items: number(2),
            failed: number(3),
            disagreements: number(4),
            ..Tally::default()
        };
        Some(Self { flags: number(0), version: number(1), tally, label, rows })
    }
}

/// The body of the next record, if it is whole and within the `left` bytes of the file.
fn read_record(reader: &mut impl Read, left: u64) -> Option<Vec<u8>> {
    let mut frame = [0; FRAME];
    reader.read_exact(&mut frame).ok()?;
    let (length, checksum) = frame.split_first_chunk()?;
    let length =
        Some(u64::from_le_bytes(*length)).filter(|&length| length > 0 && length <= left)?;
    let mut body = vec![0; length as usize];
    reader.read_exact(&mut body).ok()?;
    checksum_holds(crc32fast::hash(&body), u32::from_le_bytes(*checksum.first_chunk()?))
        .then_some(body)
}

/// Where the finished files' records lie.
#[derive(Default)]
pub(super) struct Saved {
    file: Option<Arc<File>>,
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
        let (file, mut range) = (self.file.clone(), self.records[index].clone());
        std::iter::from_fn(move || {
            let mut reader = At(file.as_deref().filter(|_| !range.is_empty())?, range.start);
            let body = read_record(&mut reader, range.end - range.start);
            range.start = if body.is_some() { reader.1 } else { range.end };
            let Some(record) = body.as_deref().and_then(Record::parse) else {
                return Some(Err(Error::malformed("the resume journal changed during the run")));
            };
            let mut rows = empty.fresh();
            (rows.bytes, rows.tally) = (record.rows.to_vec(), record.tally);
            Some(Ok(rows))
        })
    }
}

/// Reads from an offset of a file that other threads read too.
struct At<'a>(&'a File, u64);

impl Read for At<'_> {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        self.0.read_at(out, self.1).inspect(|&count| self.1 += count as u64)
    }
}

pub(super) struct Journal {
    path: PathBuf,
    writer: BufWriter<File>,
    /// Whether the file being recorded has a record yet, and whether it is worth keeping.
    started: bool,
    spoiled: bool,
}

impl Journal {
    pub(super) fn exists_for(output: &Path) -> bool {
        hidden_sibling(output, "resume").exists()
    }

    /// Opens the journal of `output`. With `resume`, finds what it holds of `entries`.
    pub(super) fn open(
        output: &Path,
        settings: &str,
        resume: bool,
        entries: &[Entry],
    ) -> Result<(Self, Saved)> {
        let path = hidden_sibling(output, "resume");
        let open = || -> Result<_> {
            let mut file = open_own(&path)?;
            let (saved, end) =
                if resume { scan(&file, settings, entries)? } else { Default::default() };
            file.set_len(end)?;
            file.seek(SeekFrom::Start(end))?;
            let writer = BufWriter::with_capacity(64 << 10, file);
            let mut journal = Self { path: path.clone(), writer, started: false, spoiled: false };
            if end == 0 {
                journal.writer.write_all(MAGIC)?;
                journal.append(&[settings.as_bytes()])?;
                journal.writer.flush()?;
            }
            Ok((journal, saved))
        };
        open().map_err(|error| error.at(path_label(output)))
    }

    fn append(&mut self, parts: &[&[u8]]) -> std::io::Result<()> {
        let mut checksum = crc32fast::Hasher::new();
        parts.iter().for_each(|part| checksum.update(part));
        self.writer
            .write_all(&parts.iter().map(|part| part.len() as u64).sum::<u64>().to_le_bytes())?;
        self.writer.write_all(&checksum.finalize().to_le_bytes())?;
        parts.iter().try_for_each(|part| self.writer.write_all(part))
    }

    /// Saves a block of a file's rows. A file counts as done once its `last` block is saved.
    pub(super) fn record(&mut self, entry: &Entry, rows: &Rows, last: bool) -> Result<()> {
        self.spoiled |= rows.tally.retry;
        if let Some(version) = version(entry).filter(|_| !self.spoiled) {
            let flags = if self.started { 0 } else { FIRST } | if last { LAST } else { 0 };
            let Tally { items, failed, disagreements, .. } = rows.tally;
            let numbers = [flags, version, items, failed, disagreements, entry.key().len() as u64]
                .map(u64::to_le_bytes);
            self.append(&[numbers.as_flattened(), entry.key(), &rows.bytes])
                .map_err(|error| self.explain(error))?;
        }
        (self.started, self.spoiled) = (!last, self.spoiled && !last);
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.writer.flush().map_err(|error| self.explain(error))
    }

    pub(super) fn remove(self) {
        let _ = fs::remove_file(&self.path);
    }

    fn explain(&self, error: std::io::Error) -> Error {
        Error::new(ErrorKind::Output, error).at(format!("cannot write {}", path_label(&self.path)))
    }
}

pub(super) fn other_options(before: &str, now: &str) -> Error {
    Error::usage(format!(
        "cannot resume with other options: the saved run was `{before}`, and this is `{now}`; \
         leave out --resume to start afresh"
    ))
}

/// The finished files that are unchanged, and the length of the journal that is good.
fn scan(file: &File, settings: &str, entries: &[Entry]) -> Result<(Saved, u64)> {
    let size = file.metadata()?.len();
    let mut reader = BufReader::new(At(file, 0));
    let mut magic = Vec::new();
    (&mut reader).take(MAGIC.len() as u64).read_to_end(&mut magic)?;
    if magic.len() == MAGIC.len() && magic != MAGIC && magic.starts_with(b"gridmill resume ") {
        return Err(Error::usage("its resume journal is from a later gridmill"));
    }
    let Some(header) = read_record(&mut reader, size).filter(|_| magic == MAGIC) else {
        return Ok(Default::default());
    };
    if header != settings.as_bytes() {
        return Err(other_options(&String::from_utf8_lossy(&header), settings));
    }
    let mut position = (MAGIC.len() + FRAME + header.len()) as u64;
    let (mut records, mut start, mut good) = (vec![0..0; entries.len()], position, position);
    while let Some(body) = read_record(&mut reader, size - position) {
        let Some(record) = Record::parse(&body) else { break };
        if record.flags & FIRST != 0 {
            start = position;
        }
        position += (FRAME + body.len()) as u64;
        if record.flags & LAST != 0 {
            good = position;
            let found = entries.binary_search_by(|entry| entry.key().cmp(record.label)).ok();
            if let Some(index) =
                found.filter(|&index| version(&entries[index]) == Some(record.version))
            {
                records[index] = start..position;
            }
        }
    }
    Ok((Saved { file: Some(Arc::new(file.try_clone()?)), records }, good))
}

#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz_journal(file: &File) {
    let _ = scan(file, "omok --format csv", &[]);
}
