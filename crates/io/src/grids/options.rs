//! The choices that turn stored values into grids.

use std::path::PathBuf;

use gridmill_core::grid::{CellRule, CellTest};

use super::others::OtherGrids;
use super::places::Bounds;
use super::{CellBox, Length, MapBox, Point, Raw};
use crate::{Error, Result};

/// The heading of these flags in help.
pub const CELLS: &str = "Cells (by default, set where the value is not zero)";

crate::options! {
    /// How files become grids.
    ///
    /// The order is `cells`, `common`, `fill_holes`, the other grids, `margin`, the box, and `at`. A
    /// grid keeps its shape and its positions throughout.
    ///
    /// ```
    /// # mod gridmill { pub use gridmill_core::*; pub mod read { pub use gridmill_io::*; } }
    /// use gridmill::read::{GridOptions, Inputs};
    ///
    /// # std::env::set_current_dir("../..").unwrap();
    /// let mut options = GridOptions::default();
    /// options.window = Some("0,0,10x20".parse()?);
    /// let map = Inputs::new(["datasets/grids/office.yaml"]).grid(0, &options)?;
    /// assert!(map.grid().count_set() <= 200);
    /// # Ok::<(), gridmill::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct GridOptions {
        /// Which values make a set cell.
        pub cells: CellRule,
        /// Test the numbers in the file: a palette's indices, and values before any scale or offset.
        pub stored: bool,
        /// Read all inputs as the tiles of one grid, each at its place on the map; later ones lie on top.
        pub mosaic: bool,
        /// Keep the cells that are set in every item of a file, which then has one item.
        pub common: bool,
        /// Keep the cells that are set in every input; they make one item, named after the first.
        ///
        /// Maps on one lattice may differ in extent. The item has the shape of the first.
        pub common_files: bool,
        /// Set each area of at most N clear cells that does not touch the border, nodata too.
        ///
        /// Its cells are joined through their sides. Where parts go by label, each label has its
        /// own holes.
        pub fill_holes: u64 => takes("N"),
        /// Keep the cells that are set in this other grid, or lie wholly in its polygons; it may be repeated.
        ///
        /// Each file is read under the default rule, once a run. A grid must have the same
        /// shape and, if both have one, map position.
        pub within: Vec<PathBuf> => takes("PATH"),
        /// Keep the cells that are not set in this other grid, or meet none of its polygons; it may be repeated.
        pub exclude: Vec<PathBuf> => takes("PATH"),
        /// Keep a cell only if all within N rows and N columns of it are set; or metres, as in 0.5m.
        ///
        /// All outside the grid counts as clear. Where parts go by label, each label has its own
        /// margin.
        pub margin: Option<Length> => takes("N"),
        /// Keep the cells in this box; positions stay those of the whole grid.
        pub window: Option<CellBox> => takes("TOP,LEFT,HxW"),
        /// Keep the cells wholly inside this box, in the map's coordinates.
        pub bbox: Option<MapBox> => takes("XMIN,YMIN,XMAX,YMAX"),
        /// Keep the region that holds this cell, or this place on the map.
        pub at: Option<Point> => takes("[SLICE,]ROW,COL|x=X,y=Y"),
        /// Read headerless binary of this shape, with bits packed as in a PBM or a byte a cell.
        pub raw: Option<Raw> => takes("ROWSxCOLS[:bit|u8]"),
        /// Read only this array of an .npz or a Zarr group.
        pub array: Option<String> => takes("NAME"),
        /// Read an array as a stack of grids along its first axis, however short its last is.
        pub stack: bool,
        /// Read the last axis of an array, or the planes of a TIFF, as the bands of one image.
        pub as_bands: bool,
        /// Give each band an item of its own; it implies --as-bands.
        pub split_bands: bool,
    }
    without flags {
        /// Keep the value of each set cell, so that [`regions`](gridmill_core::regions) can divide
        /// the grid by label. A [`Job`](../batch/enum.Job.html) sets it by itself.
        pub keeps_labels: bool,
        /// Label each cell with the number of the polygon of `within` that it lies in.
        #[doc(hidden)]
        pub labels_features: bool,
        pub(crate) others: OtherGrids,
    }
    check = Self::validate;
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
        if self.common_files && self.mosaic {
            return Err(Error::usage("--common-files cannot go with --mosaic"));
        }
        if (self.common || self.common_files) && self.keeps_labels {
            return Err(Error::usage(
                "labels cannot go with --common or --common-files, whose cells have no one value",
            ));
        }
        self.margin.map(Length::check).transpose().map_err(|error| error.at("--margin"))?;
        self.cells.validate()
    }

    /// Checks the options for a new run, for which the files that they name may have changed.
    pub(crate) fn begin_run(&self) -> Result<()> {
        self.others.forget();
        self.validate()
    }

    /// The options under which the same items have every cell set that is not nodata.
    #[doc(hidden)]
    pub fn of_valid_cells(&self) -> Self {
        let cells = CellRule::new(CellTest::Valid, false, self.cells.band);
        let (within, exclude, margin, window, bbox, at) = Default::default();
        Self {
            cells,
            fill_holes: 0,
            within,
            exclude,
            margin,
            window,
            bbox,
            at,
            keeps_labels: false,
            labels_features: false,
            ..self.clone()
        }
    }

    /// Whether all the inputs make one item.
    pub(crate) fn joins_files(&self) -> bool {
        self.mosaic || self.common_files
    }

    /// The box of `window` or `bbox`.
    pub(super) fn chosen_box(&self) -> Option<Bounds> {
        self.window.map(Bounds::Cells).or(self.bbox.map(Bounds::Map))
    }

    /// A box outside which no cell needs to be decoded. Holes and margins depend on the cells
    /// around the chosen box, and the further inputs of `common_files` may lie at an offset.
    pub(super) fn bounds(&self) -> Option<Bounds> {
        self.chosen_box()
            .filter(|_| self.fill_holes == 0 && self.margin.is_none() && !self.common_files)
    }
}
