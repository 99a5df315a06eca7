//! One polygon or grid, in the plane where it is solved.

use gridmill_core::grid::Grid;
use gridmill_core::outline::{Edges, Outline, Point, Polygon};
use gridmill_geo::{CELL_TOLERANCE, CoordinateSystem, Georef, Ground, Plane, Unit};

use crate::job::map::Size;
use crate::{Error, Result};

/// An outline, projected to the flat plane in which it is solved.
pub(super) struct Site<'a> {
    pub(super) outline: Outline<'a>,
    pub(super) plane: Plane,
    source: Source,
    /// The centre of its bounding box, in the input's coordinates.
    middle: Point,
    /// Whether its map names no system, and could be in degrees.
    is_unit_in_doubt: bool,
}

enum Source {
    Polygon,
    Grid(Option<Georef>),
}

impl<'a> Site<'a> {
    /// `excluded` are in the polygon's system too.
    pub(super) fn of_polygon(
        polygon: &Polygon,
        excluded: &[Polygon],
        system: &CoordinateSystem,
        is_stopped: &'a (dyn Fn() -> bool + Sync),
    ) -> Result<Self> {
        let plane = Plane::of(system, polygon)?;
        let mut outline =
            Outline::stopping_when(&plane.polygon(polygon)?, Edges::MayOverlap, is_stopped)?;
        let excluded = excluded.iter().map(|other| plane.polygon(other));
        outline.exclude(&excluded.collect::<Result<Vec<_>>>()?)?;
        Ok(Self {
            outline,
            plane,
            source: Source::Polygon,
            middle: middle(polygon),
            is_unit_in_doubt: false,
        })
    }

    /// The outline of `cells`, which begin at the row and column `corner` of their grid.
    pub(super) fn of_cells(
        cells: Grid<'a>,
        corner: [usize; 2],
        georef: Option<&Georef>,
    ) -> Result<Self> {
        let mut polygon = Polygon::of_grid(&cells)?;
        for point in polygon.points_mut() {
            let [row, col] = [point[1] + corner[0] as f64, point[0] + corner[1] as f64];
            *point = georef.map_or([col, row], |georef| georef.place([row, col]));
        }
        let local = CoordinateSystem::local();
        let plane = Plane::of(georef.map_or(&local, Georef::system), &polygon)?;
        let is_unit_in_doubt = georef.is_some_and(|georef| {
            let own = georef.window(corner[0], corner[1]);
            own.system().unit() == Unit::Unknown
                && Ground::of(&own, cells.rows(), cells.cols()).is_none()
        });
        let outline =
            Outline::stopping_when(&plane.polygon(&polygon)?, Edges::Distinct, move || {
                cells.stopped()
            })?;
        Ok(Self {
            outline,
            plane,
            source: Source::Grid(georef.cloned()),
            middle: middle(&polygon),
            is_unit_in_doubt,
        })
    }

    /// Converts a size to the plane's units. A size without a unit is in cells for a grid, and
    /// already in the plane's units for a polygon.
    pub(super) fn lengths(&self, size: Size) -> Result<[f64; 2]> {
        let refuse = |why: &str| Err(Error::usage(format!("{size} {why}")));
        match (&self.source, size.is_in_metres()) {
            (Source::Grid(None), true) => refuse("is in metres, but it has no map coordinates"),
            (_, true) if self.is_unit_in_doubt => refuse(
                "is in metres, but its map names no coordinate system, and could be in degrees",
            ),
            (Source::Grid(Some(georef)), false) => {
                let [row, col] = georef.in_cells(self.middle)?;
                let at = |place| self.plane.to_plane(georef.place(place));
                let (start, ends) =
                    (at([row, col])?, [at([row + 1.0, col])?, at([row, col + 1.0])?]);
                let [height, width] = ends.map(|[x, y]| (x - start[0]).hypot(y - start[1]));
                if (height - width).abs() > CELL_TOLERANCE * width {
                    return refuse("is in cells, which are not square here; give it in metres");
                }
                Ok(size.sides().map(|side| side * height.max(width)))
            }
            _ => Ok(size.sides()),
        }
    }

    /// A place of `--nearest` in the plane.
    pub(super) fn point(&self, point: gridmill_io::Point) -> Result<Point> {
        let place = match (point, &self.source) {
            (gridmill_io::Point::Map { x, y }, _) => [x, y],
            (_, Source::Grid(georef)) => {
                let (row, col) = point.cell(None)?;
                let [row, col] = [row as f64 + 0.5, col as f64 + 0.5];
                georef.as_ref().map_or([col, row], |georef| georef.place([row, col]))
            }
            (_, Source::Polygon) => {
                return Err(Error::usage("a polygon has no cells; give --nearest as x=X,y=Y"));
            }
        };
        self.plane.to_plane(place)
    }
}

fn middle(polygon: &Polygon) -> Point {
    let [low, high] = polygon.bounds().unwrap_or_default();
    [low[0].midpoint(high[0]), low[1].midpoint(high[1])]
}
