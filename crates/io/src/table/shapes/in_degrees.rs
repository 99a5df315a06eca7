//! Converts rows that are already made, as `merge` has them, to longitude and latitude.

use std::ops::Range;

use gridmill_geo::{CRS84, CoordinateSystem};

use super::geometry::{Geometries, points_in};
use crate::Result;
use crate::table::{Column, RowSink, Value};

/// Passes rows on with their positions in WGS 84. Those on a local map stay as they are.
pub(in crate::table) struct InDegrees<'a> {
    sink: Box<dyn RowSink + 'a>,
    coordinates: Range<usize>,
    /// The latest system, and its spelling.
    known: Option<(String, CoordinateSystem)>,
}

impl<'a> InDegrees<'a> {
    pub(in crate::table) fn new(columns: &[Column], sink: impl RowSink + 'a) -> Result<Self> {
        let coordinates = Geometries::new(columns)?.coordinates;
        Ok(Self { sink: Box::new(sink), coordinates, known: None })
    }
}

impl RowSink for InDegrees<'_> {
    fn row(&mut self, values: &[Value<'_>]) -> Result<()> {
        let Range { start, end } = self.coordinates;
        let (Some(points), Ok(crs)) = (points_in(&values[start..end]), values[end].text()) else {
            return self.sink.row(values);
        };
        let known = match self.known.take().filter(|(spelling, _)| spelling == crs) {
            Some(known) => known,
            None => (crs.to_owned(), CoordinateSystem::parse(crs)?),
        };
        let (_, system) = self.known.insert(known);
        if crs == CRS84 || system.is_local() {
            return self.sink.row(values);
        }
        let converted = match <[_; 4]>::try_from(&points[..]) {
            Ok(corners) => system.wgs84()?.path(corners)?.concat(),
            Err(_) => system.wgs84()?.path([points[0]])?.concat(),
        };
        let mut values = values.to_vec();
        values.splice(
            start..=end,
            converted.into_iter().map(Value::Float).chain([Value::Text(CRS84)]),
        );
        self.sink.row(&values)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.sink.finish()
    }
}
