//! Answers on the map: sizes in metres, and positions in the map's system or in WGS 84.

mod known;
mod scale;
mod size;
mod system;
mod wgs84;
mod wkt;

use std::fmt;
use std::str::FromStr;

use gridmill_core::solve::rect::Rect;
use gridmill_io::Georef;
use gridmill_io::grids::GridItem;
use gridmill_io::table::CRS84;

use super::flag;
use crate::{Error, Result};
pub(super) use scale::CellSides;
pub(crate) use scale::Scale;
pub use size::Size;
use system::{System, Unit};
use wgs84::Projector;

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

    pub(super) fn flags(self) -> [Option<String>; 2] {
        [flag(self.is_on(), "--world"), self.crs.map(|crs| format!("--crs {crs}"))]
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
        let system = System::of(georef);
        let converter = self.crs.map(|Crs::Wgs84| Projector::new(&system)).transpose()?;
        if system.unit == Unit::Unknown {
            warn("the unit of its map coordinates is unknown, and is taken for the metre");
        } else if system.is_web_mercator() {
            warn(
                "its map is in Web Mercator, whose metres are shorter than those on the ground: \
                 by half at 60 degrees of latitude",
            );
        }
        if !self.is_on() {
            return Ok(Chart::Unwanted);
        }
        let scale = Scale::in_unit(georef, system.unit);
        Ok(Chart::Placed(Box::new(Map { georef: georef.clone(), scale, converter })))
    }
}

/// Where the cells of one grid lie.
pub(super) struct Map {
    georef: Georef,
    scale: Option<Scale>,
    converter: Option<Projector>,
}

impl Map {
    /// `None` in degrees.
    pub(super) fn scale(&self) -> Option<Scale> {
        self.scale
    }

    pub(super) fn crs(&self) -> Option<&str> {
        if self.converter.is_some() { Some(CRS84) } else { self.georef.crs() }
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
        self.converter.as_ref().map_or(Ok(path), |converter| converter.path(path))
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
