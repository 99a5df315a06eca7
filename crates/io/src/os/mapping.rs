//! Read-only file mappings that survive truncation and stay small in memory.
#![allow(unsafe_code)]

use std::fs::File;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed};

use memmap2::{Mmap, MmapOptions};

#[cfg(target_os = "linux")]
use super::prefetch::Prefetcher;
use super::{FaultGuard, release_pages};

/// The unit of bookkeeping: the most that one page fault can map.
const REGION: usize = 2 << 20;
/// Regions of one mapping that may be resident before all are given back, on few threads.
const RESIDENT_REGIONS: usize = 96;
/// A thread is in at most two regions at a time, and these count again at once after a release.
/// Four a thread leave as much room again, so that releases never follow one another.
const RESIDENT_REGIONS_A_THREAD: usize = 4;
/// So many regions used without a gap show a pass through the file, not a search that skips.
#[cfg(target_os = "linux")]
const PASS_REGIONS: usize = 32;

const UNSEEN: u8 = 0;
const RESIDENT: u8 = 1;
const RELEASED: u8 = 2;

pub(crate) struct Mapping {
    /// Comes first, so that it is dropped while the addresses are still ours.
    guard: FaultGuard,
    map: Mmap,
    regions: Vec<AtomicU8>,
    resident: AtomicUsize,
    most_resident: usize,
    #[cfg(target_os = "linux")]
    prefetcher: Option<Prefetcher>,
}

impl Mapping {
    pub(crate) fn new(file: &File, len: usize) -> Option<Self> {
        // SAFETY: another process may change or cut the file, which `&[u8]` does not allow for.
        // So readers take mapped bytes only as plain integers behind bounds checks, and copy them
        // before anything, such as UTF-8, is validated and then relied on. The handler turns lost
        // pages into zeros, and every answer is discarded unless the file is unchanged afterwards.
        let map = unsafe { MmapOptions::new().len(len).map(file) }.ok()?;
        #[cfg(target_os = "linux")]
        let prefetcher =
            (len > PASS_REGIONS * REGION).then(|| Prefetcher::new(file, len)).flatten();
        let guard = FaultGuard::new(&map)?;
        // Asking from outside a pool would start the global one.
        let threads = rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads());
        let regions = (0..len.div_ceil(REGION)).map(|_| AtomicU8::new(UNSEEN)).collect();
        Some(Self {
            guard,
            map,
            regions,
            resident: AtomicUsize::new(0),
            most_resident: RESIDENT_REGIONS.max(RESIDENT_REGIONS_A_THREAD * threads),
            #[cfg(target_os = "linux")]
            prefetcher,
        })
    }

    pub(crate) fn faulted(&self) -> bool {
        self.guard.faulted()
    }

    /// `on_first_use` hears how many bytes are being read for the first time.
    pub(crate) fn lend(&self, range: Range<usize>, on_first_use: impl Fn(u64)) -> &[u8] {
        for index in range.start / REGION..range.end.div_ceil(REGION) {
            let region = &self.regions[index];
            if region.load(Relaxed) == RESIDENT {
                continue;
            }
            if self.resident.fetch_add(1, Relaxed) == self.most_resident {
                self.release();
            }
            if region.swap(RESIDENT, Relaxed) == UNSEEN {
                on_first_use(REGION as u64);
            }
            #[cfg(target_os = "linux")]
            if let Some(prefetcher) = &self.prefetcher
                && let Some(behind) = self.regions[..=index].last_chunk::<PASS_REGIONS>()
                && behind.iter().all(|region| region.load(Relaxed) != UNSEEN)
            {
                prefetcher.passing(index * REGION);
            }
        }
        &self.map[range]
    }

    /// Unmaps every page. Those still in use fault back in from the page cache.
    fn release(&self) {
        self.resident.store(0, Relaxed);
        for region in &self.regions {
            if region.load(Relaxed) == RESIDENT {
                region.store(RELEASED, Relaxed);
            }
        }
        release_pages(&self.map);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::write_all_at;

    #[test]
    fn released_pages_come_back_with_their_bytes() {
        let (file, regions) = (tempfile::tempfile().unwrap(), 2 * RESIDENT_REGIONS + 5);
        for index in 0..regions {
            write_all_at(&file, &[index as u8], (index * REGION) as u64).unwrap();
        }
        let mapping = Mapping::new(&file, (regions - 1) * REGION + 1).unwrap();

        let first_byte = |index: usize| mapping.lend(index * REGION..index * REGION + 1, drop);
        let lent_before = first_byte(7);
        for index in (0..regions).chain(0..regions) {
            assert_eq!(first_byte(index), [index as u8]);
            let resident = mapping.regions.iter().filter(|state| state.load(Relaxed) == RESIDENT);
            assert!(resident.count() <= RESIDENT_REGIONS + 1);
        }
        assert_eq!(lent_before, [7]);
    }
}
