//! The `path` and `item` columns of a table that any program may have written.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::{Map, Value};

use super::{ItemsByPath, without_dot};
use crate::read::text::excerpt;
use crate::write::table::read::TableFile;
use crate::{Error, Result};

const KEYS: [&str; 2] = ["path", "item"];
/// The lines in which a header is looked for.
const TITLE_LINES: usize = 32;
const LONGEST_HEADER: u64 = 1 << 20;

pub(super) fn read(path: &Path) -> Result<ItemsByPath> {
    let file = TableFile::open(path)?;
    let mut found = SelectedRows::default();
    if file.input.bytes(0..4).starts_with(b"PAR1") {
        found.read_parquet(&file)?;
    } else {
        let mut decoder = DecodeReaderBytesBuilder::new();
        let mut text = BufReader::new(decoder.strip_bom(true).build(file.input.reader()));
        let head = file.input.head();
        match head.iter().find(|byte| byte.is_ascii_graphic()) {
            // JSON Lines without a row.
            None if head.trim_ascii().is_empty() => {}
            Some(b'{' | b'[') => found.read_json(text)?,
            _ => found.read_text(&mut text)?,
        }
    }
    file.input.verify()?;
    let sorted = |(path, mut items): (String, Vec<u64>)| {
        items.sort_unstable();
        (path, items.into())
    };
    Ok(found.0.into_iter().map(sorted).collect())
}

fn is_named(name: &str, key: &str) -> bool {
    name.trim().eq_ignore_ascii_case(key)
}

/// Where `path` and `item` stand among the columns.
fn key_columns(names: &[impl AsRef<str>]) -> Option<[usize; 2]> {
    let [path, item] = KEYS.map(|key| names.iter().position(|name| is_named(name.as_ref(), key)));
    Some([path?, item?])
}

fn no_keys() -> Error {
    Error::usage("expected a CSV, TSV, JSON or Parquet table with the columns `path` and `item`")
}

/// A column that once held a missing value has become floats, as in `3.0`, `3,0` or `1e+05`.
fn item_number(text: &str) -> Result<u64> {
    let digits = text.trim();
    let number = digits.strip_suffix(",0").unwrap_or(digits).parse::<f64>().ok();
    let whole = number.filter(|&number| number >= 0.0 && number.fract() == 0.0);
    whole.map(|number| number as u64).ok_or_else(|| {
        let found = excerpt(text.as_bytes());
        Error::malformed(format!("expected a whole number from 0 as `item`, found `{found}`"))
    })
}

#[derive(Default)]
struct SelectedRows(HashMap<String, Vec<u64>>);

impl SelectedRows {
    fn add(&mut self, path: &str, item: &str) -> Result<()> {
        if path.trim().is_empty() && item.trim().is_empty() {
            return Ok(());
        }
        let (path, item) = (without_dot(path), item_number(item)?);
        match self.0.get_mut(path) {
            Some(items) => items.push(item),
            None if path.is_empty() => return Err(Error::malformed("the `path` is empty")),
            None => _ = self.0.insert(path.to_owned(), vec![item]),
        }
        Ok(())
    }

    #[cfg(feature = "parquet")]
    fn read_parquet(&mut self, file: &TableFile) -> Result<()> {
        use crate::write::table::read::OwnedValue;

        let (names, rows) = file.parquet(|name| KEYS.iter().any(|key| is_named(name, key)))?;
        let columns = key_columns(&names).ok_or_else(no_keys)?;
        for (number, row) in (1..).zip(rows) {
            let mut row = row?;
            let [path, item] = columns.map(|column| match &mut row[column] {
                OwnedValue::Null => String::new(),
                OwnedValue::Int(number) => number.to_string(),
                OwnedValue::Float(number) => number.to_string(),
                OwnedValue::Text(text) => std::mem::take(text),
            });
            self.add(&path, &item).map_err(|error| error.at(format_args!("row {number}")))?;
        }
        Ok(())
    }

    #[cfg(not(feature = "parquet"))]
    fn read_parquet(&mut self, _: &TableFile) -> Result<()> {
        Err(Error::usage("built without the `parquet` feature"))
    }

    /// Objects one after another or in an array, or one object of whole columns.
    fn read_json(&mut self, text: impl Read) -> Result<()> {
        let mut number = 0;
        for value in serde_json::Deserializer::from_reader(text).into_iter() {
            let objects = match value.map_err(Error::malformed)? {
                Value::Array(objects) => objects,
                object => vec![object],
            };
            for object in &objects {
                number += 1;
                let added = self.add_object(object.as_object().ok_or_else(no_keys)?);
                added.map_err(|error| error.at(format_args!("row {number}")))?;
            }
        }
        Ok(())
    }

    fn add_object(&mut self, object: &Map<String, Value>) -> Result<()> {
        let cell = |key| object.iter().find(|(name, _)| is_named(name, key)).map(|(_, cell)| cell);
        let mut add = |path: &Value, item: &Value| {
            let [path, item] = [path, item].map(|cell| match cell {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                other => other.to_string(),
            });
            self.add(&path, &item)
        };
        match KEYS.map(cell) {
            // What pandas writes unless told otherwise: each column by the rows' labels.
            [Some(Value::Object(paths)), Some(items)] => {
                paths.iter().try_for_each(|(label, path)| add(path, &items[label]))
            }
            [Some(path), Some(item)] => add(path, item),
            _ => Err(no_keys()),
        }
    }

    fn read_text(&mut self, text: &mut impl BufRead) -> Result<()> {
        for header_line in 1..=TITLE_LINES {
            let header = first_line(text)?;
            for delimiter in *b",\t;|" {
                let names = reader_of(header.as_bytes(), delimiter).into_records().next();
                let names = names.and_then(Result::ok).unwrap_or_default();
                if let Some(columns) = key_columns(&names.iter().collect::<Vec<_>>()) {
                    return self.read_delimited(reader_of(text, delimiter), columns, header_line);
                }
            }
            if header.split_whitespace().take(2).eq(KEYS) {
                return self.read_aligned(text, header_line);
            }
        }
        Err(no_keys())
    }

    fn read_delimited(
        &mut self,
        mut table: csv::Reader<impl Read>,
        columns: [usize; 2],
        header_line: usize,
    ) -> Result<()> {
        let mut record = csv::ByteRecord::new();
        while table.read_byte_record(&mut record).map_err(Error::malformed)? {
            let [path, item] =
                columns.map(|column| String::from_utf8_lossy(record.get(column).unwrap_or(b"")));
            // Tables that were joined end to end repeat their header.
            if !is_named(&item, "item") {
                let line = header_line + record.position().map_or(1, |at| at.line() as usize);
                self.add(&path, &item).map_err(|error| error.at_line(line))?;
            }
        }
        Ok(())
    }

    /// `--format table`, in which two spaces or more part the columns.
    fn read_aligned(&mut self, text: impl BufRead, header_line: usize) -> Result<()> {
        for (number, line) in (header_line + 1..).zip(text.lines()) {
            let line = line?;
            let mut cells = line.split("  ").filter(|cell| !cell.is_empty());
            let (path, item) = (cells.next().unwrap_or(""), cells.next().unwrap_or(""));
            self.add(path, item).map_err(|error| error.at_line(number))?;
        }
        Ok(())
    }
}

/// Takes a line that ends in LF, CR LF or CR.
fn first_line(text: &mut impl BufRead) -> Result<String> {
    let mut line = Vec::new();
    for byte in text.take(LONGEST_HEADER).bytes() {
        line.push(byte?);
        if matches!(line.last(), Some(b'\r' | b'\n')) {
            break;
        }
    }
    if line.ends_with(b"\r") && text.fill_buf()?.starts_with(b"\n") {
        text.consume(1);
    }
    Ok(String::from_utf8_lossy(&line).into_owned())
}

fn reader_of<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}
