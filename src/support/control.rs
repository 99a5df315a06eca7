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
    cancelled: AtomicBool,
}

impl Control {
    /// Makes the run end soon with [`ErrorKind::Interrupted`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// The bytes of input dealt with so far, and in all.
    pub fn progress(&self) -> (u64, u64) {
        (self.0.done_bytes.load(Relaxed), self.0.total_bytes.load(Relaxed))
    }

    /// Sets the progress to none of so many bytes.
    pub(crate) fn begin(&self, total_bytes: u64) {
        self.0.done_bytes.store(0, Relaxed);
        self.0.total_bytes.store(total_bytes, Relaxed);
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.0.done_bytes.fetch_add(bytes, Relaxed);
    }

    /// For [`Grid::stop_on`](crate::grid::Grid::stop_on).
    pub(crate) fn cancel_flag(&self) -> &AtomicBool {
        &self.0.cancelled
    }

    pub(crate) fn cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.cancelled() {
            return Err(Error::new(ErrorKind::Interrupted, "interrupted"));
        }
        Ok(())
    }
}

/// One file's share of the progress. Solvers skip and reread, so the count is capped at the
/// file's size, and completed when this is dropped.
#[derive(Default)]
pub(crate) struct FileProgress {
    pub(crate) control: Control,
    size: u64,
    counted: AtomicU64,
}

impl FileProgress {
    pub(crate) fn new(control: &Control, size: u64) -> Self {
        Self { control: control.clone(), size, counted: AtomicU64::new(0) }
    }

    pub(crate) fn advance(&self, bytes: u64) {
        let room = self.size.saturating_sub(self.counted.fetch_add(bytes, Relaxed));
        self.control.advance(bytes.min(room));
    }
}

impl Drop for FileProgress {
    fn drop(&mut self) {
        self.advance(self.size);
    }
}
