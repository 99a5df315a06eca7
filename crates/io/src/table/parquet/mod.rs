//! Parquet tables, written a row group at a time.

mod group;
mod write;

use parquet::errors::ParquetError;

pub(super) use write::ParquetWriter;

use crate::Error;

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
