//! Bands whose stored values stand for others, such as temperatures kept as small integers.

use super::{SampleType, Values};
use crate::grid::{CellTest, Number};

/// How far the arithmetic may leave a number from the whole one that it stands for, relative to
/// the terms: 0.3 at a scale of 0.1 is stored as 3.
const ROUNDING: f64 = 1e-12;

/// A physical value is the stored one times `scale`, plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    /// Finite, and not zero.
    pub scale: f64,
    pub offset: f64,
}

impl Scaling {
    pub const NONE: Self = Self { scale: 1.0, offset: 0.0 };

    pub fn physical(self, stored: Number) -> Number {
        Number::Float(stored.to_f64() * self.scale + self.offset)
    }

    pub fn stored(self, physical: Number) -> Number {
        let stored = (physical.to_f64() - self.offset) / self.scale;
        let slack = ROUNDING * (physical.to_f64().abs() + self.offset.abs()) / self.scale.abs();
        let is_whole = stored.is_finite() && (stored - stored.round()).abs() <= slack;
        if is_whole { Number::Integer(stored.round() as i128) } else { Number::Float(stored) }
    }

    /// The values among `valid` whose physical value passes a test.
    pub(super) fn passing(self, sample: SampleType, test: &CellTest, valid: &Values) -> Values {
        let at_least = |least: Number| {
            let stored = self.stored(least);
            let from = sample.passing(&CellTest::AtLeast(stored), valid);
            if self.scale > 0.0 {
                return from;
            }
            valid.without(&from.without(&sample.equal_to(&[stored])))
        };
        match test {
            CellTest::AtLeast(least) => at_least(*least),
            CellTest::Below(limit) => valid.without(&at_least(*limit)),
            CellTest::Between(least, limit) => at_least(*least).without(&at_least(*limit)),
            CellTest::OneOf(values) => {
                let stored = values.iter().map(|&value| self.stored(value)).collect();
                sample.passing(&CellTest::OneOf(stored), valid)
            }
            other => sample.passing(other, valid),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::samples::SampleKind;

    #[test]
    fn a_test_passes_the_values_whose_physical_value_does() {
        let sample = SampleType::native(SampleKind::Signed, 1);
        // In tenths, so that whole numbers give the exact answer.
        for (scale, offset) in [(1, 0), (3, -27), (-1, 5), (-7, 0), (20, 1)] {
            let scaling = Scaling { scale: scale as f64 / 10.0, offset: offset as f64 / 10.0 };
            for tenths in -40..40 {
                let [low, high] = [tenths, tenths + 9].map(|n| Number::Float(n as f64 / 10.0));
                let tests: [(CellTest, &dyn Fn(i32) -> bool); 4] = [
                    (CellTest::AtLeast(low), &|value| value >= tenths),
                    (CellTest::Below(low), &|value| value < tenths),
                    (CellTest::Between(low, high), &|value| (tenths..tenths + 9).contains(&value)),
                    (CellTest::OneOf(vec![low]), &|value| value == tenths),
                ];
                for (test, passes) in tests {
                    let found = scaling.passing(sample, &test, &sample.numbers());
                    for stored in i8::MIN..=i8::MAX {
                        let expected = passes(i32::from(stored) * scale + offset);
                        assert_eq!(found.contains((stored as u8).into()), expected, "{test:?}");
                    }
                }
            }
        }
    }
}
