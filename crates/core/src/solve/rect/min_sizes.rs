//! The least size that a rectangle must have, one way round or another.

/// Two heights and widths, of which a rectangle must reach at least one. They may be the same.
#[derive(Clone, Copy, Debug)]
pub(super) struct MinSizes(pub(super) [(usize, usize); 2]);

impl MinSizes {
    /// Those of the two that fit this shape, with no side of 0.
    pub(super) fn within(sizes: [(usize, usize); 2], rows: usize, cols: usize) -> Option<Self> {
        let sizes = sizes.map(|(height, width)| (height.max(1), width.max(1)));
        let mut fitting = sizes.into_iter().filter(|size| size.0 <= rows && size.1 <= cols);
        let first = fitting.next()?;
        Some(Self([first, fitting.next().unwrap_or(first)]))
    }

    pub(super) fn transposed(self) -> Self {
        Self(self.0.map(|(height, width)| (width, height)))
    }

    /// The least width allowed at this height, which never rises with the height.
    #[inline(always)]
    pub(super) fn least_width(self, height: usize) -> Option<usize> {
        self.0.iter().filter(|size| size.0 <= height).map(|size| size.1).min()
    }

    pub(super) fn allow(self, height: usize, width: usize) -> bool {
        self.least_width(height).is_some_and(|least| least <= width)
    }
}
