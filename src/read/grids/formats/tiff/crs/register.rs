//! The few facts about EPSG codes that naming a system needs. `scripts/epsg.py` writes them.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

/// Some numbers that hold for all of the codes.
struct Fact {
    subject: &'static str,
    numbers: Vec<f64>,
    codes: Vec<RangeInclusive<u64>>,
}

static FACTS: LazyLock<Vec<Fact>> = LazyLock::new(|| {
    let lines = include_str!("epsg.txt").lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| parse(line).expect("the table is well formed")).collect()
});

/// Reads a line such as `unit 0.3048: 2222-2224 2251`.
fn parse(line: &'static str) -> Option<Fact> {
    let (claim, codes) = line.split_once(':')?;
    let mut words = claim.split(' ');
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    Some(Fact {
        subject: words.next()?,
        numbers: words.map(|word| word.parse().ok()).collect::<Option<_>>()?,
        codes: codes.split_whitespace().map(range).collect::<Option<_>>()?,
    })
}

fn find<const N: usize>(subject: &str, code: u64) -> Option<[f64; N]> {
    let mut facts = FACTS.iter().filter(|fact| fact.subject == subject);
    let fact = facts.find(|fact| fact.codes.iter().any(|codes| codes.contains(&code)))?;
    fact.numbers[..].try_into().ok()
}

/// The metres in a unit of length.
pub(super) fn unit_metres(unit: u64) -> Option<f64> {
    find("unit", unit).map(|[metres]| metres)
}

/// The metres in the unit of a projected system.
pub(super) fn system_metres(system: u64) -> f64 {
    find("projected-unit", system).map_or(1.0, |[metres]| metres)
}

/// Whether a projected system keeps its place on Earth as a PROJ string, which has no way to
/// name most datums.
pub(super) fn survives_as_proj_string(system: u64) -> bool {
    find::<0>("portable", system).is_some()
}

/// The semi-major axis in metres and the inverse flattening, 0 for a sphere.
pub(super) fn ellipsoid(code: u64) -> Option<[f64; 2]> {
    find("ellipsoid", code)
}

/// The degrees east of Greenwich of a prime meridian.
pub(super) fn meridian(code: u64) -> Option<f64> {
    find("meridian", code).map(|[degrees]| degrees)
}

/// The ellipsoid's two numbers and the prime meridian of a geographic system.
pub(super) fn geographic(code: u64) -> Option<[f64; 3]> {
    find("geographic", code)
}

/// The same for a datum.
pub(super) fn datum(code: u64) -> Option<[f64; 3]> {
    find("datum", code)
}
