//! Progress and cancellation, shared between a run and whoever watches it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::{Error, ErrorKind, Result};

#[derive(Debug, Default)]
pub(crate) struct Watch {
    pub(crate) total_bytes: AtomicU64,
    pub(crate) done_bytes: AtomicU64,
    pub(crate) cancel: AtomicBool,
}

impl Watch {
    pub(crate) fn cancel(&self) {
        self.cancel.store(true, Relaxed);
    }

    pub(crate) fn cancelled(&self) -> bool {
        self.cancel.load(Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.cancelled() {
            Err(Error::new(ErrorKind::Interrupted, "interrupted"))
        } else {
            Ok(())
        }
    }
}

/// One file's share of the progress. Solvers skip and reread, so the count is capped at the
/// file's size, and completed when the file is dropped.
#[derive(Default)]
pub(crate) struct Meter {
    pub(super) watch: Arc<Watch>,
    size: u64,
    counted: AtomicU64,
}

impl Meter {
    pub(crate) fn new(watch: &Arc<Watch>, size: u64) -> Self {
        Self { watch: Arc::clone(watch), size, counted: AtomicU64::new(0) }
    }

    pub(crate) fn advance(&self, bytes: u64) {
        let room = self.size.saturating_sub(self.counted.fetch_add(bytes, Relaxed));
        self.watch.done_bytes.fetch_add(bytes.min(room), Relaxed);
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.advance(self.size);
    }
}
