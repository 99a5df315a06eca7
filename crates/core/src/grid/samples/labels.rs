//! The label of a pixel: the whole number that tells its class or object.

use crate::grid::CellRule;
use crate::grid::samples::{Pixel, SampleKind, SampleType};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub enum Labeller {
    /// The value of one band, which for a palette is the index.
    Band(usize, SampleType),
    /// 65536 R + 256 G + B of these bands.
    Colour([usize; 3]),
}

impl Labeller {
    /// Fails if the pixel has no single value, and `rule` chooses no band.
    pub fn new(pixel: &Pixel, rule: &CellRule) -> Result<Self> {
        let bands: Vec<_> = match rule.band_index(pixel.bands)? {
            Some(band) => vec![band],
            None => pixel.colour_bands().collect(),
        };
        let has_byte_samples = pixel.sample.kind == SampleKind::Unsigned && pixel.sample.bytes == 1;
        match bands[..] {
            [band] => Ok(Self::Band(band, pixel.sample)),
            [red, green, blue] if has_byte_samples => Ok(Self::Colour([red, green, blue])),
            _ => Err(Error::usage(format!(
                "{} bands of {} make no label: choose one with --band",
                bands.len(),
                pixel.sample.name()
            ))),
        }
    }

    /// Whether some value of the pixel's type is no label.
    pub(super) fn may_refuse(self) -> bool {
        let Self::Band(_, SampleType { kind, bytes, .. }) = self else { return false };
        kind == SampleKind::Float || (kind == SampleKind::Unsigned && bytes == 8)
    }

    /// The label of the pixel whose sample of each band starts the bytes that `sample` gives.
    #[inline]
    pub fn label<'a>(self, sample: impl Fn(usize) -> &'a [u8]) -> Result<i64> {
        match self {
            Self::Band(band, kind) => whole_number(kind, kind.load(sample(band))),
            Self::Colour(bands) => {
                Ok(bands.iter().fold(0, |label, &band| label << 8 | i64::from(sample(band)[0])))
            }
        }
    }
}

#[cold]
pub fn no_label(value: &dyn std::fmt::Display) -> Error {
    Error::unsupported(format!("{value} is no label: labels are whole numbers of 64 bits"))
}

#[inline]
fn whole_number(sample: SampleType, bits: u64) -> Result<i64> {
    let spare_bits = 64 - 8 * sample.bytes;
    let value = match (sample.kind, sample.bytes) {
        (SampleKind::Bool | SampleKind::Unsigned, _) => {
            return bits.try_into().map_err(|_| no_label(&bits));
        }
        (SampleKind::Signed, _) => return Ok((bits << spare_bits) as i64 >> spare_bits),
        (SampleKind::Float, 2) => half_value(bits),
        (SampleKind::Float, 4) => f32::from_bits(bits as u32).into(),
        (SampleKind::Float, _) => f64::from_bits(bits),
    };
    let fits = (i64::MIN as f64..i64::MAX as f64).contains(&value);
    if fits && value.fract() == 0.0 { Ok(value as i64) } else { Err(no_label(&value)) }
}

/// The value of a half-precision float that is not NaN.
fn half_value(bits: u64) -> f64 {
    let fraction = (bits & 0x3ff) as f64;
    let size = match bits >> 10 & 0x1f {
        0 => fraction * 2f64.powi(-24),
        0x1f => f64::INFINITY,
        exponent => (1024.0 + fraction) * 2f64.powi(exponent as i32 - 25),
    };
    if bits & 0x8000 == 0 { size } else { -size }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_values_of_every_type_are_labels_and_others_are_refused() {
        for dtype in ["i1", "i2", "i4", "i8", "f2", "f4", "f8"] {
            let sample = SampleType::from_numpy(dtype).unwrap();
            for label in [-128, -1, 0, 1, 127] {
                assert_eq!(whole_number(sample, sample.encode(label.into()).unwrap()), Ok(label));
            }
            let refused = [0.5, 1e-6, 1e19, f64::NEG_INFINITY].map(|n| sample.encode(n.into()));
            assert!(refused.iter().flatten().all(|&bits| whole_number(sample, bits).is_err()));
        }
        assert!(whole_number(SampleType::native(SampleKind::Unsigned, 8), 1 << 63).is_err());
    }
}
