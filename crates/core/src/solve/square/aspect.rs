//! A family of rectangles with one free number, as squares have their side.

/// The sizes of one ratio, numbered by a `side` from 1 up.
///
/// Neither height nor width falls as the side rises, so where a side fits, every lower one does.
/// That is all that the search asks of squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Aspect {
    pub height: usize,
    pub width: usize,
    /// If so, the side is the longer length, and the shorter is what the ratio gives, to the
    /// nearest cell with halves up. That may be 0. If not, the side multiplies both terms.
    pub loose: bool,
}

impl Aspect {
    pub(crate) const SQUARE: Self = Self { height: 1, width: 1, loose: false };

    /// The height and width at `side`.
    pub fn size(self, side: usize) -> (usize, usize) {
        (self.length(side, self.height), self.length(side, self.width))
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

    /// What `term`, the ratio's height or its width, comes to at `side`.
    fn length(self, side: usize, term: usize) -> usize {
        if !self.loose {
            return side.saturating_mul(term);
        }
        let longer = self.height.max(self.width) as u128;
        ((side as u128 * term as u128 + longer / 2) / longer) as usize
    }

    /// The least side at which the `length` of `term` is at least `cells`, and at least 1.
    fn reaching(self, cells: usize, term: usize) -> usize {
        let cells = cells.max(1);
        if !self.loose {
            return cells.div_ceil(term);
        }
        let longer = self.height.max(self.width) as u128;
        let side = (cells as u128 * longer - longer / 2).div_ceil(term as u128);
        usize::try_from(side).unwrap_or(usize::MAX)
    }
}
