//! A fraction of a window, exactly as it was written.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// A decimal from 0 to 1, of up to 19 significant digits. No rounding to binary comes between it
/// and a count of cells.
///
/// ```
/// # use gridmill_core as gridmill;
/// use gridmill::fit::Share;
///
/// // In floating point, 0.07 times 100 is more than 7.
/// assert_eq!("0.07".parse::<Share>()?.of(100), 7);
/// assert_eq!("0.95".parse::<Share>()?.of(64 * 64), 3892);
/// assert!("1.5".parse::<Share>().is_err());
/// # Ok::<(), gridmill::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// The digits without the point, and without zeros at their end.
    digits: u64,
    /// How many of them, with zeros before, follow the point.
    decimals: u16,
}

impl Share {
    /// All of the window.
    pub const WHOLE: Self = Self { digits: 1, decimals: 0 };

    /// The fewest of `cells` that make at least this share of them.
    pub fn of(self, cells: u64) -> u64 {
        let scaled = u128::from(self.digits) * u128::from(cells);
        scaled.div_ceil(10_u128.saturating_pow(self.decimals.into())) as u64
    }

    fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent: i16 = exponent.parse().ok()?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let written = [whole, fraction].concat();
        if written.is_empty() || !written.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let trimmed = written.trim_end_matches('0');
        if trimmed.is_empty() {
            return Some(Self { digits: 0, decimals: 0 });
        }
        let decimals = trimmed.len() as i64 - whole.len() as i64 - i64::from(exponent);
        let share = Self { digits: trimmed.parse().ok()?, decimals: decimals.try_into().ok()? };
        (share.of(1) == 1).then_some(share)
    }
}

impl FromStr for Share {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text.trim()).ok_or_else(|| {
            Error::usage(format!(
                "a share is a decimal from 0 to 1 of at most 19 digits, such as 0.95, not {text:?}"
            ))
        })
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match usize::from(self.decimals) {
            0 => write!(f, "{}", self.digits),
            width => write!(f, "0.{:0width$}", self.digits),
        }
    }
}
