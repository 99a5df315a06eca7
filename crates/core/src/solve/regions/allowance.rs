//! The memory that the parts of one grid may take, so that a grid with too many fails alone.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::support::memory::ask_for;
use crate::{Error, Result};

/// The limit that docs/long-runs.md states.
pub(super) const MOST_BYTES: u64 = 4 << 30;

pub(super) struct Allowance {
    most: u64,
    held: AtomicU64,
}

impl Allowance {
    pub(super) fn new(most: u64) -> Self {
        Self { most, held: AtomicU64::new(0) }
    }

    /// The bytes that are still allowed.
    pub(super) fn left(&self) -> u64 {
        self.most.saturating_sub(self.held.load(Relaxed))
    }

    /// Counts bytes that have been allocated and are kept.
    pub(super) fn hold(&self, bytes: usize) -> Result<()> {
        self.held.fetch_add(bytes as u64, Relaxed);
        self.admit(0)
    }

    /// Fails unless so many more bytes can be allocated.
    pub(super) fn admit(&self, bytes: u64) -> Result<()> {
        let held = self.held.load(Relaxed);
        if held.saturating_add(bytes) > self.most {
            return Err(self.exceeded());
        }
        ask_for(held, bytes, &|| too_much("more memory than the system gives"))
    }

    pub(super) fn exceeded(&self) -> Error {
        Error::limit(too_much(&format!("more memory than the limit of {} MiB", self.most >> 20)))
    }
}

fn too_much(amount: &str) -> String {
    format!(
        "the regions or labels of this grid take {amount}: leave out small ones with --min-cells, \
         or take some of the grid with --window"
    )
}
