//! A distance as users give it.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// A distance of 0 or more. It is written `3`, `0.5m`, `2km` or `30ft`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Length {
    /// In the input's own unit: the cells of a grid, or the unit of a polygon's sizes.
    Plain(f64),
    /// Metres on the ground, which for a grid are rounded up to whole cells.
    Metres(f64),
}

impl Length {
    /// The number, without its unit.
    pub fn value(self) -> f64 {
        let (Self::Plain(value) | Self::Metres(value)) = self;
        value
    }

    /// Parts a number from its unit, which is in lower case, and gives the metres in that.
    #[doc(hidden)]
    pub fn split_unit(text: &str) -> (&str, Option<f64>) {
        let units = [
            ("km", 1e3),
            ("cm", 1e-2),
            ("mm", 1e-3),
            ("um", 1e-6),
            ("µm", 1e-6),
            ("m", 1.0),
            ("ft", 0.3048),
        ];
        let split =
            |(unit, metres)| Some((text.trim().strip_suffix(unit)?.trim_end(), Some(metres)));
        units.into_iter().find_map(split).unwrap_or((text.trim(), None))
    }

    pub(super) fn check(self) -> Result<Self> {
        let is_distance = (0.0..f64::INFINITY).contains(&self.value());
        if is_distance { Ok(self) } else { Err(Error::usage(format!("{self} is no distance"))) }
    }
}

impl FromStr for Length {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.to_ascii_lowercase();
        let length = match Self::split_unit(&text) {
            (number, Some(unit)) => number.parse().map(|number: f64| Self::Metres(number * unit)),
            (number, None) => number.parse().map(Self::Plain),
        };
        length
            .map_err(|_| Error::usage("expected a number, or a length such as 0.5m, 2km or 30ft"))?
            .check()
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.value(), if matches!(self, Self::Metres(_)) { "m" } else { "" })
    }
}
