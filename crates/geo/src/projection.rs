//! Between a map's coordinates and longitude and latitude on the map's own datum.

use std::fmt;
use std::sync::Arc;

use gridmill_core::outline::{Point, Polygon, Ring};
use gridmill_core::{Error, Result};
use proj4rs::Proj;
use proj4rs::transform::transform;

use crate::definition::{Definition, Unit};
use crate::terms;

/// The projections and terms for which `proj4rs` agrees with PROJ. It ignores terms that it lacks.
const PROJECTIONS: &str = "aea cass cea eqc eqdc eqearth etmerc krovak laea latlong lcc longlat \
                           merc moll omerc poly robin sinu somerc stere sterea tmerc utm webmerc";
const TERMS: &str = "R a alpha axis b datum ellps f gamma k k_0 lat_0 lat_1 lat_2 lat_ts lon_0 \
                     lonc no_uoff pm proj rf south to_meter units x_0 y_0 zone";
/// Terms about heights or the datum's shift, and those that say nothing.
const SET_ASIDE: &str =
    "towgs84 nadgrids geoidgrids geoid_crs vunits vto_meter no_defs wktext type";

/// The metres by which a point may miss itself when it is projected back.
const MOST_ROUND_TRIP: f64 = 0.5;
const METRES_IN_A_DEGREE: f64 = 111e3;
pub(crate) const WGS84_AXES: (f64, f64) = (6_378_137.0, 6_356_752.314_245);
/// An edge is halved at most so often to follow its bend.
const MOST_HALVINGS: u32 = 12;

/// Longitude east of Greenwich and latitude, in radians, and a height.
pub(crate) type Angles = (f64, f64, f64);

/// Cloning is cheap.
#[derive(Clone)]
pub(crate) struct Projection {
    map: Arc<Proj>,
    /// Angles from Greenwich on no datum, so that nothing is shifted on the way to them.
    angles: Arc<Proj>,
    unit: Unit,
    /// The semi-major and semi-minor axes of the ellipsoid.
    pub(crate) axes: (f64, f64),
}

impl fmt::Debug for Projection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.map.projname())
    }
}

pub(crate) fn parse(terms: &str) -> Result<Proj> {
    Proj::from_proj_string(terms).map_err(Error::unsupported)
}

impl Projection {
    pub(crate) fn new(definition: &Definition) -> Result<Self> {
        let unknown = "its system is a local one, or one that gridmill does not know";
        let text = definition.terms.as_deref().ok_or_else(|| Error::unsupported(unknown))?;
        // `proj4rs` would ask for the grids that shift NAD27, and no shift is made here.
        let text = terms::without(text, &SET_ASIDE.split(' ').collect::<Vec<_>>())
            .replace("+datum=NAD27", "+ellps=clrk66");
        let is_listed = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
        let is_lacking = |&(name, value): &(&str, &str)| {
            !is_listed(TERMS, name) || name == "proj" && !is_listed(PROJECTIONS, value)
        };
        if let Some((name, value)) = terms::each(&text).find(is_lacking) {
            return Err(Error::unsupported(format!("gridmill lacks +{name}={value}")));
        }
        let map = parse(&text)?;
        // Web Mercator has the formulas of a sphere, but its latitudes are those of WGS 84.
        let axes = if definition.is_web_mercator() { WGS84_AXES } else { map.ellipse_parameters() };
        let (major, minor) = axes;
        let angles = parse(&format!("+proj=longlat +a={major} +b={minor}"))?;
        Ok(Self { map: Arc::new(map), angles: Arc::new(angles), unit: definition.unit, axes })
    }

    /// The stereographic plane in metres that touches the same ellipsoid at `centre`.
    pub(crate) fn tangent_at(&self, centre: Angles) -> Result<Self> {
        let ((major, minor), (longitude, latitude, _)) = (self.axes, centre);
        let origin = format!("+lon_0={} +lat_0={}", longitude.to_degrees(), latitude.to_degrees());
        let map = Arc::new(parse(&format!("+proj=stere {origin} +a={major} +b={minor}"))?);
        Ok(Self { map, angles: Arc::clone(&self.angles), unit: Unit::Metres(1.0), axes: self.axes })
    }

    pub(crate) fn name(&self) -> &'static str {
        self.map.projname()
    }

    /// The length of the map's unit, roughly if it is an angle.
    pub(crate) fn unit_metres(&self) -> f64 {
        match self.unit {
            Unit::Metres(metres) => metres,
            Unit::Degrees(degrees) => degrees * METRES_IN_A_DEGREE,
            Unit::Unknown => 1.0,
        }
    }

    /// `None` for a point that lies off the map of the Earth.
    pub(crate) fn unproject(&self, [x, y]: Point) -> Option<Angles> {
        if let Unit::Degrees(degrees) = self.unit {
            // A grid with cells centred on a pole reaches a little past it.
            let latitude = Some(y * degrees).filter(|latitude| latitude.abs() < 95.0)?;
            let longitude = (x * degrees).to_radians() + self.map.from_greenwich();
            return Some((longitude, latitude.clamp(-90.0, 90.0).to_radians(), 0.0));
        }
        let mut angles = (x, y, 0.0);
        transform(&self.map, &self.angles, &mut angles).ok()?;
        // Far from their origin, some inverse formulas give a wrong place and no error.
        let [back_x, back_y] = self.project(angles).ok()?;
        // A cylinder's map may go on past its last meridian, and then comes back a turn away.
        let is_cylinder = ["merc", "webmerc", "cea", "eqc"].contains(&self.name());
        let missed = if is_cylinder { back_y - y } else { (back_x - x).hypot(back_y - y) };
        (missed.abs() * self.unit_metres() <= MOST_ROUND_TRIP).then_some(angles)
    }

    pub(crate) fn unproject_or_fail(&self, [x, y]: Point) -> Result<Angles> {
        let outside = || Error::unsupported(format!("x={x},y={y} lies outside its projection"));
        self.unproject([x, y]).ok_or_else(outside)
    }

    pub(crate) fn project(&self, angles: Angles) -> Result<Point> {
        if let Unit::Degrees(degrees) = self.unit {
            let own = [angles.0 - self.map.from_greenwich(), angles.1];
            return Ok(own.map(|radians| radians.to_degrees() / degrees));
        }
        let mut point = angles;
        let done = transform(&self.angles, &self.map, &mut point);
        if done.is_err() || !(point.0 + point.1).is_finite() {
            let [longitude, latitude] = [angles.0, angles.1].map(f64::to_degrees);
            let place = format!("longitude {longitude}, latitude {latitude}");
            return Err(Error::unsupported(format!("{place} lies outside the projection")));
        }
        Ok([point.0, point.1])
    }

    /// Metres from the centre of the ellipsoid, which have no seam at a pole or a meridian.
    pub(crate) fn in_space(&self, (longitude, latitude, _): Angles) -> [f64; 3] {
        let (major, minor) = self.axes;
        let ((sin, cos), squash) = (latitude.sin_cos(), (minor / major).powi(2));
        let radius = major / (cos * cos + squash * sin * sin).sqrt();
        [cos * longitude.cos(), cos * longitude.sin(), squash * sin].map(|share| share * radius)
    }

    /// The metres of the straight line between two places.
    pub(crate) fn distance(&self, one: Angles, other: Angles) -> f64 {
        let [one, other] = [one, other].map(|angles| self.in_space(angles));
        (0..3).map(|axis| (one[axis] - other[axis]).powi(2)).sum::<f64>().sqrt()
    }
}

type Convert<'a> = &'a dyn Fn(Point) -> Result<Point>;

/// A polygon under `convert`, with points added until no edge strays by more than `tolerance`.
pub(crate) fn follow_edges(
    polygon: &Polygon,
    convert: Convert<'_>,
    tolerance: f64,
) -> Result<Polygon> {
    let follow = |ring: &Ring| {
        let ends = ring.iter().map(|&point| Ok([point, convert(point)?]));
        let ends = ends.collect::<Result<Vec<_>>>()?;
        let mut followed = Ring::with_capacity(ring.len());
        for (&from, &to) in ends.iter().zip(ends.iter().cycle().skip(1)) {
            followed.push(from[1]);
            add_bends([from, to], convert, tolerance, MOST_HALVINGS, &mut followed)?;
        }
        Ok(followed)
    };
    let parts = polygon.parts.iter().map(|rings| rings.iter().map(follow).collect());
    Ok(Polygon { parts: parts.collect::<Result<_>>()? })
}

/// Adds the points between two ends, each of which is a point and its image.
fn add_bends(
    [from, to]: [[Point; 2]; 2],
    convert: Convert<'_>,
    tolerance: f64,
    halvings: u32,
    out: &mut Ring,
) -> Result<()> {
    let [middle, on_chord] = [0, 1].map(|side| midpoint(from[side], to[side]));
    let image = convert(middle)?;
    if halvings > 0 && (image[0] - on_chord[0]).hypot(image[1] - on_chord[1]) > tolerance {
        add_bends([from, [middle, image]], convert, tolerance, halvings - 1, out)?;
        out.push(image);
        add_bends([[middle, image], to], convert, tolerance, halvings - 1, out)?;
    }
    Ok(())
}

pub(crate) fn midpoint(one: Point, other: Point) -> Point {
    [0, 1].map(|axis| one[axis].midpoint(other[axis]))
}
