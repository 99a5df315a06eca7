//! Splitting a batch between machines.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;
use std::str::FromStr;

use gridmill_io::find::Entry;
use xxhash_rust::xxh3::Xxh3;

use crate::{Error, Result};

/// One of N parts of a batch, written `I/N` with I from 0.
///
/// Parts depend only on the paths and sizes of the files, so machines agree without talking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Fails unless `index` is below `count`.
    pub fn new(index: usize, count: usize) -> Result<Self> {
        if index >= count {
            return Err(Error::usage(format!(
                "shards count from 0, so {index}/{count} does not exist"
            )));
        }
        Ok(Self { index, count })
    }

    /// Which part it is, counted from 0.
    pub fn index(self) -> usize {
        self.index
    }

    /// The number of parts.
    pub fn count(self) -> usize {
        self.count
    }

    /// Deals the files out from the largest down, each to the shard with the fewest bytes. Returns
    /// a digest of all that the deal depends on.
    pub(super) fn keep_own(self, entries: &mut Vec<Entry>) -> u64 {
        let mut digest = Xxh3::new();
        for entry in entries.iter() {
            digest.update(entry.key());
            digest.update(&[0]);
            digest.update(&entry.size().to_le_bytes());
        }
        let mut by_size: Vec<usize> = (0..entries.len()).collect();
        by_size.sort_by_key(|&index| Reverse(entries[index].size()));
        let mut loads: BinaryHeap<_> =
            (0..self.count.min(entries.len())).map(|shard| Reverse((0, shard))).collect();
        let mut own = vec![false; entries.len()];
        for index in by_size {
            let mut lightest = loads.peek_mut().expect("there is a shard");
            let Reverse((bytes, shard)) = &mut *lightest;
            *bytes += entries[index].size().max(1);
            own[index] = *shard == self.index;
        }
        let mut own = own.into_iter();
        entries.retain(|_| own.next() == Some(true));
        digest.digest()
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let (index, count) = numbers.ok_or_else(|| Error::usage("expected I/N, such as 0/8"))?;
        Self::new(index, count)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
