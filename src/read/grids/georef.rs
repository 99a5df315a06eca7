//! Where a grid lies on a map.

/// An affine map from cells to map units.
#[derive(Clone, Debug, PartialEq)]
pub struct Georef {
    /// The top-left corner of the first cell.
    pub(super) origin: [f64; 2],
    /// The step in x and y from one column to the next.
    pub(super) per_col: [f64; 2],
    /// The step in x and y from one row to the next.
    pub(super) per_row: [f64; 2],
    pub(super) crs: Option<String>,
}

impl Georef {
    /// The x and y of a cell's top-left corner, as the grid is stored.
    pub fn corner(&self, row: usize, col: usize) -> [f64; 2] {
        [0, 1].map(|axis| {
            self.origin[axis] + col as f64 * self.per_col[axis] + row as f64 * self.per_row[axis]
        })
    }

    /// The coordinate system, by a name that GDAL accepts in a GeoJSON `crs` member.
    pub fn crs(&self) -> Option<String> {
        self.crs.clone()
    }
}
