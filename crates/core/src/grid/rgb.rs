//! The colour of a pixel.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// Red, green and blue, each from 0 to 255. It is written `R,G,B` or `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rgb(pub [u8; 3]);

impl FromStr for Rgb {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let levels = if text.contains(',') { decimal(text) } else { hexadecimal(text) };
        levels.map(Self).ok_or_else(|| {
            Error::usage("expected R,G,B from 0 to 255 or #rrggbb, such as 255,0,0 or '#ff0000'")
        })
    }
}

fn decimal(text: &str) -> Option<[u8; 3]> {
    let levels: Option<Vec<u8>> = text.split(',').map(|level| level.trim().parse().ok()).collect();
    levels?.try_into().ok()
}

fn hexadecimal(text: &str) -> Option<[u8; 3]> {
    let digits = text.strip_prefix('#')?;
    if digits.len() != 6 || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    let [_, levels @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(levels)
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}
