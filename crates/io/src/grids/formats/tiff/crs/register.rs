//! The few facts about EPSG codes that naming a system needs. `scripts/epsg.py` writes them.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

/// Some numbers that hold for all of the codes.
struct Fact {
    numbers: Vec<f64>,
    codes: Vec<RangeInclusive<u64>>,
}

/// The facts about one subject, parsed when they are first needed.
struct Subject {
    name: &'static str,
    facts: OnceLock<Vec<Fact>>,
}

static UNIT: Subject = Subject::new("unit");
static PROJECTED_UNIT: Subject = Subject::new("projected-unit");
static PORTABLE: Subject = Subject::new("portable");
static ELLIPSOID: Subject = Subject::new("ellipsoid");
static MERIDIAN: Subject = Subject::new("meridian");
static DATUM_OFFSET: Subject = Subject::new("datum-offset");
static GRADS: Subject = Subject::new("grads");
static DATUM: Subject = Subject::new("datum");

impl Subject {
    const fn new(name: &'static str) -> Self {
        Self { name, facts: OnceLock::new() }
    }

    fn find<const N: usize>(&self, code: u64) -> Option<[f64; N]> {
        let facts = self.facts.get_or_init(|| {
            let lines = include_str!("epsg.txt").lines();
            let own = lines.filter_map(|line| line.strip_prefix(self.name));
            let own = own.filter(|rest| rest.starts_with([' ', ':']));
            own.map(|rest| parse(rest).expect("the table is well formed")).collect()
        });
        let fact =
            facts.iter().find(|fact| fact.codes.iter().any(|codes| codes.contains(&code)))?;
        fact.numbers[..].try_into().ok()
    }
}

/// Reads what follows the subject in a line such as `projected-unit 0.3048: 2222-2224 2251`.
fn parse(rest: &str) -> Option<Fact> {
    let (numbers, codes) = rest.split_once(':')?;
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    Some(Fact {
        numbers: numbers.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?,
        codes: codes.split_whitespace().map(range).collect::<Option<_>>()?,
    })
}

/// The metres in a unit of length.
pub(super) fn unit_metres(unit: u64) -> Option<f64> {
    UNIT.find(unit).map(|[metres]| metres)
}

/// The metres in the unit of a projected system.
pub(super) fn system_metres(system: u64) -> f64 {
    PROJECTED_UNIT.find(system).map_or(1.0, |[metres]| metres)
}

/// Whether a projected system keeps its place on Earth as a PROJ string, which has no way to
/// name most datums.
pub(super) fn survives_as_proj_string(system: u64) -> bool {
    PORTABLE.find::<0>(system).is_some()
}

/// The semi-major axis in metres and the inverse flattening, 0 for a sphere.
pub(super) fn ellipsoid(code: u64) -> Option<[f64; 2]> {
    ELLIPSOID.find(code)
}

/// The degrees east of Greenwich of a prime meridian.
pub(super) fn meridian(code: u64) -> Option<f64> {
    MERIDIAN.find(code).map(|[degrees]| degrees)
}

/// The datum of a geographic system. Its code is mostly 2000 more, so the table has the difference.
pub(super) fn datum_of(system: u64) -> Option<u64> {
    DATUM_OFFSET.find(system).map(|[offset]| (system as f64 + offset) as u64)
}

/// Whether a geographic system counts its angles in grads.
pub(super) fn is_in_grads(system: u64) -> bool {
    GRADS.find::<0>(system).is_some()
}

/// The two numbers of a datum's ellipsoid, and its prime meridian.
pub(super) fn datum(code: u64) -> Option<[f64; 3]> {
    DATUM.find(code)
}
