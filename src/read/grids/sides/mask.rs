//! Masks that say which cells hold data, and the `.msk` file in which GDAL keeps one.

use crate::grid::{CellRule, CellTest, Grid};
use crate::read::bytes::Input;
use crate::read::grids::GridItem;
use crate::{Error, Result};

/// Clears the cells of the item that are clear in `valid`.
pub(in crate::read::grids) fn keep_valid(item: &mut GridItem, valid: Grid<'static>) -> Result<()> {
    if (valid.rows(), valid.cols()) != (item.grid.rows(), item.grid.cols()) {
        return Err(Error::unsupported("a mask of another size than its image is not supported"));
    }
    item.grid = item.grid.within(&valid)?;
    item.rule += ", unless masked";
    item.is_masked = true;
    Ok(())
}

/// Applies a `.msk` file. False if GDAL would not take it for one.
#[cfg(feature = "images")]
pub(super) fn apply(file: &Input, item: &mut GridItem, rule: &CellRule) -> Result<bool> {
    /// GDAL's flag for a mask that all bands share.
    const PER_DATASET: u32 = 2;
    let Some(mask) = crate::read::grids::formats::MaskFile::open(file)? else { return Ok(false) };
    let Some(flags) = mask.declared.mask_flags.values().next() else { return Ok(false) };
    let band = match rule.band {
        _ if flags & PER_DATASET != 0 || item.bands == 1 => Some(std::num::NonZeroUsize::MIN),
        Some(band) => Some(band),
        // A cell is valid when any band is.
        None if rule.test == CellTest::Valid => None,
        None => {
            return Err(Error::unsupported("a mask for each band needs --band or --valid"));
        }
    };
    let valid = mask.decode(CellRule { band, ..CellRule::default() })?;
    file.verify()?;
    keep_valid(item, valid)?;
    Ok(true)
}

#[cfg(not(feature = "images"))]
pub(super) fn apply(_: &Input, _: &mut GridItem, _: &CellRule) -> Result<bool> {
    Err(Error::unsupported("a mask file needs the cargo feature `images`"))
}
