//! The system in which a table gives positions.

use std::fmt;
use std::str::FromStr;

use gridmill_core::outline::Point;
use gridmill_geo::{CRS84, CoordinateSystem};
use gridmill_io::table::{Centre, Corners};

use crate::{Error, Result};

/// A coordinate system that positions can be given in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Crs {
    /// Longitude and latitude in WGS 84, as GeoJSON and web maps take them. A map that cannot be
    /// converted to within 2 m gets an error row.
    Wgs84,
    /// The input's own system. It is the default, except in GeoJSON.
    Source,
    /// As `Wgs84`, except that a local map keeps its own coordinates. It is GeoJSON's default.
    Auto,
}

impl FromStr for Crs {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.replace([' ', '-', '_'], "").to_ascii_lowercase().as_str() {
            "wgs84" | "epsg:4326" | "4326" | "crs84" | "ogc:crs84" => Ok(Self::Wgs84),
            "source" => Ok(Self::Source),
            "auto" => Ok(Self::Auto),
            _ => Err(Error::usage(format!("positions are in wgs84, source or auto, not {text:?}"))),
        }
    }
}

impl fmt::Display for Crs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Wgs84 => "wgs84",
            Self::Source => "source",
            Self::Auto => "auto",
        })
    }
}

/// Turns an input's coordinates into columns, converted as `--crs` asks.
pub(in crate::job) struct Placer {
    system: CoordinateSystem,
    converts: bool,
}

impl Placer {
    /// Fails if the system cannot be converted as `crs` asks.
    pub(in crate::job) fn new(system: &CoordinateSystem, crs: Option<Crs>) -> Result<Self> {
        let converts = crs == Some(Crs::Wgs84) || crs == Some(Crs::Auto) && !system.is_local();
        if converts {
            let advised = |error| format!("{error}; --crs source keeps the map's own");
            system.wgs84().map_err(|error| Error::unsupported(advised(error)))?;
        }
        Ok(Self { system: system.clone(), converts })
    }

    /// The columns for a figure's corners, which are given in order around it.
    pub(in crate::job) fn corners(&self, corners: [Point; 4]) -> Result<Corners> {
        Ok(Corners::new(self.converted(corners)?, self.crs()))
    }

    pub(in crate::job) fn centre(&self, centre: Point) -> Result<Centre> {
        let [[centre_x, centre_y]] = self.converted([centre])?;
        Ok(Centre { centre_x, centre_y, crs: self.crs().map(Into::into) })
    }

    fn crs(&self) -> Option<&str> {
        if self.converts { Some(CRS84) } else { self.system.text() }
    }

    fn converted<const N: usize>(&self, path: [Point; N]) -> Result<[Point; N]> {
        if self.converts { self.system.wgs84()?.path(path) } else { Ok(path) }
    }
}
