//! Headerless binary, whose shape the user gives.

use std::str::FromStr;

use super::{GridFormat, GridItem, GridItems, GridOptions, PendingGrid};
use crate::grid::Packed;
use crate::input::Input;
use crate::limits::check_shape;
use crate::{Error, Result};

pub(super) static FORMAT: GridFormat =
    GridFormat { name: "raw", extensions: &[], recognises: |_| false, read, vet: |_| Ok(()) };

/// The shape of headerless binary grids, written `ROWSxCOLS[:bit|u8]`.
///
/// Bits are packed as in the body of a binary PBM. Without a suffix, the file's size tells which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Raw {
    rows: usize,
    cols: usize,
    packed: Option<bool>,
}

impl FromStr for Raw {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong = || Error::usage("expected ROWSxCOLS[:bit|u8], such as 480x640:u8");
        let (shape, packed) = match text.split_once(':') {
            None => (text, None),
            Some((shape, "bit")) => (shape, Some(true)),
            Some((shape, "u8")) => (shape, Some(false)),
            Some(_) => return Err(wrong()),
        };
        let (rows, cols) = shape.split_once(['x', 'X']).ok_or_else(wrong)?;
        let side = |text: &str| text.parse().ok().filter(|&side| side > 0).ok_or_else(wrong);
        let (rows, cols) = check_shape(side(rows)?, side(cols)?)?;
        Ok(Self { rows, cols, packed })
    }
}

fn read(input: &Input, options: &GridOptions) -> Result<GridItems> {
    let Raw { rows, cols, .. } = options.raw.ok_or_else(|| Error::usage("no shape given"))?;
    if input.len() != rows * cols.div_ceil(8) {
        return Err(Error::malformed("the file's size does not fit the shape"));
    }
    let grid = Packed::grid(input.storage(), 0, rows, cols);
    let item = GridItem::new(grid, "raw", "bit", options.cells.describe(1));
    Ok(PendingGrid::new((rows * cols) as u64, || Ok(item)).alone())
}
