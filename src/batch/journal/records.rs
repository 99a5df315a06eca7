//! The bytes of a resume journal, in both of its versions. The layout is in docs/long-runs.md.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::FileExt;

use gridmill_io::support::fuzzable::checksum_holds;
use gridmill_io::table::{COUNTERS, Tally};

use crate::{Error, Result};

const MAGIC_STEM: &[u8] = b"gridmill resume ";
pub(super) const VERSION: u8 = 2;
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
    pub(super) fn parse(body: &'a [u8], journal_version: u8) -> Option<Self> {
        // Version 1 has one counter.
        let counters = if journal_version == 1 { 1 } else { COUNTERS };
        let (numbers, rest) = body.split_at_checked((5 + counters) * 8)?;
        let number = |index: usize| u64::from_le_bytes(numbers.as_chunks().0[index]);
        let (label, rows) = rest.split_at_checked(usize::try_from(number(4 + counters)).ok()?)?;
        let counts =
            std::array::from_fn(|index| if index < counters { number(4 + index) } else { 0 });
        Some(Self {
            is_first: number(0) & FIRST != 0,
            is_last: number(0) & LAST != 0,
            file_version: number(1),
            tally: Tally { items: number(2), failed: number(3), counts, ..Tally::default() },
            label,
            rows,
        })
    }

    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let flags = (FIRST * u64::from(self.is_first)) | (LAST * u64::from(self.is_last));
        let leading = [flags, self.file_version, self.tally.items, self.tally.failed];
        let parts = [
            leading.map(u64::to_le_bytes).as_flattened(),
            self.tally.counts.map(u64::to_le_bytes).as_flattened(),
            &(self.label.len() as u64).to_le_bytes(),
        ]
        .concat();
        write_framed(out, &[&parts, self.label, self.rows])
    }
}

pub(super) fn write_header(out: &mut impl Write, header: &str) -> io::Result<()> {
    out.write_all(&[MAGIC_STEM, &[b'0' + VERSION, b'\n']].concat())?;
    write_framed(out, &[header.as_bytes()])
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
    reader: BufReader<At<'a>>,
    pub(super) position: u64,
    end: u64,
}

impl<'a> Bodies<'a> {
    pub(super) fn within(file: &'a File, start: u64, end: u64) -> Self {
        let capacity = end.saturating_sub(start).min(8 << 10) as usize;
        Self { reader: BufReader::with_capacity(capacity, At(file, start)), position: start, end }
    }

    /// The journal's version, its header and the records after that, unless it has no header.
    pub(super) fn of_journal(file: &'a File) -> Result<Option<(u8, Vec<u8>, Self)>> {
        let mut magic = [0; MAGIC_STEM.len() + 2];
        let version = match file
            .read_exact_at(&mut magic, 0)
            .map(|()| magic.strip_prefix(MAGIC_STEM))
        {
            Ok(Some(b"1\n")) => 1,
            Ok(Some(b"2\n")) => 2,
            Ok(Some(_)) => return Err(Error::usage("its resume journal is from a later gridmill")),
            _ => return Ok(None),
        };
        let mut bodies = Self::within(file, magic.len() as u64, file.metadata()?.len());
        Ok(bodies.next().map(|header| (version, header, bodies)))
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

struct At<'a>(&'a File, u64);

impl Read for At<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(out, self.1).inspect(|&count| self.1 += count as u64)
    }
}
