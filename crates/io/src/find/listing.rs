//! The files that some arguments lead to.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::{Entry, Wanted, is_own_table};
use crate::bytes::{Io, Stamp, extension, uncompressed_name};
use crate::support::control::FileProgress;

#[derive(Default)]
pub struct Listing {
    /// Sorted by label, each once.
    pub entries: Vec<Entry>,
    pub skipped: Skipped,
    /// Every archive that was looked into, even if none of its members is an entry.
    pub(crate) archives: Vec<Stamp>,
}

/// How many files a walk left out, by their extension in lower case.
#[derive(Clone, Default)]
pub struct Skipped(BTreeMap<String, u64>);

impl Skipped {
    pub fn add(&mut self, path: &Path) {
        *self.0.entry(Self::extension(path)).or_default() += 1;
    }

    /// Takes back a file that turned out to be read after all.
    pub(super) fn remove(&mut self, path: &Path) {
        if let Some(count) = self.0.get_mut(&Self::extension(path)) {
            *count = count.saturating_sub(1);
        }
    }

    fn extension(path: &Path) -> String {
        let inner = extension(&uncompressed_name(path));
        if inner.is_empty() { extension(path) } else { inner }
    }

    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(end, &count)| (end.as_str(), count)).filter(|&(_, count)| count > 0)
    }
}

impl Listing {
    pub fn bytes(&self) -> u64 {
        self.entries.iter().map(Entry::size).sum()
    }

    /// Drops gridmill's own tables now rather than when they are opened. Shards that write into
    /// the folder they walk would otherwise each see other files, and split them differently.
    pub fn drop_own_tables(&mut self, wanted: Wanted, io: Io) {
        let is_table = |entry: &Entry| {
            let opening = || entry.open_stored(io, FileProgress::default(), &|_| Ok(()))?.peek();
            !entry.named
                && wanted.doubts(&entry.path)
                && (entry.size() == 0 || opening().is_ok_and(|input| is_own_table(&input)))
        };
        let entries = std::mem::take(&mut self.entries).into_par_iter();
        let tables: Vec<Entry>;
        (tables, self.entries) = entries.partition(is_table);
        tables.iter().for_each(|table| self.skipped.add(&table.path));
    }
}
