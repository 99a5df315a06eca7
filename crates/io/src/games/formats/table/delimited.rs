//! CSV and TSV with a header.

use csv::ByteRecord;
use serde_json::Value;

use super::row::{self, GameColumns};
use crate::bytes::Input;
use crate::format::About;
use crate::games::formats::Sign;
use crate::games::records::{self, GameFacts, ParsedPart, Syntax};
use crate::games::text::{self, MAX_TITLE_LINES, expected, offset};
use crate::games::{GameFormat, GameOptions, GameRounds, encoding};
use crate::support::escape::unguarded;
use crate::text::at_line;
use crate::{Error, Result};

pub(in crate::games::formats) static FORMAT: GameFormat = GameFormat {
    about: About { shared_extensions: &["csv", "tsv"], ..About::new("csv", &[]) },
    sign: Sign::Head(recognises),
    open,
    encoder: None,
};

/// The rows whose moves are looked at to tell what a table holds.
const SAMPLE_ROWS: usize = 32;

pub(in crate::games::formats) fn has_header(head: &[u8]) -> bool {
    DelimitedRows::under_header(head).is_some()
}

fn recognises(head: &[u8]) -> bool {
    let Some((table, start)) = DelimitedRows::under_header(head) else { return false };
    let cells = table.first_cells(&head[start..]);
    // One column of plain move strings is the `moves` format under a title.
    let needs_table =
        |cell: &Value| cell.as_str().is_some_and(|text| text.is_empty() || text.starts_with('['));
    cells.iter().any(row::holds_moves) && (table.width > 1 || cells.iter().any(needs_table))
}

fn open(input: &Input, options: &GameOptions) -> Result<GameRounds> {
    let input = encoding::in_utf8(input, options.charset())?;
    let head = input.head();
    let Some((table, start)) = DelimitedRows::under_header(&head) else {
        let first = text::lines(&head).next().unwrap_or(&head);
        let error = expected("a header with a column `moves`", first);
        return Err(at_line(error, &input, offset(&head, first)));
    };
    let cells = table.first_cells(&head[start..]);
    if cells.iter().any(row::is_count) && !cells.iter().any(row::holds_moves) {
        return Err(at_line(row::only_counts(), &input, start));
    }
    records::read(&input, start, table)
}

fn reader_of(text: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

struct DelimitedRows {
    delimiter: u8,
    columns: GameColumns,
    header: ByteRecord,
    /// The columns as far as the last that has a name.
    width: usize,
}

impl DelimitedRows {
    /// The table that the first line with a column of moves heads, and where that line ends.
    fn under_header(head: &[u8]) -> Option<(Self, usize)> {
        let lines =
            head.split(|byte| b"\r\n".contains(byte)).filter(|line| !text::trim(line).is_empty());
        let names_moves = |line: &&[u8]| {
            let is_name = |field: &[u8]| {
                field.eq_ignore_ascii_case(b"moves") || field.eq_ignore_ascii_case(b"sequence")
            };
            // Most lines that come here are rows of a grid, which have no letters.
            memchr::memchr2(b'e', b'E', line).is_some() && text::fields(line).any(is_name)
        };
        lines.take(MAX_TITLE_LINES).filter(names_moves).find_map(|line| {
            let table = b",\t;|".iter().find_map(|&delimiter| Self::headed_by(line, delimiter))?;
            Some((table, offset(head, line) + line.len()))
        })
    }

    fn headed_by(line: &[u8], delimiter: u8) -> Option<Self> {
        let header = reader_of(line, delimiter).into_byte_records().next()?.ok()?;
        let names: Vec<_> = header.iter().map(text::string).collect();
        let width = names.iter().rposition(|name| !name.is_empty())? + 1;
        Some(Self { delimiter, columns: GameColumns::among(&names)?, header, width })
    }

    fn fits(&self, record: &ByteRecord) -> bool {
        record.len() >= self.width
            && record.iter().skip(self.header.len()).all(|cell| cell.trim_ascii().is_empty())
    }

    /// Calls `visit` with each row's text and cells, while it returns true.
    ///
    /// A quote that is never closed would take the rows after it. Its line is visited alone, with
    /// no cells.
    fn for_each_row<'a>(
        &self,
        text: &'a [u8],
        mut visit: impl FnMut(&'a [u8], Option<&ByteRecord>) -> bool,
    ) {
        let mut record = ByteRecord::new();
        let mut rest = text;
        let mut reader = reader_of(rest, self.delimiter);
        let mut start = 0;
        while let Ok(true) = reader.read_byte_record(&mut record) {
            let end = reader.position().byte() as usize;
            let row = rest[start..end].trim_ascii();
            start = end;
            let is_unclosed = || {
                let quotes = memchr::memchr_iter(b'"', row).count();
                let opens_cell = |pair: &[u8]| pair == [self.delimiter, b'"'];
                quotes % 2 == 1 && (row.starts_with(b"\"") || row.windows(2).any(opens_cell))
            };
            let goes_on = match text::line_end(row, 0) {
                Some(line_end) if is_unclosed() || !self.fits(&record) => {
                    rest = &text[offset(text, row) + line_end..];
                    reader = reader_of(rest, self.delimiter);
                    start = 0;
                    visit(&row[..line_end], None)
                }
                None if end == rest.len() && is_unclosed() => visit(row, None),
                _ => visit(row, Some(&record)),
            };
            if !goes_on {
                break;
            }
        }
    }

    /// Whether a row is blank, a comment, or the header once more.
    fn is_filler(&self, row: &[u8], record: &ByteRecord) -> bool {
        let is_blank = text::trim(row).is_empty() && (self.width > 1 || row.is_empty());
        let is_comment = row.starts_with(b"#") || row.starts_with(b"```");
        is_blank || (is_comment && !self.fits(record)) || *record == self.header
    }

    fn first_cells(&self, text: &[u8]) -> Vec<Value> {
        let mut cells = Vec::new();
        self.for_each_row(text, |row, record| {
            let record = record.filter(|record| self.fits(record) && !self.is_filler(row, record));
            cells.extend(record.map(|record| cell(record, self.columns.moves())));
            cells.len() < SAMPLE_ROWS
        });
        cells
    }

    fn read(&self, record: Option<&ByteRecord>, part: &mut ParsedPart) -> Result<GameFacts> {
        let record = record.ok_or_else(|| Error::malformed("a quote is not closed"))?;
        if !self.fits(record) {
            let message =
                format!("the row has {} cells, but the header has {}", record.len(), self.width);
            return Err(Error::malformed(message));
        }
        self.columns.read(|column| cell(record, column), part)
    }
}

fn cell(record: &ByteRecord, column: usize) -> Value {
    unguarded(&String::from_utf8_lossy(record[column].trim_ascii())).into()
}

impl Syntax for DelimitedRows {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        let line_end = text::line_end(text, least)?;
        if memchr::memchr(b'"', &text[..line_end]).is_none() {
            return Some(line_end);
        }
        // The end of the text may fall within a quoted cell, which then looks unclosed.
        let mut cut = None;
        self.for_each_row(text, |row, record| {
            let start = offset(text, row);
            if start >= least {
                cut = Some(start);
            }
            let may_close_later =
                record.is_none() && memchr::memchr(b'"', &text[start + row.len()..]).is_none();
            cut.is_none() && !may_close_later
        });
        cut
    }

    fn resume(&self, text: &[u8]) -> Option<usize> {
        text::line_end(text, 0)
    }

    fn parse(&self, text: &[u8], part: &mut ParsedPart) {
        part.warn_unless_utf8(text);
        self.for_each_row(text, |row, record| {
            if !record.is_some_and(|record| self.is_filler(row, record)) {
                let read = self.read(record, part).map_err(|error| (error, row));
                part.finish(text, row, read);
            }
            true
        });
    }
}
