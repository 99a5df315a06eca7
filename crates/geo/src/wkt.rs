//! Coordinate systems in well-known text.
//!
//! The first version is read by its parameters, in the dialects of GDAL and ESRI. Whatever that
//! leaves open, and the second version, goes by the code that the text cites.

use crate::definition::{Datum, Definition, Unit, simplified};
use crate::terms;

/// Real systems nest less than half as deep.
const MOST_DEPTH: usize = 16;

/// GDAL's name for a projection that an extension gives in PROJ's terms.
const CUSTOM_METHOD: &str = "custom_proj4";

/// `KEYWORD["text",1,CHILD[..]]`.
struct Node<'t> {
    keyword: &'t str,
    values: Vec<&'t str>,
    children: Vec<Self>,
}

impl<'t> Node<'t> {
    /// Reads on from after the opening bracket.
    fn parse(keyword: &'t str, rest: &mut &'t str, depth: usize) -> Option<Self> {
        if depth > MOST_DEPTH {
            return None;
        }
        let mut node = Self { keyword, values: Vec::new(), children: Vec::new() };
        loop {
            *rest = rest.trim_start_matches([' ', ',']);
            if let Some(after) = rest.strip_prefix(']') {
                *rest = after;
                return Some(node);
            }
            if let Some(quoted) = rest.strip_prefix('"') {
                let (text, after) = quoted.split_once('"')?;
                node.values.push(text);
                *rest = after;
                continue;
            }
            let (word, after) = rest.split_at(rest.find([',', '[', ']'])?);
            *rest = after.strip_prefix('[').unwrap_or(after);
            if after.starts_with('[') {
                node.children.push(Self::parse(word.trim(), rest, depth + 1)?);
            } else {
                node.values.push(word.trim());
            }
        }
    }

    fn is(&self, keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(self.keyword))
    }

    fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| child.is(keywords))
    }

    /// The first of these at any depth.
    fn descendant(&self, keywords: &[&str]) -> Option<&Self> {
        let deeper = || self.children.iter().find_map(|child| child.descendant(keywords));
        self.child(keywords).or_else(deeper)
    }

    fn name(&self) -> &'t str {
        self.values.first().copied().unwrap_or_default()
    }

    fn number(&self, index: usize) -> Option<f64> {
        self.values.get(index)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    fn code(&self) -> Option<u32> {
        let cited = self.child(&["AUTHORITY", "ID"])?;
        let is_known = ["EPSG", "ESRI"].contains(&&*cited.name().to_ascii_uppercase());
        cited.values.get(1).filter(|_| is_known)?.parse().ok()
    }
}

pub(crate) fn definition(text: &str) -> Option<Definition> {
    let (keyword, mut rest) = text.split_once('[')?;
    let root = Node::parse(keyword.trim(), &mut rest, 0)?;
    let mut root = &root;
    while root.is(&["COMPD_CS", "COMPOUNDCRS", "BOUNDCRS", "SOURCECRS"]) {
        root = root.children.first()?;
    }
    let unit = unit(root);
    let cited = root.code().map(Definition::registered).filter(|cited| cited.unit.is_same(unit));
    let code = cited.as_ref().and_then(|cited| cited.code);
    let found = by_parameters(root, unit).or(cited).or_else(|| bare_angles(root, unit));
    Some(Definition { code, unit, ..found.unwrap_or(Definition::with_unit(unit)) })
}

/// WKT that carries a PROJ string, on an ellipsoid with these axes.
pub(crate) fn around_terms(terms: &str, unit: Unit, (major, minor): (f64, f64)) -> String {
    let inverse = if major == minor { 0.0 } else { major / (major - minor) };
    let datum = format!(r#"DATUM["unknown",SPHEROID["unknown",{major},{inverse}]]"#);
    let angles =
        format!(r#""unknown",{datum},PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]"#);
    let extension = format!(r#"EXTENSION["PROJ4","{} +wktext"]"#, terms.replace('"', ""));
    let Unit::Metres(metres) = unit else { return format!("GEOGCS[{angles},{extension}]") };
    let method = format!(r#"PROJECTION["{CUSTOM_METHOD}"],UNIT["unknown",{metres}]"#);
    format!(r#"PROJCS["unknown",GEOGCS[{angles}],{method},{extension}]"#)
}

fn unit(root: &Node<'_>) -> Unit {
    let names = ["UNIT", "LENGTHUNIT", "ANGLEUNIT"];
    let stated = root.child(&names).or_else(|| root.child(&["AXIS"])?.child(&names));
    let size = stated.and_then(|unit| unit.number(1)).filter(|&size| size > 0.0);
    if !root.is(&["GEOGCS", "GEOGCRS", "GEODCRS"]) {
        return size.map_or(Unit::Unknown, Unit::Metres);
    }
    // Files round the radians in their unit.
    Unit::Degrees(size.map_or(1.0, |radians| (radians.to_degrees() * 1e8).round() / 1e8))
}

/// Angles on an ellipsoid, which is enough to measure the ground but not to place it.
fn bare_angles(root: &Node<'_>, unit: Unit) -> Option<Definition> {
    let Unit::Degrees(_) = unit else { return None };
    let ellipsoid = root.descendant(&["SPHEROID", "ELLIPSOID"])?;
    let metres = ellipsoid.child(&["LENGTHUNIT"]).map_or(Some(1.0), |unit| unit.number(1))?;
    let frame = terms::of_frame([ellipsoid.number(1)? * metres, ellipsoid.number(2)?, 0.0]);
    Some(Definition {
        terms: Some(format!("+proj=longlat {frame}")),
        ..Definition::with_unit(unit)
    })
}

fn by_parameters(root: &Node<'_>, unit: Unit) -> Option<Definition> {
    if let Some(["PROJ4", terms]) = root.child(&["EXTENSION"]).map(|node| &node.values[..]) {
        // GDAL adds terms for Web Mercator, and for what it has no WKT for.
        let is_custom = root.child(&["PROJECTION"]).is_some_and(|it| it.name() == CUSTOM_METHOD);
        return Definition::of_terms(terms).filter(|it| is_custom || it.is_web_mercator());
    }
    let geographic = if root.is(&["GEOGCS"]) { root } else { root.child(&["GEOGCS"])? };
    // Writers disagree on which angles are in any other unit.
    if (geographic.child(&["UNIT"])?.number(1)?.to_degrees() - 1.0).abs() > 1e-8 {
        return None;
    }
    let frame = geographic.child(&["DATUM"])?;
    let ellipsoid = frame.child(&["SPHEROID"])?;
    let major = ellipsoid.number(1)?;
    let is_web = root
        .child(&["PROJECTION"])
        .is_some_and(|method| simplified(method.name()) == "mercatorauxiliarysphere");
    let inverse = if is_web { 0.0 } else { ellipsoid.number(2)? };
    let meridian = geographic.child(&["PRIMEM"])?.number(1)?;
    let projection = match unit {
        Unit::Degrees(_) => "longlat".to_owned(),
        Unit::Metres(metres) => format!("{} +to_meter={metres}", projection(root, metres)?),
        Unit::Unknown => return None,
    };
    let terms = format!("+proj={projection} {}", terms::of_frame([major, inverse, meridian]));
    Some(Definition { code: None, unit, terms: Some(terms), datum: datum(frame, geographic) })
}

fn datum(frame: &Node<'_>, geographic: &Node<'_>) -> Datum {
    if let Some(code) = frame.code() {
        return Datum::Registered(code);
    }
    if let Some(shift) = frame.child(&["TOWGS84"]) {
        return Datum::Shifted(shift.values.join(","));
    }
    let name = simplified(frame.name());
    if name.contains("unknown") || name.contains("notspecified") {
        return Datum::Unnamed;
    }
    let by_system = || Some(Definition::registered(geographic.code()?).datum);
    Datum::named(frame.name()).or_else(by_system).unwrap_or(Datum::Other)
}

/// What follows `+proj=`. `None` unless the method and every parameter are understood.
fn projection(root: &Node<'_>, metres: f64) -> Option<String> {
    let method = root.child(&["PROJECTION"])?.name();
    if let Some(terms) = method.strip_prefix("PROJ ") {
        return Some(terms.replace(' ', " +"));
    }
    let mut parameters = Vec::new();
    for node in root.children.iter().filter(|child| child.is(&["PARAMETER"])) {
        let value = node.number(1)?;
        parameters.push(match simplified(node.name()).as_str() {
            "falseeasting" => ("x_0", value * metres),
            "falsenorthing" => ("y_0", value * metres),
            "centralmeridian" | "longitudeofcenter" | "longitudeoforigin" => ("lon_0", value),
            "latitudeoforigin" | "latitudeofcenter" => ("lat_0", value),
            "standardparallel1" => ("lat_1", value),
            "standardparallel2" => ("lat_2", value),
            "scalefactor" => ("k_0", value),
            "azimuth" | "rectifiedgridangle" if value == 90.0 => ("alpha", value),
            "auxiliaryspheretype" if value == 0.0 => continue,
            _ => return None,
        });
    }
    let mut terms = adapt(&simplified(method), &mut parameters)?.to_owned();
    let points_back = |axis: &Node<'_>| {
        let direction = axis.values.get(1).map(|word| simplified(word)).unwrap_or_default();
        axis.is(&["AXIS"]) && ["west", "south"].contains(&&*direction)
    };
    // About a pole, axes that point south are the usual ones.
    let is_polar = parameters.iter().any(|&(name, value)| name == "lat_0" && value.abs() == 90.0);
    if !is_polar && root.children.iter().any(points_back) {
        return None;
    }
    terms.extend(parameters.iter().map(|(name, value)| format!(" +{name}={value}")));
    Some(terms)
}

/// PROJ's name for a method, with the parameters changed to what it calls them there.
fn adapt(method: &str, parameters: &mut Vec<(&'static str, f64)>) -> Option<&'static str> {
    let find = |wanted| parameters.iter().position(|&(name, _)| name == wanted);
    let (origin, parallel, azimuth) = (find("lat_0"), find("lat_1"), find("alpha"));
    Some(match method {
        "transversemercator" | "gausskruger" => "tmerc",
        "lambertconformalconic" | "lambertconformalconic2sp" => "lcc",
        "lambertconformalconic1sp" => {
            parameters.push(("lat_1", parameters[origin?].1));
            "lcc"
        }
        "albers" | "albersconicequalarea" => "aea",
        "lambertazimuthalequalarea" => "laea",
        "obliquestereographic" | "doublestereographic" => "sterea",
        "cassini" | "cassinisoldner" => "cass",
        "sinusoidal" => "sinu",
        "mollweide" => "moll",
        "polyconic" => "poly",
        "robinson" => "robin",
        "equalearth" => "eqearth",
        "hotineobliquemercatorazimuthcenter" if azimuth.is_some() => {
            parameters.retain(|&(name, _)| name != "alpha");
            "somerc"
        }
        "mercator"
        | "mercator1sp"
        | "mercator2sp"
        | "mercatorauxiliarysphere"
        | "cylindricalequalarea" => {
            if origin.is_some_and(|origin| parameters[origin].1 != 0.0) {
                return None;
            }
            if let Some(parallel) = parallel {
                parameters[parallel].0 = "lat_ts";
            }
            if method.starts_with("mercator") { "merc" } else { "cea" }
        }
        "polarstereographic" | "stereographicnorthpole" | "stereographicsouthpole" => {
            let true_scale = &mut parameters[parallel.xor(origin)?];
            true_scale.0 = "lat_ts";
            let pole = 90_f64.copysign(true_scale.1);
            parameters.push(("lat_0", pole));
            "stere"
        }
        _ => return None,
    })
}
