//! Map coordinates to longitude and latitude in WGS 84, to within 2 m or not at all.
//!
//! A point is unprojected on its own datum, and then shifted by the best shift that holds there.
//! `scripts/check_systems.py` compares every registered system with pyproj.

use std::fmt;

use gridmill_core::outline::Point;
use gridmill_core::{Error, Result};
use proj4rs::Proj;
use proj4rs::transform::transform;

use crate::definition::{Datum, Definition, WGS84_DATUM};
use crate::epsg;
use crate::projection::{Angles, Projection, WGS84_AXES, parse};

const WHOLE_EARTH: [f64; 4] = [-180.0, -90.0, 180.0, 90.0];
/// The radius of the sphere of MODIS, whose latitudes are by definition those of WGS 84.
const MODIS_RADIUS: f64 = 6_371_007.181;
/// The metres by which a position may be out.
const MOST_ERROR: f64 = 2.0;
/// The metres of a step along an edge, which is too short to pass half the meridians unnoticed.
const EDGE_STEP: f64 = 2e6;

/// Converts the points of one system to WGS 84.
pub struct Wgs84 {
    projection: Projection,
    /// The bounds of each shift, and the datum under it unless nothing moves.
    shifts: Vec<([f64; 4], Option<Proj>)>,
    wgs84: Proj,
}

impl fmt::Debug for Wgs84 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.projection.fmt(f)
    }
}

fn refusal(why: impl fmt::Display) -> Error {
    Error::unsupported(format!(
        "its coordinates cannot be converted to WGS 84 to within 2 m: {why}"
    ))
}

impl Wgs84 {
    pub(crate) fn new(system: &Definition, projection: Result<&Projection>) -> Result<Self> {
        let projection = projection.map_err(refusal)?.clone();
        let (major, minor) = projection.axes;
        let shifted = |(bounds, shift): ([f64; 4], &str)| {
            let datum = format!("+proj=longlat +a={major} +b={minor} +towgs84={shift}");
            Ok((bounds, (!shift.is_empty()).then(|| parse(&datum)).transpose().map_err(refusal)?))
        };
        let registered = |datum| epsg::shifts_of(datum).map(shifted).collect::<Result<Vec<_>>>();
        let is_modern = (major - WGS84_AXES.0).hypot(minor - WGS84_AXES.1) < 0.01;
        let is_modis = projection.name() == "sinu" && major == MODIS_RADIUS;
        let shifts = match &system.datum {
            Datum::Registered(datum) => registered(*datum)?,
            Datum::Other => Vec::new(),
            _ if system.is_web_mercator() => registered(WGS84_DATUM)?,
            Datum::Shifted(shift) => vec![shifted((WHOLE_EARTH, shift))?],
            Datum::Unnamed if is_modern || is_modis => registered(WGS84_DATUM)?,
            Datum::Unnamed => return Err(refusal("its system names no datum")),
        };
        if shifts.is_empty() {
            return Err(refusal("no shift of its datum is known that is so exact without a grid"));
        }
        Ok(Self { projection, shifts, wgs84: parse("+proj=longlat +datum=WGS84")? })
    }

    /// The points of a path with straight edges on the map. The first longitude is from -180 to
    /// 180, and the others follow it without a jump, so they pass 180 where the path does.
    pub fn path<const N: usize>(&self, points: [Point; N]) -> Result<[Point; N]> {
        let mut converted = [self.point(points[0], 0.0)?; N];
        for index in 1..N {
            let ([x, y], end) = (points[index - 1], points[index]);
            let (across, up) = (end[0] - x, end[1] - y);
            let metres = across.hypot(up) * self.projection.unit_metres();
            let steps = (metres / EDGE_STEP).min(64.0) as u32 + 1;
            let mut longitude = converted[index - 1][0];
            for step in 1..steps {
                let share = f64::from(step) / f64::from(steps);
                longitude = self.point([x + share * across, y + share * up], longitude)?[0];
            }
            converted[index] = self.point(end, longitude)?;
        }
        Ok(converted)
    }

    /// To a tenth of a millimetre, with the longitude within half a turn of `near`.
    fn point(&self, point: Point, near: f64) -> Result<Point> {
        let angles = self.shift(self.projection.unproject_or_fail(point).map_err(refusal)?)?;
        let rounded = |degrees: f64| (degrees * 1e9).round() / 1e9;
        let longitude = rounded(angles.0.to_degrees());
        let turns = ((longitude - near) / 360.0 + 0.5).floor();
        Ok([longitude - 360.0 * turns, angles.1.to_degrees()].map(rounded))
    }

    /// From the map's datum to WGS 84.
    pub(crate) fn shift(&self, angles: Angles) -> Result<Angles> {
        self.by_best_shift(angles, &|datum, angles| transform(datum, &self.wgs84, angles).is_ok())
    }

    /// From WGS 84 to the map's datum.
    pub(crate) fn unshift(&self, angles: Angles) -> Result<Angles> {
        self.by_best_shift(angles, &|datum, angles| transform(&self.wgs84, datum, angles).is_ok())
    }

    /// Applies the best shift whose bounds hold the point. Bounds overlap where areas do not, so
    /// the shifts for other areas must agree with it.
    fn by_best_shift(
        &self,
        angles: Angles,
        apply: &dyn Fn(&Proj, &mut Angles) -> bool,
    ) -> Result<Angles> {
        let (longitude, latitude) = (angles.0.to_degrees(), angles.1.to_degrees());
        let refuse =
            |why| refusal(format!("longitude {longitude:.5}, latitude {latitude:.5} {why}"));
        // West is greater than east across the antimeridian.
        let holds = |[west, south, east, north]: [f64; 4]| {
            let span = if west <= east { east - west } else { east - west + 360.0 };
            (longitude - west).rem_euclid(360.0) <= span && (south..=north).contains(&latitude)
        };
        let shifts = self.shifts.iter().filter(|(bounds, _)| holds(*bounds));
        let mut places = shifts.filter_map(|(bounds, datum)| {
            let mut moved = angles;
            let is_done = datum.as_ref().is_none_or(|datum| apply(datum, &mut moved));
            is_done.then_some((bounds, moved))
        });
        let outside = || refuse("lies outside the area where its datum is known so well");
        let (area, best) = places.next().ok_or_else(outside)?;
        let disagrees = |other| self.projection.distance(best, other) > MOST_ERROR;
        if places.any(|(bounds, other)| bounds != area && disagrees(other)) {
            return Err(refuse("lies where the shifts of its datum disagree"));
        }
        Ok(best)
    }
}
