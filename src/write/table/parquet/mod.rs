//! Parquet tables, written a row group at a time and read back a row at a time.

use std::fs::File;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::record::Field;
use parquet::schema::types::Type;

use super::read::{OwnedValue, Records};
use super::{Column, ColumnType, Out, RowSink, Value};
use crate::{Error, Result};

const GROUP_ROWS: usize = 1 << 17;
const GROUP_TEXT_BYTES: usize = 32 << 20;

impl From<ParquetError> for Error {
    fn from(error: ParquetError) -> Self {
        // A closed pipe or a full disk must keep its kind.
        match error {
            ParquetError::External(cause) => match cause.downcast::<std::io::Error>() {
                Ok(cause) => (*cause).into(),
                Err(cause) => Error::malformed(cause),
            },
            other => Error::malformed(other),
        }
    }
}

/// One column of the row group being filled. Only the vector of its kind is used.
#[derive(Default)]
struct Buffer {
    present: Vec<i16>,
    ints: Vec<i64>,
    floats: Vec<f64>,
    texts: Vec<ByteArray>,
}

pub(super) struct ParquetSink<'a> {
    file: SerializedFileWriter<Out<'a>>,
    buffers: Vec<(ColumnType, Buffer)>,
    rows: usize,
    text_bytes: usize,
}

impl<'a> ParquetSink<'a> {
    pub(super) fn new(columns: &[Column], out: Out<'a>) -> Result<Self> {
        let field = |column: &Column| {
            let (physical, logical) = match column.holds {
                ColumnType::Int => (Physical::INT64, None),
                ColumnType::Float => (Physical::DOUBLE, None),
                ColumnType::Text | ColumnType::Path => {
                    (Physical::BYTE_ARRAY, Some(LogicalType::String))
                }
            };
            let builder = Type::primitive_type_builder(column.name, physical);
            builder
                .with_repetition(Repetition::OPTIONAL)
                .with_logical_type(logical)
                .build()
                .map(Arc::new)
        };
        let fields = columns.iter().map(field).collect::<Result<_, _>>()?;
        let schema = Type::group_type_builder("gridmill").with_fields(fields).build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(Self {
            file: SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))?,
            buffers: columns.iter().map(|column| (column.holds, Buffer::default())).collect(),
            rows: 0,
            text_bytes: 0,
        })
    }

    fn write_group(&mut self) -> Result<()> {
        fn write<T: DataType>(
            mut column: SerializedColumnWriter<'_>,
            values: &[T::T],
            present: &[i16],
        ) -> Result<()> {
            column.typed::<T>().write_batch(values, Some(present), None)?;
            Ok(column.close()?)
        }
        let mut group = self.file.next_row_group()?;
        for (kind, buffer) in &mut self.buffers {
            let column = group.next_column()?.expect("one buffer a column");
            let Buffer { present, ints, floats, texts } = std::mem::take(buffer);
            match kind {
                ColumnType::Int => write::<Int64Type>(column, &ints, &present)?,
                ColumnType::Float => write::<DoubleType>(column, &floats, &present)?,
                ColumnType::Text | ColumnType::Path => {
                    write::<ByteArrayType>(column, &texts, &present)?
                }
            }
        }
        group.close()?;
        (self.rows, self.text_bytes) = (0, 0);
        Ok(())
    }
}

impl RowSink for ParquetSink<'_> {
    fn row(&mut self, values: &[Value<'_>]) -> Result<()> {
        for ((_, buffer), &value) in self.buffers.iter_mut().zip(values) {
            buffer.present.push(i16::from(value != Value::Null));
            match value {
                Value::Null => {}
                Value::Int(number) => buffer.ints.push(number),
                Value::Float(number) => buffer.floats.push(number),
                Value::Text(text) => {
                    // Most text repeats one of the last few values, which can then be shared.
                    let mut recent = buffer.texts.iter().rev().take(8);
                    let shared = recent.find(|earlier| earlier.data() == text.as_bytes()).cloned();
                    self.text_bytes += text.len();
                    buffer.texts.push(shared.unwrap_or_else(|| text.into()));
                }
            }
        }
        self.rows += 1;
        if self.rows == GROUP_ROWS || self.text_bytes > GROUP_TEXT_BYTES {
            self.write_group()?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        if self.rows > 0 {
            self.write_group()?;
        }
        Ok(self.file.into_inner()?.flush()?)
    }
}

/// The names of the `wanted` columns of a Parquet file, and their rows.
pub(super) fn read(file: File, wanted: &dyn Fn(&str) -> bool) -> Result<(Vec<String>, Records)> {
    let reader = SerializedFileReader::new(file)?;
    let schema = reader.metadata().file_metadata().schema();
    let fields = schema.get_fields().iter().filter(|field| wanted(field.name()));
    let fields: Vec<_> = fields.cloned().collect();
    let names = fields.iter().map(|field| field.name().to_owned()).collect();
    let projection = Type::group_type_builder(schema.name()).with_fields(fields).build()?;
    let rows = reader.into_iter().project(Some(projection))?;
    let records = rows.map(|row| row?.into_columns().into_iter().map(cell).collect());
    Ok((names, Box::new(records)))
}

fn cell((name, field): (String, Field)) -> Result<OwnedValue> {
    Ok(match field {
        Field::Null => OwnedValue::Null,
        Field::Str(text) => OwnedValue::Text(text),
        Field::Long(number) => OwnedValue::Int(number),
        Field::Int(number) => OwnedValue::Int(number.into()),
        Field::Short(number) => OwnedValue::Int(number.into()),
        Field::Byte(number) => OwnedValue::Int(number.into()),
        Field::UInt(number) => OwnedValue::Int(number.into()),
        Field::UShort(number) => OwnedValue::Int(number.into()),
        Field::UByte(number) => OwnedValue::Int(number.into()),
        Field::Double(number) => OwnedValue::Float(number),
        Field::Float(number) => OwnedValue::Float(number.into()),
        Field::ULong(_) | Field::Decimal(_) => OwnedValue::Text(field.to_string()),
        Field::Bytes(bytes) => OwnedValue::Text(bytes.as_utf8()?.to_owned()),
        _ => return Err(Error::malformed(format!("column `{name}` holds no number or text"))),
    })
}
