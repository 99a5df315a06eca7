//! What the first lines of a text grid say: titles, a size line, the separator and the width.

use super::fields::{Separator, is_binary, is_separator, number, trim};
use crate::Error;
use crate::grids::lines::{lines, quoted};

/// Lines of title and header before the first row.
const MAX_TITLE_LINES: usize = 1000;
/// Rows that are looked at before the rest is parsed.
pub(super) const SAMPLE_ROWS: usize = 16;

/// An error, and the offset of the line that it is about.
pub(super) type Misread = (Error, usize);

/// A trimmed line that is not blank, and its offset.
type PlacedLine<'a> = (usize, &'a [u8]);

/// How every row is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dialect {
    /// `None` for digits that touch.
    pub(super) separator: Option<Separator>,
    /// Empty fields before the first cell, as when a sheet starts in column B.
    pub(super) indent: usize,
    pub(super) cols: usize,
}

impl Dialect {
    fn of(rows: &[PlacedLine]) -> Self {
        let first = rows[0].1;
        let is_digits = |line: &[u8]| line.iter().all(u8::is_ascii_digit);
        // No one writes a number with a leading zero, or with more digits than 64 bits hold.
        let no_number = |line: &[u8]| line.len() > 20 || (line.len() > 1 && line[0] == b'0');
        if is_digits(first)
            && (rows.iter().all(|row| is_binary(row.1))
                || rows.iter().any(|row| is_digits(row.1) && no_number(row.1)))
        {
            return Self { separator: None, indent: 0, cols: first.len() };
        }
        let separator = Separator::of(first);
        let indent = separator.fields(first).take_while(|field| field.is_empty()).count();
        Self { separator: Some(separator), indent, cols: separator.fields(first).count() - indent }
    }
}

/// A first line that may give the shape.
#[derive(Clone, Copy)]
pub(super) struct SizeLine {
    pub(super) offset: usize,
    pub(super) rows: usize,
    /// Whether it also makes a row of the grid, so that only the count of rows can tell.
    pub(super) fits_as_row: bool,
}

pub(super) struct FirstRows {
    /// Where the first line to parse as a row starts.
    pub(super) start: usize,
    pub(super) dialect: Dialect,
    pub(super) size_line: Option<SizeLine>,
    /// Why the grid is ambiguous, unless a size line settles it.
    pub(super) doubt: Option<Misread>,
}

pub(super) fn filled_lines(text: &[u8]) -> impl Iterator<Item = PlacedLine<'_>> + Clone {
    lines(text).map(|(offset, line)| (offset, trim(line))).filter(|(_, line)| !line.is_empty())
}

fn cells(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    Separator::of(line).fields(line).filter(|field| !field.is_empty())
}

fn is_number(field: &[u8]) -> bool {
    field.iter().all(u8::is_ascii_digit) || number(field).is_some()
}

/// Whether a line is single digits with one separator between, or digits that touch.
fn is_plainly_numbers(line: &[u8]) -> bool {
    let mark = line.get(1).copied().filter(|&byte| is_separator(byte));
    line[..line.len().min(64)].chunks(2).all(|pair| {
        let second =
            pair.get(1).is_none_or(|&byte| mark.map_or(byte.is_ascii_digit(), |m| m == byte));
        pair[0].is_ascii_digit() && second
    })
}

/// A row starts with a number, though a slip may follow. A title is mostly words.
fn is_row(line: &[u8]) -> bool {
    if is_plainly_numbers(line) {
        return true;
    }
    let cells = cells(line).take(64);
    let numbers = cells.clone().filter(|cell| is_number(cell)).count();
    cells.clone().next().is_some_and(is_number) && 2 * numbers >= cells.count()
}

fn whole(field: &[u8]) -> Option<usize> {
    number(field)?.whole()?.try_into().ok()
}

/// The rows and columns of a line `R C` or `N`.
fn declared_shape(line: &[u8]) -> Option<(usize, usize)> {
    let words = line.get(..line.len().min(64))?.split(|&byte| is_separator(byte) || byte == b'"');
    let mut sides = words.filter(|word| !word.is_empty()).map(whole);
    let rows = sides.next()??;
    let cols = sides.next().unwrap_or(Some(rows))?;
    (sides.next().is_none() && line.len() < 64 && rows > 0 && cols > 0).then_some((rows, cols))
}

impl FirstRows {
    /// Reads whole lines from the start of a file.
    pub(super) fn read(text: &[u8]) -> Result<Self, Misread> {
        let mut lines = filled_lines(text).peekable();
        let mut titles = Vec::new();
        while let Some(title) =
            lines.next_if(|line| titles.len() < MAX_TITLE_LINES && !is_row(line.1))
        {
            titles.push(title);
        }
        let sample: Vec<_> = lines.take(SAMPLE_ROWS).collect();
        let Some(&(offset, first)) = sample.first().filter(|line| is_row(line.1)) else {
            return Err(no_rows(&titles));
        };
        let mut opening =
            Self { start: offset, dialect: Dialect::of(&sample), size_line: None, doubt: None };
        if let (Some((rows, cols)), [_, rest @ ..]) = (declared_shape(first), &sample[..])
            && !rest.is_empty()
        {
            let dialect = Dialect::of(rest);
            let fits_as_row = dialect == opening.dialect
                || (cols == 1 && opening.dialect.cols == 1 && dialect.cols == 1);
            if dialect.cols == cols {
                opening.size_line = Some(SizeLine { offset, rows, fits_as_row });
                if !fits_as_row {
                    (opening.start, opening.dialect) = (rest[0].0, dialect);
                }
            }
        }
        let cols = opening.dialect.cols;
        for &(offset, title) in &titles {
            // A line as wide as the grid with a number, or one of many numbers, is a row with a slip, not a title.
            let slipped = match opening.dialect.separator {
                Some(separator) => {
                    let cells = separator.fields(title).filter(|field| !field.is_empty());
                    let numbers = cells.clone().filter(|cell| is_number(cell)).count();
                    (numbers > 0 && cells.count() == cols) || (numbers > 2 && 2 * numbers > cols)
                }
                None => {
                    title.len() == cols
                        && 2 * title.iter().filter(|&&c| is_binary(&[c])).count() > cols
                }
            };
            if slipped {
                let word = cells(title).find(|cell| !is_number(cell)).unwrap_or(title);
                return Err((
                    Error::malformed(format!("{} is not a number", quoted(word))),
                    offset,
                ));
            }
        }
        opening.doubt = doubt(titles.last(), &sample, opening.dialect);
        Ok(opening)
    }
}

fn no_rows(titles: &[PlacedLine]) -> Misread {
    let labelled = titles.iter().find(|(_, line)| {
        cells(line).nth(1).is_some() && cells(line).skip(1).take(64).all(is_number)
    });
    let Some(&(offset, line)) = labelled.or(titles.first()) else {
        return (Error::malformed("the file holds no grid"), 0);
    };
    let word = quoted(cells(line).find(|cell| !is_number(cell)).unwrap_or(line));
    let message = match labelled {
        Some(_) => format!("{word} is not a number; if the first column names the rows, remove it"),
        None => format!("not a known grid format: {word} is not a number"),
    };
    (Error::malformed(message), offset)
}

/// Looks for the column numbers and row numbers that data frames are saved with.
fn doubt(header: Option<&PlacedLine>, rows: &[PlacedLine], dialect: Dialect) -> Option<Misread> {
    const CURE: &str = "remove it, or start the file with a line 'ROWS COLS' if it is data";
    let (separator, (offset, first)) = (dialect.separator?, rows[0]);
    let values = |line| separator.fields(line).skip(dialect.indent).map(whole);
    // A short count from 1, or between spaces, is as likely to be a small example.
    let counts = |mut values: &mut dyn Iterator<Item = Option<usize>>,
                  rest_is_binary: &dyn Fn() -> bool| {
        let Some(Some(from @ 0..=1)) = values.next() else { return false };
        let len =
            (&mut values).try_fold(1, |len, value| (value == Some(from + len)).then_some(len + 1));
        let as_pandas_writes = from == 0 && separator != Separator::Spaces;
        len.is_some_and(|len| len >= 5 || (len >= 3 && (as_pandas_writes || rest_is_binary())))
    };
    let binary_from = |row: usize, col: usize| {
        let mut rest = rows[row..].iter().flat_map(|row| values(row.1).skip(col).take(64));
        rest.all(|value| matches!(value, Some(0 | 1 | 255)))
    };
    let unnamed_first_column = header.is_some_and(|&(_, header)| {
        dialect.indent == 0
            && separator.fields(header).next().is_some_and(<[u8]>::is_empty)
            && separator.fields(header).count() == dialect.cols
    });
    let message = if rows.len() > 1 && counts(&mut values(first), &|| binary_from(1, 0)) {
        format!("the row looks like a header that numbers the columns; {CURE}")
    } else if unnamed_first_column
        || dialect.cols > 1
            && counts(&mut rows.iter().map(|row| values(row.1).next()?), &|| binary_from(0, 1))
    {
        format!("the first column looks like an index that numbers the rows; {CURE}")
    } else {
        return None;
    };
    Some((Error::malformed(message), offset))
}

/// Whether text is mostly rows of numbers, rather than prose.
pub(super) fn looks_like_rows(text: &[u8]) -> bool {
    let mut lines = filled_lines(text).peekable();
    let titles = std::iter::from_fn(|| lines.next_if(|line| !is_row(line.1))).take(64).count();
    let sample: Vec<_> = lines.take(SAMPLE_ROWS).collect();
    let numeric =
        |line: &&PlacedLine| is_plainly_numbers(line.1) || cells(line.1).take(64).all(is_number);
    let rows = sample.iter().filter(numeric).count();
    let words = sample.len() - rows;
    rows > 0 && if words == 0 { titles <= 3 * rows } else { rows >= titles.max(1) * words }
}
