//! A distance as users give it.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// A distance of 0 or more. It is written `3` or `0.5m`.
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

    pub(in crate::grids) fn check(self) -> Result<Self> {
        let is_distance = (0.0..f64::INFINITY).contains(&self.value());
        if is_distance { Ok(self) } else { Err(Error::usage(format!("{self} is no distance"))) }
    }
}

impl FromStr for Length {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let length = match text.trim().strip_suffix(['m', 'M']) {
            Some(metres) => metres.trim_end().parse().map(Self::Metres),
            None => text.trim().parse().map(Self::Plain),
        };
        length.map_err(|_| Error::usage("expected a number, or metres such as 0.5m"))?.check()
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.value(), if matches!(self, Self::Metres(_)) { "m" } else { "" })
    }
}
