//! The shapes of generated grids.

use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;

use gridmill_core::support::limits::check_shape;
use gridmill_core::support::random::Random;

use crate::{Error, Result};

/// The random stream that draws an item's shape from its seed. Rows and patterns use other streams.
const SHAPE_STREAM: u64 = u64::MAX - 1;

/// One shape, or a range from which each item draws its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sizes {
    pub(crate) least: (usize, usize),
    pub(crate) most: (usize, usize),
    /// Whether both ends were given as one number, so that rows and columns are drawn as one.
    are_square: bool,
}

impl Sizes {
    pub(crate) fn only(shape: (usize, usize)) -> Self {
        Self { least: shape, most: shape, are_square: false }
    }

    pub(super) fn of_item(self, seed: u64) -> (usize, usize) {
        let mut random = Random::stream(seed, SHAPE_STREAM);
        let mut between = |least: usize, most: usize| least + random.below(most - least + 1);
        let rows = between(self.least.0, self.most.0);
        (rows, if self.are_square { rows } else { between(self.least.1, self.most.1) })
    }
}

impl FromStr for Sizes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let shape = |text: &str| {
            let (rows, cols) = text.split_once(['x', 'X', ':']).unwrap_or((text, text));
            let sides = rows.parse::<NonZeroU64>().ok().zip(cols.parse::<NonZeroU64>().ok());
            let (rows, cols) = sides.ok_or_else(|| {
                Error::usage("expected a size such as 512 or 480x640, or a range such as 64..512")
            })?;
            check_shape(rows.get(), cols.get())
        };
        let (least, most) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
        let (least, most) = (shape(least)?, shape(most)?);
        if least.0 > most.0 || least.1 > most.1 {
            return Err(Error::usage("a range must run from the smaller size to the larger"));
        }
        Ok(Self { least, most, are_square: !text.contains(['x', 'X', ':']) })
    }
}

impl fmt::Display for Sizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [least, most] = [self.least, self.most].map(|(rows, cols)| match self.are_square {
            true => rows.to_string(),
            false => format!("{rows}x{cols}"),
        });
        if least == most { f.write_str(&least) } else { write!(f, "{least}..{most}") }
    }
}
