//! The value of `--angle`.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// How a shape may be turned. It is written as a number of degrees, or `any`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Angle {
    /// Every angle.
    Any,
    /// Its sides point at this many degrees from the x axis towards the y axis, and at 90 more.
    Degrees(f64),
}

impl FromStr for Angle {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.eq_ignore_ascii_case("any") {
            return Ok(Self::Any);
        }
        let degrees = text.parse().ok().filter(|degrees: &f64| degrees.is_finite());
        degrees
            .map(Self::Degrees)
            .ok_or_else(|| Error::usage("expected degrees, such as 30, or any"))
    }
}

impl fmt::Display for Angle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any"),
            Self::Degrees(degrees) => degrees.fmt(f),
        }
    }
}

gridmill_io::values! {
    Angle: "Angle";
}
