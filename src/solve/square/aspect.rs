//! A family of rectangles with one free number, as squares have their side.

/// The sizes of one ratio, numbered by a `side` from 1 up.
///
/// Neither height nor width falls as the side rises, so where a side fits, every lower one does.
/// That is all that the search asks of squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Aspect {
    pub(crate) height: usize,
    pub(crate) width: usize,
}

impl Aspect {
    pub(crate) const SQUARE: Self = Self { height: 1, width: 1 };

    /// The height and width at `side`.
    pub(crate) fn size(self, side: usize) -> (usize, usize) {
        (side.saturating_mul(self.height), side.saturating_mul(self.width))
    }

    /// The least side with at least this many rows and columns, and at least one of each.
    pub(crate) fn least_side(self, (rows, cols): (usize, usize)) -> usize {
        self.reaching(rows, self.height).max(self.reaching(cols, self.width))
    }

    /// The greatest side with at most this many rows and columns, which may be 0.
    pub(crate) fn most_side(self, (rows, cols): (usize, usize)) -> usize {
        self.reaching(rows + 1, self.height).min(self.reaching(cols + 1, self.width)) - 1
    }

    /// The greatest side up to `most` that has at most this many cells.
    pub(crate) fn most_side_with(self, cells: u64, most: usize) -> usize {
        let (mut low, mut high) = (0, most);
        while low < high {
            let side = high - (high - low) / 2;
            let (height, width) = self.size(side);
            if height as u64 * width as u64 <= cells { low = side } else { high = side - 1 }
        }
        low
    }

    /// The least side at which `term`, the ratio's height or its width, comes to `cells`.
    fn reaching(self, cells: usize, term: usize) -> usize {
        cells.max(1).div_ceil(term)
    }
}
