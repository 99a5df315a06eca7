//! Which samples count as a declared nodata value.

use super::{SampleKind, SampleType, Values};
use crate::grid::Number;

/// Defines GDAL's test for a float type. The arithmetic is in that type: where the sum overflows,
/// the two are equal, which is how `-3.40282e+38` comes to mean the lowest `f32`.
macro_rules! nearly_equal {
    ($name:ident, $float:ty) => {
        fn $name(a: $float, b: $float) -> bool {
            a == b || (a - b).abs() < <$float>::from(f32::EPSILON) * (a + b).abs() * 2.0
        }
    };
}

nearly_equal!(nearly_equal_f32, f32);
nearly_equal!(nearly_equal_f64, f64);

impl SampleType {
    /// The samples that GDAL takes for `nodata`: floats within rounding, and the integer that
    /// is left when a fraction is cut off.
    pub(super) fn taken_for(self, nodata: Number) -> Values {
        let value = nodata.to_f64();
        if self.kind != SampleKind::Float && nodata.whole().is_none() {
            let is_held = |end: f64| self.encode(end.into()).is_some();
            let is_in_range = is_held(value.floor()) && is_held(value.ceil());
            return if is_in_range {
                self.equal_to(&[value.trunc().into()])
            } else {
                Values::default()
            };
        }
        if self.kind != SampleKind::Float || self.bytes == 2 || value.is_nan() || value == 0.0 {
            return self.equal_to(&[nodata]);
        }
        let is_near = |bits: u64| match self.bytes {
            4 => nearly_equal_f32(f32::from_bits(bits as u32), value as f32),
            _ => nearly_equal_f64(f64::from_bits(bits), value),
        };
        let centre = self.encode(nodata).expect("floats hold any number");
        let magnitude = centre & !self.sign_bit();
        let below = reach(magnitude, |steps| is_near(centre - steps));
        let above = reach(self.sign_bit() - 1 - magnitude, |steps| is_near(centre + steps));
        Values(vec![(centre - below, centre + above)])
    }
}

/// The last number of steps, up to `most`, of the stretch from 0 in which `holds` is true.
fn reach(most: u64, holds: impl Fn(u64) -> bool) -> u64 {
    let (mut good, mut bad) = (0, 1);
    while bad <= most && holds(bad) {
        (good, bad) = (bad, 2 * bad);
    }
    bad = bad.min(most + 1);
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        if holds(middle) {
            good = middle;
        } else {
            bad = middle;
        }
    }
    good
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_range_is_what_the_comparison_accepts() {
        let sample = SampleType::native(SampleKind::Float, 4);
        for nodata in [-9999.0, 0.1, 1e-40, 1e30, -3.40282e38, f32::MAX, f32::NEG_INFINITY] {
            let taken = sample.taken_for(f64::from(nodata).into());
            let (first, last) = taken.0[0];
            for edge in [first, last, nodata.to_bits().into()] {
                for bits in edge - 20..edge + 20 {
                    let is_near = nearly_equal_f32(f32::from_bits(bits as u32), nodata);
                    assert_eq!(taken.contains(bits), is_near, "{nodata} {bits:x}");
                }
            }
        }
        assert!(sample.taken_for((-3.40282e38).into()).contains(f32::MIN.to_bits().into()));
        let double = SampleType::native(SampleKind::Float, 8);
        assert!(double.taken_for(1.79769e308.into()).contains(f64::MAX.to_bits()));
    }
}
