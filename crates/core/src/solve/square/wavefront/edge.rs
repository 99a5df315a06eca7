//! The hand-over from a tile to the one below it.
//!
//! # Why waiting cannot deadlock
//!
//! Slabs are claimed in order by threads that are already running, and a slab waits only for the
//! one above. So the first unfinished slab never waits, provided that its thread does nothing else
//! until it is done. That is why a `Source` may not call rayon: a thread that waits inside rayon
//! takes up other tasks, and could claim a later slab while it still owes the earlier one.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::row::{PANEL_BYTES, Panel};
use crate::support::parallel::cores;

/// Times that a worker yields before it sleeps. A yield takes a fraction of a microsecond, so this
/// outlasts a tile in memory, but not a read from a slow disk.
const MOST_YIELDS: usize = 1000;

/// The lower edge of what is done in one column of tiles.
pub(super) struct Edge {
    state: Mutex<EdgeState>,
    /// Changed only under the lock, so that no sleeper misses it.
    slabs_done: AtomicUsize,
    moved: Condvar,
}

struct EdgeState {
    /// Those of the last row done.
    sides: Vec<Panel<u32>>,
    /// Waking costs a system call even if nobody sleeps.
    sleepers: usize,
}

impl Edge {
    pub(super) fn new(tile_bytes: usize) -> Self {
        let sides = vec![[[0; PANEL_BYTES]; 8]; tile_bytes.div_ceil(PANEL_BYTES)];
        Self {
            state: Mutex::new(EdgeState { sides, sleepers: 0 }),
            slabs_done: AtomicUsize::new(0),
            moved: Condvar::new(),
        }
    }

    /// Waits for the slabs above `slab`, and then lets `advance` move the sides through it.
    pub(super) fn take_turn(&self, slab: usize, advance: impl FnOnce(&mut [Panel<u32>])) {
        let is_early = || self.slabs_done.load(Relaxed) < slab;
        // With more threads than cores, those that yield would keep the one they wait for from running.
        let has_own_core = || rayon::current_num_threads() <= cores();
        for _ in (0..MOST_YIELDS).take_while(|_| is_early() && has_own_core()) {
            std::thread::yield_now();
        }
        let mut state = self.lock();
        while is_early() {
            state.sleepers += 1;
            state = self.moved.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.sleepers -= 1;
        }
        advance(&mut state.sides);
        self.let_through(state, slab + 1);
    }

    /// After a panic the sides are wrong, but the panic reaches the caller in place of an answer.
    fn lock(&self) -> MutexGuard<'_, EdgeState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn let_through(&self, state: MutexGuard<'_, EdgeState>, slab: usize) {
        self.slabs_done.fetch_max(slab, Relaxed);
        if state.sleepers > 0 {
            self.moved.notify_all();
        }
    }
}

/// Lets every waiting worker through if one panics, so that the panic surfaces.
pub(super) struct Unblock<'a>(pub(super) &'a [Edge]);

impl Drop for Unblock<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.iter().for_each(|edge| edge.let_through(edge.lock(), usize::MAX));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_that_panics_leaves_none_waiting_for_it() {
        let edges = [Edge::new(1)];
        std::thread::scope(|scope| {
            let below = scope.spawn(|| edges[0].take_turn(1, |_| ()));
            let above = scope.spawn(|| {
                let _unblock = Unblock(&edges);
                edges[0].take_turn(0, |_| panic!("a fault in a tile"));
            });
            assert!(above.join().is_err() && below.join().is_ok());
        });
    }
}
