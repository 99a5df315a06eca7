//! Joining the tables of shards into the table of one run.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::PathBuf;

use super::read::{self, Cell, Records};
use super::{Column, Format, Out, Table, text};
use crate::support::control::Control;
use crate::{Error, Result};

/// One table and its next row.
struct Shard {
    name: String,
    records: Records,
    next: Vec<Cell>,
}

impl Shard {
    /// Moves on a row, and gives its path.
    fn advance(&mut self) -> Result<Option<String>> {
        let Some(record) = self.records.next() else { return Ok(None) };
        self.next = record.map_err(|error| error.at(&self.name))?;
        match self.next.first() {
            Some(Cell::Text(path)) => Ok(Some(path.clone())),
            _ => Err(Error::malformed("a row has no path").at(&self.name)),
        }
    }
}

/// Writes the rows of all `tables` in path order and counts them. A path may be in only one.
pub(crate) fn merge(
    tables: &[PathBuf],
    known: &[Column],
    format: Format,
    (out, terminal): (Out<'_>, bool),
    control: &Control,
) -> Result<u64> {
    let (mut shards, mut columns) = (Vec::new(), Vec::new());
    let mut queue = BinaryHeap::new();
    for path in tables {
        let name = text::path_label(path).into_owned();
        let (its_columns, records) = read::open(path, known).map_err(|error| error.at(&name))?;
        if columns.is_empty() {
            columns = its_columns;
        } else if !its_columns.is_empty() && its_columns != columns {
            return Err(Error::usage("its columns differ from those of the tables before").at(name));
        }
        let mut shard = Shard { name, records, next: Vec::new() };
        queue.extend(shard.advance()?.map(|path| Reverse((path, shards.len()))));
        shards.push(shard);
    }
    if columns.is_empty() && format != Format::Jsonl {
        return Err(Error::usage("the tables are empty and name no columns"));
    }
    let mut table = Table::new(format, columns, out, terminal)?;
    let (mut rows, mut count) = (table.rows(), 0);
    while let Some(Reverse((path, index))) = queue.pop() {
        if let Some(Reverse((_, other))) = queue.peek().filter(|next| next.0.0 == path) {
            let (first, second) = (&shards[index].name, &shards[*other].name);
            return Err(Error::usage(format!("{first} and {second} overlap: both hold {path}")));
        }
        let shard = &mut shards[index];
        let next = loop {
            control.check()?;
            rows.values(&shard.next.iter().map(Cell::value).collect::<Vec<_>>());
            table.write(&mut rows)?;
            count += 1;
            match shard.advance()? {
                Some(next) if next == path => {}
                Some(next) if next < path => {
                    return Err(Error::malformed(format!("{next} is out of order")).at(&shard.name));
                }
                next => break next,
            }
        };
        queue.extend(next.map(|path| Reverse((path, index))));
    }
    table.finish()?;
    Ok(count)
}
