//! Coordinate systems in well-known text.
//!
//! The first version is read by its parameters, in the dialects of GDAL and ESRI. Whatever that
//! leaves open, and the second version, goes by the code that the text cites.

use super::system::{Datum, System, Unit};

/// Real systems nest less than half as deep.
const MOST_DEPTH: usize = 16;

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

/// A name in lower case, of its letters and digits alone, and the sign that ends `CH1903+`.
pub(super) fn simplified(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '+', "").to_ascii_lowercase()
}

pub(super) fn system(text: &str) -> Option<System> {
    let (keyword, mut rest) = text.split_once('[')?;
    let root = Node::parse(keyword.trim(), &mut rest, 0)?;
    let mut root = &root;
    while root.is(&["COMPD_CS", "COMPOUNDCRS", "BOUNDCRS", "SOURCECRS"]) {
        root = root.children.first()?;
    }
    let unit = unit(root);
    let cited = root.code().map(System::registered).filter(|cited| match (cited.unit, unit) {
        (Unit::Metres(its), Unit::Metres(ours)) => (its / ours - 1.0).abs() < 1e-8,
        (its, ours) => its == ours,
    });
    let system = by_parameters(root, unit).or(cited).unwrap_or(System::with_unit(unit));
    Some(System { unit, ..system })
}

fn unit(root: &Node<'_>) -> Unit {
    if root.is(&["GEOGCS", "GEOGCRS", "GEODCRS"]) {
        return Unit::Angle;
    }
    let lengths = ["UNIT", "LENGTHUNIT"];
    let stated = root.child(&lengths).or_else(|| root.child(&["AXIS"])?.child(&lengths));
    let metres = stated.and_then(|unit| unit.number(1)).filter(|&metres| metres > 0.0);
    metres.map_or(Unit::Unknown, Unit::Metres)
}

fn by_parameters(root: &Node<'_>, unit: Unit) -> Option<System> {
    if let Some(["PROJ4", terms]) = root.child(&["EXTENSION"]).map(|node| &node.values[..]) {
        return System::of_terms(terms).filter(System::is_web_mercator);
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
    let figure = match ellipsoid.number(2)? {
        inverse if inverse == 0.0 || is_web => format!("+a={major} +b={major}"),
        inverse => format!("+a={major} +rf={inverse}"),
    };
    let meridian = geographic.child(&["PRIMEM"])?.number(1)?;
    let projection = match unit {
        Unit::Angle => "longlat".to_owned(),
        Unit::Metres(metres) => format!("{} +to_meter={metres}", projection(root, metres)?),
        Unit::Unknown => return None,
    };
    let terms = format!("+proj={projection} {figure} +pm={meridian}");
    Some(System { unit, terms: Some(terms), datum: datum(frame, geographic) })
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
    let by_system = || Some(System::registered(geographic.code()?).datum);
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
