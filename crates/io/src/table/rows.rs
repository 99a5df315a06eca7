//! Encoding rows, on whichever thread solved them.

use std::io::Write;
use std::sync::Arc;

use super::{Column, ColumnType, Notice, Tally, Value, cells};
use crate::support::escape;
use crate::{Error, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RowEncoding {
    Delimited(u8),
    Json,
    /// Only the column at this index.
    Answer(usize),
    Cells,
}

/// The columns of a table and how its rows are encoded.
///
/// The alignment keeps it off the cache line of its reference count, which changes for each block.
#[repr(align(128))]
pub struct RowFormat {
    pub(super) encoding: RowEncoding,
    pub columns: Vec<Column>,
    /// What stands before each value in JSON.
    keys: Vec<Vec<u8>>,
    terminal: bool,
}

impl RowFormat {
    pub(super) fn new(encoding: RowEncoding, columns: Vec<Column>, terminal: bool) -> Arc<Self> {
        let key = |(index, column): (usize, &Column)| {
            let mut key = vec![if index == 0 { b'{' } else { b',' }];
            escape::push_json(&mut key, column.name);
            key.push(b':');
            key
        };
        let keys = columns.iter().enumerate().map(key).collect();
        Arc::new(Self { encoding, columns, keys, terminal })
    }

    pub fn json(columns: Vec<Column>) -> Arc<Self> {
        Self::new(RowEncoding::Json, columns, false)
    }

    /// The format whose rows `for_each_row` can decode.
    pub fn cells(columns: Vec<Column>) -> Arc<Self> {
        Self::new(RowEncoding::Cells, columns, false)
    }
}

/// A block of encoded rows.
///
/// A job's row is `begin`, `put` for each group of its columns, then `end`. Other tables start with
/// `put` and finish with `end_row`, or give whole rows to `values`.
pub struct Rows {
    pub(super) format: Arc<RowFormat>,
    /// The path's label, and the first cell as encoded.
    pub(super) path: Arc<(String, Vec<u8>)>,
    pub(super) column: usize,
    pub bytes: Vec<u8>,
    pub tally: Tally,
}

impl Rows {
    pub fn new(format: Arc<RowFormat>) -> Self {
        Self { format, path: Arc::default(), column: 0, bytes: Vec::new(), tally: Tally::default() }
    }

    /// An empty block for the same table and file.
    pub fn fresh(&self) -> Self {
        let (format, path) = (Arc::clone(&self.format), Arc::clone(&self.path));
        Self { format, path, column: 0, bytes: Vec::new(), tally: Tally::default() }
    }

    /// An empty block for the same table and another file.
    pub fn for_path(&self, label: &str) -> Self {
        let mut rows = self.fresh();
        rows.bytes.reserve(label.len() + 3);
        rows.value(Value::Text(label));
        rows.path = Arc::new((label.to_owned(), std::mem::take(&mut rows.bytes)));
        rows.column = 0;
        rows
    }

    /// The `path` column of its rows.
    pub fn label(&self) -> &str {
        &self.path.0
    }

    /// Makes room for about this many rows, which spares copying them as the block grows.
    pub fn reserve(&mut self, rows: usize) {
        let is_short = matches!(self.format.encoding, RowEncoding::Answer(_));
        self.bytes.reserve(rows * if is_short { 4 } else { self.path.1.len() + 48 });
    }

    /// Ends a job's row with an empty `error`.
    #[inline(always)]
    pub fn end(&mut self) {
        self.value(Value::Null);
        self.end_row();
    }

    /// Ends a row that has a value for every column.
    #[inline(always)]
    pub fn end_row(&mut self) {
        assert_eq!(
            self.column,
            self.format.columns.len(),
            "a row has other columns than its table"
        );
        match self.format.encoding {
            RowEncoding::Delimited(_) => *self.bytes.last_mut().expect("a delimiter") = b'\n',
            RowEncoding::Json => self.bytes.extend_from_slice(b"}\n"),
            RowEncoding::Answer(_) => self.bytes.push(b'\n'),
            RowEncoding::Cells => {}
        }
        self.column = 0;
    }

    /// The line of names that delimited text starts with. A name may be the user's own text.
    pub(super) fn header(&self, delimiter: u8) -> Vec<u8> {
        let mut line = Vec::new();
        for column in &self.format.columns {
            let name = if self.format.terminal {
                escape::printable(column.name)
            } else {
                column.name.into()
            };
            push_field(&mut line, &name, escape::needs_guard(&name));
            line.push(delimiter);
        }
        line.pop();
        line.push(b'\n');
        line
    }

    /// The whole row of an item that failed.
    pub fn fail(&mut self, item: u64, error: &Error) {
        use ErrorKind::{Internal, Interrupted, Io};
        let text = error.to_string();
        self.bytes.extend_from_slice(&self.path.1);
        self.column = 1;
        self.value(Value::Int(item as i64));
        while self.column < self.format.columns.len() - 1 {
            self.value(Value::Null);
        }
        self.value(Value::Text(&text));
        self.end_row();
        self.tally.failed += 1;
        self.tally.retry |= matches!(error.kind(), Io | Interrupted | Internal);
        self.tally.notices.push(Notice { path: Some(self.path.0.clone()), item: Some(item), text });
    }

    /// Warns of the file, or of the whole run if the block is for none.
    pub fn warn(&mut self, warning: impl Into<String>) {
        let path = Some(self.path.0.as_str()).filter(|label| !label.is_empty());
        self.tally.notices.push(Notice::warning(path, warning));
    }

    /// Moves the rows and counts of a later block of the same table to the end of this one.
    pub fn append(&mut self, mut later: Self) {
        self.bytes.append(&mut later.bytes);
        self.tally.items += later.tally.items;
        self.tally.failed += later.tally.failed;
        self.tally.retry |= later.tally.retry;
        self.tally.notices.append(&mut later.tally.notices);
        self.tally.disagreements += later.tally.disagreements;
    }

    /// Adds values as they were read from another row, without ending this one.
    pub fn values(&mut self, values: &[Value<'_>]) -> &mut Self {
        values.iter().for_each(|&value| self.value(value));
        self
    }

    /// Text of our own that needs no quoting, such as `black`.
    #[inline(always)]
    pub(super) fn word(&mut self, word: &'static str) {
        match self.format.encoding {
            RowEncoding::Delimited(delimiter) => {
                push_short(&mut self.bytes, word.as_bytes());
                self.bytes.push(delimiter);
            }
            RowEncoding::Answer(_) => {}
            _ => self.any_value(Value::Text(word)),
        }
        self.column += 1;
    }

    #[inline(always)]
    pub(super) fn value(&mut self, value: Value<'_>) {
        match (self.format.encoding, value) {
            (RowEncoding::Delimited(delimiter), Value::Null) => self.bytes.push(delimiter),
            (RowEncoding::Delimited(delimiter), Value::Int(number)) => {
                push_int(&mut self.bytes, number);
                self.bytes.push(delimiter);
            }
            (RowEncoding::Answer(index), Value::Int(_)) if index != self.column => {}
            _ => self.any_value(value),
        }
        self.column += 1;
    }

    fn any_value(&mut self, value: Value<'_>) {
        let value = match value {
            Value::Text("") => Value::Null,
            Value::Float(number) if !number.is_finite() => Value::Null,
            other => other,
        };
        let (format, out) = (&*self.format, &mut self.bytes);
        match (format.encoding, value) {
            (RowEncoding::Cells, _) => cells::push(out, value),
            (RowEncoding::Json, _) => {
                out.extend_from_slice(&format.keys[self.column]);
                push_json(out, value);
            }
            (RowEncoding::Answer(index), _) if index != self.column => {}
            (RowEncoding::Answer(_), Value::Null) => out.extend_from_slice(b"error"),
            (RowEncoding::Answer(_), _) => push_json(out, value),
            (RowEncoding::Delimited(delimiter), _) => {
                match value {
                    Value::Null => {}
                    Value::Text(field) => {
                        let guard = format.columns[self.column].holds != ColumnType::Path;
                        let field =
                            if format.terminal { escape::printable(field) } else { field.into() };
                        push_field(out, &field, guard && escape::needs_guard(&field));
                    }
                    number => push_json(out, number),
                }
                out.push(delimiter);
            }
        }
    }
}

/// Appends a few bytes as two overlapping words, since a call to `memcpy` costs more than they do.
#[inline(always)]
pub(super) fn push_short(out: &mut Vec<u8>, bytes: &[u8]) {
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
        Value::Text(string) => escape::push_json(out, string),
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
