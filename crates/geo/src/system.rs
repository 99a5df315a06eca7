//! A coordinate system: what a file said, what that means, and the conversions that follow.

use std::sync::{Arc, LazyLock, OnceLock};

use gridmill_core::outline::{Point, Polygon};
use gridmill_core::{Error, Result};

use crate::definition::{Datum, Definition, Stated, Unit};
use crate::epsg;
use crate::keys::GeoKeys;
use crate::projection::{Projection, follow_edges};
use crate::text::{self, CRS84};
use crate::wgs84::Wgs84;
use crate::wkt;

/// How files spell [`CoordinateSystem::local`].
pub const LOCAL_METRES: &str = r#"LOCAL_CS["map",UNIT["metre",1]]"#;
/// How tables spell [`CoordinateSystem::unnamed`].
const UNNAMED: &str = r#"LOCAL_CS["as in the raster"]"#;

/// Two systems are one if they put a point this close together on the ground, in metres.
const SAME_POINT: f64 = 0.1;
/// The metres by which a converted edge may stray from the true one.
const EDGE_TOLERANCE: f64 = 0.01;

/// A coordinate system, in which x is the easting or longitude. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct CoordinateSystem(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    kind: Kind,
    stated: Stated,
    /// The system as a GeoTIFF stated it, which may be more than text can express.
    keys: Option<GeoKeys>,
    projection: OnceLock<Result<Projection>>,
    wgs84: OnceLock<Result<Wgs84>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Named,
    Local,
    Unnamed,
    /// Taken for longitude and latitude, because its numbers could be.
    Assumed,
}

impl PartialEq for CoordinateSystem {
    fn eq(&self, other: &Self) -> bool {
        (self.text(), self.geo_keys()) == (other.text(), other.geo_keys())
    }
}

/// A system that is made once for the process.
macro_rules! constant {
    ($kind:expr, $text:expr, $definition:expr) => {{
        static SYSTEM: LazyLock<CoordinateSystem> = LazyLock::new(|| {
            CoordinateSystem::new($kind, Stated::new($text.into(), Some($definition)), None)
        });
        SYSTEM.clone()
    }};
}

impl CoordinateSystem {
    fn new(kind: Kind, stated: Stated, keys: Option<GeoKeys>) -> Self {
        let (projection, wgs84) = Default::default();
        Self(Arc::new(Shared { kind, stated, keys, projection, wgs84 }))
    }

    /// From WKT, a URN, a code such as `EPSG:32633`, a PROJ string, or the keywords of ArcInfo.
    pub fn parse(text: &str) -> Result<Self> {
        let unknown = || Error::unsupported("it holds no coordinate system that gridmill knows");
        Ok(Self::new(Kind::Named, text::parse(text).ok_or_else(unknown)?, None))
    }

    pub fn of_geo_keys(keys: GeoKeys) -> Self {
        let (kind, stated) = match keys.system() {
            Some(stated) => (Kind::Named, stated),
            None => (Kind::Unnamed, Stated::new(UNNAMED.into(), None)),
        };
        Self::new(kind, stated, Some(keys))
    }

    /// Metres from a place of its own, as in a ROS map.
    pub fn local() -> Self {
        constant!(Kind::Local, LOCAL_METRES, Definition::with_unit(Unit::Metres(1.0)))
    }

    /// That of a raster which has coordinates and does not say of what.
    pub fn unnamed() -> Self {
        constant!(Kind::Unnamed, UNNAMED, Definition::with_unit(Unit::Unknown))
    }

    /// That of shapes whose file names none: degrees if all their points could be, else local.
    pub fn assumed(could_be_degrees: bool) -> Self {
        if !could_be_degrees {
            return Self::local();
        }
        constant!(Kind::Assumed, CRS84, Definition::registered(4326))
    }

    /// Whether a point could be a longitude and a latitude.
    pub fn could_be_degrees([x, y]: Point) -> bool {
        x.abs() <= 360.0 && y.abs() <= 90.0
    }

    /// As a table gives it: a URN, a PROJ string or WKT. `None` for [`Self::local`].
    pub fn text(&self) -> Option<&str> {
        (self.0.kind != Kind::Local).then_some(&self.0.stated.text)
    }

    /// As GDAL's files spell it. `None` for [`Self::unnamed`].
    pub fn gdal_text(&self) -> Option<&str> {
        let text = &self.0.stated.text;
        (self.0.kind != Kind::Unnamed).then(|| text.trim_start_matches(Stated::PROJ_PREFIX))
    }

    /// As WKT, which a GeoPackage needs. `None` if gridmill knows it only by a code.
    pub fn wkt(&self) -> Option<String> {
        let text = self.gdal_text()?;
        let Definition { terms, datum, unit, .. } = self.definition();
        let around =
            |terms: &str| Some(wkt::around_terms(terms, *unit, self.projection().ok()?.axes));
        // GDAL drops the datum of WKT that has PROJ's terms for a method, but keeps a shift.
        if let (Datum::Registered(datum), Some(terms), true) =
            (datum, terms, text.contains("[\"PROJ "))
            && let [(_, shift)] = epsg::shifts_of(*datum).collect::<Vec<_>>()[..]
            && !shift.is_empty()
        {
            return around(&format!("{terms} +towgs84={shift}"));
        }
        if text.ends_with(']') {
            return Some(text.to_owned());
        }
        let is_whole = text.starts_with('+') && !text.contains("+init=");
        around(if is_whole { text } else { terms.as_deref()? })
    }

    pub fn geo_keys(&self) -> Option<&GeoKeys> {
        self.0.keys.as_ref()
    }

    pub fn unit(&self) -> Unit {
        self.definition().unit
    }

    /// Its code from EPSG or ESRI, if the file gave one.
    pub fn code(&self) -> Option<u32> {
        self.definition().code
    }

    /// Whether it is tied to no place on Earth, or not in a way that gridmill can read.
    pub fn is_local(&self) -> bool {
        self.definition().terms.is_none() && self.code().is_none() && {
            let text = &self.0.stated.text;
            ["LOCAL_CS", "ENGCRS"].iter().any(|root| text.starts_with(root))
        }
    }

    pub(crate) fn definition(&self) -> &Definition {
        &self.0.stated.definition
    }

    pub(crate) fn projection(&self) -> Result<&Projection> {
        let made = self.0.projection.get_or_init(|| Projection::new(self.definition()));
        made.as_ref().map_err(Clone::clone)
    }

    /// Fails unless points can be converted to longitude and latitude to within 2 m.
    pub fn wgs84(&self) -> Result<&Wgs84> {
        let made = self.0.wgs84.get_or_init(|| Wgs84::new(self.definition(), self.projection()));
        made.as_ref().map_err(Clone::clone)
    }

    /// A short name for messages.
    pub fn label(&self) -> String {
        let text = &self.0.stated.text;
        match (self.code(), text.split('"').nth(1)) {
            (Some(code @ ..32767), _) => format!("EPSG:{code}"),
            (None, Some(name)) if name != "unknown" => format!("{name:?}"),
            _ => text.clone(),
        }
    }

    /// Whether the same coordinates, such as `near`, are known to mean another place in `other`.
    /// One system can be spelt in many ways, so the meanings are compared.
    pub fn differs_from(&self, other: &Self, near: Point) -> bool {
        let (own, theirs) = (self.definition(), other.definition());
        if self.0.stated.text == other.0.stated.text || self.is_local() || other.is_local() {
            return false;
        }
        let has_other_code = own.code.zip(theirs.code).map(|(one, other)| one != other);
        let has_other_datum = matches!(
            (&own.datum, &theirs.datum),
            (Datum::Registered(one), Datum::Registered(other)) if one != other
        );
        let has_other_unit =
            ![own.unit, theirs.unit].contains(&Unit::Unknown) && !own.unit.is_same(theirs.unit);
        let by_place = || {
            let (own, theirs) = (self.projection().ok()?, other.projection().ok()?);
            match (own.unproject(near), theirs.unproject(near)) {
                (Some(one), Some(other)) => Some(own.distance(one, other) > SAME_POINT),
                (None, None) => None,
                _ => Some(true),
            }
        };
        has_other_code != Some(false)
            && (has_other_datum || has_other_unit || by_place().or(has_other_code) == Some(true))
    }

    /// A polygon of this system in `target`, with points added where its edges bend there.
    /// Coordinates whose system was not stated are taken to be the target's, unless they could be
    /// degrees and the target lies on the Earth.
    pub fn convert(&self, polygon: &Polygon, target: &Self) -> Result<Polygon> {
        let Some(first) = polygon.points().next() else { return Ok(polygon.clone()) };
        let is_unplaceable = self.0.kind == Kind::Named && target.0.kind == Kind::Local;
        if is_unplaceable && !self.is_local() {
            let why = format!("it is in {}, and the other has no place on the Earth", self.label());
            return Err(Error::usage(why));
        }
        if !self.differs_from(target, first) {
            return Ok(polygon.clone());
        }
        let failed =
            |error: Error| error.at(format_args!("from {} to {}", self.label(), target.label()));
        let (from, to) = (self.projection().map_err(failed)?, target.projection().map_err(failed)?);
        let datums = [self, target].map(|system| &system.definition().datum);
        let shifts = match datums {
            [Datum::Registered(one), Datum::Registered(other)] if one == other => None,
            _ => Some((self.wgs84().map_err(failed)?, target.wgs84().map_err(failed)?)),
        };
        let convert = |point| {
            let mut angles = from.unproject_or_fail(point)?;
            if let Some((own, theirs)) = shifts {
                angles = theirs.unshift(own.shift(angles)?)?;
            }
            to.project(angles)
        };
        follow_edges(polygon, &convert, EDGE_TOLERANCE / to.unit_metres()).map_err(failed)
    }
}
