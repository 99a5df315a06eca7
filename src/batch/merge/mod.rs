//! Joining the tables of shards into the table of one run.

#[cfg(feature = "cli")]
mod whole;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

#[cfg(feature = "cli")]
pub(crate) use whole::{Expected, check_whole};

use super::Summary;
use crate::job::widest_schemas;
use crate::{Error, Result};
use gridmill_io::support::control::Control;
use gridmill_io::support::escape::path_label;
use gridmill_io::table::read::{Cell, TypedRows, read_typed};
use gridmill_io::table::{Column, Format, Out, RowFormat, Rows, Schema, Table, Value};

/// Tables that are open at once. More are merged in groups first, through temporary files.
const OPEN_TABLES: usize = 32;
/// The column in which such a file says which table a row came from.
const TABLE: Column = Column::int("merged_table");

/// A sorted table that is not open yet.
enum Closed {
    /// By its index among those named.
    Named(usize),
    Merged(TempPath),
}

/// An open table and its next row.
struct Cursor {
    records: TypedRows,
    /// The index of the named table that the row is from.
    table: usize,
    is_merged: bool,
    row: Vec<Cell>,
}

struct Merging<'a> {
    tables: &'a [PathBuf],
    /// Those of every job.
    known: Vec<Schema>,
    /// That of the first table that names any columns.
    schema: Schema,
    control: &'a Control,
}

/// Writes the rows of all `tables` in path order, and counts them as items. A path may be in only one.
pub(crate) fn merge(
    tables: &[PathBuf],
    format: Format,
    out: Out<'_>,
    terminal: bool,
    control: &Control,
) -> Result<Summary> {
    let schema = Schema { columns: Vec::new(), answer: None };
    let mut merging = Merging { tables, known: widest_schemas(), schema, control };
    let mut closed: Vec<_> = (0..tables.len()).map(Closed::Named).collect();
    while closed.len() > OPEN_TABLES {
        let groups = closed.chunks(OPEN_TABLES).map(|group| merging.merge_into_file(group));
        closed = groups.collect::<Result<_>>()?;
    }
    let cursors = merging.open(&closed)?;
    let schema = merging.schema.clone();
    if schema.columns.is_empty() && format != Format::Jsonl {
        return Err(Error::usage("the tables are empty and name no columns"));
    }
    // `omok --check` gives a cause for each disagreement.
    let [error, cause] = ["error", "cause"].map(|name| schema.index_of(name));
    let mut summary = Summary::default();
    let mut table = if format == Format::Geojson && !whole::keeps_source_system(tables) {
        Table::geojson_in_degrees(schema, out)?
    } else {
        Table::new(format, schema, out, terminal)?
    };
    let mut rows = table.rows();
    summary.items = merging.join(cursors, |row, _| {
        let has = |column: Option<usize>| column.is_some_and(|at| row[at] != Cell::Null);
        summary.failed += u64::from(has(error));
        summary.disagreements += u64::from(has(cause));
        put_row(row, &mut rows).end_row();
        table.write(&mut rows)
    })?;
    table.finish().map(|()| summary)
}

fn put_row<'r>(row: &[Cell], rows: &'r mut Rows) -> &'r mut Rows {
    rows.values(&row.iter().map(Cell::value).collect::<Vec<_>>())
}

impl Merging<'_> {
    fn open(&mut self, closed: &[Closed]) -> Result<Vec<Cursor>> {
        let mut cursors = Vec::new();
        for table in closed {
            let (records, table, is_merged) = match table {
                Closed::Named(index) => {
                    let path = &self.tables[*index];
                    (self.open_named(path).map_err(|error| error.in_file(path))?, *index, false)
                }
                Closed::Merged(path) => {
                    let schema = Schema { columns: self.with_table_column(), answer: None };
                    (read_typed(path, &[schema])?, 0, true)
                }
            };
            cursors.push(Cursor { records, table, is_merged, row: Vec::new() });
        }
        Ok(cursors)
    }

    fn open_named(&mut self, path: &Path) -> Result<TypedRows> {
        let mut records = read_typed(path, &self.known)?;
        let (own, first) = (&records.schema.columns, &self.schema.columns);
        if first.is_empty() {
            self.schema = records.schema.clone();
        } else if own.len() == first.len() && own.iter().all(|column| first.contains(column)) {
            records.arrange(first.clone());
        } else if !own.is_empty() {
            return Err(Error::usage("its columns differ from those of the tables before"));
        }
        Ok(records)
    }

    fn with_table_column(&self) -> Vec<Column> {
        [&self.schema.columns[..], &[TABLE]].concat()
    }

    fn merge_into_file(&mut self, group: &[Closed]) -> Result<Closed> {
        let cursors = self.open(group)?;
        let (file, path) = NamedTempFile::new()?.into_parts();
        let mut file = BufWriter::new(file);
        let mut rows = Rows::new(RowFormat::json(self.with_table_column()));
        self.join(cursors, |row, table| {
            put_row(row, &mut rows).values(&[Value::Int(table as i64)]).end_row();
            file.write_all(&rows.bytes)?;
            rows.bytes.clear();
            Ok(())
        })?;
        file.flush()?;
        Ok(Closed::Merged(path))
    }

    /// Calls `write` with every row in order and the index of its table, and counts them.
    fn join(
        &self,
        mut cursors: Vec<Cursor>,
        mut write: impl FnMut(&[Cell], usize) -> Result<()>,
    ) -> Result<u64> {
        let mut queue = BinaryHeap::new();
        for (index, cursor) in cursors.iter_mut().enumerate() {
            queue.extend(self.advance(cursor)?.map(|path| Reverse((path, index))));
        }
        let mut count = 0;
        while let Some(Reverse((path, index))) = queue.pop() {
            if let Some(Reverse((_, other))) = queue.peek().filter(|next| next.0.0 == path) {
                let [first, second] =
                    [index, *other].map(|at| path_label(&self.tables[cursors[at].table]));
                return Err(Error::usage(format!(
                    "{first} and {second} overlap: both hold {path}"
                )));
            }
            let cursor = &mut cursors[index];
            let next = loop {
                self.control.check()?;
                write(&cursor.row, cursor.table)?;
                count += 1;
                match self.advance(cursor)? {
                    Some(next) if next == path => {}
                    Some(next) if next < path => {
                        let error = Error::malformed(format!("{next} is out of order"));
                        return Err(error.in_file(&self.tables[cursor.table]));
                    }
                    next => break next,
                }
            };
            queue.extend(next.map(|path| Reverse((path, index))));
        }
        Ok(count)
    }

    /// Moves on a row, and gives its path.
    fn advance(&self, cursor: &mut Cursor) -> Result<Option<String>> {
        let Some(record) = cursor.records.next() else { return Ok(None) };
        let in_table = |error: Error, table: usize| error.in_file(&self.tables[table]);
        cursor.row = record.map_err(|error| in_table(error, cursor.table))?;
        if cursor.is_merged
            && let Some(table) = cursor.row.pop()
        {
            cursor.table = table.value().int()? as usize;
        }
        match cursor.row.first() {
            Some(Cell::Text(path)) => Ok(Some(path.clone())),
            _ => Err(in_table(Error::malformed("a row has no path"), cursor.table)),
        }
    }
}
