//! Text with a header: cells parted by commas, tabs, semicolons or bars, or aligned with spaces.

use std::collections::VecDeque;

use csv::ByteRecord;

use super::{Cell, IsHeader, RowSource};
use crate::bytes::Input;
use crate::support::escape::unguarded;
use crate::support::fuzzable;
use crate::text::{self, LineCounter, line_end};
use crate::{Error, Result};

/// The lines in which a header is looked for.
const TITLE_LINES: usize = 32;
const BLOCK_BYTES: usize = fuzzable::piece(256 << 10);
const MAX_ROW_BYTES: usize = 256 << 20;
/// The delimiter of `--format table`, whose cells are separated by two or more spaces.
const ALIGNED: u8 = b' ';

/// How a table's text is split. It works on slices, so that a large file can be parsed in parallel.
pub struct Delimited {
    delimiter: u8,
    header: ByteRecord,
    /// The columns' names, without any empty ones at the end.
    pub names: Vec<String>,
}

fn reader_of(text: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

/// Splits a line of aligned text. Empty cells cannot be seen in it, and are lost.
fn aligned_cells(line: &[u8]) -> ByteRecord {
    text::string(line).split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect()
}

impl Delimited {
    /// Finds the header among the first lines of `head`. Returns the table, and the offset at which
    /// the header ends. `may_be_header` is a quick test that spares splitting most lines.
    pub fn under_header(
        head: &[u8],
        may_be_header: impl Fn(&[u8]) -> bool,
        is_header: IsHeader<'_>,
    ) -> Option<(Self, usize)> {
        let is_blank = |line: &[u8]| line.iter().all(|byte| b" \t,;|".contains(byte));
        let lines = text::lines(head).filter(|(_, line)| !is_blank(line)).take(TITLE_LINES);
        lines.filter(|(_, line)| may_be_header(line)).find_map(|(start, line)| {
            let mut tables = b",\t;| ".iter().filter_map(|&mark| Self::headed_by(line, mark));
            Some((tables.find(|table| is_header(&table.names))?, start + line.len()))
        })
    }

    fn headed_by(line: &[u8], delimiter: u8) -> Option<Self> {
        let header = match delimiter {
            ALIGNED => aligned_cells(line),
            _ => reader_of(line, delimiter).into_byte_records().next()?.ok()?,
        };
        let mut names: Vec<_> = header
            .iter()
            .map(|name| unguarded(&text::string(name.trim_ascii())).to_owned())
            .collect();
        names.truncate(names.iter().rposition(|name| !name.is_empty())? + 1);
        Some(Self { delimiter, header, names })
    }

    pub fn is_aligned(&self) -> bool {
        self.delimiter == ALIGNED
    }

    /// Fails unless a row has its first `needed` cells, and none past the header's.
    pub fn check_width(&self, record: &ByteRecord, needed: usize) -> Result<()> {
        let mut extra = record.iter().skip(self.header.len());
        if record.len() >= needed && extra.all(|cell| cell.trim_ascii().is_empty()) {
            return Ok(());
        }
        let (cells, width) = (record.len(), self.names.len());
        Err(Error::malformed(format!("the row has {cells} cells, but the header has {width}")))
    }

    /// Whether a row is blank, a comment, or the header once more, as in tables joined end to end.
    fn is_filler(&self, row: &[u8], record: &ByteRecord) -> bool {
        let width = self.names.len();
        let is_blank = || record.iter().all(|cell| cell.trim_ascii().is_empty());
        let is_comment = row.starts_with(b"#") || row.starts_with(b"```");
        ((width > 1 || row.is_empty()) && is_blank())
            || (is_comment && self.check_width(record, width).is_err())
            || record.iter().map(<[u8]>::trim_ascii).eq(self.header.iter().map(<[u8]>::trim_ascii))
    }

    /// Calls `visit` with each row's offset, text and cells, while it returns true.
    ///
    /// An unclosed quote would swallow the following rows. Its line alone is visited with an error
    /// instead, and reading goes on after it.
    pub fn for_each_row<'a>(
        &self,
        text: &'a [u8],
        mut visit: impl FnMut(usize, &'a [u8], Result<&ByteRecord>) -> bool,
    ) {
        let mut visit = |start, row, record: Option<&ByteRecord>| match record {
            Some(record) => self.is_filler(row, record) || visit(start, row, Ok(record)),
            None => visit(start, row, Err(Error::malformed("a quote is not closed"))),
        };
        if self.is_aligned() {
            text::lines(text).all(|(start, line)| visit(start, line, Some(&aligned_cells(line))));
            return;
        }
        let mut record = ByteRecord::new();
        // `reader` starts at `base`, and the latest row ended at `end`.
        let (mut reader, mut base, mut end) = (reader_of(text, self.delimiter), 0, 0);
        while let Ok(true) = reader.read_byte_record(&mut record) {
            let before = std::mem::replace(&mut end, base + reader.position().byte() as usize);
            let start = end - text[before..end].trim_ascii_start().len();
            let row = text[start..end].trim_ascii_end();
            let is_unclosed = || {
                let quotes = memchr::memchr_iter(b'"', row).count();
                let opens_cell = |pair: &[u8]| pair == [self.delimiter, b'"'];
                quotes % 2 == 1 && (row.starts_with(b"\"") || row.windows(2).any(opens_cell))
            };
            let goes_on = match line_end(row, 0) {
                Some(length)
                    if is_unclosed() || self.check_width(&record, self.names.len()).is_err() =>
                {
                    (base, end) = (start + length, start + length);
                    reader = reader_of(&text[base..], self.delimiter);
                    visit(start, &row[..length], None)
                }
                None if end == text.len() && is_unclosed() => visit(start, row, None),
                _ => visit(start, row, Some(&record)),
            };
            if !goes_on {
                break;
            }
        }
    }

    /// An offset of at least `least` between two rows of `text`, which may end anywhere in a row.
    pub fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        let line_end = line_end(text, least)?;
        if memchr::memchr(b'"', &text[..line_end]).is_none() {
            return Some(line_end);
        }
        // The end of the text may fall within a quoted cell, which then looks unclosed.
        let mut cut = None;
        self.for_each_row(text, |start, row, record| {
            cut = (start >= least).then_some(start);
            let may_close_later =
                record.is_err() && memchr::memchr(b'"', &text[start + row.len()..]).is_none();
            cut.is_none() && !may_close_later
        });
        cut
    }

    /// A row's cell, without the `'` that gridmill adds to keep a spreadsheet from evaluating it.
    /// Paths never get one.
    pub fn cell(&self, record: &ByteRecord, column: usize) -> Cell {
        match record.get(column).map(|bytes| String::from_utf8(bytes.to_vec())) {
            None => Cell::Null,
            Some(Err(invalid)) => Cell::Bytes(invalid.into_bytes()),
            Some(Ok(text)) if text.starts_with('\'') && !self.names[column].ends_with("path") => {
                Cell::Text(unguarded(&text).into())
            }
            Some(Ok(text)) => Cell::Text(text),
        }
    }
}

pub(super) fn open(
    input: &Input,
    head: &[u8],
    is_header: IsHeader<'_>,
) -> Option<(Vec<String>, Box<dyn RowSource>)> {
    let (table, unread) = Delimited::under_header(head, |_| true, is_header)?;
    let (names, input) = (table.names.clone(), input.clone());
    let (parsed, lines) = Default::default();
    Some((names, Box::new(TextRows { table, input, unread, parsed, latest: 0, lines })))
}

struct TextRows {
    table: Delimited,
    input: Input,
    /// The offset of the next block.
    unread: usize,
    /// The rest of a block's rows, each with its offset.
    parsed: VecDeque<(usize, Result<Vec<Cell>>)>,
    latest: usize,
    lines: LineCounter,
}

impl TextRows {
    fn parse_block(&mut self, columns: &[Option<usize>]) {
        let (table, base) = (&self.table, self.unread);
        let mut length = 2 * BLOCK_BYTES;
        let (text, end) = loop {
            let text = self.input.bytes(base..base + length);
            let is_last = text.len() < length;
            match if is_last { Some(text.len()) } else { table.cut(&text, BLOCK_BYTES) } {
                Some(end) => break (text, end),
                None if length < MAX_ROW_BYTES => length *= 2,
                None => {
                    let limit = format!("a row is past the limit of {} MiB", MAX_ROW_BYTES >> 20);
                    self.unread = self.input.len();
                    return self.parsed.push_back((base, Err(Error::limit(limit))));
                }
            }
        };
        let last = columns.iter().flatten().max().filter(|_| !table.is_aligned());
        table.for_each_row(&text[..end], |start, _, record| {
            let cells = record.and_then(|record| {
                table.check_width(record, last.map_or(0, |last| last + 1))?;
                let cell = |column: &Option<usize>| column.map(|it| table.cell(record, it));
                Ok(columns.iter().map(|column| cell(column).unwrap_or_default()).collect())
            });
            self.parsed.push_back((base + start, cells));
            true
        });
        self.unread += end;
    }
}

impl RowSource for TextRows {
    fn next(&mut self, columns: &[Option<usize>]) -> Option<Result<Vec<Cell>>> {
        while self.parsed.is_empty() && self.unread < self.input.len() {
            self.parse_block(columns);
        }
        let (start, row) = self.parsed.pop_front()?;
        self.latest = start;
        Some(row)
    }

    fn locate(&mut self, error: Error) -> Error {
        error.at_line(self.lines.line_of(&self.input, self.latest))
    }

    fn was_irregular(&self) -> bool {
        self.table.is_aligned()
    }
}
