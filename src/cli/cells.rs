//! The flags that say how files become grids.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use gridmill_core::grid::{CellRule, CellTest, Number, Rgb};
use gridmill_io::{CellBox, MapBox, Point};

use crate::read::{GridOptions, Raw};
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Cells (by default, set where the stored value is not zero)")]
pub(super) struct CellArgs {
    /// Set the cells whose value is T or more
    #[arg(long, value_name = "T", group = "test", value_parser = number, allow_hyphen_values = true)]
    threshold: Option<Number>,
    /// Set the cells whose value is less than T; with --threshold, those from that up to T
    #[arg(
        long,
        value_name = "T",
        conflicts_with_all = ["value", "valid", "colour"],
        value_parser = number,
        allow_hyphen_values = true
    )]
    below: Option<Number>,
    /// Set the cells that have one of these values
    #[arg(
        long,
        value_name = "V[,V...]",
        group = "test",
        value_parser = number,
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    value: Vec<Number>,
    /// Set the cells of exactly this colour, also through a palette; it may be repeated
    #[arg(long, visible_alias = "color", value_name = "R,G,B|#rrggbb", group = "test")]
    colour: Vec<Rgb>,
    /// Set every cell that has a value, zero too
    #[arg(long, group = "test")]
    valid: bool,
    /// Set the other cells instead; transparent, NaN and nodata cells stay clear
    #[arg(long)]
    invert: bool,
    /// Test only this band or colour channel, counted from 1
    #[arg(long, value_name = "N")]
    band: Option<NonZeroUsize>,
    /// Keep the cells that are set in every item of a file, which then has one item
    #[arg(long)]
    common: bool,
    /// Keep the cells that are set in this other grid; it may be repeated
    #[arg(long, value_name = "PATH")]
    within: Vec<PathBuf>,
    /// Keep the cells that are not set in this other grid; it may be repeated
    #[arg(long, value_name = "PATH")]
    exclude: Vec<PathBuf>,
    /// Keep the cells in this box; positions stay those of the whole grid
    #[arg(long, value_name = "TOP,LEFT,HxW", allow_hyphen_values = true)]
    window: Option<CellBox>,
    /// Keep the cells wholly inside this box, in the map's coordinates
    #[arg(long, value_name = "XMIN,YMIN,XMAX,YMAX", allow_hyphen_values = true)]
    bbox: Option<MapBox>,
    /// Keep the region that holds this cell, or this place on the map
    #[arg(long, value_name = "ROW,COL|x=X,y=Y", allow_hyphen_values = true)]
    at: Option<Point>,
    /// Read headerless binary of this shape, with bits packed as in a PBM or a byte a cell
    #[arg(long, value_name = "ROWSxCOLS[:bit|u8]")]
    raw: Option<Raw>,
    /// Test the numbers in the file: a palette's indices, and values before any scale or offset
    #[arg(long)]
    stored: bool,
    /// Read an array as a stack of grids along its first axis, however short its last is
    #[arg(long)]
    stack: bool,
    /// Read the last axis of an array, or the planes of a TIFF, as the bands of one image
    #[arg(long)]
    as_bands: bool,
    /// Give each band an item of its own; it implies --as-bands
    #[arg(long)]
    split_bands: bool,
}

fn number(text: &str) -> Result<Number> {
    let number: Number = text.parse()?;
    if number.to_f64().is_nan() {
        return Err(Error::usage("NaN cells are never set"));
    }
    Ok(number)
}

impl CellArgs {
    pub(super) fn options(&self) -> GridOptions {
        let test = match (self.threshold, self.below) {
            (Some(least), Some(limit)) => CellTest::Between(least, limit),
            (Some(least), None) => CellTest::AtLeast(least),
            (None, Some(limit)) => CellTest::Below(limit),
            _ if self.valid => CellTest::Valid,
            _ if !self.colour.is_empty() => CellTest::Colours(self.colour.clone()),
            _ if !self.value.is_empty() => CellTest::OneOf(self.value.clone()),
            _ => CellTest::NonZero,
        };
        let mut grids = GridOptions::default();
        grids.cells = CellRule::new(test, self.invert, self.band);
        (grids.raw, grids.stack, grids.common) = (self.raw, self.stack, self.common);
        grids.stored = self.stored;
        (grids.as_bands, grids.split_bands) = (self.as_bands, self.split_bands);
        (grids.within, grids.exclude) = (self.within.clone(), self.exclude.clone());
        (grids.window, grids.bbox, grids.at) = (self.window, self.bbox, self.at);
        grids
    }
}
