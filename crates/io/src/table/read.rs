//! Reading gridmill's own tables back, and Parquet tables that other programs made of them.

use std::io::BufRead;
use std::path::Path;

use super::{Column, ColumnType, Value};
use crate::Io;
use crate::bytes::{Input, Reader};
use crate::find::Entry;
use crate::support::control::FileProgress;
use crate::support::escape;
use crate::{Error, Result};

/// An owned [`Value`].
#[derive(Clone, Debug, PartialEq)]
pub enum OwnedValue {
    Null,
    Int(i64),
    Float(f64),
    Text(String),
}

impl OwnedValue {
    pub fn value(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Null,
            Self::Int(number) => Value::Int(*number),
            Self::Float(number) => Value::Float(*number),
            Self::Text(text) => Value::Text(text),
        }
    }

    /// The cell as its column's kind, which text formats do not record.
    fn typed(self, column: Column) -> Result<Self> {
        let cell = match (column.holds, self) {
            (_, Self::Null) => Some(Self::Null),
            (_, Self::Text(text)) if text.is_empty() => Some(Self::Null),
            (ColumnType::Int, Self::Text(text)) => text.parse().ok().map(Self::Int),
            (ColumnType::Float, Self::Text(text)) => text.parse().ok().map(Self::Float),
            (ColumnType::Float, Self::Int(number)) => Some(Self::Float(number as f64)),
            (ColumnType::Int, cell @ Self::Int(_)) | (ColumnType::Float, cell @ Self::Float(_)) => {
                Some(cell)
            }
            (ColumnType::Text | ColumnType::Path, cell @ Self::Text(_)) => Some(cell),
            _ => None,
        };
        cell.ok_or_else(|| {
            Error::malformed(format!("`{}` has a value of the wrong type", column.name))
        })
    }
}

pub type Records = Box<dyn Iterator<Item = Result<Vec<OwnedValue>>>>;

/// A table's file, with any compression undone.
pub(crate) struct TableFile {
    pub input: Input,
    #[cfg(feature = "parquet")]
    entry: Entry,
}

impl TableFile {
    pub fn open(path: &Path) -> Result<Self> {
        let entry =
            Entry::stat(path.to_owned(), true).ok_or_else(|| Error::usage("it is a directory"))?;
        let stored = entry.open_stored(Io::Read, FileProgress::default(), &|_| Ok(()))?;
        Ok(Self {
            input: stored.unwrapped(&|_| Ok(()))?,
            #[cfg(feature = "parquet")]
            entry,
        })
    }

    /// The rows of a Parquet file, with only those columns whose names are `wanted`.
    #[cfg(feature = "parquet")]
    pub fn parquet(&self, wanted: &dyn Fn(&str) -> bool) -> Result<(Vec<String>, Records)> {
        let path = &self.entry.path;
        let is_as_stored = self.input.len() as u64 == self.entry.size() && path.is_file();
        let file = if is_as_stored { std::fs::File::open(path)? } else { self.input.to_file()? };
        super::parquet::read(file, wanted)
    }
}

/// A table's columns, out of those `known`, and its rows. An empty JSONL file has no columns.
pub fn open(path: &Path, known: &[Column]) -> Result<(Vec<Column>, Records)> {
    let file = TableFile::open(path)?;
    let mut reader = file.input.reader();
    let head = reader.fill_buf()?;
    let (names, records) = match head {
        #[cfg(feature = "parquet")]
        [b'P', b'A', b'R', b'1', ..] => file.parquet(&|_| true)?,
        [] | [b'{', ..] => json_lines(reader)?,
        _ => {
            let delimiter = head.iter().find(|byte| b",\t;".contains(byte)).copied();
            delimited(reader, delimiter.unwrap_or(b','))?
        }
    };
    let find = |name: &String| known.iter().find(|column| column.name == name).copied();
    let columns = names.iter().map(find).collect::<Option<Vec<_>>>();
    let columns = columns
        .filter(|_| names.is_empty() || (names.len() > 2 && names[..2] == ["path", "item"]))
        .ok_or_else(|| {
            Error::malformed("not a CSV, TSV, JSONL or Parquet table with gridmill's columns")
        })?;
    let kinds = columns.clone();
    let typed = records.enumerate().map(move |(index, record)| {
        let typed = |cells: Vec<OwnedValue>| {
            if cells.len() != kinds.len() {
                return Err(Error::malformed("it has other columns than the first"));
            }
            cells.into_iter().zip(&kinds).map(|(cell, &column)| cell.typed(column)).collect()
        };
        record.and_then(typed).map_err(|error| error.at(format!("row {}", index + 1)))
    });
    Ok((columns, Box::new(typed)))
}

fn delimited(reader: Reader, delimiter: u8) -> Result<(Vec<String>, Records)> {
    let mut table = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(reader);
    let names: Vec<String> =
        table.headers().map_err(Error::malformed)?.iter().map(Into::into).collect();
    let is_path: Vec<_> = names.iter().map(|name| name.ends_with("path")).collect();
    let records = table.into_records().map(move |record| {
        let cell = |(field, &is_path): (&str, &bool)| {
            OwnedValue::Text(if is_path { field } else { escape::unguarded(field) }.to_owned())
        };
        Ok(record.map_err(Error::malformed)?.iter().zip(&is_path).map(cell).collect())
    });
    Ok((names, Box::new(records)))
}

fn json_lines(reader: Reader) -> Result<(Vec<String>, Records)> {
    type Object = serde_json::Map<String, serde_json::Value>;
    let mut objects =
        serde_json::Deserializer::from_reader(reader).into_iter::<Object>().peekable();
    let names: Vec<String> = match objects.peek() {
        Some(Ok(first)) => first.keys().cloned().collect(),
        Some(Err(error)) => return Err(Error::malformed(error)),
        None => Vec::new(),
    };
    let cell = |value: serde_json::Value| match value {
        serde_json::Value::String(text) => OwnedValue::Text(text),
        other => other
            .as_i64()
            .map(OwnedValue::Int)
            .or(other.as_f64().map(OwnedValue::Float))
            .unwrap_or(OwnedValue::Null),
    };
    let records = objects
        .map(move |object| Ok(object.map_err(Error::malformed)?.into_values().map(cell).collect()));
    Ok((names, Box::new(records)))
}
