//! Warnings for a cell rule that is unlikely to mean what its user thinks.

use gridmill_core::grid::samples::{Pixel, SampleKind, SampleType};
use gridmill_core::grid::{CellRule, CellTest, Number};

/// What is wrong with the rule for such pixels. `most` is the largest value, where that is less
/// than the sample type's.
pub(super) fn about_rule(rule: &CellRule, pixel: &Pixel, most: Option<u64>) -> Vec<String> {
    let mut warnings = Vec::new();
    let numbers = rule.test.numbers();
    let is_exact = matches!(rule.test, CellTest::OneOf(_));
    let range = Held::new(pixel.sample, most);
    // A limit may lie just past the last value.
    let is_doubtful = |&&(flag, number): &&(&str, Number)| {
        let last = number
            .whole()
            .filter(|_| flag == "--below")
            .map(|limit| Number::Integer(limit.saturating_sub(1)));
        !range.admits(number, is_exact) && !last.is_some_and(|last| range.admits(last, true))
    };
    if let Some((flag, number)) = numbers.iter().find(is_doubtful) {
        warnings.push(format!("{flag} {number} is not a value that the cells can hold: {range}"));
    }
    if is_exact && numbers.len() == 3 && rule.band.is_none() && pixel.colour_bands().count() == 3 {
        warnings.push(
            "--value with three values sets a cell when any band has any of them; to match one \
             colour, use --colour"
                .to_owned(),
        );
    }
    warnings
}

/// The same for cells that are 0 or 1.
pub(super) fn about_bit_rule(rule: &CellRule) -> Vec<String> {
    about_rule(rule, &Pixel::new(SampleType::BYTE, 1), Some(1))
}

/// The largest value of `depth` bits, where they do not fill their type.
pub(super) fn most_of_depth(depth: usize) -> Option<u64> {
    (depth < 8 || !depth.is_power_of_two()).then(|| (1 << depth) - 1)
}

/// Lossy compression leaves no area exactly at its value, so only a threshold is safe.
pub(super) fn about_lossy(rule: &CellRule, pixel: &Pixel) -> Option<String> {
    let is_alpha = rule.band.is_some_and(|band| pixel.alpha.contains(&(band.get() - 1)));
    let parts_zero_from_one = |edge: f64| edge > 0.0 && edge <= 1.0;
    let tested = match &rule.test {
        _ if is_alpha => return None,
        CellTest::OneOf(_) | CellTest::Colours(_) => "exact values",
        CellTest::NonZero => "zero",
        test if test.numbers().iter().any(|(_, edge)| parts_zero_from_one(edge.to_f64())) => "zero",
        _ => return None,
    };
    Some(format!(
        "a lossy image is tested against {tested}, but compression blurs every edge; give a \
         --threshold such as 128"
    ))
}

/// The values that a cell can have.
enum Held {
    Whole { least: i128, most: i128 },
    Floats(SampleType),
}

impl Held {
    fn new(sample: SampleType, most: Option<u64>) -> Self {
        match sample.kind {
            SampleKind::Float => Self::Floats(sample),
            SampleKind::Bool => Self::Whole { least: 0, most: 1 },
            SampleKind::Unsigned | SampleKind::Signed => {
                let (least, highest) = sample.integer_bounds();
                Self::Whole { least, most: most.map_or(highest, i128::from) }
            }
        }
    }

    /// A threshold may lie between two whole values. An exact value may not.
    fn admits(&self, number: Number, is_exact: bool) -> bool {
        let value = number.to_f64();
        match (self, number.whole()) {
            (Self::Floats(sample), _) => {
                let overflows =
                    sample.encode(value.abs().into()) == sample.encode(f64::INFINITY.into());
                value.is_infinite() || !(value.is_nan() || overflows)
            }
            (&Self::Whole { least, most }, Some(whole)) => (least..=most).contains(&whole),
            (&Self::Whole { least, most }, None) => {
                !is_exact && (least as f64..most as f64).contains(&value)
            }
        }
    }
}

impl std::fmt::Display for Held {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Whole { least, most } => write!(f, "they are whole, from {least} to {most}"),
            Self::Floats(sample) => write!(f, "they are {}, and NaN is never set", sample.name()),
        }
    }
}
