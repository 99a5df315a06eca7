//! Headerless binary, whose shape the user gives.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use gridmill_core::grid::Packed;
use gridmill_core::grid::samples::{Pixel, SampleType, Samples};
use gridmill_core::support::limits::check_shape;

use crate::bytes::Input;
use crate::format::About;
use crate::grids::bits::BitRule;
use crate::grids::cautions::about_rule;
use crate::grids::reading::{Reading, Tones};
use crate::grids::{GridFormat, GridItem, GridItems, GridOptions, PendingGrid};
use crate::{Error, Result};

pub static FORMAT: GridFormat = GridFormat {
    about: About::new("raw", &["raw", "bin", "dat", "img"]),
    recognises: |_| false,
    read,
    vet: |_| Ok(()),
};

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

impl fmt::Display for Raw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = self.packed.map_or("", |packed| if packed { ":bit" } else { ":u8" });
        write!(f, "{}x{}{suffix}", self.rows, self.cols)
    }
}

/// A file may hold several grids of the shape, one after another, if their type is given.
fn read(input: &Input, options: &GridOptions) -> Result<GridItems> {
    let Raw { rows, cols, packed } = options.raw.ok_or_else(|| Error::usage("no shape given"))?;
    let (len, as_bits, as_bytes) = (input.len(), rows * cols.div_ceil(8), rows * cols);
    let size = match packed {
        Some(packed) => {
            Some(if packed { as_bits } else { as_bytes }).filter(|size| len % size == 0)
        }
        None => [as_bits, as_bytes].into_iter().find(|&size| size == len),
    };
    let size = size.ok_or_else(|| {
        Error::malformed(format!(
            "the file has {len} bytes, but {rows}x{cols} cells take {as_bits} as bits and \
             {as_bytes} as u8"
        ))
    })?;
    if packed.is_none() && as_bits == as_bytes {
        return Err(Error::usage("one column is as long in bits as in bytes: add :bit or :u8"));
    }
    let packed = packed.unwrap_or(size == as_bits);
    let (storage, rule) = (input.storage(), options.cells.describe(1));
    let bit_rule = BitRule::new(&options.cells)?;
    let pixel = Pixel::new(SampleType::BYTE, 1);
    let classifier = Arc::new(Reading::of(options).classifier(&pixel, &Tones::Unknown)?);
    let keeps_labels = options.keeps_labels;
    let most = packed.then_some(1);
    let mut warnings = about_rule(&options.cells, &pixel, most);
    Ok(Box::new((0..len).step_by(size).map(move |offset| {
        let (storage, classifier) = (Arc::clone(&storage), Arc::clone(&classifier));
        let (grid, sample) = match packed {
            true => (bit_rule.view(Packed::grid(storage, offset, rows, cols), keeps_labels), "bit"),
            false => {
                (Samples::row_major(storage, classifier, offset, [rows, cols]).grid(), "uint8")
            }
        };
        let warnings = std::mem::take(&mut warnings);
        PendingGrid::ready(GridItem {
            warnings,
            ..GridItem::new(grid, "raw", sample, rule.clone())
        })
    })))
}
