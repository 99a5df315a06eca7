//! Answers on the map: sizes in metres, and positions in the map's system or in WGS 84.

mod scale;
mod size;

use std::fmt;
use std::str::FromStr;

use gridmill_core::solve::rect::Rect;
use gridmill_geo::{CRS84, Georef, Unit};
use gridmill_io::grids::GridItem;

use crate::{Error, Result};
pub(super) use scale::CellSides;
pub(crate) use scale::Scale;
pub use size::Size;

/// A coordinate system that positions can be converted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Crs {
    /// Longitude and latitude in WGS 84, as GeoJSON and web maps take them. A map that cannot be
    /// converted to within 2 m gets an error row.
    Wgs84,
}

impl FromStr for Crs {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.replace([' ', '-', '_'], "").to_ascii_lowercase().as_str() {
            "wgs84" | "epsg:4326" | "4326" | "crs84" | "ogc:crs84" => Ok(Self::Wgs84),
            _ => Err(Error::usage(format!("positions can be converted to wgs84, not to {text:?}"))),
        }
    }
}

impl fmt::Display for Crs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Wgs84 => "wgs84",
        })
    }
}

/// What `--world` and `--crs` ask for.
#[derive(Clone, Copy)]
pub(super) struct MapFlags {
    pub(super) world: bool,
    pub(super) crs: Option<Crs>,
}

/// What the rows of one grid say of the map.
pub(super) enum Chart {
    /// The table has no columns for it.
    Unwanted,
    /// The grid lies on no map, so they are empty.
    Missing,
    Placed(Box<Map>),
}

impl MapFlags {
    pub(super) const WIDEST: Self = Self { world: true, crs: None };

    pub(super) fn is_on(self) -> bool {
        self.world || self.crs.is_some()
    }

    /// Also warns if metres, given out here or taken in by the job, may not be true ones.
    #[inline]
    pub(super) fn chart(
        self,
        stored: &GridItem,
        takes_metres: bool,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Chart> {
        if !self.is_on() && !takes_metres {
            return Ok(Chart::Unwanted);
        }
        let Some(georef) = &stored.georef else {
            if let Some(crs) = self.crs {
                return Err(Error::usage(format!("it has no map coordinates to convert to {crs}")));
            }
            warn("it has no map coordinates, so its place on a map is left empty");
            return Ok(Chart::Missing);
        };
        self.crs.map(|Crs::Wgs84| georef.system().wgs84()).transpose()?;
        if georef.system().unit() == Unit::Unknown {
            warn("the unit of its map coordinates is unknown, and is taken for the metre");
        }
        if !self.is_on() {
            return Ok(Chart::Unwanted);
        }
        let scale = Scale::of(georef);
        Ok(Chart::Placed(Box::new(Map {
            georef: georef.clone(),
            scale,
            converts: self.crs.is_some(),
        })))
    }
}

/// Where the cells of one grid lie.
pub(super) struct Map {
    georef: Georef,
    scale: Option<Scale>,
    converts: bool,
}

impl Map {
    /// `None` in degrees.
    pub(super) fn scale(&self) -> Option<Scale> {
        self.scale
    }

    pub(super) fn crs(&self) -> Option<&str> {
        if self.converts { Some(CRS84) } else { self.georef.crs() }
    }

    /// The outer corners, clockwise in the grid from the top left.
    pub(super) fn corners(&self, area: Rect) -> Result<[[f64; 2]; 4]> {
        let Rect { top, left, .. } = area;
        let (bottom, right) = (top + area.height, left + area.width);
        let corners = [(top, left), (top, right), (bottom, right), (bottom, left)];
        self.converted(corners.map(|(row, col)| self.georef.corner(row, col)))
    }

    pub(super) fn centre(&self, row: usize, col: usize) -> Result<[f64; 2]> {
        let (near, far) = (self.georef.corner(row, col), self.georef.corner(row + 1, col + 1));
        let [centre] = self.converted([[0, 1].map(|axis| near[axis].midpoint(far[axis]))])?;
        Ok(centre)
    }

    fn converted<const N: usize>(&self, path: [[f64; 2]; N]) -> Result<[[f64; 2]; N]> {
        if self.converts { self.georef.system().wgs84()?.path(path) } else { Ok(path) }
    }
}

/// Warns that `figure`, which is found in cells, has another shape on the map.
#[inline]
pub(super) fn warn_unless_square(stored: &GridItem, figure: &str, warn: &mut dyn FnMut(&str)) {
    if let Some(cell) = stored.georef.as_ref().map(CellSides::of).filter(|cell| !cell.is_square()) {
        let CellSides { height, width, .. } = cell;
        warn(&format!(
            "its cells are not square ({height} high, {width} wide), so {figure} of cells is not \
             {figure} on the map"
        ));
    }
}
