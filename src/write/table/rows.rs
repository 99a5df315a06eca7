//! Encoding rows, on whichever thread solved them.

use std::io::Write;
use std::sync::Arc;

use super::{Column, Kind, Value, cells, text};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Delimited(u8),
    Json,
    /// Only the column at this index.
    Answer(usize),
    Cells,
}

impl Encoding {
    pub(super) fn answer(columns: &[Column]) -> Result<Self> {
        let found = columns
            .iter()
            .position(|column| ["area", "swaps", "ply", "gb_per_s"].contains(&column.name));
        found.map(Self::Answer).ok_or_else(|| Error::usage("this table has no `answer` format"))
    }
}

/// The columns of a table and how its rows are encoded.
pub(crate) struct Layout {
    encoding: Encoding,
    pub(super) columns: Vec<Column>,
    /// What stands before each value in JSON.
    keys: Vec<String>,
    terminal: bool,
}

impl Layout {
    pub(super) fn new(encoding: Encoding, columns: Vec<Column>, terminal: bool) -> Arc<Self> {
        let key = |(index, column): (usize, &Column)| {
            format!("{}\"{}\":", if index == 0 { '{' } else { ',' }, column.name)
        };
        let keys = columns.iter().enumerate().map(key).collect();
        Arc::new(Self { encoding, columns, keys, terminal })
    }

    pub(crate) fn json(columns: Vec<Column>) -> Arc<Self> {
        Self::new(Encoding::Json, columns, false)
    }

    /// The layout whose rows `for_each_row` can decode.
    pub(crate) fn cells(columns: Vec<Column>) -> Arc<Self> {
        Self::new(Encoding::Cells, columns, false)
    }
}

/// What a block of rows adds to the summary.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    /// Items dealt with, whether or not they got a row.
    pub(crate) items: u64,
    pub(crate) failed: u64,
    pub(crate) disagreements: u64,
    /// Whether a failure was the system's, so that another try may succeed.
    pub(crate) retry: bool,
    /// Errors and warnings for standard error, each led by its path.
    pub(crate) messages: Vec<String>,
}

/// A block of encoded rows.
///
/// A job's row is `begin`, one value for each of the job's columns, then `end`. Other tables
/// give whole rows to `values`.
pub(crate) struct Rows {
    layout: Arc<Layout>,
    /// The path's label, and the first cell as encoded.
    path: Arc<(String, Vec<u8>)>,
    column: usize,
    pub(crate) bytes: Vec<u8>,
    pub(crate) tally: Tally,
}

impl Rows {
    pub(crate) fn new(layout: Arc<Layout>) -> Self {
        Self { layout, path: Arc::default(), column: 0, bytes: Vec::new(), tally: Tally::default() }
    }

    /// An empty block for the same table and file.
    pub(crate) fn fresh(&self) -> Self {
        let (layout, path) = (Arc::clone(&self.layout), Arc::clone(&self.path));
        Self { layout, path, column: 0, bytes: Vec::new(), tally: Tally::default() }
    }

    /// An empty block for the same table and another file.
    pub(crate) fn for_path(&self, label: &str) -> Self {
        let mut rows = self.fresh();
        rows.bytes.reserve(label.len() + 96);
        rows.text(label);
        rows.path = Arc::new((label.to_owned(), rows.bytes.clone()));
        rows.bytes.clear();
        rows.column = 0;
        rows
    }

    /// Makes room for about this many rows, which spares copying them as the block grows.
    pub(crate) fn reserve(&mut self, rows: usize) {
        let is_short = matches!(self.layout.encoding, Encoding::Answer(_));
        self.bytes.reserve(rows * if is_short { 4 } else { self.path.1.len() + 48 });
    }

    /// Starts an item's row with `path` and `item`.
    #[inline(always)]
    pub(crate) fn begin(&mut self, item: u64) -> &mut Self {
        self.tally.items += 1;
        self.begin_again(item)
    }

    /// Starts a further row of an item that has one.
    #[inline(always)]
    pub(crate) fn begin_again(&mut self, item: u64) -> &mut Self {
        push_short(&mut self.bytes, &self.path.1);
        self.column = 1;
        self.int(item as i64)
    }

    /// Leaves the remaining columns empty, `error` among them.
    #[inline(always)]
    pub(crate) fn end(&mut self) {
        self.skip_to(self.layout.columns.len());
        match self.layout.encoding {
            Encoding::Delimited(_) => *self.bytes.last_mut().expect("a delimiter") = b'\n',
            Encoding::Json => self.bytes.extend_from_slice(b"}\n"),
            Encoding::Answer(_) => self.bytes.push(b'\n'),
            Encoding::Cells => {}
        }
        self.column = 0;
    }

    /// The whole row of an item that failed.
    pub(crate) fn fail(&mut self, item: u64, error: &Error) {
        let place = if item == 0 { String::new() } else { format!(" (item {item})") };
        self.tally.messages.push(format!("{}{place}: {error}", self.path.0));
        self.tally.failed += 1;
        self.tally.retry |= matches!(error.kind(), ErrorKind::Io | ErrorKind::Interrupted);
        self.begin(item);
        self.skip_to(self.layout.columns.len() - 1);
        self.text(&error.to_string()).end();
    }

    pub(crate) fn warn(&mut self, warning: &str) {
        self.tally.messages.push(format!("{}: warning: {warning}", self.path.0));
    }

    pub(crate) fn values(&mut self, values: &[Value<'_>]) {
        values.iter().for_each(|&value| _ = self.value(value));
        self.end();
    }

    #[inline(always)]
    pub(crate) fn int(&mut self, number: i64) -> &mut Self {
        self.value(Value::Int(number))
    }

    #[inline(always)]
    pub(crate) fn count(&mut self, number: usize) -> &mut Self {
        self.int(number as i64)
    }

    pub(crate) fn float(&mut self, number: f64) -> &mut Self {
        self.value(Value::Float(number))
    }

    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.value(Value::Text(text))
    }

    /// Text of our own that needs no quoting, such as `black`.
    #[inline(always)]
    pub(crate) fn word(&mut self, word: &'static str) -> &mut Self {
        match self.layout.encoding {
            Encoding::Delimited(delimiter) => {
                push_short(&mut self.bytes, word.as_bytes());
                self.bytes.push(delimiter);
            }
            Encoding::Answer(_) => {}
            _ => return self.text(word),
        }
        self.column += 1;
        self
    }

    #[inline(always)]
    pub(crate) fn null(&mut self) -> &mut Self {
        self.value(Value::Null)
    }

    #[inline(always)]
    pub(crate) fn value(&mut self, value: Value<'_>) -> &mut Self {
        match (self.layout.encoding, value) {
            (Encoding::Delimited(delimiter), Value::Null) => self.bytes.push(delimiter),
            (Encoding::Delimited(delimiter), Value::Int(number)) => {
                push_int(&mut self.bytes, number);
                self.bytes.push(delimiter);
            }
            (Encoding::Answer(index), Value::Int(_)) if index != self.column => {}
            _ => self.any_value(value),
        }
        self.column += 1;
        self
    }

    fn any_value(&mut self, value: Value<'_>) {
        let value = match value {
            Value::Text("") => Value::Null,
            Value::Float(number) if !number.is_finite() => Value::Null,
            other => other,
        };
        let (layout, out) = (&*self.layout, &mut self.bytes);
        match (layout.encoding, value) {
            (Encoding::Cells, _) => cells::push(out, value),
            (Encoding::Json, _) => {
                out.extend_from_slice(layout.keys[self.column].as_bytes());
                push_json(out, value);
            }
            (Encoding::Answer(index), _) if index != self.column => {}
            (Encoding::Answer(_), Value::Null) => out.extend_from_slice(b"error"),
            (Encoding::Answer(_), _) => push_json(out, value),
            (Encoding::Delimited(delimiter), _) => {
                match value {
                    Value::Null => {}
                    Value::Text(field) => {
                        let guard = layout.columns[self.column].kind != Kind::Path;
                        let field =
                            if layout.terminal { text::printable(field) } else { field.into() };
                        push_field(out, &field, guard && text::needs_guard(&field));
                    }
                    number => push_json(out, number),
                }
                out.push(delimiter);
            }
        }
    }

    #[inline(always)]
    fn skip_to(&mut self, column: usize) {
        while self.column < column {
            self.null();
        }
    }
}

/// Appends a few bytes as two overlapping words, since a call to `memcpy` costs more than they do.
#[inline(always)]
fn push_short(out: &mut Vec<u8>, bytes: &[u8]) {
    #[inline(always)]
    fn overlapping<const WORD: usize>(out: &mut Vec<u8>, bytes: &[u8]) {
        out.extend_from_slice(&bytes[..WORD]);
        out.truncate(out.len() + bytes.len() - 2 * WORD);
        out.extend_from_slice(&bytes[bytes.len() - WORD..]);
    }
    match bytes.len() {
        4..=8 => overlapping::<4>(out, bytes),
        9..=16 => overlapping::<8>(out, bytes),
        _ => out.extend_from_slice(bytes),
    }
}

#[inline(always)]
fn push_int(out: &mut Vec<u8>, number: i64) {
    match number {
        0..10 => out.push(b'0' + number as u8),
        10..100 => out.extend_from_slice(&[b'0' + number as u8 / 10, b'0' + number as u8 % 10]),
        _ => push_short(out, itoa::Buffer::new().format(number).as_bytes()),
    }
}

pub(super) fn push_json(out: &mut Vec<u8>, value: Value<'_>) {
    match value {
        Value::Null => out.extend_from_slice(b"null"),
        Value::Int(number) => push_int(out, number),
        Value::Float(number) => write!(out, "{number:?}").expect("a Vec takes any number"),
        Value::Text(string) => text::push_json(out, string),
    }
}

/// Quotes for every separator that a spreadsheet might split on, not only the table's own.
fn push_field(out: &mut Vec<u8>, field: &str, guard: bool) {
    let quoted =
        field.bytes().any(|byte| matches!(byte, b'"' | b',' | b';' | b'\t' | b'\n' | b'\r'));
    out.extend(quoted.then_some(b'"'));
    out.extend(guard.then_some(b'\''));
    if quoted {
        out.extend_from_slice(field.replace('"', "\"\"").as_bytes());
        out.push(b'"');
    } else {
        out.extend_from_slice(field.as_bytes());
    }
}
