//! What a reader hands to the runner.

use std::borrow::Cow;

use gridmill_core::grid::Grid;

use super::tones::LabelColours;
use super::transpose;
use crate::bytes::Input;
use crate::{Error, Result};
use gridmill_geo::Georef;

/// The grids of one file, found one by one.
pub type GridItems = Box<dyn Iterator<Item = PendingGrid> + Send>;

/// A grid that has been found, but not yet decoded.
pub struct PendingGrid {
    /// Its size, for scheduling. An estimate where only decoding tells.
    pub cells: u64,
    pub load: Box<dyn FnOnce() -> Result<GridItem> + Send>,
}

impl PendingGrid {
    pub(super) fn new(
        cells: u64,
        load: impl FnOnce() -> Result<GridItem> + Send + 'static,
    ) -> Self {
        Self { cells, load: Box::new(load) }
    }

    pub(super) fn ready(item: GridItem) -> Self {
        Self::new(item.grid.rows() as u64 * item.grid.cols() as u64, || Ok(item))
    }

    pub(super) fn failed(error: Error) -> Self {
        Self::new(0, || Err(error))
    }

    /// The items of a file that holds only this one.
    pub(super) fn alone(self) -> GridItems {
        Box::new(std::iter::once(self))
    }
}

/// What `next` finds. An error is the last, as nothing after it can be located.
pub(super) fn until_error<T: 'static>(
    mut next: impl FnMut() -> Result<Option<T>> + Send + 'static,
) -> Box<dyn Iterator<Item = Result<T>> + Send> {
    let mut ended = false;
    Box::new(std::iter::from_fn(move || {
        let found = if ended { return None } else { next() };
        ended = !matches!(found, Ok(Some(_)));
        found.transpose()
    }))
}

/// A grid, and what its file says about it.
pub struct GridItem {
    pub grid: Grid<'static>,
    pub georef: Option<Georef>,
    pub warnings: Vec<String>,
    /// The format and its variant, such as `pbm (P4)`.
    pub format: Cow<'static, str>,
    /// The type of the stored values, such as `uint8`.
    pub sample: Cow<'static, str>,
    pub bands: usize,
    /// Which cells are set, in words.
    pub rule: Cow<'static, str>,
    /// If its labels number the polygons of `--within`, how many those are. Else 0.
    pub features: usize,
    pub(super) colours: LabelColours,
}

impl GridItem {
    pub(super) fn new(
        grid: Grid<'static>,
        format: impl Into<Cow<'static, str>>,
        sample: impl Into<Cow<'static, str>>,
        rule: Cow<'static, str>,
    ) -> Self {
        let (format, sample) = (format.into(), sample.into());
        Self {
            grid,
            georef: None,
            warnings: Vec::new(),
            format,
            sample,
            bands: 1,
            rule,
            features: 0,
            colours: LabelColours::None,
        }
    }

    /// The colour that a label stands for, in an RGB or palette image that has kept its labels.
    pub fn colour_of(&self, label: i64) -> Option<[u8; 3]> {
        self.colours.get(label)
    }

    /// The same item, cheap to read row by row: a grid stored by columns is copied.
    pub fn by_rows(mut self, input: &Input) -> Result<Self> {
        if self.grid.stored_columns().is_some() {
            let (rows, cols) = (self.grid.rows(), self.grid.cols());
            let copy = transpose::pack(input, &self.grid, 1)?.into_grid(input, rows, cols)?;
            self.grid = if self.grid.has_labels() { copy.with_labels_of(self.grid) } else { copy };
        }
        Ok(self)
    }
}
