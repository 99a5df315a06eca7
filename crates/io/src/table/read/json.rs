//! JSON: objects one after another or in an array, or one object of whole columns. The keys of the
//! first row are the header.

use serde_json::{Map, Value};

use super::{Cell, RowSource};
use crate::bytes::Input;
use crate::{Error, Result};

type Objects = Box<dyn Iterator<Item = Result<Map<String, Value>>> + Send>;

impl From<Value> for Cell {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::String(text) => Self::Text(text),
            other => {
                let number = other.as_i64().map(Self::Int).or(other.as_f64().map(Self::Float));
                number.unwrap_or(Self::Nested(other))
            }
        }
    }
}

impl From<Cell> for Value {
    fn from(cell: Cell) -> Self {
        match cell {
            Cell::Null => Self::Null,
            Cell::Int(number) => number.into(),
            Cell::Float(number) => number.into(),
            Cell::Text(text) => text.into(),
            Cell::Bytes(_) => cell.text().into(),
            Cell::Nested(value) => value,
        }
    }
}

/// The rows in one value at the top of the file.
fn rows_in(value: serde_json::Result<Value>) -> Vec<Result<Map<String, Value>>> {
    let object = |value| match value {
        Value::Object(object) => Ok(object),
        _ => Err(Error::malformed("expected a JSON object")),
    };
    match value {
        Err(error) => vec![Err(Error::malformed(error))],
        Ok(Value::Array(rows)) => rows.into_iter().map(object).collect(),
        // What pandas writes unless told otherwise: each column by the rows' labels.
        Ok(Value::Object(columns))
            if !columns.is_empty() && columns.values().all(Value::is_object) =>
        {
            let labels = columns.values().take(1).flat_map(Value::as_object).flat_map(Map::keys);
            let row =
                |label| columns.iter().map(move |(name, all)| (name.clone(), all[label].clone()));
            labels.map(|label: &String| Ok(row(label).collect())).collect()
        }
        Ok(row) => vec![object(row)],
    }
}

pub(super) fn open(input: &Input) -> Result<(Vec<String>, Box<dyn RowSource>)> {
    let text = std::io::BufReader::new(input.reader());
    let mut objects = serde_json::Deserializer::from_reader(text).into_iter().flat_map(rows_in);
    let first = objects.next().transpose()?;
    if first.as_ref().is_some_and(Map::is_empty) {
        return Err(Error::malformed("the first JSON object is empty"));
    }
    let names: Vec<_> = first.iter().flat_map(Map::keys).cloned().collect();
    let objects = Box::new(first.map(Ok).into_iter().chain(objects));
    Ok((names.clone(), Box::new(JsonRows { objects, names, number: 0, had_other_keys: false })))
}

struct JsonRows {
    objects: Objects,
    names: Vec<String>,
    number: u64,
    had_other_keys: bool,
}

impl RowSource for JsonRows {
    fn next(&mut self, columns: &[Option<usize>]) -> Option<Result<Vec<Cell>>> {
        self.number += 1;
        Some(self.objects.next()?.map(|mut object| {
            let (keys, mut taken) = (object.len(), 0);
            let mut cell = |column: Option<usize>| {
                let value = object.get_mut(&self.names[column?])?.take();
                taken += 1;
                Some(Cell::from(value))
            };
            let cells = columns.iter().map(|&column| cell(column).unwrap_or_default()).collect();
            self.had_other_keys = taken != keys || keys != self.names.len();
            cells
        }))
    }

    fn locate(&mut self, error: Error) -> Error {
        error.at(format_args!("row {}", self.number))
    }

    fn was_irregular(&self) -> bool {
        self.had_other_keys
    }
}
