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

use crate::job::widest_schemas;
use crate::{Error, Result};
use gridmill_io::support::control::Control;
use gridmill_io::support::escape::path_label;
use gridmill_io::table::read::{self, OwnedValue, Records};
use gridmill_io::table::{Column, Format, Out, RowFormat, Rows, Schema, Table};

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
    records: Records,
    /// The index of the named table that the row is from.
    table: usize,
    is_merged: bool,
    row: Vec<OwnedValue>,
}

struct Merging<'a> {
    tables: &'a [PathBuf],
    known: Vec<Column>,
    /// Those of the first table that names any.
    columns: Vec<Column>,
    control: &'a Control,
}

/// Writes the rows of all `tables` in path order and counts them. A path may be in only one.
pub(crate) fn merge(
    tables: &[PathBuf],
    format: Format,
    out: Out<'_>,
    terminal: bool,
    control: &Control,
) -> Result<u64> {
    let schemas = widest_schemas();
    let known = schemas.iter().flat_map(|schema| schema.columns.clone()).collect();
    let mut merging = Merging { tables, known, columns: Vec::new(), control };
    let mut closed: Vec<_> = (0..tables.len()).map(Closed::Named).collect();
    while closed.len() > OPEN_TABLES {
        let groups = closed.chunks(OPEN_TABLES).map(|group| merging.merge_into_file(group));
        closed = groups.collect::<Result<_>>()?;
    }
    let cursors = merging.open(&closed)?;
    let columns = merging.columns.clone();
    if columns.is_empty() && format != Format::Jsonl {
        return Err(Error::usage("the tables are empty and name no columns"));
    }
    let has_all = |schema: &&Schema| columns.iter().all(|column| schema.columns.contains(column));
    let answer = schemas.iter().find(has_all).and_then(|schema| schema.answer);
    let mut table = Table::new(format, Schema { columns, answer }, out, terminal)?;
    let mut rows = table.rows();
    let count = merging.join(cursors, |row, _| {
        put_row(row, &mut rows).end_row();
        table.write(&mut rows)
    })?;
    table.finish().map(|()| count)
}

fn put_row<'r>(row: &[OwnedValue], rows: &'r mut Rows) -> &'r mut Rows {
    rows.values(&row.iter().map(OwnedValue::value).collect::<Vec<_>>())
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
                    (read::open(path, &[&self.known[..], &[TABLE]].concat())?.1, 0, true)
                }
            };
            cursors.push(Cursor { records, table, is_merged, row: Vec::new() });
        }
        Ok(cursors)
    }

    fn open_named(&mut self, path: &Path) -> Result<Records> {
        let (columns, records) = read::open(path, &self.known)?;
        if self.columns.is_empty() {
            self.columns = columns;
        } else if !columns.is_empty() && columns != self.columns {
            return Err(Error::usage("its columns differ from those of the tables before"));
        }
        Ok(records)
    }

    fn merge_into_file(&mut self, group: &[Closed]) -> Result<Closed> {
        let cursors = self.open(group)?;
        let (file, path) = NamedTempFile::new()?.into_parts();
        let mut file = BufWriter::new(file);
        let mut rows = Rows::new(RowFormat::json([&self.columns[..], &[TABLE]].concat()));
        self.join(cursors, |row, table| {
            put_row(row, &mut rows).values(&[OwnedValue::Int(table as i64).value()]).end_row();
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
        mut write: impl FnMut(&[OwnedValue], usize) -> Result<()>,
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
            Some(OwnedValue::Text(path)) => Ok(Some(path.clone())),
            _ => Err(in_table(Error::malformed("a row has no path"), cursor.table)),
        }
    }
}
