//! Keeps the disk busy ahead of a pass through a mapped file that is not in the page cache.
//!
//! The kernel reads ahead by less than a solver takes in one slab, so disk and processors would
//! take turns. `MADV_WILLNEED` would do, but fills the cache with single pages, which cost more to
//! map in this run and in every later one.

use std::fs::File;
use std::io::IoSliceMut;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use rayon::{ThreadPool, ThreadPoolBuilder};
use rustix::io::{Errno, ReadWriteFlags, preadv2};

/// What one helper reads in a row.
const CHUNK: usize = 16 << 20;
const CHUNKS_AHEAD: usize = 6;

/// They only wait for the disk, so they do not count as the run's threads.
static HELPERS: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(4).build().ok());

pub(super) struct Prefetcher {
    file: Arc<File>,
    claimed: Vec<AtomicBool>,
}

impl Prefetcher {
    pub(super) fn new(file: &File, len: usize) -> Option<Self> {
        let claimed = (0..len.div_ceil(CHUNK)).map(|_| AtomicBool::new(false)).collect();
        Some(Self { file: Arc::new(file.try_clone().ok()?), claimed })
    }

    /// Starts to fetch what follows `offset`, where a pass has arrived.
    pub(super) fn passing(&self, offset: usize) {
        for chunk in self.claim_after(offset).filter(|chunk| self.is_cold(chunk.start + CHUNK / 2))
        {
            let Some(helpers) = &*HELPERS else { return };
            let file = Arc::downgrade(&self.file);
            // A failure is left for the solver to meet, and a closed file needs nothing more.
            helpers.spawn_fifo(move || _ = file.upgrade().map(|file| fetch(&file, chunk)));
        }
    }

    fn claim_after(&self, offset: usize) -> impl Iterator<Item = Range<usize>> {
        let ahead = self.claimed.iter().enumerate().skip(offset / CHUNK + 1).take(CHUNKS_AHEAD);
        ahead
            .filter(|(_, claimed)| !claimed.swap(true, Relaxed))
            .map(|(index, _)| index * CHUNK..(index + 1) * CHUNK)
    }

    fn is_cold(&self, offset: usize) -> bool {
        let mut byte = [0];
        let out = &mut [IoSliceMut::new(&mut byte)];
        preadv2(&*self.file, out, offset as u64, ReadWriteFlags::NOWAIT) == Err(Errno::AGAIN)
    }
}

/// Brings bytes into the page cache without copying them.
fn fetch(file: &File, chunk: Range<usize>) -> std::io::Result<usize> {
    let nowhere = File::options().write(true).open("/dev/null")?;
    Ok(rustix::fs::sendfile(nowhere, file, Some(&mut (chunk.start as u64)), chunk.len())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_chunk_ahead_is_claimed_once_and_none_past_the_end() {
        let prefetcher = Prefetcher::new(&tempfile::tempfile().unwrap(), 9 * CHUNK + 1).unwrap();
        let claim = |offset| -> Vec<_> {
            prefetcher.claim_after(offset).map(|chunk| chunk.start / CHUNK).collect()
        };
        assert_eq!(claim(5), [1, 2, 3, 4, 5, 6]);
        assert_eq!(claim(CHUNK - 1), [0; 0]);
        assert_eq!(claim(5 * CHUNK), [7, 8, 9]);
    }

    #[test]
    fn a_fetch_reads_to_the_end_of_its_chunk_or_of_the_file() {
        let file = tempfile::tempfile().unwrap();
        file.set_len(CHUNK as u64 + 7).unwrap();
        assert_eq!(fetch(&file, 0..CHUNK).unwrap(), CHUNK);
        assert_eq!(fetch(&file, CHUNK..2 * CHUNK).unwrap(), 7);
    }
}
