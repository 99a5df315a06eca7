//! The choices that turn stored values into grids.

use std::path::PathBuf;

use gridmill_core::grid::{CellRule, CellTest};

use super::choose::{Bounds, OtherGrids};
use super::{CellBox, MapBox, Point, Raw};
use crate::{Error, Result};

/// How files become grids.
///
/// `cells` is applied first, then `common`, then the other grids and the box, and `at` last. A
/// grid keeps its shape and its positions throughout.
///
/// ```
/// # mod gridmill { pub use {gridmill_core::*, gridmill_io as read}; }
/// use gridmill::read::{GridOptions, Inputs};
///
/// let mut options = GridOptions::default();
/// options.window = Some("0,0,10x20".parse()?);
/// # std::env::set_current_dir("../..").unwrap();
/// let map = Inputs::new(["datasets/grids/office.yaml"]).grid(0, &options)?;
/// assert!(map.grid().count_set() <= 200);
/// # Ok::<(), gridmill::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GridOptions {
    /// Which stored values make a set cell.
    pub cells: CellRule,
    /// Take every file as headerless binary of this shape.
    pub raw: Option<Raw>,
    /// Test the numbers in the file: a palette's indices, and values before any scale or offset.
    pub stored: bool,
    /// Read an array as a stack of grids along its first axis, however short its last is.
    pub stack: bool,
    /// Read the last axis of an array, or the planes of a TIFF, as the bands of one image.
    pub as_bands: bool,
    /// Give each band an item of its own. It implies `as_bands`.
    pub split_bands: bool,
    /// Give each file one item: the cells that are set in all of its own.
    pub common: bool,
    /// Keep only the cells that each of these files sets under the default rule. Each must hold
    /// one grid of the same shape and, if both have one, map position. It is decoded once a run.
    pub within: Vec<PathBuf>,
    /// Keep only the cells that none of these files sets, and else as `within`.
    pub exclude: Vec<PathBuf>,
    /// Keep only the cells in this box.
    pub window: Option<CellBox>,
    /// Keep only the cells wholly inside this box on the map. It cannot go with `window`.
    pub bbox: Option<MapBox>,
    /// Keep only the region that holds this point.
    pub at: Option<Point>,
    /// Whether each grid must answer `Source::label_runs`.
    #[doc(hidden)]
    pub keeps_labels: bool,
    pub(crate) others: OtherGrids,
}

impl GridOptions {
    /// Fails if the options contradict each other.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<()> {
        if self.window.is_some() && self.bbox.is_some() {
            return Err(Error::usage("--window cannot go with --bbox"));
        }
        if self.stack && (self.as_bands || self.split_bands) {
            return Err(Error::usage("--stack cannot go with --as-bands or --split-bands"));
        }
        if self.split_bands && self.cells.band.is_some() {
            return Err(Error::usage("--split-bands cannot go with --band"));
        }
        if self.common && self.keeps_labels {
            return Err(Error::usage(
                "labels cannot go with --common, whose cells have no one value",
            ));
        }
        self.cells.validate()
    }

    /// Checks the options for a new run, for which the files that they name may have changed.
    pub(crate) fn begin_run(&self) -> Result<()> {
        self.others.forget();
        self.validate()
    }

    /// The files that the options name.
    #[doc(hidden)]
    pub fn other_grids(&self) -> Vec<PathBuf> {
        [&self.within[..], &self.exclude].concat()
    }

    /// The options under which the same items have every cell set that is not nodata.
    #[doc(hidden)]
    pub fn of_valid_cells(&self) -> Self {
        let cells = CellRule::new(CellTest::Valid, false, self.cells.band);
        let Self { raw, stored, stack, as_bands, split_bands, common, .. } = *self;
        Self { cells, raw, stored, stack, as_bands, split_bands, common, ..Self::default() }
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        self.window.map(Bounds::Cells).or(self.bbox.map(Bounds::Map))
    }
}
