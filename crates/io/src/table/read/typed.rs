//! Reading gridmill's own tables back, with the types that text formats do not record.

use std::cmp::Reverse;
use std::path::Path;

use super::{Cell, TableReader, position};
use crate::bytes::Input;
use crate::table::{Column, ColumnType, Schema, Value};
use crate::{Error, Result};

/// The rows of a table of items. Each cell is `Null`, or of its column's type.
pub struct TypedRows {
    reader: TableReader,
    /// No columns if the table is empty JSON Lines.
    pub schema: Schema,
}

/// Opens a table, and takes its types from the schema that shares most columns with it. Other
/// columns, such as those of `--keep`, are text.
pub fn read_typed(path: &Path, schemas: &[Schema]) -> Result<TypedRows> {
    let is_header =
        |names: &[String]| ["path", "item"].iter().all(|it| position(names, it).is_some());
    let reader = TableReader::open(&Input::of_path(path)?, &is_header)?.ok_or_else(|| {
        Error::malformed("not a CSV, TSV, JSONL or Parquet table with gridmill's columns")
    })?;
    let names = reader.names();
    let shared = |schema: &&Schema| {
        Reverse(schema.columns.iter().filter(|it| position(names, it.name).is_some()).count())
    };
    let known = schemas.iter().min_by_key(shared).expect("there is a job");
    let known_names: Vec<_> = known.columns.iter().map(|column| column.name).collect();
    let column = |name: &String| match position(&known_names, name) {
        Some(at) if position(names, known_names[at]) == position(names, name) => known.columns[at],
        // A column's name is `'static`. A command reads few unknown names, so they are leaked.
        _ => Column::text(name.clone().leak()),
    };
    // pandas and R add a column of row numbers, which has no name.
    let mut columns: Vec<_> = names.iter().filter(|name| !name.is_empty()).map(column).collect();
    if !columns.starts_with(&known.columns[..2]) {
        columns.sort_by_key(|column| known.index_of(column.name).unwrap_or(usize::MAX));
    }
    let mut rows = TypedRows { reader, schema: Schema { columns: vec![], answer: known.answer } };
    rows.arrange(columns);
    Ok(rows)
}

impl TypedRows {
    /// Selects these columns of the table, in this order and with these types.
    pub fn arrange(&mut self, columns: Vec<Column>) {
        let places = columns.iter().map(|column| position(self.reader.names(), column.name));
        self.reader.select(places.collect::<Vec<_>>());
        self.schema.columns = columns;
    }

    fn typed(&self, cells: Vec<Cell>) -> Result<Vec<Cell>> {
        if self.reader.source.as_ref().is_some_and(|source| source.was_irregular()) {
            return Err(Error::malformed("expected a cell for each column, as CSV and JSONL have"));
        }
        let typed = |(cell, column): (Cell, &Column)| {
            let wrong = || format!("`{}` has a value of the wrong type", column.name);
            cell.typed(column.holds).ok_or_else(|| Error::malformed(wrong()))
        };
        cells.into_iter().zip(&self.schema.columns).map(typed).collect()
    }
}

impl Iterator for TypedRows {
    type Item = Result<Vec<Cell>>;

    fn next(&mut self) -> Option<Self::Item> {
        let row = self.reader.next()?;
        Some(row.and_then(|cells| self.typed(cells).map_err(|error| self.reader.locate(error))))
    }
}

impl Cell {
    fn typed(self, holds: ColumnType) -> Option<Self> {
        match (holds, self) {
            (_, Self::Null) => Some(Self::Null),
            (_, Self::Text(text)) if text.is_empty() => Some(Self::Null),
            (_, Self::Bytes(bytes)) => Self::Text(String::from_utf8(bytes).ok()?).typed(holds),
            (ColumnType::Int, Self::Text(text)) => match text.trim().parse() {
                Ok(number) => Some(Self::Int(number)),
                Err(_) => Self::Float(text.trim().parse().ok()?).typed(holds),
            },
            // pandas turns a column with a gap into floats, which are exact below 2^53.
            (ColumnType::Int, Self::Float(number)) => {
                (number.fract() == 0.0 && number.abs() < 9e15).then_some(Self::Int(number as i64))
            }
            (ColumnType::Float, Self::Text(text)) => text.trim().parse().ok().map(Self::Float),
            (ColumnType::Float, Self::Int(number)) => Some(Self::Float(number as f64)),
            (ColumnType::Int, cell @ Self::Int(_))
            | (ColumnType::Float, cell @ Self::Float(_))
            | (ColumnType::Text | ColumnType::Path, cell @ Self::Text(_)) => Some(cell),
            (ColumnType::Text, cell) => Some(Self::Text(cell.text().into())),
            _ => None,
        }
    }

    /// A cell of `TypedRows`, to be written again.
    pub fn value(&self) -> Value<'_> {
        match self {
            Self::Int(number) => Value::Int(*number),
            Self::Float(number) => Value::Float(*number),
            Self::Text(text) => Value::Text(text),
            _ => Value::Null,
        }
    }
}
