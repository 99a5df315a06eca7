//! Map coordinates to longitude and latitude, to within 2 m or not at all.
//!
//! A point is unprojected on its own datum, and then shifted by the best shift that holds there.
//! `scripts/check_systems.py` compares every registered system with pyproj.

use proj4rs::Proj;
use proj4rs::transform::transform;

use super::known::{self, Shift};
use super::system::{Datum, System, Unit, WGS84, each_term, term, without};
use crate::{Error, Result};

/// The projections and terms for which `proj4rs` agrees with PROJ. It ignores terms that it lacks.
const PROJECTIONS: &str = "aea cass cea eqdc eqearth etmerc krovak laea latlong lcc longlat merc \
                           moll omerc poly robin sinu somerc stere sterea tmerc utm webmerc";
const TERMS: &str = "R a alpha axis b datum ellps f gamma k k_0 lat_0 lat_1 lat_2 lat_ts lon_0 \
                     lonc no_uoff pm proj rf south to_meter units x_0 y_0 zone";
/// Terms about heights or the datum's shift, and those that say nothing.
const SET_ASIDE: [&str; 9] = [
    "towgs84",
    "nadgrids",
    "geoidgrids",
    "geoid_crs",
    "vunits",
    "vto_meter",
    "no_defs",
    "wktext",
    "type",
];

const WHOLE_EARTH: [f64; 4] = [-180.0, -90.0, 180.0, 90.0];
/// The radius of the sphere of MODIS, whose latitudes are by definition those of WGS 84.
const MODIS_RADIUS: f64 = 6_371_007.181;
/// The metres by which a position may be out.
const MOST_ERROR: f64 = 2.0;
/// The metres by which a point may miss itself when it is projected back.
const MOST_ROUND_TRIP: f64 = 0.5;
/// The metres of a step along an edge, which is too short to pass half the meridians unnoticed.
const EDGE_STEP: f64 = 2e6;
const METRES_IN_A_DEGREE: f64 = 111e3;

/// Longitude and latitude in radians, and a height.
type Angles = (f64, f64, f64);

pub(super) struct Projector {
    projected: Proj,
    /// Angles from Greenwich on no datum, so that nothing is shifted on the way to it.
    unshifted: Proj,
    /// The bounds of each shift, and the datum under it unless nothing moves.
    shifts: Vec<([f64; 4], Option<Proj>)>,
    wgs84: Proj,
    /// The length of the map's unit, roughly if it is the degree.
    metres: f64,
}

fn refusal(why: impl std::fmt::Display) -> Error {
    Error::unsupported(format!(
        "its coordinates cannot be converted to WGS 84 to within 2 m: {why}"
    ))
}

fn parse(terms: &str) -> Result<Proj> {
    Proj::from_proj_string(terms).map_err(refusal)
}

impl Projector {
    pub(super) fn new(system: &System) -> Result<Self> {
        let unknown = || refusal("its system is a local one, or one that gridmill does not know");
        let terms = without(system.terms.as_deref().ok_or_else(unknown)?, &SET_ASIDE);
        let is_listed = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
        let is_lacking = |&(name, value): &(&str, &str)| {
            !is_listed(TERMS, name) || name == "proj" && !is_listed(PROJECTIONS, value)
        };
        if let Some((name, value)) = each_term(&terms).find(is_lacking) {
            return Err(refusal(format!("gridmill lacks +{name}={value}")));
        }
        let is_coarse = match system.datum {
            Datum::Registered(datum) => known::shifts_of(datum).next().is_none(),
            ref other => matches!(other, Datum::Other),
        };
        if is_coarse {
            return Err(refusal("no shift of its datum is known that is so exact without a grid"));
        }
        if term(&terms, "datum") == Some("NAD27") {
            return Err(refusal("its datum, NAD27, needs a grid"));
        }
        let projected = parse(&terms)?;
        let (major, minor) = projected.ellipse_parameters();
        let shifted = |bounds, shift: &str| {
            let datum = format!("+proj=longlat +a={major} +b={minor} +towgs84={shift}");
            Ok((bounds, if shift.is_empty() { None } else { Some(parse(&datum)?) }))
        };
        let registered = |datum| -> Result<Vec<_>> {
            known::shifts_of(datum).map(|Shift { bounds, terms }| shifted(bounds, terms)).collect()
        };
        let is_modern = (major - 6_378_137.0).hypot(minor - 6_356_752.314) < 0.01;
        let is_modis = term(&terms, "proj") == Some("sinu") && major == MODIS_RADIUS;
        let shifts = match &system.datum {
            Datum::Registered(datum) => registered(*datum)?,
            _ if system.is_web_mercator() => registered(WGS84)?,
            Datum::Shifted(shift) => vec![shifted(WHOLE_EARTH, shift)?],
            _ if is_modern || is_modis => registered(WGS84)?,
            _ => return Err(refusal("its system names no datum")),
        };
        Ok(Self {
            projected,
            unshifted: parse(&format!("+proj=longlat +a={major} +b={minor}"))?,
            shifts,
            wgs84: parse("+proj=longlat +datum=WGS84")?,
            metres: if let Unit::Metres(metres) = system.unit {
                metres
            } else {
                METRES_IN_A_DEGREE
            },
        })
    }

    /// The points of a path with straight edges on the map. The first longitude is from -180 to
    /// 180, and the others follow it without a jump, so they pass 180 where the path does.
    pub(super) fn path<const N: usize>(&self, points: [[f64; 2]; N]) -> Result<[[f64; 2]; N]> {
        let mut converted = [self.point(points[0], 0.0)?; N];
        for index in 1..N {
            let ([x, y], end) = (points[index - 1], points[index]);
            let (across, up) = (end[0] - x, end[1] - y);
            let steps = (across.hypot(up) * self.metres / EDGE_STEP).min(64.0) as u32 + 1;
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
    fn point(&self, [x, y]: [f64; 2], near: f64) -> Result<[f64; 2]> {
        let unprojected = self.unprojected(x, y).ok_or("lies outside its projection");
        let point = unprojected
            .and_then(|point| self.shifted(point))
            .map_err(|why| refusal(format!("x={x},y={y} {why}")))?;
        let rounded = |degrees: f64| (degrees * 1e9).round() / 1e9;
        let longitude = rounded(point.0.to_degrees());
        let turns = ((longitude - near) / 360.0 + 0.5).floor();
        Ok([longitude - 360.0 * turns, point.1.to_degrees()].map(rounded))
    }

    /// By the best shift whose bounds hold the point. Bounds overlap where areas do not, so the
    /// shifts for other areas must agree with it.
    fn shifted(&self, point: Angles) -> Result<Angles, &'static str> {
        let (longitude, latitude) = (point.0.to_degrees(), point.1.to_degrees());
        let holds = |[west, south, east, north]: [f64; 4]| {
            let span = if west <= east { east - west } else { east - west + 360.0 };
            (longitude - west).rem_euclid(360.0) <= span && (south..=north).contains(&latitude)
        };
        let shift = |datum: &Option<Proj>| {
            let mut moved = point;
            if let Some(datum) = datum {
                transform(datum, &self.wgs84, &mut moved).ok()?;
            }
            Some(moved)
        };
        let shifts = self.shifts.iter().filter(|(bounds, _)| holds(*bounds));
        let mut places = shifts.filter_map(|(bounds, datum)| Some((bounds, shift(datum)?)));
        let (area, best) =
            places.next().ok_or("lies outside the area where its datum is known so well")?;
        let metres_from_best = |other: Angles| {
            let radians = ((other.0 - best.0) * best.1.cos()).hypot(other.1 - best.1);
            radians.to_degrees() * METRES_IN_A_DEGREE
        };
        if places.any(|(bounds, other)| bounds != area && metres_from_best(other) > MOST_ERROR) {
            return Err("lies where the shifts of its datum disagree");
        }
        Ok(best)
    }

    /// On the map's own datum.
    fn unprojected(&self, x: f64, y: f64) -> Option<Angles> {
        if self.projected.is_latlong() {
            // A grid with cells centred on a pole reaches a little past it.
            let latitude =
                Some(y.clamp(-90.0, 90.0)).filter(|latitude| (y - latitude).abs() < 5.0)?;
            let longitude = x.to_radians() + self.projected.from_greenwich();
            return Some((longitude, latitude.to_radians(), 0.0));
        }
        let mut point = (x, y, 0.0);
        transform(&self.projected, &self.unshifted, &mut point).ok()?;
        // Far from their origin, some inverse formulas give a wrong place and no error.
        let mut back = point;
        transform(&self.unshifted, &self.projected, &mut back).ok()?;
        // A cylinder's map may go on past its last meridian, and then comes back a turn away.
        let is_cylinder = ["merc", "webmerc", "cea"].contains(&self.projected.projname());
        let missed = if is_cylinder { back.1 - y } else { (back.0 - x).hypot(back.1 - y) };
        (missed.abs() * self.metres <= MOST_ROUND_TRIP).then_some(point)
    }
}
