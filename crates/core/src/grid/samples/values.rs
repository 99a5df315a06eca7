//! Sample types, and sets of their values as ranges of bit patterns.
//!
//! Integers and floats of one sign are ordered like their bit patterns, so every cell test is a
//! few ranges of unsigned integers. One kernel for each width then serves all types and tests.

use crate::grid::{CellTest, Number};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleKind {
    Bool,
    Unsigned,
    Signed,
    Float,
}

/// How one value is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleType {
    pub kind: SampleKind,
    /// 1, 2, 4 or 8.
    pub bytes: usize,
    pub big_endian: bool,
}

impl SampleType {
    pub const BYTE: Self = Self::native(SampleKind::Unsigned, 1);

    pub const fn native(kind: SampleKind, bytes: usize) -> Self {
        Self { kind, bytes, big_endian: cfg!(target_endian = "big") }
    }

    /// Reads a NumPy type string such as `<f4`.
    pub fn from_numpy(dtype: &str) -> Result<Self> {
        let name = dtype.strip_prefix(['<', '>', '|', '=']).unwrap_or(dtype);
        let (kind, bytes) = match name.as_bytes() {
            b"b1" | b"?" => (SampleKind::Bool, b'1'),
            &[b'u', size @ (b'1' | b'2' | b'4' | b'8')] => (SampleKind::Unsigned, size),
            &[b'i', size @ (b'1' | b'2' | b'4' | b'8')] => (SampleKind::Signed, size),
            &[b'f', size @ (b'2' | b'4' | b'8')] => (SampleKind::Float, size),
            other => {
                let what = match other.first() {
                    Some(b'c') => "complex numbers",
                    Some(b'O') => "Python objects",
                    Some(b'S' | b'U') => "strings",
                    Some(b'M' | b'm') => "dates or times",
                    Some(b'V') => "records",
                    Some(b'f') => "extended floats",
                    _ => "this type",
                };
                return Err(Error::unsupported(format!(
                    "arrays of {what} (dtype {dtype:?}) are not supported"
                )));
            }
        };
        let native = Self::native(kind, usize::from(bytes - b'0'));
        let big_endian = dtype.starts_with('>') || (native.big_endian && !dtype.starts_with('<'));
        Ok(Self { big_endian, ..native })
    }

    pub fn name(self) -> &'static str {
        let names = match self.kind {
            SampleKind::Bool => ["bool"; 4],
            SampleKind::Unsigned => ["uint8", "uint16", "uint32", "uint64"],
            SampleKind::Signed => ["int8", "int16", "int32", "int64"],
            SampleKind::Float => ["float8", "float16", "float32", "float64"],
        };
        names[self.bytes.ilog2() as usize]
    }

    /// The bit pattern of the sample that starts `bytes`.
    #[inline(always)]
    pub fn load(self, bytes: &[u8]) -> u64 {
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bytes = bytes[..self.bytes].iter();
        if self.big_endian { bytes.fold(0, push) } else { bytes.rev().fold(0, push) }
    }

    #[inline(always)]
    pub fn store(self, bits: u64, out: &mut [u8]) {
        for (index, byte) in out[..self.bytes].iter_mut().enumerate() {
            let place = if self.big_endian { self.bytes - 1 - index } else { index };
            *byte = (bits >> (8 * place)) as u8;
        }
    }

    fn all_bits(self) -> u64 {
        u64::MAX >> (64 - 8 * self.bytes)
    }

    pub(super) fn sign_bit(self) -> u64 {
        1 << (8 * self.bytes - 1)
    }

    pub fn integer_bounds(self) -> (i128, i128) {
        let least = if self.kind == SampleKind::Signed { -i128::from(self.sign_bit()) } else { 0 };
        (least, least + i128::from(self.all_bits()))
    }

    /// The bit pattern of a number, rounded for a float type. `None` if an integer type lacks it.
    pub fn encode(self, number: Number) -> Option<u64> {
        if self.kind == SampleKind::Float {
            return Some(match (self.bytes, number.to_f64()) {
                (2, value) => half_bits(value),
                (4, value) => (value as f32).to_bits().into(),
                (_, value) => value.to_bits(),
            });
        }
        let (least, most) = self.integer_bounds();
        let value = number.whole().filter(|value| (least..=most).contains(value))?;
        Some(value as u64 & self.all_bits())
    }

    /// The number that a bit pattern stands for.
    #[inline]
    pub fn decode(self, bits: u64) -> Number {
        let spare_bits = 64 - 8 * self.bytes;
        match (self.kind, self.bytes) {
            (SampleKind::Bool | SampleKind::Unsigned, _) => Number::Integer(bits.into()),
            (SampleKind::Signed, _) => ((bits << spare_bits) as i64 >> spare_bits).into(),
            (SampleKind::Float, 2) => half_value(bits).into(),
            (SampleKind::Float, 4) => f64::from(f32::from_bits(bits as u32)).into(),
            (SampleKind::Float, _) => f64::from_bits(bits).into(),
        }
    }

    /// Every value but NaN.
    pub fn numbers(self) -> Values {
        match self.kind {
            SampleKind::Float => self.at_least(f64::NEG_INFINITY.into()),
            _ => Values(vec![(0, self.all_bits())]),
        }
    }

    pub(crate) fn equal_to(self, numbers: &[Number]) -> Values {
        let patterns = numbers.iter().filter_map(|&number| self.encode(number));
        let is_zero = |bits| self.kind == SampleKind::Float && bits & !self.sign_bit() == 0;
        patterns
            .flat_map(|bits| if is_zero(bits) { [0, self.sign_bit()] } else { [bits; 2] })
            .collect()
    }

    fn at_least(self, least: Number) -> Values {
        let sign = self.sign_bit();
        if least.to_f64().is_nan() {
            return Values(Vec::new());
        }
        if self.kind == SampleKind::Float {
            let [bits, infinity] = [least, f64::INFINITY.into()]
                .map(|number| self.encode(number).expect("floats hold any number"));
            return Values(match bits {
                _ if bits == 0 || bits >= sign => vec![(0, infinity), (sign, bits | sign)],
                _ => vec![(bits, infinity)],
            });
        }
        let (lowest, most) = self.integer_bounds();
        Values(match least.whole().unwrap_or_else(|| least.to_f64().ceil() as i128).max(lowest) {
            least if least > most => Vec::new(),
            least if least >= 0 => vec![(least as u64, most as u64)],
            least => vec![(0, most as u64), (least as u64 & self.all_bits(), self.all_bits())],
        })
    }

    fn below(self, limit: Number) -> Values {
        if limit.to_f64().is_nan() {
            return Values::default();
        }
        self.numbers().without(&self.at_least(limit))
    }

    /// The values among `valid` that pass a test. A test of bits is no range, and leaves them all.
    pub fn passing(self, test: &CellTest, valid: &Values) -> Values {
        match test {
            CellTest::NonZero => valid.without(&self.equal_to(&[Number::Integer(0)])),
            CellTest::AtLeast(least) => valid.within(&self.at_least(*least)),
            CellTest::OneOf(numbers) => valid.within(&self.equal_to(numbers)),
            CellTest::Valid | CellTest::Bits { .. } => valid.clone(),
            CellTest::Below(limit) => valid.within(&self.below(*limit)),
            CellTest::Between(least, limit) => {
                valid.within(&self.at_least(*least)).within(&self.below(*limit))
            }
            CellTest::Colours(_) => Values::default(),
        }
    }
}

/// The value of a half-precision float.
fn half_value(bits: u64) -> f64 {
    let fraction = (bits & 0x3ff) as f64;
    let size = match bits >> 10 & 0x1f {
        0 => fraction * 2f64.powi(-24),
        0x1f if fraction == 0.0 => f64::INFINITY,
        0x1f => f64::NAN,
        exponent => (1024.0 + fraction) * 2f64.powi(exponent as i32 - 25),
    };
    if bits & 0x8000 == 0 { size } else { -size }
}

/// The nearest IEEE half-precision float.
fn half_bits(value: f64) -> u64 {
    let sign = u64::from(value.is_sign_negative()) << 15;
    if value.is_nan() {
        return 0x7e00;
    }
    // A mantissa that rounds up to the next power of two carries into the exponent.
    let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(-14, 16);
    let steps = (value.abs() * 2f64.powi(10 - exponent)).round_ties_even().min(2048.0) as u64;
    sign | ((((exponent + 14) as u64) << 10) + steps).min(0x7c00)
}

/// A set of bit patterns: inclusive ranges, ascending and disjoint.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Values(pub(super) Vec<(u64, u64)>);

impl Values {
    pub fn contains(&self, bits: u64) -> bool {
        self.0.iter().any(|&(first, last)| (first..=last).contains(&bits))
    }

    /// The intersection.
    pub fn within(&self, other: &Self) -> Self {
        let overlaps = self.0.iter().flat_map(|&(first, last)| {
            other.0.iter().map(move |&(from, to)| (first.max(from), last.min(to)))
        });
        Self(overlaps.filter(|(first, last)| first <= last).collect())
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut kept = Vec::new();
        'ranges: for &(mut first, last) in &self.0 {
            for &(gap_first, gap_last) in &other.0 {
                if gap_last < first || gap_first > last {
                    continue;
                }
                if gap_first > first {
                    kept.push((first, gap_first - 1));
                }
                if gap_last >= last {
                    continue 'ranges;
                }
                first = gap_last + 1;
            }
            kept.push((first, last));
        }
        Self(kept)
    }
}

impl FromIterator<u64> for Values {
    fn from_iter<I: IntoIterator<Item = u64>>(patterns: I) -> Self {
        let mut ranges: Vec<_> = patterns.into_iter().map(|bits| (bits, bits)).collect();
        ranges.sort_unstable();
        ranges.dedup_by(|next, earlier| {
            let joins = next.0 - earlier.1 <= 1;
            if joins {
                earlier.1 = next.1;
            }
            joins
        });
        Self(ranges)
    }
}
