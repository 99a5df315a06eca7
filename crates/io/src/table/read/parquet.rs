//! Parquet. Only the columns that are selected are decoded.

use std::io::{Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;
use serde_json::Value;

use super::{Cell, RowSource};
use crate::bytes::{Input, Reader};
use crate::table::parquet::parquet_error;
use crate::{Error, Result};

const MAX_FOOTER_BYTES: usize = 256 << 20;
/// One column of one row group, unpacked. No page of it is larger, if the file is truthful.
const MAX_CHUNK_BYTES: i64 = 2 << 30;

struct Chunks(Input);

impl Length for Chunks {
    fn len(&self) -> u64 {
        self.0.len() as u64
    }
}

impl ChunkReader for Chunks {
    type T = Reader;

    fn get_read(&self, start: u64) -> ParquetResult<Reader> {
        let mut reader = self.0.reader();
        reader.seek(SeekFrom::Start(start))?;
        Ok(reader)
    }

    fn get_bytes(&self, start: u64, length: usize) -> ParquetResult<Bytes> {
        let bytes = self.0.bytes(start as usize..(start as usize).saturating_add(length));
        if bytes.len() < length {
            return Err(ParquetError::EOF("a page lies outside the file".into()));
        }
        Ok(bytes.into_owned().into())
    }
}

/// Turns the decoder's panics on some damaged files into errors.
fn guarded<T>(decode: impl FnOnce() -> ParquetResult<T>) -> Result<T> {
    let damaged = |_| Error::malformed("the Parquet data is damaged");
    catch_unwind(AssertUnwindSafe(decode)).map_err(damaged)?.map_err(parquet_error)
}

pub(super) fn open(input: &Input) -> Result<(Vec<String>, Box<dyn RowSource>)> {
    // A file ends with its metadata, the length of that, and the magic number.
    let end = input.len().saturating_sub(8);
    let footer = match input.bytes(end..input.len()).split_first_chunk() {
        Some((&length, b"PAR1")) => u32::from_le_bytes(length) as usize,
        _ => usize::MAX,
    };
    if footer > end {
        let error = Error::malformed("the file is cut short or damaged: it has no Parquet footer");
        return Err(error.at_byte(end));
    }
    if footer > MAX_FOOTER_BYTES {
        let mib = MAX_FOOTER_BYTES >> 20;
        return Err(Error::limit(format!("the Parquet footer is past the limit of {mib} MiB")));
    }
    let file = guarded(|| SerializedFileReader::new(Chunks(input.clone())))?;
    let mut chunks = file.metadata().row_groups().iter().flat_map(|group| group.columns());
    if chunks.any(|chunk| chunk.uncompressed_size() > MAX_CHUNK_BYTES) {
        let gib = MAX_CHUNK_BYTES >> 30;
        let limit = format!("a column of one row group is past the limit of {gib} GiB");
        return Err(Error::limit(limit));
    }
    let fields = file.metadata().file_metadata().schema().get_fields();
    let names = fields.iter().map(|field| field.name().to_owned()).collect();
    Ok((names, Box::new(ParquetRows { file: Some(file), rows: None, decoded: vec![], number: 0 })))
}

struct ParquetRows {
    /// The file, until the first row is read and `rows` takes it over.
    file: Option<SerializedFileReader<Chunks>>,
    /// `None` before the first row, and after damaged data.
    rows: Option<RowIter<'static>>,
    /// The columns that `rows` has, in the file's order.
    decoded: Vec<usize>,
    number: u64,
}

impl ParquetRows {
    fn next_fields(&mut self, columns: &[Option<usize>]) -> ParquetResult<Option<Vec<Field>>> {
        if let Some(file) = self.file.take() {
            let schema = file.metadata().file_metadata().schema();
            let all = schema.get_fields();
            self.decoded = (0..all.len()).filter(|&at| columns.contains(&Some(at))).collect();
            let fields = self.decoded.iter().map(|&at| Arc::clone(&all[at])).collect();
            let projection = Type::group_type_builder(schema.name()).with_fields(fields).build()?;
            self.rows = Some(RowIter::from_file_into(Box::new(file)).project(Some(projection))?);
        }
        let row = self.rows.as_mut().and_then(Iterator::next).transpose()?;
        Ok(row.map(|row| row.into_columns().into_iter().map(|(_, field)| field).collect()))
    }
}

impl RowSource for ParquetRows {
    fn next(&mut self, columns: &[Option<usize>]) -> Option<Result<Vec<Cell>>> {
        self.number += 1;
        let fields = guarded(|| self.next_fields(columns)).inspect_err(|_| self.rows = None);
        Some(fields.transpose()?.map(|fields| {
            let field =
                |column: Option<usize>| fields.get(self.decoded.binary_search(&column?).ok()?);
            columns.iter().map(|&column| field(column).map_or(Cell::Null, cell)).collect()
        }))
    }

    fn metadata(&self, key: &str) -> Option<&str> {
        let pairs = self.file.as_ref()?.metadata().file_metadata().key_value_metadata()?;
        pairs.iter().find(|pair| pair.key == key)?.value.as_deref()
    }

    fn locate(&mut self, error: Error) -> Error {
        error.at(format_args!("row {}", self.number))
    }
}

fn cell(field: &Field) -> Cell {
    let json = |field| Value::from(cell(field));
    match field {
        Field::Null => Cell::Null,
        Field::Str(text) => Cell::Text(text.clone()),
        Field::Bytes(bytes) => Cell::Bytes(bytes.data().to_vec()),
        Field::Int(number) => Cell::Int((*number).into()),
        Field::Long(number) => Cell::Int(*number),
        Field::Float(number) => Cell::Float((*number).into()),
        Field::Double(number) => Cell::Float(*number),
        Field::ListInternal(list) => Cell::Nested(list.elements().iter().map(json).collect()),
        Field::Group(group) => {
            let members = group.get_column_iter();
            Cell::Nested(members.map(|(name, field)| (name.as_str(), json(field))).collect())
        }
        // Other numbers, truth values and dates.
        other => {
            let text = other.to_string();
            text.parse().map_or(Cell::Text(text), Cell::Int)
        }
    }
}
