//! Rows to the buffers of Arrow arrays, which Python then owns without a copy.

use gridmill::batch::{Column, ColumnType, Value};
use numpy::IntoPyArray;
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;

const CHUNK_ROWS: usize = 1 << 17;

/// A chunk ends before its text grows past this, since Arrow's strings have 32-bit offsets.
const CHUNK_TEXT_BYTES: usize = 1 << 28;

/// The name that `pyarrow.type_for_alias` knows a column's type by.
pub(crate) fn type_name(column: Column) -> &'static str {
    match column.holds() {
        ColumnType::Int => "int64",
        ColumnType::Float => "double",
        _ => "string",
    }
}

enum Values {
    Int(Vec<i64>),
    Float(Vec<f64>),
    Text { offsets: Vec<i32>, bytes: Vec<u8> },
}

struct Array {
    /// A bit for each row that is not null, least significant first.
    validity: Vec<u8>,
    values: Values,
}

impl Array {
    fn new(column: Column) -> Self {
        let values = match column.holds() {
            ColumnType::Int => Values::Int(Vec::new()),
            ColumnType::Float => Values::Float(Vec::new()),
            _ => Values::Text { offsets: vec![0], bytes: Vec::new() },
        };
        Self { validity: Vec::new(), values }
    }

    fn push(&mut self, row: usize, value: Value<'_>) -> PyResult<()> {
        if row.is_multiple_of(8) {
            self.validity.push(0);
        }
        self.validity[row / 8] |= u8::from(!matches!(value, Value::Null)) << (row % 8);
        match (&mut self.values, value) {
            (Values::Int(numbers), Value::Int(number)) => numbers.push(number),
            (Values::Int(numbers), Value::Null) => numbers.push(0),
            (Values::Float(numbers), Value::Float(number)) => numbers.push(number),
            (Values::Float(numbers), Value::Null) => numbers.push(0.0),
            (Values::Text { offsets, bytes }, Value::Text(_) | Value::Null) => {
                bytes.extend_from_slice(text_of(value).as_bytes());
                let too_long = |_| PyOverflowError::new_err("a cell of the table is over 2 GiB");
                offsets.push(bytes.len().try_into().map_err(too_long)?);
            }
            _ => unreachable!("a value has the type of its column"),
        }
        Ok(())
    }

    /// The buffers in the order of Arrow's layout.
    fn into_buffers(self, py: Python<'_>) -> Vec<Py<PyAny>> {
        let validity = buffer(py, self.validity);
        match self.values {
            Values::Int(numbers) => vec![validity, buffer(py, numbers)],
            Values::Float(numbers) => vec![validity, buffer(py, numbers)],
            Values::Text { offsets, bytes } => {
                vec![validity, buffer(py, offsets), buffer(py, bytes)]
            }
        }
    }
}

fn text_of(value: Value<'_>) -> &str {
    if let Value::Text(text) = value { text } else { "" }
}

fn buffer<T: numpy::Element>(py: Python<'_>, mut values: Vec<T>) -> Py<PyAny> {
    values.shrink_to_fit();
    values.into_pyarray(py).into_any().unbind()
}

/// Consecutive rows, column by column.
pub(crate) struct Chunk {
    rows: usize,
    text_bytes: usize,
    arrays: Vec<Array>,
}

fn text_bytes(values: &[Value<'_>]) -> usize {
    values.iter().map(|&value| text_of(value).len()).sum()
}

impl Chunk {
    pub(crate) fn new(columns: &[Column]) -> Self {
        Self { rows: 0, text_bytes: 0, arrays: columns.iter().copied().map(Array::new).collect() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows == 0
    }

    pub(crate) fn has_room_for(&self, values: &[Value<'_>]) -> bool {
        self.rows < CHUNK_ROWS && self.text_bytes + text_bytes(values) <= CHUNK_TEXT_BYTES
    }

    pub(crate) fn push(&mut self, values: &[Value<'_>]) -> PyResult<()> {
        for (array, &value) in self.arrays.iter_mut().zip(values) {
            array.push(self.rows, value)?;
        }
        self.rows += 1;
        self.text_bytes += text_bytes(values);
        Ok(())
    }

    /// The number of rows, and the buffers of each column.
    pub(crate) fn into_buffers(self, py: Python<'_>) -> (usize, Vec<Vec<Py<PyAny>>>) {
        (self.rows, self.arrays.into_iter().map(|array| array.into_buffers(py)).collect())
    }
}
