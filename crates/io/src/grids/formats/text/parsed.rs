//! What the parsers of text grids give.

use std::sync::Arc;

use gridmill_core::support::storage::Storage;

/// Rows one after another: packed bits, or the values that were asked for.
pub(super) struct Parsed {
    pub(super) format: &'static str,
    pub(super) storage: Arc<dyn Storage>,
    pub(super) offset: usize,
    pub(super) shape: [usize; 2],
}
