//! Tests of value that are unlikely to mean what their user thinks.

use gridmill_core::grid::samples::{Pixel, SampleKind, SampleType};
use gridmill_core::grid::{CellRule, CellTest, Number};

use super::image::Image;
use super::tones::Tones;
use crate::{Error, Result};

/// Fails if the test would set other cells than the picture shows.
pub(super) fn refuse_misleading(
    rule: &CellRule,
    image: &Image,
    is_lossy: bool,
    keeps_labels: bool,
) -> Result<()> {
    let is_exact =
        matches!(rule.test, CellTest::OneOf(_) | CellTest::Colours(_) | CellTest::Bits { .. })
            || (keeps_labels && rule.test == CellTest::NonZero);
    if is_lossy && is_exact {
        return Err(Error::usage(
            "a lossy image has no exact values, as compression blurs every edge; give a \
             --threshold, or --stored to take the values as they are",
        ));
    }
    match image.tones {
        Tones::Encoded(space) if rule.band.is_none() && rule.test != CellTest::Valid => {
            Err(Error::usage(format!(
                "the bands are {space}, in which black is not zero; choose one with --band, or \
                 test them all with --stored"
            )))
        }
        _ => Ok(()),
    }
}

/// Warnings about the rule's numbers. `most` is the largest value, where that is less than the
/// sample type's. If `is_strict`, numbers that are all beyond it are an error: such a mask was
/// reduced from a wider type, and the numbers were meant for that.
pub(super) fn about_numbers(
    rule: &CellRule,
    pixel: &Pixel,
    most: Option<u64>,
    is_strict: bool,
) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let numbers = rule.test.numbers();
    let is_exact = matches!(rule.test, CellTest::OneOf(_));
    let range = Held::new(pixel.sample, most);
    let scaling = pixel.scaling_of(rule.band.map_or(0, |band| band.get() - 1));
    let stored = |number| scaling.map_or(number, |scaling| scaling.stored(number));
    // A limit may lie just past the last value.
    let is_doubtful = |&&(flag, number): &&(&str, Number)| {
        let number = stored(number);
        let last = number
            .whole()
            .filter(|_| flag == "--below")
            .map(|limit| Number::Integer(limit.saturating_sub(1)));
        !range.admits(number, is_exact) && !last.is_some_and(|last| range.admits(last, true))
    };
    if let Some((flag, number)) = numbers.iter().find(is_doubtful) {
        let subject = match scaling {
            Some(_) => format!("{flag} {number}, which is stored as {},", stored(*number)),
            None => format!("{flag} {number}"),
        };
        let message = format!("{subject} is not a value that the cells can hold: {range}");
        let is_beyond = |most: u64| numbers.iter().all(|&(_, n)| stored(n).to_f64() > most as f64);
        if is_strict && most.is_some_and(is_beyond) {
            return Err(Error::usage(message));
        }
        warnings.push(message);
    }
    if is_exact && numbers.len() == 3 && rule.band.is_none() && pixel.colour_bands().count() == 3 {
        warnings.push(
            "--value with three values sets a cell when any band has any of them; to match one \
             colour, use --colour"
                .to_owned(),
        );
    }
    Ok(warnings)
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
