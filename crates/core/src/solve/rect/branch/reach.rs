//! A set of rectangles round one anchor, and how it splits.
//!
//! How far a rectangle reaches beyond its anchor is a binary number for each direction. A branch
//! has decided the high digits. Deciding the next one splits it: either the next block is taken in,
//! which may cut the run into shorter ones, or it is not, which lowers the height in reach. Both
//! lower the bound, until nothing is left to decide and the bound is the area.

use std::ops::Range;

/// The rectangles that hold all of `rows`, lie within `cols`, and reach fewer than `up` rows
/// further up and fewer than `down` further down.
///
/// All cells of `rows` by `cols` are set. `up` and `down` are powers of two that divide
/// `rows.start` and `rows.end`, so the next rows to decide on are always a block.
#[derive(Clone, Debug)]
pub(super) struct Branch {
    pub(super) rows: Range<usize>,
    pub(super) cols: Range<usize>,
    pub(super) up: usize,
    pub(super) down: usize,
}

impl Branch {
    pub(super) fn root(anchor: Range<usize>, grid_rows: usize) -> Self {
        let height = anchor.len();
        let is_second = anchor.start & height != 0;
        let down = if is_second { 2 * height } else { height };
        let up = if anchor.start == 0 { 1 } else { height };
        Self { rows: anchor, cols: 0..0, up, down }.within(grid_rows)
    }

    /// Decides against the blocks that would leave the grid at the bottom.
    fn within(mut self, grid_rows: usize) -> Self {
        if self.rows.end + self.down > grid_rows {
            self.down = self.down.min((grid_rows - self.rows.end + 1).next_power_of_two());
        }
        self
    }

    pub(super) fn most_height(&self) -> usize {
        self.rows.len() + (self.up - 1) + (self.down - 1)
    }

    pub(super) fn bound(&self) -> usize {
        self.most_height() * self.cols.len()
    }

    /// The next block to decide on, the branch that takes it in, and the one that does not.
    pub(super) fn split(&self, grid_rows: usize) -> (Range<usize>, Self, Self) {
        let Range { start: top, end: bottom } = self.rows;
        debug_assert!(top.is_multiple_of(self.up) && bottom.is_multiple_of(self.down));
        if self.up > self.down {
            let up = self.up / 2;
            let without = Self { up, ..self.clone() };
            (top - up..top, Self { rows: top - up..bottom, ..without.clone() }, without)
        } else {
            let down = self.down / 2;
            let without = Self { down, ..self.clone() };
            let with = Self { rows: top..bottom + down, ..without.clone() };
            (bottom..bottom + down, with.within(grid_rows), without)
        }
    }
}
