//! Counts the nodes of a search, and looks for the flag that stops it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A few milliseconds of work at most.
const NODES_BETWEEN_LOOKS: u64 = 4096;

/// The search ran out of nodes or room, or was told to stop. Its board may be left in disorder.
pub(super) struct Halted;

pub(super) struct Budget<'a> {
    pub(super) nodes: u64,
    pub(super) most_nodes: u64,
    pub(super) stop: Option<&'a AtomicBool>,
    next_look: u64,
}

impl<'a> Budget<'a> {
    pub(super) fn new(most_nodes: u64, stop: Option<&'a AtomicBool>) -> Self {
        Self { nodes: 0, most_nodes, stop, next_look: 0 }
    }

    /// Allows so many nodes from now on.
    pub(super) fn renew(&mut self, nodes: u64) {
        self.most_nodes = self.nodes.saturating_add(nodes);
    }

    #[inline(always)]
    pub(super) fn count(&mut self, nodes: u64) -> Result<(), Halted> {
        self.nodes += nodes;
        if self.nodes > self.most_nodes {
            return Err(Halted);
        }
        if self.nodes >= self.next_look {
            self.next_look = self.nodes + NODES_BETWEEN_LOOKS;
            if self.stop.is_some_and(|stop| stop.load(Relaxed)) {
                return Err(Halted);
            }
        }
        Ok(())
    }
}
