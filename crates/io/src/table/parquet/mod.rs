//! Parquet tables, written a row group at a time and read back a row at a time.

mod group;
mod write;

use std::fs::File;

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

pub(super) use write::ParquetWriter;

use super::read::{OwnedValue, Records};
use crate::{Error, Result};

pub(crate) fn parquet_error(error: ParquetError) -> Error {
    // A closed pipe or a full disk must keep its kind.
    match error {
        ParquetError::External(cause) => match cause.downcast::<std::io::Error>() {
            Ok(cause) => (*cause).into(),
            Err(cause) => Error::malformed(cause),
        },
        other => Error::malformed(other),
    }
}

/// The names of the `wanted` columns of a Parquet file, and their rows.
pub(super) fn read(file: File, wanted: &dyn Fn(&str) -> bool) -> Result<(Vec<String>, Records)> {
    let reader = SerializedFileReader::new(file).map_err(parquet_error)?;
    let schema = reader.metadata().file_metadata().schema();
    let fields = schema.get_fields().iter().filter(|field| wanted(field.name()));
    let fields: Vec<_> = fields.cloned().collect();
    let names = fields.iter().map(|field| field.name().to_owned()).collect();
    let projection = Type::group_type_builder(schema.name())
        .with_fields(fields)
        .build()
        .map_err(parquet_error)?;
    let rows = reader.into_iter().project(Some(projection)).map_err(parquet_error)?;
    let records =
        rows.map(|row| row.map_err(parquet_error)?.into_columns().into_iter().map(cell).collect());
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
        Field::Bytes(bytes) => OwnedValue::Text(bytes.as_utf8().map_err(parquet_error)?.to_owned()),
        _ => return Err(Error::malformed(format!("column `{name}` holds no number or text"))),
    })
}
