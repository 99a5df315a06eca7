//! Tables with a game in each row: CSV, TSV, JSON Lines and Parquet.

mod delimited;
mod json_lines;
mod row;

pub(super) use delimited::{FORMAT as DELIMITED, has_header};
pub(super) use json_lines::FORMAT as JSON_LINES;
