//! The label of a pixel: the whole number that tells its class or object.

use crate::grid::samples::{Pixel, SampleKind, SampleType};
use crate::grid::{CellRule, Number};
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
    let value = match sample.decode(bits) {
        Number::Integer(whole) => return whole.try_into().map_err(|_| no_label(&whole)),
        Number::Float(value) => value,
    };
    let fits = (i64::MIN as f64..i64::MAX as f64).contains(&value);
    if fits && value.fract() == 0.0 { Ok(value as i64) } else { Err(no_label(&value)) }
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
