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
    most_resident: usize,
    #[cfg(target_os = "linux")]
    prefetcher: Option<Prefetcher>,
}

impl Mapping {
    pub(super) fn new(file: &File, len: usize) -> Option<Self> {
        EARLIER_HANDLER.get_or_init(install_handler);
        // SAFETY: another process may change or cut the file, which `&[u8]` does not allow for.
        // So readers take mapped bytes only as plain integers behind bounds checks, and copy them
        // before anything, such as UTF-8, is validated and then relied on. The handler turns lost
        // pages into zeros, and every answer is discarded unless the file is unchanged afterwards.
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
        // Asking from outside a pool would start the global one.
        let threads = rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads());
        let regions = (0..len.div_ceil(REGION)).map(|_| AtomicU8::new(UNSEEN)).collect();
        Some(Self {
            map,
            slot,
            regions,
            resident: AtomicUsize::new(0),
            most_resident: RESIDENT_REGIONS.max(RESIDENT_REGIONS_A_THREAD * threads),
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
            if self.resident.fetch_add(1, Relaxed) == self.most_resident {
                self.release();
            }
            if region.swap(RESIDENT, Relaxed) == UNSEEN {
                progress.read(REGION as u64);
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
extern "C" fn on_bus_error(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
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
    pass_on(signal, info, context);
}

/// Does what would have happened without our handler, which stays installed if the process lives.
fn pass_on(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    type Plain = extern "C" fn(c_int);
    type WithInfo = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
    let earlier = EARLIER_HANDLER.get();
    let handler = earlier.map_or(libc::SIG_DFL, |action| action.sa_sigaction);
    let takes_info = earlier.is_some_and(|action| action.sa_flags & libc::SA_SIGINFO != 0);
    // SAFETY: `info` is valid as above. A handler has the signature that its flags declare, and
    // `signal` and `raise` are async-signal-safe.
    unsafe {
        // Codes above zero are the kernel's own: a fault, which cannot be ignored.
        let is_fault = (*info).si_code > 0;
        match handler {
            libc::SIG_IGN if !is_fault => {}
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
            _ if takes_info => {
                std::mem::transmute::<usize, WithInfo>(handler)(signal, info, context)
            }
            _ => std::mem::transmute::<usize, Plain>(handler)(signal),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::unix::fs::FileExt;
    use std::process::Command;

    use super::*;

    #[test]
    fn released_pages_come_back_with_their_bytes() {
        let (file, regions) = (tempfile::tempfile().unwrap(), 2 * RESIDENT_REGIONS + 5);
        for index in 0..regions {
            file.write_all_at(&[index as u8], (index * REGION) as u64).unwrap();
        }
        let mapping = Mapping::new(&file, (regions - 1) * REGION + 1).unwrap();
        let progress = FileProgress::default();
        let first_byte = |index: usize| mapping.lend(index * REGION..index * REGION + 1, &progress);
        let lent_before = first_byte(7);
        for index in (0..regions).chain(0..regions) {
            assert_eq!(first_byte(index), [index as u8]);
            let resident = mapping.regions.iter().filter(|state| state.load(Relaxed) == RESIDENT);
            assert!(resident.count() <= RESIDENT_REGIONS + 1);
        }
        assert_eq!(lent_before, [7]);
    }

    static FOREIGN_FAULT: AtomicUsize = AtomicUsize::new(0);

    /// Recovers as another library's guard would: with a page of zeros at the address.
    extern "C" fn foreign_handler(_: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_FIXED;
        // SAFETY: the fault is at the start of a mapping that the test owns.
        unsafe {
            FOREIGN_FAULT.store((*info).si_addr() as usize, SeqCst);
            libc::mmap((*info).si_addr(), 1, libc::PROT_READ, flags, -1, 0);
        }
    }

    /// Handlers belong to the process, so this runs itself again in one of its own.
    #[test]
    fn a_foreign_fault_reaches_the_earlier_handler_and_ours_stays() {
        if std::env::var_os("GRIDMILL_TEST_ALONE").is_none() {
            let name = std::thread::current().name().unwrap().to_owned();
            let mut alone = Command::new(std::env::current_exe().unwrap());
            let ran = alone.args(["--exact", &name]).env("GRIDMILL_TEST_ALONE", "1").output();
            let ran = ran.unwrap();
            assert!(String::from_utf8_lossy(&ran.stdout).contains("1 passed"), "{ran:?}");
            return;
        }
        // SAFETY: as in `install_handler`.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = foreign_handler as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO;
            libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut());
        }
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&[1]).unwrap();
        let ours = Mapping::new(&file, 1).unwrap();
        // SAFETY: the handler above covers the one read after the file is cut.
        let foreign = unsafe { Mmap::map(&file) }.unwrap();
        file.set_len(0).unwrap();
        assert_eq!(std::hint::black_box(&foreign)[0], 0);
        assert_eq!(FOREIGN_FAULT.load(SeqCst), foreign.as_ptr() as usize);
        assert!(!ours.faulted());
        assert_eq!(std::hint::black_box(ours.lend(0..1, &FileProgress::default()))[0], 0);
        assert!(ours.faulted());
    }
}
