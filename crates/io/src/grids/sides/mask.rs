//! The `.msk` file in which GDAL keeps which cells hold data.

use std::num::NonZeroUsize;
use std::sync::Arc;

use gridmill_core::grid::{CellRule, CellTest};

use crate::bytes::Input;
use crate::grids::declared::MASK_FOR_ALL_BANDS;
use crate::grids::formats::tiff;
use crate::grids::image::{Image, ValidCells};
use crate::{Error, Result};

/// `label` names the file in the errors of its decoding.
pub(super) fn open(
    file: &Input,
    image: &Image,
    rule: &CellRule,
    label: String,
) -> Result<ValidCells> {
    let (mask, declared) = tiff::mask_file(file)?;
    let flags = declared.mask_flags.values().next();
    let flags =
        flags.ok_or_else(|| Error::malformed("not a TIFF that GDAL has marked as a mask"))?;
    let mut valid = CellRule::default();
    valid.band = match rule.band {
        _ if flags & MASK_FOR_ALL_BANDS != 0 || image.pixel.bands == 1 => Some(NonZeroUsize::MIN),
        Some(band) => Some(band),
        // A cell is valid when any band is.
        None if rule.test == CellTest::Valid => None,
        None => return Err(Error::unsupported("a mask for each band needs --band or --valid")),
    };
    tiff::expect_same_size(&mask, image)?;
    Ok(Arc::new(move |window| {
        let cells = mask.bare_cells(&valid, window).map(|cells| cells.get(0));
        mask.input.verify().and(cells).map_err(|error| error.at(&label))
    }))
}
