//! Points and boxes as users give them, in cells or in a map's coordinates.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use gridmill_core::grid::{Area, Grid};

use crate::Georef;
use crate::{Error, Result};

/// A coordinate this close to the edge of a cell, in cells, is taken to lie on it. Decimals such
/// as 0.05 are not exact as floats.
pub(super) const ON_EDGE: f64 = 1e-6;

/// A cell, or a place on a map. It is written `ROW,COL` or `x=12.5,y=-3`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Point {
    /// A cell of the grid.
    Cell {
        /// Counted from 0 at the top.
        row: i64,
        /// Counted from 0 at the left.
        col: i64,
    },
    /// A cell of a volume, written `SLICE,ROW,COL`.
    Voxel([usize; 3]),
    /// A place in the map's own coordinates.
    Map {
        /// The easting or longitude.
        x: f64,
        /// The northing or latitude.
        y: f64,
    },
}

impl Point {
    #[doc(hidden)]
    pub fn voxel(self) -> Result<[usize; 3]> {
        let Self::Voxel(cell) = self else {
            return Err(Error::usage("a volume needs SLICE,ROW,COL"));
        };
        Ok(cell)
    }

    /// The row and column of the cell that holds it, which may lie outside the grid. A point on an
    /// edge belongs to the later row or column. Fails for a place on a map if there is no `georef`.
    pub fn cell(self, georef: Option<&Georef>) -> Result<(i64, i64)> {
        match self {
            Self::Cell { row, col } => Ok((row, col)),
            Self::Voxel(_) => {
                Err(Error::usage(format!("{self} is a cell of a volume; give ROW,COL")))
            }
            Self::Map { x, y } => {
                let place = on_map(georef, &self)?.in_cells([x, y])?;
                let [row, col] = place.map(|cells| (cells + ON_EDGE).floor() as i64);
                Ok((row, col))
            }
        }
    }
}

impl FromStr for Point {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let text = text.to_ascii_lowercase();
            if let Some([slice, row, col]) = fields(&text) {
                return Some(Self::Voxel([
                    slice.parse().ok()?,
                    row.parse().ok()?,
                    col.parse().ok()?,
                ]));
            }
            let [first, second] = fields(&text)?;
            if !text.contains('=') {
                return Some(Self::Cell { row: first.parse().ok()?, col: second.parse().ok()? });
            }
            let named = |name| {
                let mut pairs = [first, second].into_iter().filter_map(|part| part.split_once('='));
                coordinate(pairs.find(|(key, _)| key.trim() == name)?.1)
            };
            Some(Self::Map { x: named("x")?, y: named("y")? })
        };
        parse().ok_or_else(|| {
            Error::usage("expected ROW,COL in whole cells, or map coordinates as x=12.5,y=-3")
        })
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cell { row, col } => write!(f, "{row},{col}"),
            Self::Voxel([slice, row, col]) => write!(f, "{slice},{row},{col}"),
            Self::Map { x, y } => write!(f, "x={x},y={y}"),
        }
    }
}

/// A box of cells, which may reach outside the grid. It is written `TOP,LEFT,HxW`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellBox {
    top: i64,
    left: i64,
    height: u64,
    width: u64,
}

impl CellBox {
    /// The box with this top-left cell and size. Fails if it holds no cell.
    pub fn new(top: i64, left: i64, height: u64, width: u64) -> Result<Self> {
        if height == 0 || width == 0 {
            return Err(Error::usage("a window needs a height and a width of at least 1"));
        }
        Ok(Self { top, left, height, width })
    }

    fn area(self) -> Area {
        let side = |start: i64, length| {
            start.max(0) as usize..start.saturating_add_unsigned(length).max(0) as usize
        };
        Area { rows: side(self.top, self.height), cols: side(self.left, self.width) }
    }
}

impl FromStr for CellBox {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let [top, left, size] = fields(text)?;
            let (height, width) = size.split_once(['x', 'X', '×'])?;
            let side = |text: &str| text.trim().parse().ok();
            Some(Self::new(top.parse().ok()?, left.parse().ok()?, side(height)?, side(width)?))
        };
        parse()
            .ok_or_else(|| Error::usage("expected TOP,LEFT,HxW in cells, such as 10,20,480x640"))?
    }
}

impl fmt::Display for CellBox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{}x{}", self.top, self.left, self.height, self.width)
    }
}

/// A box in a map's own coordinates. It is written `XMIN,YMIN,XMAX,YMAX`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapBox {
    least: [f64; 2],
    most: [f64; 2],
}

impl MapBox {
    /// The box between two corners, each an x and a y. Fails unless all are finite and each of
    /// `least` is less than that of `most`.
    pub fn new(least: [f64; 2], most: [f64; 2]) -> Result<Self> {
        let is_finite = least.iter().chain(&most).all(|value| value.is_finite());
        if !is_finite || least[0] >= most[0] || least[1] >= most[1] {
            return Err(Error::usage("a box needs XMIN less than XMAX, and YMIN less than YMAX"));
        }
        Ok(Self { least, most })
    }

    /// An area that holds every cell wholly inside. On an upright map it holds no other.
    fn area(self, georef: &Georef) -> Result<Area> {
        let mut low = [f64::INFINITY; 2];
        let mut high = [f64::NEG_INFINITY; 2];
        for x in [self.least[0], self.most[0]] {
            for y in [self.least[1], self.most[1]] {
                let corner = georef.in_cells([x, y])?;
                low = [0, 1].map(|axis| low[axis].min(corner[axis]));
                high = [0, 1].map(|axis| high[axis].max(corner[axis]));
            }
        }
        let [rows, cols] = [0, 1].map(|axis| cells_between(low[axis], high[axis]));
        Ok(Area { rows, cols })
    }

    /// The columns whose cell in `row` is wholly inside, on a map turned by any angle.
    fn cols_of(self, georef: &Georef, row: usize) -> Range<usize> {
        let mut low = f64::NEG_INFINITY;
        let mut high = f64::INFINITY;
        let [per_row, per_col] = georef.steps();
        // A cell is inside if its top and bottom edges are.
        for start in [georef.corner(row, 0), georef.corner(row + 1, 0)] {
            for axis in [0, 1] {
                let ends = [self.least[axis], self.most[axis]].map(|end| end - start[axis]);
                let slack = ON_EDGE * per_row[axis].abs();
                let ends = [ends[0] - slack, ends[1] + slack];
                let step = per_col[axis];
                if step != 0.0 {
                    low = low.max((ends[0] / step).min(ends[1] / step));
                    high = high.min((ends[0] / step).max(ends[1] / step));
                } else if ends[0] > 0.0 || ends[1] < 0.0 {
                    return 0..0;
                }
            }
        }
        cells_between(low, high)
    }
}

/// The whole cells between two positions along a side. The casts saturate at 0.
fn cells_between(low: f64, high: f64) -> Range<usize> {
    let start = (low - ON_EDGE).ceil() as usize;
    start..start.max((high + ON_EDGE).floor() as usize)
}

impl FromStr for MapBox {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some([Some(left), Some(bottom), Some(right), Some(top)]) =
            fields(text).map(|fields| fields.map(coordinate))
        else {
            return Err(Error::usage("expected four numbers, XMIN,YMIN,XMAX,YMAX"));
        };
        Self::new([left, bottom], [right, top])
    }
}

impl fmt::Display for MapBox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{},{}", self.least[0], self.least[1], self.most[0], self.most[1])
    }
}

/// The box of `--window` or of `--bbox`.
#[derive(Clone, Copy)]
pub(super) enum Bounds {
    Cells(CellBox),
    Map(MapBox),
}

impl Bounds {
    /// An area, not cut to the grid, outside which no cell is kept.
    pub(super) fn area(self, georef: Option<&Georef>) -> Result<Area> {
        match self {
            Self::Cells(window) => Ok(window.area()),
            Self::Map(bbox) => bbox.area(on_map(georef, &"--bbox")?),
        }
    }

    pub(super) fn clip(
        self,
        grid: &Grid<'static>,
        georef: Option<&Georef>,
    ) -> Result<Grid<'static>> {
        let area = self.area(georef)?;
        Ok(match (self, georef) {
            (Self::Map(bbox), Some(georef)) if !georef.is_upright() => {
                let georef = georef.clone();
                grid.clipped_by_row(&area, move |row| bbox.cols_of(&georef, row))
            }
            _ => grid.clipped(&area),
        })
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cells(window) => write!(f, "--window {window}"),
            Self::Map(bbox) => write!(f, "--bbox {bbox}"),
        }
    }
}

fn on_map<'a>(georef: Option<&'a Georef>, what: &dyn fmt::Display) -> Result<&'a Georef> {
    georef
        .ok_or_else(|| Error::usage(format!("{what} needs map coordinates, and the grid has none")))
}

fn fields<const COUNT: usize>(text: &str) -> Option<[&str; COUNT]> {
    text.split(',').map(str::trim).collect::<Vec<_>>().try_into().ok()
}

fn coordinate(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite())
}
