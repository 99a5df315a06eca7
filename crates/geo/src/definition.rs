//! What a coordinate system means, however a file spelt it: its unit, projection and datum.

use crate::{epsg, terms};

/// The EPSG code of the datum of WGS 84.
pub(crate) const WGS84_DATUM: u32 = 6326;

/// The unit of a system's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// A length of so many metres.
    Metres(f64),
    /// An angle of so many degrees.
    Degrees(f64),
    Unknown,
}

impl Unit {
    pub(crate) fn is_same(self, other: Self) -> bool {
        match (self, other) {
            (Self::Metres(one), Self::Metres(other))
            | (Self::Degrees(one), Self::Degrees(other)) => terms::is_same_unit(one, other),
            _ => self == other,
        }
    }
}

/// What ties a system to the Earth.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Datum {
    /// By its EPSG code.
    Registered(u32),
    /// By the value of PROJ's `+towgs84`, which the file gives.
    Shifted(String),
    /// The file names only an ellipsoid.
    Unnamed,
    /// One that gridmill cannot identify.
    Other,
}

impl Datum {
    /// By any name that EPSG, ESRI or PROJ gives it.
    pub(crate) fn named(name: &str) -> Option<Self> {
        epsg::datum_named(&simplified(name.strip_prefix("D_").unwrap_or(name)))
            .map(Self::Registered)
    }
}

/// A name in lower case, of its letters and digits alone, and the sign that ends `CH1903+`.
pub(crate) fn simplified(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '+', "").to_ascii_lowercase()
}

#[derive(Clone, Debug)]
pub(crate) struct Definition {
    /// Its code from EPSG or ESRI, whose codes do not overlap.
    pub(crate) code: Option<u32>,
    pub(crate) unit: Unit,
    /// The projection and ellipsoid as a PROJ string, if they are understood.
    pub(crate) terms: Option<String>,
    pub(crate) datum: Datum,
}

impl Definition {
    /// A system of which only the unit is known.
    pub(crate) fn with_unit(unit: Unit) -> Self {
        Self { code: None, unit, terms: None, datum: Datum::Other }
    }

    pub(crate) fn registered(code: u32) -> Self {
        let unit = match epsg::unit_of(code) {
            Some("degree") => Unit::Degrees(1.0),
            Some("grad") => Unit::Degrees(0.9),
            other => other.and_then(|size| size.parse().ok()).map_or(Unit::Unknown, Unit::Metres),
        };
        let datum = epsg::datum_of(code);
        let terms = if unit == Unit::Degrees(0.9) {
            let frame = datum.and_then(epsg::frame);
            frame.map(|frame| format!("+proj=longlat {}", terms::of_frame(frame)))
        } else {
            epsg::terms_of(code).map(Into::into)
        };
        Self { code: Some(code), unit, terms, datum: datum.map_or(Datum::Other, Datum::Registered) }
    }

    pub(crate) fn of_terms(text: &str) -> Option<Self> {
        let term = |name| terms::get(text, name);
        let metres = match (term("to_meter"), term("units")) {
            (Some(metres), _) => Some(metres.parse().ok().filter(|&metres| metres > 0.0)?),
            (None, Some(unit)) => Some(terms::metres_in(unit)?),
            (None, None) => None,
        };
        if let Some(name) = term("init") {
            let system = Self::registered(name.split_once(':')?.1.parse().ok()?);
            return Some(match metres {
                Some(metres) => system.in_unit(metres),
                None => system,
            });
        }
        let is_angles = |name| matches!(name, "longlat" | "latlong" | "lonlat" | "latlon");
        // `ob_tran` moves the pole, and then applies `o_proj`.
        let unit = if is_angles(term("o_proj").or(term("proj"))?) {
            Unit::Degrees(1.0)
        } else {
            Unit::Metres(metres.unwrap_or(1.0))
        };
        let datum = match ["nadgrids", "towgs84", "datum"].map(term) {
            [Some("@null"), ..] => Datum::Registered(WGS84_DATUM),
            [Some(_), ..] => Datum::Other,
            [None, Some(shift), _] => Datum::Shifted(shift.to_owned()),
            [None, None, Some(name)] => Datum::named(name).unwrap_or(Datum::Other),
            [None, None, None] => Datum::Unnamed,
        };
        Some(Self { code: None, unit, terms: Some(text.to_owned()), datum })
    }

    /// The same projection, counted in a unit of so many metres.
    pub(crate) fn in_unit(self, metres: f64) -> Self {
        let restated = |text: String| {
            format!("{} +to_meter={metres}", terms::without(&text, &["units", "to_meter"]))
        };
        Self { code: None, unit: Unit::Metres(metres), terms: self.terms.map(restated), ..self }
    }

    pub(crate) fn is_web_mercator(&self) -> bool {
        let term = |name| terms::get(self.terms.as_deref()?, name);
        match term("proj") {
            Some("merc") => term("b").or(term("R")) == Some("6378137"),
            projection => projection == Some("webmerc"),
        }
    }
}

/// A system as a file stated it.
#[derive(Clone, Debug)]
pub(crate) struct Stated {
    /// In a form that pyproj and GDAL accept.
    pub(crate) text: String,
    pub(crate) definition: Definition,
}

impl Stated {
    /// Makes a PROJ string start with a letter, since CSV guards a leading `+` as a formula.
    pub(crate) const PROJ_PREFIX: &str = "type=crs ";

    pub(crate) fn registered(authority: &str, code: u32) -> Self {
        let text = format!("urn:ogc:def:crs:{authority}::{code}");
        Self { text, definition: Definition::registered(code) }
    }

    pub(crate) fn of_terms(terms: &str) -> Self {
        let definition = Definition::of_terms(terms);
        Self::new(format!("{}{terms}", Self::PROJ_PREFIX), definition)
    }

    /// Text that is not understood is still passed on, for other programs to read.
    pub(crate) fn new(text: String, definition: Option<Definition>) -> Self {
        Self { text, definition: definition.unwrap_or(Definition::with_unit(Unit::Unknown)) }
    }
}
