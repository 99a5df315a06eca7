//! The bytes of a resume journal. Only the build that wrote one reads it.
//!
//! A line that names the build is followed by records: a length, the body's CRC-32, and the body.
//! The first body is the run's key, and each other is a `Record`. Numbers are little-endian.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};

use gridmill_io::os::{ReadAt, read_exact_at};
use gridmill_io::support::fuzzable::checksum_holds;
use gridmill_io::table::Tally;

use crate::batch::key::{BUILD, RunKey};

/// A record's length and checksum.
const FRAME: u64 = 12;
const FIRST: u64 = 1;
const LAST: u64 = 2;

/// A block of one file's rows.
pub(super) struct Record<'a> {
    pub(super) is_first: bool,
    pub(super) is_last: bool,
    /// The digest of the file's size and times.
    pub(super) file_version: u64,
    pub(super) tally: Tally,
    pub(super) label: &'a [u8],
    pub(super) rows: &'a [u8],
}

impl<'a> Record<'a> {
    pub(super) fn parse(body: &'a [u8]) -> Option<Self> {
        let (numbers, rest) = body.split_at_checked(6 * 8)?;
        let number = |index: usize| u64::from_le_bytes(numbers.as_chunks().0[index]);
        let (label, rows) = rest.split_at_checked(usize::try_from(number(5)).ok()?)?;
        let [items, failed, disagreements] = [2, 3, 4].map(number);
        Some(Self {
            is_first: number(0) & FIRST != 0,
            is_last: number(0) & LAST != 0,
            file_version: number(1),
            tally: Tally { items, failed, disagreements, ..Tally::default() },
            label,
            rows,
        })
    }

    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let flags = (FIRST * u64::from(self.is_first)) | (LAST * u64::from(self.is_last));
        let Tally { items, failed, disagreements, .. } = self.tally;
        let numbers =
            [flags, self.file_version, items, failed, disagreements, self.label.len() as u64];
        write_framed(out, &[numbers.map(u64::to_le_bytes).as_flattened(), self.label, self.rows])
    }
}

fn first_line() -> Vec<u8> {
    format!("gridmill resume {BUILD}\n").into()
}

pub(super) fn write_header(out: &mut impl Write, key: &RunKey) -> io::Result<()> {
    let mut header = first_line();
    write_framed(&mut header, &[&key.option_files.to_le_bytes(), key.settings.as_bytes()])?;
    out.write_all(&header)
}

fn write_framed(out: &mut impl Write, parts: &[&[u8]]) -> io::Result<()> {
    let mut checksum = crc32fast::Hasher::new();
    parts.iter().for_each(|part| checksum.update(part));
    out.write_all(&parts.iter().map(|part| part.len() as u64).sum::<u64>().to_le_bytes())?;
    out.write_all(&checksum.finalize().to_le_bytes())?;
    parts.iter().try_for_each(|part| out.write_all(part))
}

/// The bodies of the whole records in a stretch of a journal, which other threads may read too.
pub(super) struct Bodies<'a> {
    reader: BufReader<ReadAt<'a>>,
    pub(super) position: u64,
    end: u64,
}

impl<'a> Bodies<'a> {
    pub(super) fn within(file: &'a File, start: u64, end: u64) -> Self {
        let capacity = end.saturating_sub(start).min(8 << 10) as usize;
        Self {
            reader: BufReader::with_capacity(capacity, ReadAt(file, start)),
            position: start,
            end,
        }
    }

    /// The key of a journal from this build, and the records after that.
    pub(super) fn of_journal(file: &'a File) -> Option<(RunKey, Self)> {
        let mut line = first_line();
        read_exact_at(file, &mut line, 0).ok().filter(|()| line == first_line())?;
        let mut bodies = Self::within(file, line.len() as u64, file.metadata().ok()?.len());
        let header = bodies.next()?;
        let (&digest, settings) = header.split_first_chunk()?;
        let (option_files, settings) = (u64::from_le_bytes(digest), str::from_utf8(settings).ok()?);
        Some((RunKey { settings: settings.into(), option_files, ..RunKey::default() }, bodies))
    }
}

impl Iterator for Bodies<'_> {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        let (mut length, mut checksum) = ([0; 8], [0; 4]);
        self.reader.read_exact(&mut length).ok()?;
        self.reader.read_exact(&mut checksum).ok()?;
        let length = u64::from_le_bytes(length);
        if length == 0 || length > self.end.saturating_sub(self.position + FRAME) {
            return None;
        }
        let mut body = vec![0; length as usize];
        self.reader.read_exact(&mut body).ok()?;
        if !checksum_holds(crc32fast::hash(&body), u32::from_le_bytes(checksum)) {
            return None;
        }
        self.position += FRAME + length;
        Some(body)
    }
}
