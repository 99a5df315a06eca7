//! The columns that place an answer on a map, and the geometry that they make.

use std::ops::Range;

use gridmill_core::outline::{Point, Ring};
use gridmill_geo::{CRS84, CoordinateSystem, LOCAL_METRES};

use super::rings;
use crate::table::{Column, Fields, Value, columns};
use crate::{Error, Result};

columns! {
    /// The outer corners of an answer in map units, in order around it, and their system.
    pub struct Corners {
        top_left_x: f64,
        top_left_y: f64,
        top_right_x: f64,
        top_right_y: f64,
        bottom_right_x: f64,
        bottom_right_y: f64,
        bottom_left_x: f64,
        bottom_left_y: f64,
        crs: Option<String>,
    }

    /// The centre of an answer in map units, and their system.
    pub struct Centre {
        centre_x: f64,
        centre_y: f64,
        crs: Option<String>,
    }
}

impl Corners {
    pub fn new(corners: [[f64; 2]; 4], crs: Option<&str>) -> Self {
        let [top_left, top_right, bottom_right, bottom_left] = corners;
        Self {
            top_left_x: top_left[0],
            top_left_y: top_left[1],
            top_right_x: top_right[0],
            top_right_y: top_right[1],
            bottom_right_x: bottom_right[0],
            bottom_right_y: bottom_right[1],
            bottom_left_x: bottom_left[0],
            bottom_left_y: bottom_left[1],
            crs: crs.map(Into::into),
        }
    }
}

pub(super) enum Geometry {
    Point(Point),
    /// More than one where the antimeridian cuts the answer.
    Polygons(Vec<Ring>),
}

/// `None` for a row without a position.
pub(super) fn points_in(coordinates: &[Value<'_>]) -> Option<Vec<Point>> {
    let point = |pair: &[Value<'_>]| match *pair {
        [Value::Float(x), Value::Float(y)] => Some([x, y]),
        _ => None,
    };
    coordinates.chunks(2).map(point).collect()
}

/// Takes the geometry out of each row of one file.
pub(in crate::table) struct Geometries {
    /// Where the coordinates stand among the columns. Their system follows them.
    pub(super) coordinates: Range<usize>,
    /// The coordinate system of the features so far. A file can have only one.
    system: Option<CoordinateSystem>,
    /// The latest row's `crs`, so that the same text is not parsed again.
    spelling: String,
}

impl Geometries {
    /// Fails unless the table places its answers.
    pub(in crate::table) fn new(columns: &[Column]) -> Result<Self> {
        let find = |wanted: &[Column]| {
            let first = columns.windows(wanted.len()).position(|run| run == wanted)?;
            Some(first..first + wanted.len() - 1)
        };
        let coordinates = find(Corners::COLUMNS).or_else(|| find(Centre::COLUMNS)).ok_or_else(|| {
            Error::usage("GeoJSON and GeoPackage need the --world columns of square, rect, circle or fit")
        })?;
        Ok(Self { coordinates, system: None, spelling: String::new() })
    }

    pub(super) fn are_points(&self) -> bool {
        self.coordinates.len() == 2
    }

    pub(super) fn system(&self) -> Option<&CoordinateSystem> {
        self.system.as_ref()
    }

    /// A row's values, or the table's columns, without the coordinates.
    pub(super) fn properties<'r, T>(
        &self,
        row: &'r [T],
    ) -> impl Iterator<Item = &'r T> + use<'r, T> {
        row[..self.coordinates.start].iter().chain(&row[self.coordinates.end..])
    }

    /// `None` for a row without a position.
    pub(super) fn of(&mut self, values: &[Value<'_>]) -> Result<Option<Geometry>> {
        let Some(points) = points_in(&values[self.coordinates.clone()]) else { return Ok(None) };
        let crs = values[self.coordinates.end].text().unwrap_or(LOCAL_METRES);
        if crs != self.spelling {
            self.admit(crs, points[0]).map_err(|error| error.at(values[0].text().unwrap_or("")))?;
        }
        Ok(Some(match points[..].try_into() {
            Err(_) => Geometry::Point(points[0]),
            Ok(corners) if crs == CRS84 => Geometry::Polygons(rings::on_globe(corners)),
            Ok(corners) => Geometry::Polygons(vec![rings::flat(corners)]),
        }))
    }

    /// Fails unless `crs` is the system of the earlier rows.
    fn admit(&mut self, crs: &str, near: Point) -> Result<()> {
        let system = CoordinateSystem::parse(crs)?;
        let first = self.system.get_or_insert_with(|| system.clone());
        if first.is_local() != system.is_local() || first.differs_from(&system, near) {
            return Err(Error::usage(format!(
                "it is in {} and earlier maps in {}, but the file can have only one coordinate \
                 system: give --crs wgs84, solve them apart, or use --world with a table",
                system.label(),
                first.label()
            )));
        }
        crs.clone_into(&mut self.spelling);
        Ok(())
    }
}
