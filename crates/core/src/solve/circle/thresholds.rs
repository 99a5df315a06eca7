//! What decides between the methods. None of it affects the answer.

use crate::grid::Grid;
use crate::support::simd::{self, Level};

/// The sizes at which the search changes tack. Tests shrink them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Thresholds {
    pub(super) level: Level,
    /// The greatest whole radius that erosion looks for. It is under 63.
    pub(super) most_eroded: usize,
    /// Rows of centres that one task erodes.
    pub(super) stripe_rows: usize,
    /// Rows of up to this many words in all are read once, and bisected in memory on one thread.
    pub(super) held_words: usize,
    /// The least width of the strips that a wide grid is cut into.
    pub(super) strip_cols: usize,
    /// Two measured rows whose circles are within this of the best have a corridor between them.
    pub(super) near_radius: f64,
}

impl Thresholds {
    pub(super) fn of(grid: &Grid<'_>) -> Self {
        Self {
            level: simd::level(),
            most_eroded: 40,
            stripe_rows: ((4 << 20) / grid.cols().max(128)).max(256),
            held_words: 32 << 10,
            strip_cols: 1 << 17,
            near_radius: 2.0,
        }
    }
}
