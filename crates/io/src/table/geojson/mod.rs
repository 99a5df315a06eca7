//! A GeoJSON feature for each row: the polygon of an answer's corners, or the point at its centre.

mod outline;

use std::ops::Range;

use gridmill_geo::{CRS84, LOCAL_METRES};
use serde_json::json;

use super::rows::push_json;
use super::{Column, Fields, Out, RowSink, Value, columns};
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

/// Where the coordinates stand among a table's columns. Their system follows them.
pub(super) fn coordinates(columns: &[Column]) -> Result<Range<usize>> {
    let find = |wanted: &[Column]| {
        let first = columns.windows(wanted.len()).position(|run| run == wanted)?;
        Some(first..first + wanted.len() - 1)
    };
    let found = find(Corners::COLUMNS).or_else(|| find(Centre::COLUMNS));
    found.ok_or_else(|| {
        Error::usage("GeoJSON needs the --world columns of square, rect, circle or fit")
    })
}

pub(super) struct GeoJson<'a> {
    out: Out<'a>,
    columns: Vec<Column>,
    coordinates: Range<usize>,
    /// The coordinate system of the features so far. A file has only one.
    crs: Option<String>,
    features: u64,
}

impl<'a> GeoJson<'a> {
    pub(super) fn new(columns: &[Column], out: Out<'a>) -> Result<Self> {
        let coordinates = coordinates(columns)?;
        out.write_all(br#"{"type":"FeatureCollection","features":["#)?;
        Ok(Self { out, columns: columns.to_vec(), coordinates, crs: None, features: 0 })
    }

    fn geometry(&mut self, values: &[Value<'_>]) -> Result<serde_json::Value> {
        let point = |pair: &[Value<'_>]| match *pair {
            [Value::Float(x), Value::Float(y)] => Some([x, y]),
            _ => None,
        };
        let points: Option<Vec<_>> =
            values[self.coordinates.clone()].chunks(2).map(point).collect();
        let Some(points) = points else { return Ok(serde_json::Value::Null) };
        let crs = values[self.coordinates.end].text().unwrap_or(LOCAL_METRES);
        let first = self.crs.get_or_insert_with(|| crs.to_owned());
        if first != crs {
            return Err(Error::usage(format!(
                "{} is in {crs} and earlier maps in {first}, but a GeoJSON file has one coordinate \
                 system: add --crs wgs84, solve them apart, or use --world with another format",
                values[0].text()?
            )));
        }
        let Ok(corners) = points[..].try_into() else {
            return Ok(json!({"type": "Point", "coordinates": points[0]}));
        };
        let rings =
            if crs == CRS84 { outline::on_globe(corners) } else { vec![outline::flat(corners)] };
        Ok(if rings.len() == 1 {
            json!({"type": "Polygon", "coordinates": rings})
        } else {
            let polygons: Vec<_> = rings.into_iter().map(|ring| [ring]).collect();
            json!({"type": "MultiPolygon", "coordinates": polygons})
        })
    }
}

impl RowSink for GeoJson<'_> {
    fn row(&mut self, values: &[Value<'_>]) -> Result<()> {
        let geometry = self.geometry(values)?;
        let comma = if self.features == 0 { "" } else { "," };
        let mut feature =
            format!("{comma}\n{{\"type\":\"Feature\",\"geometry\":{geometry},\"properties\":")
                .into_bytes();
        for (index, (column, &value)) in self.columns.iter().zip(values).enumerate() {
            if !self.coordinates.contains(&index) {
                let lead = if index == 0 { '{' } else { ',' };
                feature.extend_from_slice(format!("{lead}\"{}\":", column.name).as_bytes());
                push_json(&mut feature, value);
            }
        }
        feature.extend_from_slice(b"}}");
        self.features += 1;
        Ok(self.out.write_all(&feature)?)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.out.write_all(b"\n]")?;
        if let Some(name) = self.crs.filter(|name| name != CRS84) {
            let crs = json!({"type": "name", "properties": {"name": name}});
            write!(self.out, ",\"crs\":{crs}")?;
        }
        self.out.write_all(b"}\n")?;
        Ok(self.out.flush()?)
    }
}
