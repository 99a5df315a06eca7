//! Asking the system for memory before it is needed.
//!
//! A refused allocation would end the process, and with it the whole batch. A trial reservation may
//! fail instead, and costs nothing while its pages are not touched.

use std::hint::black_box;

use crate::{Error, ErrorKind, Result};

/// For work that takes up to this much, the system is not asked.
const SMALL_BYTES: u64 = 32 << 20;
/// What must stay free for each thread's buffers, which are not counted.
const SPARE_BYTES_A_THREAD: u64 = 48 << 20;

/// Fails with the message `refusal` unless work that holds `held` bytes can have `more`. Like a fault
/// of the disk, a refusal may not happen again, so it is an error of that kind.
pub(crate) fn ask_for(held: u64, more: u64, refusal: &dyn Fn() -> String) -> Result<()> {
    if held.saturating_add(more) <= SMALL_BYTES {
        return Ok(());
    }
    let asked = more + SPARE_BYTES_A_THREAD * rayon::current_num_threads().min(16) as u64;
    let mut trial = Vec::<u8>::new();
    let reserved = trial.try_reserve_exact(asked.try_into().unwrap_or(usize::MAX));
    black_box(&mut trial);
    reserved.map_err(|_| Error::new(ErrorKind::Io, refusal()))
}
