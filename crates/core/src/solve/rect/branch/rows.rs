//! The rows of words that a thread needs to grow anchors.

use std::sync::Mutex;

use crate::solve::square::bitwise::row_cache::full_row;
use crate::solve::square::bitwise::runs::SLACK;

#[derive(Default)]
pub(super) struct WorkRows {
    /// Every cell of a row, and then `SLACK` clear words. The other rows are as long.
    pub(super) full: Vec<u64>,
    /// The AND of the anchor in hand.
    pub(super) anchor: Vec<u64>,
    /// For each height below the pyramid's, the AND of a first half that waits for its second.
    pub(super) waiting: Vec<Vec<u64>>,
    /// The AND of the block being decided on, within a branch's columns.
    pub(super) patch: Vec<u64>,
}

impl WorkRows {
    pub(super) fn new(cols: usize) -> Self {
        let mut full = full_row(cols);
        full.resize(full.len() + SLACK, 0);
        Self { anchor: full.clone(), waiting: Vec::new(), patch: full.clone(), full }
    }
}

/// Rows of one grid that are kept between searches, since making them costs more than a narrow
/// zone does.
#[derive(Default)]
pub(in crate::solve::rect) struct SpareRows(Mutex<Vec<WorkRows>>);

impl SpareRows {
    pub(super) fn take(&self, cols: usize) -> WorkRows {
        let spare = self.0.lock().expect("no worker has panicked").pop();
        spare.unwrap_or_else(|| WorkRows::new(cols))
    }

    pub(super) fn give_back(&self, rows: WorkRows) {
        self.0.lock().expect("no worker has panicked").push(rows);
    }
}
