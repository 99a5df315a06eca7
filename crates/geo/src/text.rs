//! Coordinate systems as text: WKT, a code, a PROJ string, or the keywords of ArcInfo.

use crate::definition::{Definition, Stated, Unit};
use crate::{epsg, wkt};

/// Longitude and latitude in WGS 84, the system of GeoJSON that names none.
pub const CRS84: &str = "urn:ogc:def:crs:OGC:1.3:CRS84";

/// Bytes of one system's text, which goes into every row of output.
const MAX_SYSTEM_BYTES: usize = 64 << 10;

const WKT_ROOTS: [&str; 11] = [
    "PROJCS",
    "GEOGCS",
    "COMPD_CS",
    "LOCAL_CS",
    "PROJCRS",
    "GEOGCRS",
    "GEODCRS",
    "COMPOUNDCRS",
    "BOUNDCRS",
    "ENGCRS",
    "DERIVEDPROJCRS",
];

/// The EPSG codes of eastings and northings in metres, feet and US survey feet, and of those units.
pub(crate) const AXES: [(u32, u32); 3] = [(4400, 9001), (4495, 9002), (4497, 9003)];

/// `None` if the text names no system.
pub(crate) fn parse(source: &str) -> Option<Stated> {
    if source.len() > MAX_SYSTEM_BYTES {
        return None;
    }
    let text = source.split_whitespace().collect::<Vec<_>>().join(" ");
    let terms = text.trim_start_matches(Stated::PROJ_PREFIX);
    if terms.starts_with("+init=") || (terms.starts_with('+') && terms.contains("+proj=")) {
        return Some(Stated::of_terms(terms));
    }
    if text.ends_with("CRS84") {
        return Some(Stated::new(CRS84.into(), Some(Definition::registered(4326))));
    }
    if let Some(name) = text.strip_prefix("urn:ogc:def:crs") {
        let definition = of_urn(name);
        return Some(Stated::new(text, definition));
    }
    if let Some((authority, code)) = text.split_once(':')
        && let authority @ ("EPSG" | "ESRI") = &*authority.to_ascii_uppercase()
    {
        return Some(Stated::registered(authority, code.trim().parse().ok()?));
    }
    if let Some(path) = text.split_once("opengis.net/def/crs/EPSG/").map(|(_, path)| path) {
        return Some(Stated::registered("EPSG", path.rsplit('/').next()?.parse().ok()?));
    }
    let Some((root, _)) = text.split_once('[') else { return arc_info(source) };
    let is_whole = text.ends_with(']') && text.matches('[').count() == text.matches(']').count();
    let is_wkt = WKT_ROOTS.iter().any(|known| known.eq_ignore_ascii_case(root.trim_end()));
    let definition = wkt::definition(&text);
    (is_whole && is_wkt).then(|| Stated::new(text, definition))
}

fn of_urn(name: &str) -> Option<Definition> {
    let Some((_, axes)) = name.split_once(",cs:EPSG::") else {
        // Of a compound system, the first part gives x and y.
        let first = name.split(',').find(|part| !part.is_empty())?;
        return Some(Definition::registered(first.rsplit(':').next()?.parse().ok()?));
    };
    let axes = axes.split(',').next()?.parse().ok()?;
    let (_, unit) = AXES.iter().find(|(code, _)| *code == axes)?;
    Some(Definition::with_unit(Unit::Metres(epsg::length(*unit)?)))
}

/// Lines such as `Projection UTM` and `Zone 10`, for the systems that need no parameters.
fn arc_info(text: &str) -> Option<Stated> {
    let text = text.to_ascii_uppercase();
    let value = |key: &str| {
        let mut lines = text.lines().map(str::split_whitespace);
        lines.find_map(|mut words| if words.next() == Some(key) { words.next() } else { None })
    };
    let is_shifted = |key| value(key).is_some_and(|shift| shift.parse() != Ok(0.0));
    if is_shifted("XSHIFT") || is_shifted("YSHIFT") {
        return None;
    }
    let datum = value("DATUM").filter(|datum| matches!(*datum, "WGS84" | "NAD83" | "NAD27"))?;
    let projection = match (value("PROJECTION")?, value("UNITS")?) {
        ("GEOGRAPHIC", "DD") => "longlat".to_owned(),
        ("UTM", unit @ ("METERS" | "FEET")) => {
            let zone = value("ZONE")?.parse::<i8>().ok()?;
            let number = Some(zone.unsigned_abs()).filter(|number| (1..=60).contains(number))?;
            let south = if zone < 0 { " +south" } else { "" };
            let unit = if unit == "FEET" { "us-ft" } else { "m" };
            format!("utm +zone={number}{south} +units={unit}")
        }
        _ => return None,
    };
    Some(Stated::of_terms(&format!("+proj={projection} +datum={datum}")))
}
