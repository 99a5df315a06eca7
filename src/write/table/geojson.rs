//! A GeoJSON feature for each row, with the answer's corners as its polygon.

use super::rows::push_json;
use super::{Column, Fields, Out, RowSink, Value, columns};
use crate::{Error, Result};

columns! {
    /// The outer corners of an answer in map units, in order around it, and their system.
    pub(crate) struct Corners {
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
}

/// How many of those columns are coordinates.
const COORDINATES: usize = Corners::COLUMNS.len() - 1;

/// Where the corners stand among a table's columns.
pub(super) fn first_corner(columns: &[Column]) -> Result<usize> {
    let found = columns.windows(Corners::COLUMNS.len()).position(|run| run == Corners::COLUMNS);
    found.ok_or_else(|| Error::usage("GeoJSON needs the --world columns of square or rect"))
}

/// GeoJSON without a `crs` means longitude and latitude, so local metres must say what they are.
const LOCAL_CRS: &str = r#"LOCAL_CS["map",UNIT["metre",1]]"#;

pub(super) struct GeoJson<'a> {
    out: Out<'a>,
    columns: Vec<Column>,
    first_corner: usize,
    /// The coordinate system of the polygons so far. A file has only one.
    crs: Option<String>,
    features: u64,
}

impl<'a> GeoJson<'a> {
    pub(super) fn new(columns: &[Column], out: Out<'a>) -> Result<Self> {
        let first_corner = first_corner(columns)?;
        out.write_all(br#"{"type":"FeatureCollection","features":["#)?;
        Ok(Self { out, columns: columns.to_vec(), first_corner, crs: None, features: 0 })
    }
}

/// The closed ring, anticlockwise as RFC 7946 asks.
fn ring(corners: &[Value<'_>]) -> Option<Vec<[f64; 2]>> {
    let point = |pair: &[Value<'_>]| match *pair {
        [Value::Float(x), Value::Float(y)] => Some([x, y]),
        _ => None,
    };
    let mut ring: Vec<_> = corners.chunks(2).map(point).collect::<Option<_>>()?;
    ring.push(ring[0]);
    let [a, b, c] = [ring[0], ring[1], ring[2]];
    if (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0]) {
        ring.reverse();
    }
    Some(ring)
}

impl RowSink for GeoJson<'_> {
    fn row(&mut self, values: &[Value<'_>]) -> Result<()> {
        let corners = self.first_corner..self.first_corner + COORDINATES;
        let mut geometry = serde_json::Value::Null;
        if let Some(ring) = ring(&values[corners.clone()]) {
            let crs = if let Value::Text(name) = values[corners.end] { name } else { LOCAL_CRS };
            let first = self.crs.get_or_insert_with(|| crs.to_owned());
            if first != crs {
                let Value::Text(path) = values[0] else { unreachable!("every row has a path") };
                return Err(Error::usage(format!(
                    "{path} is in {crs} and earlier maps in {first}, but a GeoJSON file has one \
                     coordinate system: solve them apart, or use --world with another format"
                )));
            }
            geometry = serde_json::json!({"type": "Polygon", "coordinates": [ring]});
        }
        let comma = if self.features == 0 { "" } else { "," };
        let mut feature =
            format!("{comma}\n{{\"type\":\"Feature\",\"geometry\":{geometry},\"properties\":")
                .into_bytes();
        for (index, (column, &value)) in self.columns.iter().zip(values).enumerate() {
            if !corners.contains(&index) {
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
        if let Some(name) = self.crs {
            let crs = serde_json::json!({"type": "name", "properties": {"name": name}});
            write!(self.out, ",\"crs\":{crs}")?;
        }
        self.out.write_all(b"}\n")?;
        Ok(self.out.flush()?)
    }
}
