//! Limits that hold for every format. Each stands in docs/long-runs.md.

use crate::{Error, Result};

/// Rows or columns of one grid: positions fit the signed lanes of the kernels.
pub(crate) const MAX_SIDE: u64 = i32::MAX as u64;
/// Cells of one grid: a PBM of 512 GiB, whose count of squares still fits 63 bits.
pub(crate) const MAX_CELLS: u64 = 1 << 42;

/// Checks a declared shape before anything is allocated for it.
pub fn check_shape(rows: u64, cols: u64) -> Result<(usize, usize)> {
    if rows.max(cols) > MAX_SIDE || rows * cols > MAX_CELLS {
        return Err(Error::limit(format!(
            "a grid of {rows}x{cols} is past the limit of {MAX_SIDE} cells a side and \
             {MAX_CELLS} in all"
        )));
    }
    Ok((rows as usize, cols as usize))
}
