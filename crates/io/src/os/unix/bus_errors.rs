//! Surviving SIGBUS, which a mapped file raises when it is truncated or its disk fails.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use memmap2::{Mmap, UncheckedAdvice};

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

/// While this lives, a page that its mapping loses reads as zeros.
pub(in crate::os) struct FaultGuard(&'static Slot);

impl FaultGuard {
    /// `None` if too many mappings are guarded already.
    pub(in crate::os) fn new(map: &Mmap) -> Option<Self> {
        EARLIER_HANDLER.get_or_init(install_handler);
        let start = map.as_ptr() as usize;
        let slot = SLOTS
            .iter()
            .find(|slot| slot.start.compare_exchange(0, start, SeqCst, SeqCst).is_ok())?;
        slot.faulted.store(false, SeqCst);
        slot.len.store(map.len(), SeqCst);
        Some(Self(slot))
    }

    pub(in crate::os) fn faulted(&self) -> bool {
        self.0.faulted.load(Relaxed)
    }
}

impl Drop for FaultGuard {
    fn drop(&mut self) {
        self.0.len.store(0, SeqCst);
        self.0.start.store(0, SeqCst);
    }
}

/// Takes a mapping's pages out of the process's resident memory.
pub(in crate::os) fn release_pages(map: &Mmap) {
    // SAFETY: the mapping is shared and read-only, so its pages come back with the same bytes.
    let _ = unsafe { map.unchecked_advise(UncheckedAdvice::DontNeed) };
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
    use std::process::Command;

    use super::*;
    use crate::os::Mapping;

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
        assert_eq!(std::hint::black_box(ours.lend(0..1, drop))[0], 0);
        assert!(ours.faulted());
    }
}
