//! Progress and cancellation, shared between a run and whoever follows it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::{Error, ErrorKind, Result};

/// A handle on a run for other threads. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct Control(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    total_bytes: AtomicU64,
    done_bytes: AtomicU64,
    cancelled: OwnCacheLine<AtomicBool>,
}

/// Every thread reads the flag all the time, and writes the counts beside it for each file.
#[derive(Debug, Default)]
#[repr(align(128))]
struct OwnCacheLine<T>(T);

impl Control {
    /// Makes the run end soon with [`ErrorKind::Interrupted`].
    pub fn cancel(&self) {
        self.0.cancelled.0.store(true, Relaxed);
    }

    /// The bytes of input dealt with so far, and in all.
    pub fn progress(&self) -> (u64, u64) {
        (self.0.done_bytes.load(Relaxed), self.0.total_bytes.load(Relaxed))
    }

    /// Sets the progress to none of so many bytes.
    #[doc(hidden)]
    pub fn begin(&self, total_bytes: u64) {
        self.0.done_bytes.store(0, Relaxed);
        self.0.total_bytes.store(total_bytes, Relaxed);
    }

    #[doc(hidden)]
    pub fn advance(&self, bytes: u64) {
        self.0.done_bytes.fetch_add(bytes, Relaxed);
    }

    /// For solvers that take a flag.
    #[doc(hidden)]
    pub fn cancel_flag(&self) -> &AtomicBool {
        &self.0.cancelled.0
    }

    #[doc(hidden)]
    pub fn cancelled(&self) -> bool {
        self.0.cancelled.0.load(Relaxed)
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        if self.cancelled() {
            return Err(Error::new(ErrorKind::Interrupted, "interrupted"));
        }
        Ok(())
    }
}

/// One file's share of the progress, which is completed when this is dropped.
#[derive(Default)]
pub struct FileProgress {
    pub control: Control,
    size: u64,
    /// Whether reading is the work. If not, only [`Self::worked`] moves the progress.
    follows_reading: bool,
    /// Solvers skip and reread, so this may stop short of the size or pass it.
    read: AtomicU64,
    shown: AtomicU64,
}

impl FileProgress {
    pub fn new(control: &Control, size: u64) -> Self {
        let (read, shown) = Default::default();
        Self { control: control.clone(), size, follows_reading: true, read, shown }
    }

    /// For a job whose items take far longer to solve than to read.
    pub fn of_work(control: &Control, size: u64) -> Self {
        let mut progress = Self::new(control, size);
        progress.follows_reading = false;
        progress
    }

    pub fn read(&self, bytes: u64) {
        let read = self.read.fetch_add(bytes, Relaxed) + bytes;
        if self.follows_reading {
            self.show(read);
        }
    }

    pub(crate) fn read_all(&self) {
        self.read(self.size);
    }

    /// What has been shown so far, from which a round of work starts.
    pub fn shown(&self) -> u64 {
        self.shown.load(Relaxed)
    }

    /// Shows that this share of what has been read since `start` is dealt with.
    pub fn worked(&self, start: u64, share: f64) {
        let span = self.read.load(Relaxed).min(self.size).saturating_sub(start);
        self.show(start + (span as f64 * share) as u64);
    }

    fn show(&self, bytes: u64) {
        let bytes = bytes.min(self.size);
        let before = self.shown.fetch_max(bytes, Relaxed);
        if bytes > before {
            self.control.advance(bytes - before);
        }
    }
}

impl Drop for FileProgress {
    fn drop(&mut self) {
        self.show(self.size);
    }
}
