//! Grids over arrays of numbers, packed to bits on demand.

mod bit_test;
mod classifier;
mod labelled;
mod labels;
mod mark;
mod nodata;
mod pixel;
mod scaling;
mod source;
#[cfg(test)]
mod tests;
mod values;

use std::ops::Range;
use std::sync::Arc;

pub use classifier::{Classifier, Lane, no_colours};
pub use labels::{Labeller, no_label};
pub use pixel::Pixel;
pub use scaling::Scaling;
#[doc(hidden)]
pub use source::Samples;
pub use values::{SampleKind, SampleType, Values};

use super::{CellRule, Grid};
use crate::support::limits::check_shape;
use crate::{Error, Result};

/// A type of number that a grid can be made of: `bool`, an integer, `f32` or `f64`.
pub trait Sample: bytemuck::NoUninit {
    /// The type in NumPy's notation, such as `f4`.
    const DTYPE: &'static str;
}

macro_rules! samples {
    ($($type:ty => $dtype:literal),*) => {
        $(impl Sample for $type {
            const DTYPE: &'static str = $dtype;
        })*
    };
}

samples!(bool => "b1", u8 => "u1", u16 => "u2", u32 => "u4", u64 => "u8", f32 => "f4");
samples!(i8 => "i1", i16 => "i2", i32 => "i4", i64 => "i8", f64 => "f8");

/// How a two-dimensional array lies in memory, as NumPy describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    sample: SampleType,
    shape: [usize; 2],
    strides: [isize; 2],
    span: Range<isize>,
}

impl Layout {
    /// An array of `dtype` (such as `|b1`, `<i4` or `>f2`) with these rows and columns. `strides`
    /// are the bytes from one row, and from one column, to the next; they may be negative or zero.
    pub fn new(dtype: &str, shape: [usize; 2], strides: [isize; 2]) -> Result<Self> {
        let sample = SampleType::from_numpy(dtype)?;
        check_shape(shape[0] as u64, shape[1] as u64)?;
        let reach = [0, 1].map(|axis| (shape[axis] as i128 - 1) * strides[axis] as i128);
        let start = reach[0].min(0) + reach[1].min(0);
        let end = reach[0].max(0) + reach[1].max(0) + sample.bytes as i128;
        if end - start > isize::MAX as i128 {
            return Err(Error::usage("the strides reach further than memory does"));
        }
        let span = if shape.contains(&0) { 0..0 } else { start as isize..end as isize };
        Ok(Self { sample, shape, strides, span })
    }

    /// The bytes that the array covers, counted from the start of its top-left cell.
    pub fn span(&self) -> Range<isize> {
        self.span.clone()
    }
}

impl<'a> Grid<'a> {
    /// Views numbers, row after row, without copying them. The values of the set cells are the
    /// grid's labels, provided that all are whole.
    ///
    /// ```
    /// # use gridmill_core as gridmill;
    /// use gridmill::grid::{CellRule, CellTest, Grid};
    ///
    /// let heights = [0.0, 2.5, f32::NAN, 7.0, -1.0, 3.0];
    /// assert_eq!(Grid::from_samples(&heights, 2, 3, &CellRule::default())?.count_set(), 4);
    /// let high = CellRule::from(CellTest::AtLeast(3.0.into()));
    /// assert_eq!(Grid::from_samples(&heights, 2, 3, &high)?.count_set(), 2);
    /// # Ok::<(), gridmill::Error>(())
    /// ```
    pub fn from_samples<T: Sample>(
        samples: &'a [T],
        rows: usize,
        cols: usize,
        rule: &CellRule,
    ) -> Result<Self> {
        check_shape(rows as u64, cols as u64)?;
        let strides = [cols * size_of::<T>(), size_of::<T>()].map(|stride| stride as isize);
        let layout = Layout::new(T::DTYPE, [rows, cols], strides)?;
        Self::from_strided(bytemuck::cast_slice(samples), &layout, rule)
    }

    /// Views an array of any layout without copying it. `bytes` must be its [`Layout::span`].
    ///
    /// ```
    /// # use gridmill_core as gridmill;
    /// use gridmill::grid::{Bitmap, CellRule, Grid, Layout};
    ///
    /// // Big-endian 16-bit integers, with the bottom row first.
    /// let layout = Layout::new(">u2", [2, 2], [-4, 2])?;
    /// let grid = Grid::from_strided(&[0, 0, 0, 0, 1, 0, 0, 0], &layout, &CellRule::default())?;
    /// assert_eq!(Bitmap::from(&grid), Bitmap::from_fn(2, 2, |row, col| row + col == 0));
    /// # Ok::<(), gridmill::Error>(())
    /// ```
    pub fn from_strided(bytes: &'a [u8], layout: &Layout, rule: &CellRule) -> Result<Self> {
        let Layout { sample, shape, strides, ref span } = *layout;
        if bytes.len() != span.len() {
            let ([rows, cols], needed, found) = (shape, span.len(), bytes.len());
            return Err(Error::usage(format!(
                "the {rows}x{cols} array takes {needed} bytes, not {found}"
            )));
        }
        let classifier = Classifier::new(&Pixel::new(sample, 1), rule)?;
        let classifier = Arc::new(classifier.labelled(Labeller::Band(0, sample)));
        let offset = span.start.unsigned_abs();
        Ok(Samples { storage: Arc::new(bytes), classifier, offset, shape, strides }.grid())
    }
}
