//! The files that some arguments lead to.

use std::collections::BTreeMap;
use std::path::Path;

use gridmill_core::support::parallel::map_each;

use super::{Accepted, Entry, is_own_table};
use crate::bytes::{Io, extension, uncompressed_name};
use crate::os::Stamp;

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

    /// Counts pipes, devices and links to folders that were named like inputs.
    pub(super) fn add_special(&mut self, count: usize) {
        *self.0.entry(String::new()).or_default() += count as u64;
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

    /// Makes all the files one entry, named after the first, whose reader is given the others.
    /// Those that a walk would skip once it saw inside them are left out.
    pub fn join(&mut self, accepted: Accepted, io: Io) {
        let is_skipped = |entry: &mut Entry| {
            let opening = || entry.open_as_stored(io)?.peek();
            !entry.named && opening().is_ok_and(|input| accepted.sniff(input, false).is_none())
        };
        self.entries.extract_if(.., is_skipped).for_each(|entry| self.skipped.add(&entry.path));
        if self.entries.len() > 1 {
            let others = self.entries.split_off(1);
            self.entries[0].join(others);
        }
    }

    /// Drops gridmill's own tables now rather than when they are opened. Shards that write into
    /// the folder they walk would otherwise each see other files, and split them differently.
    pub fn drop_own_tables(&mut self, accepted: Accepted, io: Io) {
        let is_table = |entry: &Entry| {
            let opening = || entry.open_as_stored(io)?.peek();
            !entry.named
                && accepted.doubts(&entry.path)
                && (entry.size() == 0 || opening().is_ok_and(|input| is_own_table(&input)))
        };
        let mut verdicts = map_each(&self.entries, is_table).into_iter();
        let tables = self.entries.extract_if(.., |_| verdicts.next() == Some(true));
        tables.for_each(|table| self.skipped.add(&table.path));
    }
}
