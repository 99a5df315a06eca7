//! A box of cells.

use std::cmp::Reverse;

/// A box of cells. Of equally large ones, solvers give that with the least `front`, `top`, `left`,
/// `depth` and then `height`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cuboid {
    /// The number of its slices.
    pub depth: usize,
    /// The number of its rows.
    pub height: usize,
    /// The number of its columns.
    pub width: usize,
    /// Its first slice.
    pub front: usize,
    /// Its first row.
    pub top: usize,
    /// Its first column.
    pub left: usize,
}

impl Cuboid {
    /// The box of this depth, height and width whose first cell is at this slice, row and column.
    pub const fn new([depth, height, width]: [usize; 3], [front, top, left]: [usize; 3]) -> Self {
        Self { depth, height, width, front, top, left }
    }

    /// Its depth, height and width.
    pub const fn size(self) -> [usize; 3] {
        [self.depth, self.height, self.width]
    }

    /// Its front, top and left.
    pub const fn corner(self) -> [usize; 3] {
        [self.front, self.top, self.left]
    }

    /// The number of its cells.
    pub fn volume(self) -> u64 {
        self.size().iter().map(|&side| side as u64).product()
    }

    /// Greater for the box that is the better answer.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        (self.volume(), Reverse((self.corner(), self.depth, self.height)))
    }
}
