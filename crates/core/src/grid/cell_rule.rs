//! Which stored values make a set cell.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use super::Rgb;
use crate::{Error, Result};

/// A number to compare samples with. Integers stay exact beyond the 53 bits of a float.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A whole number.
    Integer(i128),
    /// Any other number.
    Float(f64),
}

impl Number {
    #[doc(hidden)]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// The number as an integer, if it is one.
    #[doc(hidden)]
    pub fn whole(self) -> Option<i128> {
        match self {
            Self::Integer(value) => Some(value),
            Self::Float(value) => (value.fract() == 0.0).then_some(value as i128),
        }
    }

    fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => Some(left.cmp(&right)),
            _ => self.to_f64().partial_cmp(&other.to_f64()),
        }
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self::Integer(value.into())
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        Self::Float(value)
    }
}

impl FromStr for Number {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let number = text.parse().map(Self::Integer).or_else(|_| text.parse().map(Self::Float));
        number.map_err(|_| Error::usage(format!("{text:?} is not a number")))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// The test that a stored value must pass.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum CellTest {
    /// Any value but zero.
    #[default]
    NonZero,
    /// This value or more.
    AtLeast(Number),
    /// One of these values.
    OneOf(Vec<Number>),
    /// Any value, zero too.
    Valid,
    /// Less than this value.
    Below(Number),
    /// The first value or more, and less than the second.
    Between(Number, Number),
    /// One of these colours, in an image that is RGB, grey or has a palette.
    Colours(Vec<Rgb>),
    /// A stored whole number with some bits 1 and others 0, as in a quality band.
    Bits {
        /// The bits that must be 1, as a mask.
        set: u64,
        /// The bits that must be 0, as a mask.
        clear: u64,
    },
}

impl CellTest {
    /// The numbers that values are compared with, each with its flag.
    #[doc(hidden)]
    pub fn numbers(&self) -> Vec<(&'static str, Number)> {
        match *self {
            Self::AtLeast(least) => vec![("--threshold", least)],
            Self::OneOf(ref values) => values.iter().map(|&value| ("--value", value)).collect(),
            Self::Below(limit) => vec![("--below", limit)],
            Self::Between(least, limit) => vec![("--threshold", least), ("--below", limit)],
            Self::NonZero | Self::Valid | Self::Colours(_) | Self::Bits { .. } => Vec::new(),
        }
    }
}

/// How stored values become set and clear cells.
///
/// A cell is set when one of its bands passes the test, unless `every_band`. Cells that are NaN, transparent or the
/// declared nodata are never set, even by `invert`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CellRule {
    /// What a value must be.
    pub test: CellTest,
    /// Set the valid cells that fail the test instead.
    pub invert: bool,
    /// Test only this band, counted from 1.
    pub band: Option<NonZeroUsize>,
    /// A cell passes only if all its bands do.
    pub every_band: bool,
}

impl CellRule {
    #[doc(hidden)]
    pub const fn new(test: CellTest, invert: bool, band: Option<NonZeroUsize>) -> Self {
        Self { test, invert, band, every_band: false }
    }
}

impl From<CellTest> for CellRule {
    fn from(test: CellTest) -> Self {
        Self { test, ..Self::default() }
    }
}

impl CellRule {
    /// Fails if no cell could pass the test, or the parts of the rule contradict each other.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<()> {
        match &self.test {
            CellTest::Between(least, limit) if least.compare(*limit) != Some(Ordering::Less) => {
                Err(Error::usage(format!("--threshold {least} must be less than --below {limit}")))
            }
            CellTest::Colours(_) if self.band.is_some() => {
                Err(Error::usage("--colour cannot go with --band"))
            }
            CellTest::Colours(_) if self.every_band => {
                Err(Error::usage("--colour cannot go with --every-band"))
            }
            _ if self.every_band && self.band.is_some() => {
                Err(Error::usage("--band cannot go with --every-band"))
            }
            CellTest::Bits { set, clear } if set & clear != 0 => {
                let bit = (set & clear).trailing_zeros();
                Err(Error::usage(format!("--bits-set and --bits-clear both name bit {bit}")))
            }
            _ => Ok(()),
        }
    }

    /// Whether a cell of one band with this value is set. A number has no colour.
    #[doc(hidden)]
    pub fn sets(&self, value: Number) -> bool {
        let equals = |other: Number| value.compare(other) == Some(Ordering::Equal);
        let reaches = |least: Number| value.compare(least).is_some_and(Ordering::is_ge);
        let is_below = |limit: Number| value.compare(limit) == Some(Ordering::Less);
        let passes = match &self.test {
            CellTest::NonZero => !matches!(value, Number::Integer(0) | Number::Float(0.0)),
            CellTest::AtLeast(least) => reaches(*least),
            CellTest::OneOf(values) => values.iter().any(|&other| equals(other)),
            CellTest::Valid => true,
            CellTest::Below(limit) => is_below(*limit),
            CellTest::Between(least, limit) => reaches(*least) && is_below(*limit),
            CellTest::Colours(_) => false,
            CellTest::Bits { set, clear } => {
                value.whole().is_some_and(|whole| whole as u64 & (set | clear) == *set)
            }
        };
        passes != self.invert && !matches!(value, Number::Float(value) if value.is_nan())
    }

    /// The index of the chosen band, which must be one of `bands`.
    #[doc(hidden)]
    pub fn band_index(&self, bands: usize) -> Result<Option<usize>> {
        match self.band {
            Some(band) if band.get() > bands => {
                Err(Error::usage(format!("there is no band {band}: the grid has {bands}")))
            }
            band => Ok(band.map(|band| band.get() - 1)),
        }
    }

    /// The rule in words, for a grid of so many bands.
    #[doc(hidden)]
    pub fn describe(&self, bands: usize) -> Cow<'static, str> {
        let subject = match self.band {
            _ if bands == 1 && *self == Self::default() => return "value != 0".into(),
            Some(band) if bands > 1 => format!("band {band}"),
            None if bands > 1 && self.every_band => "every band".to_owned(),
            None if bands > 1 => "any band".to_owned(),
            _ => "value".to_owned(),
        };
        let test = match &self.test {
            CellTest::NonZero => format!("{subject} != 0"),
            CellTest::AtLeast(least) => format!("{subject} >= {least}"),
            CellTest::OneOf(values) => {
                let values: Vec<_> = values.iter().map(Number::to_string).collect();
                format!("{subject} = {}", values.join(" or "))
            }
            CellTest::Bits { set, clear } => format!("{subject} & {:#x} = {set:#x}", set | clear),
            CellTest::Valid => format!("{subject} is valid"),
            CellTest::Below(limit) => format!("{subject} < {limit}"),
            CellTest::Between(least, limit) => format!("{least} <= {subject} < {limit}"),
            CellTest::Colours(colours) => {
                let colours: Vec<_> = colours.iter().map(Rgb::to_string).collect();
                format!("colour = {}", colours.join(" or "))
            }
        };
        if self.invert { format!("not ({test})") } else { test }.into()
    }
}
