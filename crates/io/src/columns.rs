//! A few named columns of a table, as text.

use std::path::Path;

use crate::bytes::Input;
use crate::table::read::{Cell, TableReader, position};
use crate::{Error, Result};

/// A table must have the first `required` of these columns, and may lack the rest.
#[derive(Clone, Copy)]
pub struct NamedColumns<const N: usize> {
    pub names: [&'static str; N],
    pub required: usize,
}

impl<const N: usize> NamedColumns<N> {
    /// Visits every row that has something in these columns. What is missing is empty.
    pub fn read(self, path: &Path, visit: &mut dyn FnMut([&str; N]) -> Result<()>) -> Result<()> {
        let required = &self.names[..self.required];
        let is_header = |names: &[String]| required.iter().all(|it| position(names, it).is_some());
        let mut table =
            TableReader::open(&Input::of_path(path)?, &is_header)?.ok_or_else(|| {
                let (last, others) = required.split_last().expect("some are required");
                Error::usage(format!(
                    "expected a CSV, TSV, JSON or Parquet table with the columns `{}` and `{last}`",
                    others.join("`, `")
                ))
            })?;
        table.select(self.names.map(|name| position(table.names(), name)));
        while let Some(row) = table.next().transpose()? {
            let cells: Vec<_> = row.iter().map(Cell::text).collect();
            if cells.iter().any(|cell| !cell.trim().is_empty()) {
                visit(std::array::from_fn(|at| &*cells[at])).map_err(|it| table.locate(it))?;
            }
        }
        Ok(())
    }
}
