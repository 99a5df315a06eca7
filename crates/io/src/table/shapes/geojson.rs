//! GeoJSON: one collection, with a feature a line.

use gridmill_geo::CRS84;
use serde_json::json;

use super::geometry::{Geometries, Geometry};
use crate::Result;
use crate::table::rows::push_json;
use crate::table::{Column, Out, RowSink, Value};

pub(in crate::table) struct GeoJson<'a> {
    out: Out<'a>,
    geometries: Geometries,
    /// The key of each property, quoted.
    keys: Vec<String>,
    features: u64,
}

impl<'a> GeoJson<'a> {
    pub(in crate::table) fn new(columns: &[Column], out: Out<'a>) -> Result<Self> {
        let geometries = Geometries::new(columns)?;
        let keys =
            geometries.properties(columns).map(|column| json!(column.name).to_string()).collect();
        out.write_all(br#"{"type":"FeatureCollection","features":["#)?;
        Ok(Self { out, geometries, keys, features: 0 })
    }
}

impl RowSink for GeoJson<'_> {
    fn row(&mut self, values: &[Value<'_>]) -> Result<()> {
        let geometry = match self.geometries.of(values)? {
            None => serde_json::Value::Null,
            Some(Geometry::Point(point)) => json!({"type": "Point", "coordinates": point}),
            Some(Geometry::Polygons(rings)) if rings.len() == 1 => {
                json!({"type": "Polygon", "coordinates": rings})
            }
            Some(Geometry::Polygons(rings)) => {
                let polygons: Vec<_> = rings.into_iter().map(|ring| [ring]).collect();
                json!({"type": "MultiPolygon", "coordinates": polygons})
            }
        };
        let comma = if self.features == 0 { "" } else { "," };
        let mut feature =
            format!("{comma}\n{{\"type\":\"Feature\",\"geometry\":{geometry},\"properties\":")
                .into_bytes();
        for (index, (key, &value)) in
            self.keys.iter().zip(self.geometries.properties(values)).enumerate()
        {
            let lead = if index == 0 { '{' } else { ',' };
            feature.extend_from_slice(format!("{lead}{key}:").as_bytes());
            push_json(&mut feature, value);
        }
        feature.extend_from_slice(b"}}");
        self.features += 1;
        Ok(self.out.write_all(&feature)?)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.out.write_all(b"\n]")?;
        let system = self.geometries.system();
        if let Some(name) =
            system.and_then(|it| it.text().or(it.gdal_text())).filter(|&it| it != CRS84)
        {
            let crs = json!({"type": "name", "properties": {"name": name}});
            write!(self.out, ",\"crs\":{crs}")?;
        }
        self.out.write_all(b"}\n")?;
        Ok(self.out.flush()?)
    }
}
