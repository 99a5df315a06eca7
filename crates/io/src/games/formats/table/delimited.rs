//! CSV and TSV with a header, parsed in parallel.

use super::row::{self, GameColumns, SAMPLE_ROWS};
use crate::Result;
use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{GameFormat, GameRounds, Sign};
use crate::games::options::GameOptions;
use crate::games::part::ParsedPart;
use crate::games::records::{self, Syntax};
use crate::games::text;
use crate::table::read::{Cell, Delimited};
use crate::text::{at_line, line_end};

pub(in crate::games::formats) static FORMAT: GameFormat = GameFormat {
    about: About { shared_extensions: &["csv", "tsv"], ..About::new("csv", &[]) },
    sign: Sign::Head(recognises),
    charset: Charset::Utf8,
    open,
    encoder: None,
};

pub(in crate::games::formats) fn has_header(head: &[u8]) -> bool {
    GameRows::under_header(head).is_some()
}

fn recognises(head: &[u8]) -> bool {
    let Some((rows, start)) = GameRows::under_header(head) else { return false };
    let cells = rows.first_cells(&head[start..]);
    // One column of plain move strings is the `moves` format under a title.
    let needs_table =
        |cell: &Cell| cell.text().trim().bytes().next().is_none_or(|first| first == b'[');
    cells.iter().any(row::holds_moves)
        && (rows.table.names.len() > 1 || cells.iter().any(needs_table))
}

fn open(input: &Input, options: &GameOptions) -> Result<GameRounds> {
    let head = input.head();
    let Some((rows, start)) = GameRows::under_header(&head) else {
        return Err(text::expected_first("a header with a column `moves`", input));
    };
    if row::are_counts(&rows.first_cells(&head[start..])) {
        return Err(at_line(row::only_counts(), input, start));
    }
    records::read(input, start, GameRows { reads_rule: options.rule.is_none(), ..rows })
}

struct GameRows {
    table: Delimited,
    columns: GameColumns,
    reads_rule: bool,
}

impl GameRows {
    /// The table that the first line with a column of moves heads, and where that line ends.
    fn under_header(head: &[u8]) -> Option<(Self, usize)> {
        let is_name = |field: &[u8]| {
            field.eq_ignore_ascii_case(b"moves") || field.eq_ignore_ascii_case(b"sequence")
        };
        // Most lines that come here are rows of a grid, which have no letters.
        let names_moves = |line: &[u8]| {
            memchr::memchr2(b'e', b'E', line).is_some() && text::fields(line).any(is_name)
        };
        let (table, start) = Delimited::under_header(head, names_moves, &|names| {
            GameColumns::among(names).is_some()
        })?;
        // Empty cells leave no trace in aligned text, so its columns cannot be trusted.
        let columns = GameColumns::among(&table.names).filter(|_| !table.is_aligned())?;
        Some((Self { table, columns, reads_rule: true }, start))
    }

    fn first_cells(&self, text: &[u8]) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.table.for_each_row(text, |_, _, record| {
            let record = record
                .ok()
                .filter(|record| self.table.check_width(record, self.table.names.len()).is_ok());
            cells.extend(record.map(|record| self.table.cell(record, self.columns.moves())));
            cells.len() < SAMPLE_ROWS
        });
        cells
    }
}

impl Syntax for GameRows {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        self.table.cut(text, least)
    }

    fn resume(&self, text: &[u8]) -> Option<usize> {
        line_end(text, 0)
    }

    fn parse(&self, text: &[u8], part: &mut ParsedPart) {
        self.table.for_each_row(text, |_, row, record| {
            let read = record.and_then(|record| {
                self.table.check_width(record, self.table.names.len())?;
                self.columns.read(
                    |column| self.table.cell(record, column),
                    self.reads_rule,
                    &mut part.moves,
                )
            });
            part.finish(text, row, read.map_err(|error| (error, row)));
            true
        });
    }
}
