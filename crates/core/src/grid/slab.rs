//! A borrowed block of packed rows.

/// Rows of packed cells at a fixed stride, with no alignment.
#[derive(Clone, Copy)]
pub struct Slab<'a> {
    data: &'a [u8],
    rows: usize,
    row_bytes: usize,
    stride: usize,
}

impl<'a> Slab<'a> {
    pub fn new(data: &'a [u8], rows: usize, row_bytes: usize, stride: usize) -> Self {
        Self { data, rows, row_bytes, stride }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Everything from the first cell to the last, with whatever lies between the rows.
    pub fn data(&self) -> &'a [u8] {
        self.data
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &'a [u8] {
        &self.data[index * self.stride..][..self.row_bytes]
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.rows).map(move |index| self.row(index))
    }
}
