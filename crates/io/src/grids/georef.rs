//! Where a grid lies on a map.

use std::sync::Arc;

use crate::{Error, Result};

/// Two grids lie in one place if their corners are this close, in cells.
const SAME_PLACE: f64 = 0.01;

/// GeoJSON without a system is taken for longitude and latitude, so say that it is not.
const UNNAMED: &str = r#"LOCAL_CS["as in the raster"]"#;

/// Where a grid lies: an affine map from cells to map units, and the system of those units.
#[derive(Clone, Debug, PartialEq)]
pub struct Georef {
    /// The top-left corner of the first cell.
    pub(super) origin: [f64; 2],
    /// The step in x and y from one column to the next.
    pub(super) per_col: [f64; 2],
    /// The step in x and y from one row to the next.
    pub(super) per_row: [f64; 2],
    pub(super) crs: Option<String>,
    /// The system as a GeoTIFF stated it, which may be more than `crs` can express.
    pub(super) geo_keys: Option<Arc<GeoKeyTags>>,
}

/// The three tags that hold GeoTIFF's keys.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GeoKeyTags {
    /// After a header, each key is its number, the tag of its value (0: here), a count and the
    /// value or its index.
    pub entries: Vec<u16>,
    pub(crate) doubles: Vec<f64>,
    pub(crate) texts: Vec<u8>,
}

impl Georef {
    /// A raster's place, from numbers in the order of [`Self::transform`]. `None` unless all are
    /// finite.
    pub(super) fn of_raster(transform: [f64; 6], crs: Option<String>) -> Option<Self> {
        let [x, x_per_col, x_per_row, y, y_per_col, y_per_row] = transform;
        transform.iter().all(|value| value.is_finite()).then(|| Self {
            origin: [x, y],
            per_col: [x_per_col, y_per_col],
            per_row: [x_per_row, y_per_row],
            crs: Some(crs.unwrap_or_else(|| UNNAMED.to_owned())),
            geo_keys: None,
        })
    }

    /// Square cells with north up, in the projected system that has this EPSG code.
    #[doc(hidden)]
    pub fn projected(code: u16, origin: [f64; 2], cell_side: f64) -> Self {
        // The version and count, a projected model, cells that are areas, and the code.
        let entries = [[1, 1, 0, 3], [1024, 0, 1, 1], [1025, 0, 1, 1], [3072, 0, 1, code]].concat();
        Self {
            origin,
            per_col: [cell_side, 0.0],
            per_row: [0.0, -cell_side],
            crs: Some(format!("urn:ogc:def:crs:EPSG::{code}")),
            geo_keys: Some(Arc::new(GeoKeyTags { entries, doubles: vec![], texts: vec![] })),
        }
    }

    pub(crate) fn geo_keys(&self) -> Option<&GeoKeyTags> {
        self.geo_keys.as_deref()
    }

    pub(crate) fn names_its_system(&self) -> bool {
        self.crs() != Some(UNNAMED)
    }

    /// The x and y of a cell's top-left corner, as the grid is stored. One row or column past the
    /// last gives the far edge.
    pub fn corner(&self, row: usize, col: usize) -> [f64; 2] {
        [0, 1].map(|axis| {
            self.origin[axis] + col as f64 * self.per_col[axis] + row as f64 * self.per_row[axis]
        })
    }

    /// The row and column of a place on the map, with their fractions.
    pub(super) fn in_cells(&self, place: [f64; 2]) -> Result<[f64; 2]> {
        let cross = |first: [f64; 2], second: [f64; 2]| first[0] * second[1] - first[1] * second[0];
        let cell_area = cross(self.per_col, self.per_row);
        if cell_area == 0.0 {
            return Err(Error::malformed("the grid's cells have no area on its map"));
        }
        let offset = [0, 1].map(|axis| place[axis] - self.origin[axis]);
        Ok([cross(self.per_col, offset) / cell_area, cross(offset, self.per_row) / cell_area])
    }

    /// Whether rows run along x, and columns along y.
    pub(super) fn is_upright(&self) -> bool {
        self.per_col[1] == 0.0 && self.per_row[0] == 0.0
    }

    /// How a grid of this shape would lie elsewhere under `other`, in words. One system can be
    /// written in many ways, so only those that both have a registered code are compared.
    pub(super) fn difference(&self, other: &Self, rows: usize, cols: usize) -> Option<String> {
        if let Some((own, theirs)) = self.code().zip(other.code())
            && own != theirs
        {
            return Some(format!("it is in EPSG:{theirs}, and the grid in EPSG:{own}"));
        }
        let cell =
            self.per_col[0].hypot(self.per_col[1]).min(self.per_row[0].hypot(self.per_row[1]));
        [(0, 0), (0, cols), (rows, 0), (rows, cols)].into_iter().find_map(|(row, col)| {
            let [x, y] = self.corner(row, col);
            let [other_x, other_y] = other.corner(row, col);
            ((x - other_x).hypot(y - other_y) > SAME_PLACE * cell).then(|| {
                format!("it has a corner at ({other_x}, {other_y}), and the grid at ({x}, {y})")
            })
        })
    }

    fn code(&self) -> Option<&str> {
        self.crs()?.strip_prefix("urn:ogc:def:crs:EPSG::")
    }

    /// The affine map `t` in the order of GDAL's geotransform, so that a corner lies at
    /// `x = t[0] + col * t[1] + row * t[2]` and `y = t[3] + col * t[4] + row * t[5]`.
    pub fn transform(&self) -> [f64; 6] {
        let Self { origin, per_col, per_row, .. } = self;
        [origin[0], per_col[0], per_row[0], origin[1], per_col[1], per_row[1]]
    }

    /// The coordinate system, as text that pyproj and GDAL accept: a URN, a PROJ string or WKT.
    /// Whatever order of axes it prescribes, x is the easting or longitude.
    ///
    /// A raster whose system is unknown, or cannot be expressed, has a `LOCAL_CS`. A ROS map, which
    /// is in metres from a place of its own, has `None`.
    pub fn crs(&self) -> Option<&str> {
        self.crs.as_deref()
    }
}
