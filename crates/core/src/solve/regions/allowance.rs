//! The memory that the parts of one grid may take, so that a grid with too many fails alone.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Error, ErrorKind, Result};

/// The limit that docs/long-runs.md states.
pub(super) const MOST_BYTES: u64 = 4 << 30;
/// Below this, the system is not asked whether it has more.
const SMALL_BYTES: u64 = 32 << 20;
/// What must stay free for each thread's buffers, which are not counted.
const SPARE_BYTES_A_THREAD: u64 = 48 << 20;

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
    ///
    /// A refused allocation would end the process, so the system is asked here, where it may say
    /// no. Pages that are never touched cost nothing.
    pub(super) fn admit(&self, bytes: u64) -> Result<()> {
        let total = self.held.load(Relaxed).saturating_add(bytes);
        if total > self.most {
            return Err(self.exceeded());
        }
        if total > SMALL_BYTES {
            let asked = bytes + SPARE_BYTES_A_THREAD * rayon::current_num_threads().min(16) as u64;
            let mut trial = Vec::<u8>::new();
            if trial.try_reserve_exact(asked.try_into().unwrap_or(usize::MAX)).is_err() {
                // Like a fault of the disk, this may not happen again, so `--resume` tries anew.
                return Err(too_much(ErrorKind::Io, "more memory than the system gives"));
            }
            black_box(&mut trial);
        }
        Ok(())
    }

    pub(super) fn exceeded(&self) -> Error {
        too_much(
            ErrorKind::Limit,
            &format!("more memory than the limit of {} MiB", self.most >> 20),
        )
    }
}

fn too_much(kind: ErrorKind, amount: &str) -> Error {
    Error::new(
        kind,
        format!(
            "the regions or labels of this grid take {amount}: leave out small ones with --min-cells, \
         or take some of the grid with --window"
        ),
    )
}
