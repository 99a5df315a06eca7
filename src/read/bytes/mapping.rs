//! Read-only file mappings that survive truncation and stay small in memory.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};

use memmap2::{Mmap, MmapOptions, UncheckedAdvice};

#[cfg(target_os = "linux")]
use super::prefetch::Prefetcher;
use crate::support::control::FileProgress;

/// The unit of bookkeeping: the most that one page fault can map.
const REGION: usize = 2 << 20;
/// Regions of one mapping that may be resident before all are given back.
const RESIDENT_REGIONS: usize = 96;
/// So many regions used without a gap show a pass through the file, not a search that skips.
#[cfg(target_os = "linux")]
const PASS_REGIONS: usize = 32;

const UNSEEN: u8 = 0;
const RESIDENT: u8 = 1;
const RELEASED: u8 = 2;

/// A live mapping as the signal handler sees it. A free slot has `start` 0.
struct Slot {
    start: AtomicUsize,
    len: AtomicUsize,
    faulted: AtomicBool,
}

static SLOTS: [Slot; 1024] = [const {
    Slot { start: AtomicUsize::new(0), len: AtomicUsize::new(0), faulted: AtomicBool::new(false) }
}; 1024];
static EARLIER_HANDLER: OnceLock<libc::sigaction> = OnceLock::new();

pub(super) struct Mapping {
    map: Mmap,
    slot: &'static Slot,
    regions: Vec<AtomicU8>,
    resident: AtomicUsize,
    #[cfg(target_os = "linux")]
    prefetcher: Option<Prefetcher>,
}

impl Mapping {
    pub(super) fn new(file: &File, len: usize) -> Option<Self> {
        EARLIER_HANDLER.get_or_init(install_handler);
        // SAFETY: another process may change or cut the file. Its bytes are only ever taken as
        // plain integers behind bounds checks, the handler turns lost pages into zeros, and
        // every answer is discarded unless the file is unchanged afterwards.
        let map = unsafe { MmapOptions::new().len(len).map(file) }.ok()?;
        #[cfg(target_os = "linux")]
        let prefetcher =
            (len > PASS_REGIONS * REGION).then(|| Prefetcher::new(file, len)).flatten();
        let start = map.as_ptr() as usize;
        let slot = SLOTS
            .iter()
            .find(|slot| slot.start.compare_exchange(0, start, SeqCst, SeqCst).is_ok())?;
        slot.faulted.store(false, SeqCst);
        slot.len.store(len, SeqCst);
        let regions = (0..len.div_ceil(REGION)).map(|_| AtomicU8::new(UNSEEN)).collect();
        Some(Self {
            map,
            slot,
            regions,
            resident: AtomicUsize::new(0),
            #[cfg(target_os = "linux")]
            prefetcher,
        })
    }

    pub(super) fn faulted(&self) -> bool {
        self.slot.faulted.load(Relaxed)
    }

    pub(super) fn lend(&self, range: Range<usize>, progress: &FileProgress) -> &[u8] {
        for index in range.start / REGION..range.end.div_ceil(REGION) {
            let region = &self.regions[index];
            if region.load(Relaxed) == RESIDENT {
                continue;
            }
            if self.resident.fetch_add(1, Relaxed) == RESIDENT_REGIONS {
                self.release();
            }
            if region.swap(RESIDENT, Relaxed) == UNSEEN {
                progress.advance(REGION as u64);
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
        // SAFETY: the mapping is shared and read-only, so its pages come back with the same bytes.
        let _ = unsafe { self.map.unchecked_advise(UncheckedAdvice::DontNeed) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.slot.len.store(0, SeqCst);
        self.slot.start.store(0, SeqCst);
    }
}

fn install_handler() -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the SA_SIGINFO signature.
    unsafe {
        let (mut ours, mut earlier): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        ours.sa_sigaction = on_bus_error as *const () as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &ours, &mut earlier);
        earlier
    }
}

/// Covers the mapping that faulted with zeros, so that the read can go on. Other faults go to the
/// handler that was there before.
extern "C" fn on_bus_error(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t` to an SA_SIGINFO handler.
    let address = unsafe { (*info).si_addr() } as usize;
    for slot in &SLOTS {
        let (start, len) = (slot.start.load(SeqCst), slot.len.load(SeqCst));
        // The second look at `start` rules out a slot that changed hands between the two loads.
        if start != 0 && address.wrapping_sub(start) < len && slot.start.load(SeqCst) == start {
            slot.faulted.store(true, SeqCst);
            let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_FIXED;
            // SAFETY: the range is our own mapping, which the faulting thread borrows and so keeps.
            let zeros = unsafe { libc::mmap(start as _, len, libc::PROT_READ, flags, -1, 0) };
            if zeros != libc::MAP_FAILED {
                return;
            }
        }
    }
    // SAFETY: these calls are async-signal-safe, and the action is the one that the kernel gave.
    unsafe {
        match EARLIER_HANDLER.get() {
            Some(earlier) => _ = libc::sigaction(signal, earlier, std::ptr::null_mut()),
            None => _ = libc::signal(signal, libc::SIG_DFL),
        }
        libc::raise(signal);
    }
}
