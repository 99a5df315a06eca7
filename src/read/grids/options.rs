//! The choices that turn stored values into grids.

use super::Raw;
use crate::grid::CellRule;

/// How files become grids.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GridOptions {
    /// Which stored values make a set cell.
    pub cells: CellRule,
    /// Take every file as headerless binary of this shape.
    pub raw: Option<Raw>,
    /// Read a 3-D array whose last axis is 1 as a stack of columns, and not as one grid.
    pub stack: bool,
}
