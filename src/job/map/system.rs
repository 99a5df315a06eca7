//! What the text of a coordinate system says: its unit, its projection and its datum.

use std::cell::RefCell;
use std::rc::Rc;

use gridmill_io::Georef;

use super::{known, wkt};

/// The EPSG code of the datum of WGS 84.
pub(super) const WGS84: u32 = 6326;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unit {
    /// A length of so many metres.
    Metres(f64),
    Angle,
    Unknown,
}

/// What ties a system to the Earth.
#[derive(Clone, Debug)]
pub(super) enum Datum {
    /// By its EPSG code.
    Registered(u32),
    /// By the value of PROJ's `+towgs84`, which the file gives.
    Shifted(String),
    /// The file names only an ellipsoid.
    Unnamed,
    /// One that has no shift good to 2 m.
    Other,
}

pub(super) struct System {
    pub(super) unit: Unit,
    /// The projection and ellipsoid as a PROJ string, if they are understood.
    pub(super) terms: Option<String>,
    pub(super) datum: Datum,
}

impl System {
    pub(super) fn of(georef: &Georef) -> Rc<Self> {
        thread_local! {
            /// The maps of a batch mostly share a system, and reading one costs as much as a small map.
            static LAST: RefCell<Option<(String, Rc<System>)>> = const { RefCell::new(None) };
        }
        let Some(text) = georef.crs() else { return Rc::new(Self::with_unit(Unit::Metres(1.0))) };
        LAST.with_borrow_mut(|last| {
            last.take_if(|(read, _)| read != text);
            let (_, system) = last.get_or_insert_with(|| (text.into(), Rc::new(Self::parse(text))));
            Rc::clone(system)
        })
    }

    fn parse(text: &str) -> Self {
        let parsed = if let Some(name) = text.strip_prefix("urn:ogc:def:crs") {
            Self::of_urn(name)
        } else if let Some(terms) = text.strip_prefix("type=crs ") {
            Self::of_terms(terms)
        } else {
            wkt::system(text)
        };
        parsed.unwrap_or(Self::with_unit(Unit::Unknown))
    }

    /// A system of which nothing else is known.
    pub(super) fn with_unit(unit: Unit) -> Self {
        Self { unit, terms: None, datum: Datum::Other }
    }

    /// By its code from EPSG or ESRI, which do not overlap.
    pub(super) fn registered(code: u32) -> Self {
        Self {
            unit: known::unit_of(code),
            terms: known::terms_of(code).map(Into::into),
            datum: known::datum_of(code).map_or(Datum::Other, Datum::Registered),
        }
    }

    fn of_urn(name: &str) -> Option<Self> {
        if let Some((_, axes)) = name.split_once(",cs:EPSG::") {
            let unit = match axes.split(',').next()? {
                "4400" => "m",
                "4495" => "ft",
                "4497" => "us-ft",
                _ => return None,
            };
            return Some(Self::with_unit(Unit::Metres(metres_in(unit)?)));
        }
        Some(Self::registered(name.rsplit(':').next()?.parse().ok()?))
    }

    pub(super) fn of_terms(terms: &str) -> Option<Self> {
        let metres = match (term(terms, "to_meter"), term(terms, "units")) {
            (Some(metres), _) => Some(metres.parse().ok()?),
            (None, Some(unit)) => Some(metres_in(unit)?),
            (None, None) => None,
        };
        if let Some(name) = term(terms, "init") {
            let code = name.strip_prefix("epsg:")?.parse().ok()?;
            return Some(Self::registered(code).in_unit(metres?));
        }
        let unit = match term(terms, "proj")? {
            "longlat" | "latlong" | "lonlat" | "latlon" => Unit::Angle,
            // A turned pole, which counts in degrees too.
            "ob_tran" if term(terms, "o_proj")?.starts_with("lon") => Unit::Angle,
            "ob_tran" if term(terms, "o_proj")?.starts_with("lat") => Unit::Angle,
            _ => Unit::Metres(metres.unwrap_or(1.0)),
        };
        let datum = match ["nadgrids", "towgs84", "datum"].map(|name| term(terms, name)) {
            [Some("@null"), ..] => Datum::Registered(WGS84),
            [Some(_), ..] => Datum::Other,
            [None, Some(shift), _] => Datum::Shifted(shift.to_owned()),
            [None, None, Some(name)] => Datum::named(name).unwrap_or(Datum::Other),
            [None, None, None] => Datum::Unnamed,
        };
        Some(Self { unit, terms: Some(terms.to_owned()), datum })
    }

    fn in_unit(self, metres: f64) -> Self {
        let restated = |terms: String| {
            format!("{} +to_meter={metres}", without(&terms, &["units", "to_meter"]))
        };
        Self { unit: Unit::Metres(metres), terms: self.terms.map(restated), ..self }
    }

    pub(super) fn is_web_mercator(&self) -> bool {
        self.terms.as_deref().is_some_and(|terms| match term(terms, "proj") {
            Some("merc") => term(terms, "b").or(term(terms, "R")) == Some("6378137"),
            projection => projection == Some("webmerc"),
        })
    }
}

impl Datum {
    /// By any name that EPSG, ESRI or PROJ gives it.
    pub(super) fn named(name: &str) -> Option<Self> {
        known::datum_named(&wkt::simplified(name.strip_prefix("D_").unwrap_or(name)))
            .map(Self::Registered)
    }
}

/// The names and values in a PROJ string. A switch has an empty value.
pub(super) fn each_term(terms: &str) -> impl Iterator<Item = (&str, &str)> {
    let words = terms.split_whitespace().map(|word| word.trim_start_matches('+'));
    words.map(|word| word.split_once('=').unwrap_or((word, "")))
}

pub(super) fn term<'t>(terms: &'t str, wanted: &str) -> Option<&'t str> {
    each_term(terms).find(|&(name, _)| name == wanted).map(|(_, value)| value)
}

pub(super) fn without(terms: &str, names: &[&str]) -> String {
    let is_kept = |word: &&str| each_term(word).all(|(name, _)| !names.contains(&name));
    terms.split_whitespace().filter(is_kept).collect::<Vec<_>>().join(" ")
}

/// The metres in one of PROJ's units.
fn metres_in(unit: &str) -> Option<f64> {
    Some(match unit {
        "m" => 1.0,
        "km" => 1000.0,
        "cm" => 0.01,
        "mm" => 0.001,
        "ft" => 0.3048,
        "yd" => 0.9144,
        "mi" => 1609.344,
        "link" => 0.201168,
        "us-ft" => 1200.0 / 3937.0,
        "us-yd" => 3600.0 / 3937.0,
        _ => return None,
    })
}
