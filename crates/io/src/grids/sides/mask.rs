//! Masks that say which cells hold data, and the `.msk` file in which GDAL keeps one.

use gridmill_core::grid::{CellRule, CellTest, Grid};

use crate::bytes::Input;
use crate::grids::GridItem;
use crate::{Error, Result};

/// Clears the cells of the item that are clear in `valid`.
pub(in crate::grids) fn keep_valid(item: &mut GridItem, valid: Grid<'static>) -> Result<()> {
    if (valid.rows(), valid.cols()) != (item.grid.rows(), item.grid.cols()) {
        return Err(Error::unsupported("a mask of another size than its image is not supported"));
    }
    item.grid = item.grid.within(&valid)?;
    item.rule += ", unless masked";
    item.is_masked = true;
    Ok(())
}

/// Applies a `.msk` file. False if GDAL would not take it for one.
pub(super) fn apply(file: &Input, item: &mut GridItem, rule: &CellRule) -> Result<bool> {
    /// GDAL's flag for a mask that all bands share.
    const PER_DATASET: u32 = 2;
    let Some(mask) = crate::grids::formats::MaskFile::open(file)? else { return Ok(false) };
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
    let valid = mask.decode(CellRule::new(Default::default(), false, band))?;
    file.verify()?;
    keep_valid(item, valid)?;
    Ok(true)
}
