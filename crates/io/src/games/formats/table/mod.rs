//! Tables with a game in each row: CSV, TSV, JSON Lines and Parquet.

mod delimited;
mod json_lines;
#[cfg(feature = "parquet")]
mod parquet;
mod row;

pub(super) use delimited::{FORMAT as DELIMITED, has_header};
pub(super) use json_lines::FORMAT as JSON_LINES;
#[cfg(feature = "parquet")]
pub(super) use parquet::FORMAT as PARQUET;
