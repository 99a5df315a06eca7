//! The text of one GeoJSON feature or geometry.

use std::fmt;

use gridmill_core::outline::{Point, Polygon, Ring};
use gridmill_geo::CoordinateSystem;
use serde::Deserialize;
use serde::de::{self, DeserializeOwned, Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::outlines::feature::{no_geometry, not_a_polygon};
use crate::table::read::{Cell, position};
use crate::text::excerpt;
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(expecting = "a GeoJSON object")]
struct Object {
    #[serde(rename = "type", default)]
    kind: String,
    geometry: Option<Box<Self>>,
    coordinates: Option<Nested>,
    crs: Option<Value>,
}

#[derive(Deserialize)]
struct Described {
    id: Option<Value>,
    properties: Option<Map<String, Value>>,
}

/// Coordinates at any depth, since they may come before the `type` that says what to expect.
enum Nested {
    Empty,
    Number(f64),
    Point(Point),
    Ring(Ring),
    Rings(Vec<Ring>),
    Parts(Vec<Vec<Ring>>),
}

impl<'de> Deserialize<'de> for Nested {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::Empty)
    }
}

impl<'de> Visitor<'de> for Nested {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("coordinates")
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(Self::Number(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self, E> {
        Ok(Self::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self::Number(number as f64))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(next) = list.next_element()? {
            match (&mut self, next) {
                (Self::Empty, Self::Number(x)) => {
                    let lacking = || de::Error::custom("a position needs two numbers");
                    let y = list.next_element()?.ok_or_else(lacking)?;
                    while list.next_element::<IgnoredAny>()?.is_some() {}
                    return Ok(Self::Point([x, y]));
                }
                (Self::Empty | Self::Rings(_) | Self::Parts(_), Self::Empty) => {}
                (Self::Empty, Self::Point(point)) => self = Self::Ring(vec![point]),
                (Self::Empty, Self::Ring(ring)) => self = Self::Rings(vec![ring]),
                (Self::Empty, Self::Rings(rings)) => self = Self::Parts(vec![rings]),
                (Self::Ring(ring), Self::Point(point)) => ring.push(point),
                (Self::Rings(rings), Self::Ring(ring)) => rings.push(ring),
                (Self::Parts(parts), Self::Rings(rings)) => parts.push(rings),
                _ => return Err(de::Error::custom("the coordinates are nested unevenly")),
            }
        }
        Ok(self)
    }
}

fn parse<T: DeserializeOwned>(text: &[u8]) -> Result<T> {
    serde_json::from_slice(text).map_err(|error| {
        // The parser's line and column count from the start of the feature, which would mislead.
        let message = error.to_string();
        Error::malformed(message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause))
    })
}

/// The polygon, and the system if the feature or its geometry names one of its own.
pub(super) fn geometry(text: &[u8]) -> Result<(Polygon, Option<CoordinateSystem>)> {
    let mut object: Object = parse(text)?;
    let outer_crs = object.crs.take();
    if object.kind == "Feature" || object.geometry.is_some() {
        object = *object.geometry.ok_or_else(no_geometry)?;
    }
    let parts = match (&*object.kind, object.coordinates) {
        ("Polygon", Some(Nested::Rings(rings))) => vec![rings],
        ("MultiPolygon", Some(Nested::Parts(parts))) => parts,
        ("Polygon" | "MultiPolygon", None | Some(Nested::Empty)) => return Err(no_geometry()),
        ("Polygon" | "MultiPolygon", _) => {
            let why = format!("the coordinates are not nested as a {}'s are", object.kind);
            return Err(Error::malformed(why));
        }
        ("", _) => return Err(Error::malformed("the object has no `type`")),
        (other, _) => return Err(not_a_polygon(&excerpt(other.as_bytes()))),
    };
    let system = object.crs.or(outer_crs).as_ref().map(named_system).transpose()?;
    Ok((Polygon { parts }, system))
}

/// From the value of a `crs`, which may be null.
pub(super) fn system(text: &[u8]) -> Result<Option<CoordinateSystem>> {
    parse::<Option<Value>>(text)?.as_ref().map(named_system).transpose()
}

fn named_system(crs: &Value) -> Result<CoordinateSystem> {
    let name = crs["properties"]["name"].as_str().or(crs.as_str());
    let by_code = || format!("EPSG:{}", Cell::from(crs["properties"]["code"].clone()).text());
    CoordinateSystem::parse(&name.map_or_else(by_code, Into::into)).map_err(|error| error.at("crs"))
}

/// The feature's own `id` stands in for a property of that name.
pub(super) fn properties(text: &[u8], keep: &[String]) -> Result<Vec<Option<String>>> {
    if keep.is_empty() {
        return Ok(Vec::new());
    }
    let Described { id, properties } = parse(text)?;
    let all = properties.into_iter().flatten().chain(id.map(|id| ("id".to_owned(), id)));
    let (names, values): (Vec<_>, Vec<_>) = all.unzip();
    let text = |name: &String| {
        let value = Some(&values[position(&names, name)?]).filter(|value| !value.is_null())?;
        Some(value.as_str().map_or_else(|| value.to_string(), Into::into))
    };
    Ok(keep.iter().map(text).collect())
}
