//! Where a grid lies on a map.

use gridmill_core::outline::{Point, Polygon};
use gridmill_core::{Error, Result};

use crate::keys::GeoKeys;
use crate::system::CoordinateSystem;

/// Two grids lie in one place if their corners are this close, in cells.
const SAME_PLACE: f64 = 0.01;

/// Where a grid lies: an affine map from cells to map units, and the system of those units.
#[derive(Clone, Debug, PartialEq)]
pub struct Georef {
    /// The top-left corner of the first cell.
    origin: Point,
    /// The step in x and y from one column to the next.
    per_col: Point,
    /// The step in x and y from one row to the next.
    per_row: Point,
    system: CoordinateSystem,
}

impl Georef {
    /// From numbers in the order of [`Self::transform`]. `None` unless all are finite.
    #[doc(hidden)]
    pub fn new(transform: [f64; 6], system: CoordinateSystem) -> Option<Self> {
        let [x, x_per_col, x_per_row, y, y_per_col, y_per_row] = transform;
        let (per_col, per_row) = ([x_per_col, y_per_col], [x_per_row, y_per_row]);
        let is_finite = transform.iter().all(|value| value.is_finite());
        is_finite.then_some(Self { origin: [x, y], per_col, per_row, system })
    }

    /// Square cells with north up, in the projected system that has this EPSG code.
    #[doc(hidden)]
    pub fn projected(code: u16, origin: Point, cell_side: f64) -> Self {
        let system = CoordinateSystem::of_geo_keys(GeoKeys::projected(code));
        Self { origin, per_col: [cell_side, 0.0], per_row: [0.0, -cell_side], system }
    }

    /// The x and y of a cell's top-left corner, as the grid is stored. One row or column past the
    /// last gives the far edge.
    pub fn corner(&self, row: usize, col: usize) -> [f64; 2] {
        self.place([row as f64, col as f64])
    }

    /// Where a part of the grid lies whose first cell is the one at this row and column.
    pub fn window(&self, top: usize, left: usize) -> Self {
        Self { origin: self.corner(top, left), ..self.clone() }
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
        self.system.text()
    }

    #[doc(hidden)]
    pub fn system(&self) -> &CoordinateSystem {
        &self.system
    }

    /// The steps on the map from one row to the next, and from one column to the next.
    #[doc(hidden)]
    pub fn steps(&self) -> [Point; 2] {
        [self.per_row, self.per_col]
    }

    /// The x and y of a row and column with their fractions.
    #[doc(hidden)]
    pub fn place(&self, [row, col]: [f64; 2]) -> Point {
        [0, 1].map(|axis| self.origin[axis] + col * self.per_col[axis] + row * self.per_row[axis])
    }

    /// The row and column of a place on the map, with their fractions.
    #[doc(hidden)]
    pub fn in_cells(&self, place: Point) -> Result<[f64; 2]> {
        let cross = |first: Point, second: Point| first[0] * second[1] - first[1] * second[0];
        let cell_area = cross(self.per_col, self.per_row);
        if cell_area == 0.0 {
            return Err(Error::malformed("the grid's cells have no area on its map"));
        }
        let offset = [0, 1].map(|axis| place[axis] - self.origin[axis]);
        Ok([cross(self.per_col, offset) / cell_area, cross(offset, self.per_row) / cell_area])
    }

    /// Whether rows run along x, and columns along y.
    #[doc(hidden)]
    pub fn is_upright(&self) -> bool {
        self.per_col[1] == 0.0 && self.per_row[0] == 0.0
    }

    fn corners(&self, rows: usize, cols: usize) -> [Point; 4] {
        [(0, 0), (0, cols), (rows, cols), (rows, 0)].map(|(row, col)| self.corner(row, col))
    }

    /// The least x and y of a grid of this shape, and the greatest.
    #[doc(hidden)]
    pub fn bounds(&self, rows: usize, cols: usize) -> [Point; 2] {
        Polygon::new(vec![self.corners(rows, cols).into()]).bounds().unwrap_or_default()
    }

    /// The same lattice from this row and column on, which may be negative. `None` past all numbers.
    #[doc(hidden)]
    pub fn moved(&self, [row, col]: [i64; 2]) -> Option<Self> {
        let (mut transform, [x, y]) = (self.transform(), self.place([row as f64, col as f64]));
        (transform[0], transform[3]) = (x, y);
        Self::new(transform, self.system.clone())
    }

    /// The row and column here at which a grid of this shape under `other` starts, or else how its
    /// cells differ from these.
    #[doc(hidden)]
    pub fn corner_of(&self, other: &Self, [rows, cols]: [usize; 2]) -> Result<[i64; 2], String> {
        let corner = self.in_cells(other.corner(0, 0)).map_err(|error| error.to_string())?;
        // No grid is as large as the cap, which keeps sums of sides from overflowing.
        let corner = corner.map(|cells| cells.round().clamp(-1e15, 1e15) as i64);
        let moved = self.moved(corner).ok_or("its place is not finite")?;
        moved.difference(other, rows, cols).map_or(Ok(corner), Err)
    }

    /// Says in words how a grid of this shape would lie elsewhere under `other`, if it would.
    #[doc(hidden)]
    pub fn difference(&self, other: &Self, rows: usize, cols: usize) -> Option<String> {
        let corners = self.corners(rows, cols);
        if corners.iter().any(|&corner| self.system.differs_from(&other.system, corner)) {
            let (own, theirs) = (self.system.label(), other.system.label());
            return Some(format!("it is in {theirs}, and the grid in {own}"));
        }
        let [height, width] = self.steps().map(|[x, y]| x.hypot(y));
        corners.into_iter().zip(other.corners(rows, cols)).find_map(|([x, y], [its_x, its_y])| {
            ((x - its_x).hypot(y - its_y) > SAME_PLACE * height.min(width)).then(|| {
                format!("it has a corner at ({its_x}, {its_y}), and the grid at ({x}, {y})")
            })
        })
    }
}
