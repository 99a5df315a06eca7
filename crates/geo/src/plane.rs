//! A plane in true metres for one polygon, so that a rectangle in it is one on the ground.

use std::f64::consts::{PI, TAU};

use gridmill_core::outline::{Point, Polygon};
use gridmill_core::{Error, Result};

use crate::definition::Unit;
use crate::ground::{CELL_TOLERANCE, is_true_to_scale};
use crate::projection::{Angles, Projection, follow_edges, midpoint};
use crate::system::CoordinateSystem;

/// An edge that is straight on the map bends in a plane of its own. It is followed to this share of
/// the polygon's size, or to [`LEAST_STRAY`] metres if that is more.
const STRAY_SHARE: f64 = 1e-6;
const LEAST_STRAY: f64 = 1e-3;

/// The plane in which a polygon is solved.
#[derive(Clone, Debug)]
pub struct Plane(Kind);

#[derive(Clone, Debug)]
enum Kind {
    /// The map itself, whose unit is so many metres.
    Map(f64),
    /// A stereographic plane about the polygon's middle, with x to the east and y to the north.
    Tangent { map: Projection, plane: Projection, middle: Angles, stray: f64 },
}

impl Plane {
    /// The map itself if its lengths are true to 1% there, or if gridmill cannot invert it. Else a
    /// plane of the polygon's own, which fails if the polygon is too large for one.
    pub fn of(system: &CoordinateSystem, polygon: &Polygon) -> Result<Self> {
        let metres = if let Unit::Metres(metres) = system.unit() { metres } else { 1.0 };
        let Some(bounds) = polygon.bounds() else { return Ok(Self(Kind::Map(metres))) };
        let is_angles = matches!(system.unit(), Unit::Degrees(_));
        match system.projection() {
            Err(error) if is_angles => Err(error),
            Ok(map) if is_angles || system.definition().is_web_mercator() => {
                Self::tangent(map, polygon)
            }
            Ok(map) if !is_true_to_scale(map, bounds) => Self::tangent(map, polygon),
            _ => Ok(Self(Kind::Map(metres))),
        }
    }

    fn tangent(map: &Projection, polygon: &Polygon) -> Result<Self> {
        let places = polygon.points().map(|point| map.unproject_or_fail(point));
        let places = places.collect::<Result<Vec<_>>>()?;
        // Longitudes count from the first, so that a polygon may lie across the antimeridian.
        let angles = places.iter().map(|place| [nearest_turn(place.0, places[0].0), place.1]);
        let [low, high] = Polygon::new(vec![angles.collect()]).bounds().unwrap_or_default();
        let [longitude, latitude] = midpoint(low, high);
        let middle = (longitude, latitude, 0.0);
        let reach = places.iter().map(|&place| map.distance(middle, place)).fold(0.0, f64::max);
        // At a chord c from its middle, the plane's scale is 1 / (1 - (c / 2R)^2).
        if (reach / (2.0 * map.axes.0)).powi(2) > CELL_TOLERANCE / (1.0 + CELL_TOLERANCE) {
            return Err(Error::limit(format!(
                "it reaches {:.0} km from its middle, so no plane is true to 1% on all of it",
                reach / 1e3
            )));
        }
        let stray = (reach * STRAY_SHARE).max(LEAST_STRAY);
        Ok(Self(Kind::Tangent { map: map.clone(), plane: map.tangent_at(middle)?, middle, stray }))
    }

    /// A polygon of the map in the plane, with points added where its edges bend there.
    pub fn polygon(&self, polygon: &Polygon) -> Result<Polygon> {
        match self.0 {
            Kind::Tangent { stray, .. } => {
                follow_edges(polygon, &|point| self.to_plane(point), stray)
            }
            Kind::Map(metres) => {
                let mut scaled = polygon.clone();
                scaled.points_mut().flatten().for_each(|coordinate| *coordinate *= metres);
                Ok(scaled)
            }
        }
    }

    /// A point of the map, in metres.
    pub fn to_plane(&self, point: Point) -> Result<Point> {
        match &self.0 {
            Kind::Map(metres) => Ok(point.map(|coordinate| coordinate * metres)),
            Kind::Tangent { map, plane, .. } => plane.project(map.unproject_or_fail(point)?),
        }
    }

    /// A point of the plane, in the map's coordinates.
    pub fn from_plane(&self, point: Point) -> Result<Point> {
        match &self.0 {
            Kind::Map(metres) => Ok(point.map(|coordinate| coordinate / metres)),
            Kind::Tangent { map, plane, middle, .. } => {
                let (longitude, latitude, height) = plane.unproject_or_fail(point)?;
                map.project((nearest_turn(longitude, middle.0), latitude, height))
            }
        }
    }
}

/// The same longitude, within half a turn of `near`.
fn nearest_turn(longitude: f64, near: f64) -> f64 {
    longitude - TAU * ((longitude - near + PI) / TAU).floor()
}
