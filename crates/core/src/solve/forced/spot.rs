//! Points as single numbers, and sets of them.

use crate::game::Move;
use crate::solve::referee::lines::{RowCol, places};

/// A point of the board as one number: 32 times its row, and its column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spot(pub(super) u16);

impl Spot {
    pub(super) const COUNT: usize = 32 * 32;
    pub(super) const NONE: Self = Self(u16::MAX);

    pub(super) fn at((row, col): RowCol) -> Self {
        Self((32 * row + col) as u16)
    }

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        debug_assert_ne!(self, Self::NONE);
        usize::from(self.0) % Self::COUNT
    }

    #[inline(always)]
    pub(super) fn point(self) -> RowCol {
        (self.index() / 32, self.index() % 32)
    }

    /// The indices of the four lines through it.
    #[inline(always)]
    pub(super) fn lines(self) -> [usize; 4] {
        let [a, b, c, d] = places(self.point());
        [a.0, b.0, c.0, d.0]
    }

    pub(super) fn to_move(self) -> Move {
        let (row, col) = self.point();
        Move::new(row, col)
    }
}

/// A bit for each spot.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct SpotSet([u64; Spot::COUNT / 64]);

impl SpotSet {
    #[inline(always)]
    pub(super) fn contains(&self, spot: Spot) -> bool {
        self.0[spot.index() / 64] >> (spot.index() % 64) & 1 == 1
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, spot: Spot) {
        self.0[spot.index() / 64] |= 1 << (spot.index() % 64);
    }

    /// As [`Self::insert`], and returns whether it was new.
    #[inline(always)]
    pub(super) fn add(&mut self, spot: Spot) -> bool {
        let is_new = !self.contains(spot);
        self.insert(spot);
        is_new
    }

    #[inline(always)]
    pub(super) fn insert_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }

    #[inline(always)]
    pub(super) fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |both, (own, other)| both | own & other) != 0
    }

    #[inline(always)]
    pub(super) fn is_within(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |beyond, (own, other)| beyond | own & !other) == 0
    }
}

/// The spots of the board up to `reach` steps before and after a point, numbered so that the point
/// itself is `reach`.
pub(super) fn spots_along(
    (row, col): RowCol,
    (down, right): (isize, isize),
    reach: usize,
    size: usize,
) -> impl Iterator<Item = (usize, Spot)> {
    (0..=2 * reach).filter_map(move |number| {
        let step = number as isize - reach as isize;
        let row = row.wrapping_add_signed(step * down);
        let col = col.wrapping_add_signed(step * right);
        (row < size && col < size).then(|| (number, Spot::at((row, col))))
    })
}
