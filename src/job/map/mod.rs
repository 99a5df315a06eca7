//! Answers on the map: sizes in metres on the ground, and positions in the map's system or in
//! WGS 84.

mod box_size;
mod clearance;
mod placer;
mod scale;
mod size;
mod weighted;

use std::sync::Arc;

use gridmill_core::solve::rect::Rect;
use gridmill_geo::{Georef, Sides};
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Centre, Corners};

use crate::{Error, Result};
pub use box_size::BoxSize;
pub use placer::Crs;
pub(super) use placer::Placer;
pub(crate) use scale::Scale;
pub use size::Size;
pub(super) use weighted::GroundRects;

/// What `--world` and `--crs` ask for.
#[derive(Clone, Copy)]
pub(super) struct MapFlags {
    pub(super) world: bool,
    pub(super) crs: Option<Crs>,
}

/// How the columns of `--world` are filled for one grid.
#[derive(Clone)]
pub(super) enum MapColumns {
    /// The table has no columns for it.
    Unwanted,
    /// The grid lies on no map, so they are empty.
    Missing,
    Placed(Arc<Map>),
}

impl MapFlags {
    /// The flags that give the most columns.
    pub(super) const WIDEST: Self = Self { world: true, crs: None };

    pub(super) fn is_on(self) -> bool {
        self.world || self.crs.is_some()
    }

    /// Places a grid on its map. Warns if sizes in metres are unknown or rest on an assumed unit.
    /// `takes_metres` says that an option is in metres, which needs those warnings even without
    /// `--world`.
    #[inline]
    pub(super) fn map_columns(
        self,
        stored: &GridItem,
        takes_metres: bool,
        warn: &mut dyn FnMut(&str),
    ) -> Result<MapColumns> {
        if !self.is_on() && !takes_metres {
            return Ok(MapColumns::Unwanted);
        }
        let Some(georef) = &stored.georef else {
            if self.crs == Some(Crs::Wgs84) {
                return Err(Error::usage("it has no map coordinates to convert to wgs84"));
            }
            warn("it has no map coordinates, so its place on a map is left empty");
            return Ok(MapColumns::Missing);
        };
        let placer = Placer::new(georef.system(), self.crs)?;
        let scale = Scale::of(stored);
        match &scale {
            Err(why) => warn(&format!("sizes in metres are left empty, since {why}")),
            Ok(_) if georef.system().unit() == gridmill_geo::Unit::Unknown => {
                warn("the unit of its map coordinates is unknown, and is taken for the metre");
            }
            Ok(_) => {}
        }
        if !self.is_on() {
            return Ok(MapColumns::Unwanted);
        }
        Ok(MapColumns::Placed(Arc::new(Map { georef: georef.clone(), scale: scale.ok(), placer })))
    }

    /// As `map_columns`, for a square or a circle, which keeps its shape on the ground only if
    /// cells are square. Other cells are an error with `--world`, and else a warning.
    #[inline]
    pub(super) fn square_map_columns(
        self,
        stored: &GridItem,
        figure: &str,
        warn: &mut dyn FnMut(&str),
    ) -> Result<MapColumns> {
        let map_columns = self.map_columns(stored, false, warn)?;
        if let MapColumns::Placed(map) = &map_columns
            && let Some(scale) = map.scale()
        {
            scale.expect_square_cells(stored, figure)?;
        } else if let Some(georef) = &stored.georef {
            warn_unless_square(Sides::on_map(georef), figure, warn);
        }
        Ok(map_columns)
    }
}

fn warn_unless_square(cell: Sides, figure: &str, warn: &mut dyn FnMut(&str)) {
    if cell.oblongness() > gridmill_geo::CELL_TOLERANCE {
        let Sides { height, width, .. } = cell;
        warn(&format!(
            "its cells are not square ({height} high, {width} wide), so {figure} of cells is not \
             {figure} on the map"
        ));
    }
}

/// Where the cells of one grid lie.
pub(super) struct Map {
    georef: Georef,
    scale: Option<Scale>,
    placer: Placer,
}

impl Map {
    /// `None` if sizes in metres are unknown.
    pub(super) fn scale(&self) -> Option<&Scale> {
        self.scale.as_ref()
    }

    /// The outer corners, clockwise in the grid from the top left.
    pub(super) fn corners(&self, area: Rect) -> Result<Corners> {
        let Rect { top, left, .. } = area;
        let (bottom, right) = (top + area.height, left + area.width);
        let corners = [(top, left), (top, right), (bottom, right), (bottom, left)];
        self.placer.corners(corners.map(|(row, col)| self.georef.corner(row, col)))
    }

    pub(super) fn centre(&self, row: usize, col: usize) -> Result<Centre> {
        let (near, far) = (self.georef.corner(row, col), self.georef.corner(row + 1, col + 1));
        self.placer.centre([0, 1].map(|axis| near[axis].midpoint(far[axis])))
    }
}
