//! Tables with a column of WKT or WKB: CSV and its kin, and Parquet, of which GeoParquet is a kind.

use gridmill_geo::CoordinateSystem;
use serde_json::Value;

use super::feature::{
    Feature, Features, OutlineFormat, PendingFeature, could_be_degrees, no_property, side_names,
    system_beside,
};
use super::well_known::{self, Geometry};
use crate::bytes::Input;
use crate::format::{About, SideFiles};
use crate::table::read::{Cell, TableReader, position};
use crate::{Error, ErrorKind, Result};

pub(super) static FORMAT: OutlineFormat = OutlineFormat {
    about: About {
        shared_extensions: &["csv", "tsv", "parquet"],
        side_files: SideFiles::Beside(|path| side_names(path, "prj").into()),
        ..About::new("wkt", &[])
    },
    recognises,
    read,
};

/// The name of a column of polygons has one of these in it.
const NAME_PARTS: [&str; 8] =
    ["geom", "wkt", "wkb", "shape", "polygon", "boundary", "footprint", "outline"];
/// The rows that are looked at to tell which of several such columns it is.
const SAMPLED_ROWS: usize = 16;

fn may_hold_polygons(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    NAME_PARTS.iter().any(|part| name.contains(part))
}

/// A title may have such a word too, but then it has spaces and stands alone on its line.
fn is_header(names: &[String]) -> bool {
    let is_one_name = |name: &String| !name.contains([',', ';', '\t', '|']);
    let is_title = matches!(names, [only] if only.contains(' '));
    !is_title && names.iter().any(|name| may_hold_polygons(name) && is_one_name(name))
}

fn open(input: &Input) -> Result<TableReader> {
    TableReader::open(input, &is_header)?.ok_or_else(|| {
        Error::malformed("the table has no column of polygons, such as `geometry` or `wkt`")
    })
}

fn parse(cell: &Cell) -> Result<Geometry> {
    match cell {
        Cell::Bytes(bytes) => well_known::of_binary(bytes),
        Cell::Nested(_) => Err(Error::malformed("the geometry is nested lists, not WKT or WKB")),
        other => well_known::of_text(&other.text()),
    }
}

/// The first likely column that has a polygon in its first rows, or else any geometry.
fn geometry_column(input: &Input) -> Result<Option<usize>> {
    let mut table = open(input)?;
    let names = table.names();
    let likely: Vec<_> = (0..names.len()).filter(|&at| may_hold_polygons(&names[at])).collect();
    table.select(likely.iter().copied().map(Some));
    let mut other_geometry = None;
    for row in table.take(SAMPLED_ROWS).flatten() {
        for (cell, &column) in row.iter().zip(&likely) {
            match parse(cell).map_err(|error| error.kind()) {
                Ok(_) => return Ok(Some(column)),
                Err(ErrorKind::Unsupported) => other_geometry = other_geometry.or(Some(column)),
                Err(_) => {}
            }
        }
    }
    Ok(other_geometry)
}

fn recognises(input: &Input, head: &[u8]) -> bool {
    // Most text is a grid or games, which a search of its opening dismisses quickly.
    let opening = &head[..head.len().min(4096)];
    if !opening.iter().any(u8::is_ascii_alphabetic) {
        return false;
    }
    let opening = opening.to_ascii_lowercase();
    let has_name = |part: &&str| memchr::memmem::find(&opening, part.as_bytes()).is_some();
    (head.starts_with(b"PAR1") || NAME_PARTS.iter().any(has_name))
        && geometry_column(input).is_ok_and(|column| column.is_some())
}

/// What GeoParquet's metadata says of a column, which is PROJJSON. No `crs` means CRS84 there.
fn declared_system(geo: &Value, column: &str) -> Result<Option<CoordinateSystem>> {
    let Some(column) = geo["columns"].get(column) else { return Ok(None) };
    let text = match column.get("crs") {
        None => gridmill_geo::CRS84.to_owned(),
        Some(Value::Null) => return Ok(None),
        Some(Value::String(wkt)) => wkt.clone(),
        Some(system) => {
            let ids = [system, &system["source_crs"], &system["components"][0]].map(|it| &it["id"]);
            let id = ids.into_iter().find(|id| id.is_object()).ok_or_else(|| {
                Error::unsupported("its coordinate system has no EPSG code: give it a .prj file")
            })?;
            let [authority, code] = ["authority", "code"].map(|key| Cell::from(id[key].clone()));
            format!("{}:{}", authority.text(), code.text())
        }
    };
    CoordinateSystem::parse(&text).map(Some)
}

fn assumed_system(input: &Input, column: usize) -> Result<CoordinateSystem> {
    let mut table = open(input)?;
    table.select([Some(column)]);
    let mut polygons = table.flatten().filter_map(|row| parse(&row[0]).ok());
    Ok(CoordinateSystem::assumed(polygons.all(|(polygon, _)| could_be_degrees(&polygon))))
}

fn read(input: &Input, keep: &[String]) -> Result<Features> {
    let mut table = open(input)?;
    let names = table.names();
    let geo = table.metadata("geo").and_then(|text| serde_json::from_str(text).ok());
    let geo: Value = geo.unwrap_or_default();
    let column = match geo["primary_column"].as_str().and_then(|name| position(names, name)) {
        None => geometry_column(input)?.or(names.iter().position(|name| may_hold_polygons(name))),
        primary => primary,
    };
    let Some(column) = column else { return Ok(Box::new(std::iter::empty())) };
    let system = match system_beside(input)? {
        None => declared_system(&geo, &names[column])?,
        beside => beside,
    };
    let system = system.map_or_else(|| assumed_system(input, column), Ok)?;
    let kept =
        keep.iter().map(|name| position(names, name).ok_or_else(|| no_property(name, names)));
    let kept = kept.collect::<Result<Vec<_>>>()?;
    table.select(kept.into_iter().chain([column]).map(Some));
    Ok(Box::new(table.map(move |row| match row {
        Ok(cells) => pending(cells, system.clone()),
        Err(error) => PendingFeature::failed(error),
    })))
}

/// From the properties, and last the geometry.
fn pending(mut cells: Vec<Cell>, system: CoordinateSystem) -> PendingFeature {
    let geometry = cells.pop().unwrap_or_default();
    let bytes =
        if let Cell::Bytes(bytes) = &geometry { bytes.len() } else { geometry.text().len() };
    PendingFeature::new(bytes, move || {
        let (polygon, code) = parse(&geometry)?;
        let own = code.map(|code| CoordinateSystem::parse(&format!("EPSG:{code}"))).transpose()?;
        let text = |cell: &Cell| (*cell != Cell::Null).then(|| cell.text().into_owned());
        let properties = cells.iter().map(text).collect();
        Ok(Feature { polygon, system: own.unwrap_or(system), properties })
    })
}
