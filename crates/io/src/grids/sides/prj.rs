//! Coordinate systems as text: WKT, a code, a PROJ string, or the keywords of ArcInfo.

use crate::{Error, Result};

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

/// The system of a `.prj` file.
pub(super) fn parse(text: &str) -> Result<String> {
    let system = system_of(text).or_else(|| arc_info(text));
    system.ok_or_else(|| Error::unsupported("it holds no coordinate system that gridmill knows"))
}

/// The text on one line, in a form that pyproj takes. `None` if it names no system.
pub(in crate::grids) fn system_of(text: &str) -> Option<String> {
    if text.len() > MAX_SYSTEM_BYTES {
        return None;
    }
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if text.starts_with("+init=") || (text.starts_with('+') && text.contains("+proj=")) {
        // A leading plus sign would be guarded as a formula in CSV.
        return Some(format!("type=crs {text}"));
    }
    if text.starts_with("urn:ogc:def:crs") {
        return Some(text);
    }
    if let Some((authority, code)) = text.split_once(':')
        && let authority @ ("EPSG" | "ESRI") = &*authority.to_ascii_uppercase()
    {
        let code: u32 = code.trim().parse().ok()?;
        return Some(format!("urn:ogc:def:crs:{authority}::{code}"));
    }
    let root = text.split_once('[')?.0.trim_end();
    let is_whole = text.ends_with(']') && text.matches('[').count() == text.matches(']').count();
    let is_wkt = is_whole && WKT_ROOTS.iter().any(|known| known.eq_ignore_ascii_case(root));
    is_wkt.then_some(text)
}

/// Lines such as `Projection UTM` and `Zone 10`, for the systems that need no parameters.
fn arc_info(text: &str) -> Option<String> {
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
    Some(format!("type=crs +proj={projection} +datum={datum}"))
}
