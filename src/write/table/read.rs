//! Reading gridmill's own tables back.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::{Column, Kind, Value, text};
use crate::{Error, Result};

/// An owned [`Value`].
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cell {
    Null,
    Int(i64),
    Float(f64),
    Text(String),
}

impl Cell {
    pub(super) fn value(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Null,
            Self::Int(number) => Value::Int(*number),
            Self::Float(number) => Value::Float(*number),
            Self::Text(text) => Value::Text(text),
        }
    }

    /// The cell as its column's kind, which text formats do not record.
    fn typed(self, column: Column) -> Result<Self> {
        let cell = match (column.kind, self) {
            (_, Self::Null) => Some(Self::Null),
            (_, Self::Text(text)) if text.is_empty() => Some(Self::Null),
            (Kind::Int, Self::Text(text)) => text.parse().ok().map(Self::Int),
            (Kind::Float, Self::Text(text)) => text.parse().ok().map(Self::Float),
            (Kind::Float, Self::Int(number)) => Some(Self::Float(number as f64)),
            (Kind::Int, cell @ Self::Int(_)) | (Kind::Float, cell @ Self::Float(_)) => Some(cell),
            (Kind::Text | Kind::Path, cell @ Self::Text(_)) => Some(cell),
            _ => None,
        };
        cell.ok_or_else(|| {
            Error::malformed(format!("`{}` has a value of the wrong type", column.name))
        })
    }
}

pub(super) type Records = Box<dyn Iterator<Item = Result<Vec<Cell>>>>;

/// Whether a file opens like a table that gridmill wrote.
pub(crate) fn is_table(head: &[u8]) -> bool {
    let opening = String::from_utf8_lossy(&head[..head.len().min(4096)]);
    let mut names = opening.split([',', '\t', ' ']).filter(|name| !name.is_empty());
    let first_two = (names.next(), names.next());
    matches!(
        first_two,
        (Some("path"), Some("item"))
            | (Some("job"), Some("threads"))
            | (Some("rule"), Some("games"))
    ) || head.starts_with(b"{\"path\":")
}

/// A table's columns, out of those `known`, and its rows. An empty JSONL file has no columns.
pub(super) fn open(path: &Path, known: &[Column]) -> Result<(Vec<Column>, Records)> {
    let mut reader = BufReader::new(File::open(path)?);
    let head = reader.fill_buf()?;
    let (names, records) = match head {
        #[cfg(feature = "parquet")]
        [b'P', b'A', b'R', b'1', ..] => super::parquet::read(reader.into_inner())?,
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
        let typed = |cells: Vec<Cell>| {
            if cells.len() != kinds.len() {
                return Err(Error::malformed("it has other columns than the first"));
            }
            cells.into_iter().zip(&kinds).map(|(cell, &column)| cell.typed(column)).collect()
        };
        record.and_then(typed).map_err(|error| error.at(format!("row {}", index + 1)))
    });
    Ok((columns, Box::new(typed)))
}

fn delimited(reader: BufReader<File>, delimiter: u8) -> Result<(Vec<String>, Records)> {
    let mut table = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(reader);
    let names: Vec<String> =
        table.headers().map_err(Error::malformed)?.iter().map(Into::into).collect();
    let is_path: Vec<_> = names.iter().map(|name| name.ends_with("path")).collect();
    let records = table.into_records().map(move |record| {
        let cell = |(field, &is_path): (&str, &bool)| {
            Cell::Text(if is_path { field } else { text::unguarded(field) }.to_owned())
        };
        Ok(record.map_err(Error::malformed)?.iter().zip(&is_path).map(cell).collect())
    });
    Ok((names, Box::new(records)))
}

fn json_lines(reader: BufReader<File>) -> Result<(Vec<String>, Records)> {
    type Object = serde_json::Map<String, serde_json::Value>;
    let mut objects =
        serde_json::Deserializer::from_reader(reader).into_iter::<Object>().peekable();
    let names: Vec<String> = match objects.peek() {
        Some(Ok(first)) => first.keys().cloned().collect(),
        Some(Err(error)) => return Err(Error::malformed(error)),
        None => Vec::new(),
    };
    let cell = |value: serde_json::Value| match value {
        serde_json::Value::String(text) => Cell::Text(text),
        other => {
            other.as_i64().map(Cell::Int).or(other.as_f64().map(Cell::Float)).unwrap_or(Cell::Null)
        }
    };
    let records = objects
        .map(move |object| Ok(object.map_err(Error::malformed)?.into_values().map(cell).collect()));
    Ok((names, Box::new(records)))
}
