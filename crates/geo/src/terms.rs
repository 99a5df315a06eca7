//! PROJ strings, such as `+proj=utm +zone=33`.

/// PROJ's units of length, with their metres.
const UNITS: [(&str, f64); 10] = [
    ("m", 1.0),
    ("ft", 0.3048),
    ("us-ft", 1200.0 / 3937.0),
    ("km", 1000.0),
    ("cm", 0.01),
    ("mm", 0.001),
    ("yd", 0.9144),
    ("us-yd", 3600.0 / 3937.0),
    ("mi", 1609.344),
    ("link", 0.201168),
];

/// The names and values. A switch has an empty value.
pub(crate) fn each(terms: &str) -> impl Iterator<Item = (&str, &str)> {
    let words = terms.split_whitespace().map(|word| word.trim_start_matches('+'));
    words.map(|word| word.split_once('=').unwrap_or((word, "")))
}

pub(crate) fn get<'t>(terms: &'t str, wanted: &str) -> Option<&'t str> {
    each(terms).find(|&(name, _)| name == wanted).map(|(_, value)| value)
}

pub(crate) fn without(terms: &str, names: &[&str]) -> String {
    let is_kept = |word: &&str| each(word).all(|(name, _)| !names.contains(&name));
    terms.split_whitespace().filter(is_kept).collect::<Vec<_>>().join(" ")
}

/// The terms of an ellipsoid and a prime meridian. An inverse flattening of 0 means a sphere.
pub(crate) fn of_frame([major, inverse, meridian]: [f64; 3]) -> String {
    let shape = if inverse == 0.0 { format!("+b={major}") } else { format!("+rf={inverse}") };
    let meridian = if meridian == 0.0 { String::new() } else { format!(" +pm={meridian}") };
    format!("+a={major} {shape}{meridian}")
}

/// The term for a unit of so many metres.
pub(crate) fn of_unit(metres: f64) -> String {
    match UNITS.iter().find(|(_, size)| is_same_unit(metres, *size)) {
        Some((name, _)) => format!("+units={name}"),
        None => format!("+to_meter={metres}"),
    }
}

pub(crate) fn metres_in(unit: &str) -> Option<f64> {
    UNITS.iter().find(|(name, _)| *name == unit).map(|&(_, metres)| metres)
}

/// Close enough to tell apart the feet of different surveys, which differ in the seventh digit.
pub(crate) fn is_same_unit(size: f64, other: f64) -> bool {
    (size / other - 1.0).abs() < 1e-8
}
