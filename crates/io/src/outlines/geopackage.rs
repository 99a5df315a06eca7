//! GeoPackage: the features of each layer that may hold polygons, with the layers in order of name.

use std::collections::VecDeque;
use std::path::Path;

use gridmill_core::outline::Polygon;
use gridmill_geo::CoordinateSystem;
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use tempfile::{NamedTempFile, TempPath};

use super::feature::{
    Feature, Features, OutlineFormat, PendingFeature, could_be_degrees, no_geometry, no_property,
};
use super::well_known;
use crate::bytes::Input;
use crate::format::About;
use crate::support::sqlite::{quoted, sqlite_error};
use crate::table::read::position;
use crate::text::string;
use crate::{Error, Result};

pub(super) static FORMAT: OutlineFormat = OutlineFormat {
    about: About::new("geopackage", &["gpkg"]),
    recognises: |_, head| head.starts_with(SIGNATURE) && head.get(68..70) == Some(b"GP"),
    read,
};

const SIGNATURE: &[u8] = b"SQLite format 3\0";
/// The bytes of features that are fetched at a time.
const PAGE_BYTES: usize = 1 << 20;

/// Layers of points or lines come last, and count only where there is no other.
const LAYERS: &str = "
    SELECT table_name, column_name, organization, organization_coordsys_id, definition,
        upper(geometry_type_name) LIKE '%POINT' OR upper(geometry_type_name) LIKE '%STRING' AS thin
    FROM gpkg_geometry_columns LEFT JOIN gpkg_spatial_ref_sys USING (srs_id)
    ORDER BY thin, table_name";

struct Layer {
    name: String,
    /// Gives the row's id, the geometry and the kept properties, from a given id on.
    query: String,
    system: CoordinateSystem,
    /// `None` after the last row.
    next_id: Option<i64>,
}

struct Package {
    input: Input,
    database: Connection,
    layers: VecDeque<Layer>,
    fetched: VecDeque<PendingFeature>,
    /// Declared after the database, which must be closed before its file is removed.
    _copy: Option<TempPath>,
}

/// SQLite reads a file by its name. An input that is not that file, such as a pipe or a member of
/// an archive, is copied.
fn connect(input: &Input) -> Result<(Connection, Option<TempPath>)> {
    let is_same = |file: Input| file.len() == input.len() && file.head() == input.head();
    let mut copy = None;
    if !(input.name().is_file() && Input::of_path(input.name()).is_ok_and(is_same)) {
        let mut file = NamedTempFile::new()?;
        std::io::copy(&mut input.reader(), &mut file)?;
        copy = Some(file.into_temp_path());
    }
    let path = copy.as_deref().unwrap_or(input.name());
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let database = Connection::open_with_flags(uri_of(path)?, flags).map_err(sqlite_error)?;
    // A view is a program of the file's own, which could run for ever.
    for risk in [DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA] {
        database.set_db_config(risk, false).map_err(sqlite_error)?;
    }
    Ok((database, copy))
}

/// `immutable` keeps SQLite from making files beside the input. It would also hide the edits that
/// a program which has the file open keeps in a `-wal` file.
fn uri_of(path: &Path) -> Result<String> {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    let has_edits = Path::new(&log).metadata().is_ok_and(|log| log.len() > 0);
    let path = std::path::absolute(path)?;
    let escaped: String =
        path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    Ok(format!("file:{escaped}?immutable={}", u8::from(!has_edits)))
}

fn read(input: &Input, keep: &[String]) -> Result<Features> {
    if !input.head().starts_with(SIGNATURE) {
        return Err(Error::malformed("the file lacks the signature of a GeoPackage").at_byte(0));
    }
    let (database, _copy) = connect(input)?;
    let layers = layers(&database, keep)?;
    Ok(Box::new(Package {
        input: input.clone(),
        database,
        layers,
        fetched: VecDeque::new(),
        _copy,
    }))
}

fn text_of(value: ValueRef<'_>) -> Option<String> {
    match value {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string()),
        ValueRef::Real(number) => Some(number.to_string()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(string(bytes)),
    }
}

fn layers(database: &Connection, keep: &[String]) -> Result<VecDeque<Layer>> {
    let no_features = |error| sqlite_error(error).at("it lists no layer of features");
    let mut listing = database.prepare(LAYERS).map_err(no_features)?;
    let cells = |row: &rusqlite::Row<'_>| {
        Ok([0, 1, 2, 3, 4, 5].map(|at| row.get_ref(at).ok().and_then(text_of).unwrap_or_default()))
    };
    let listed: Vec<_> =
        listing.query_map([], cells).and_then(Iterator::collect).map_err(sqlite_error)?;
    let (mut layers, mut all_names) = (VecDeque::new(), Vec::new());
    for [name, geometry, authority, code, wkt, _] in
        listed.iter().filter(|it| it[5] == listed[0][5])
    {
        let table = quoted(name);
        let whole = database.prepare(&format!("SELECT * FROM {table}")).map_err(sqlite_error)?;
        let names: Vec<_> = whole.column_names().collect();
        let column =
            |name: &String| position(&names, name).map_or("NULL".into(), |at| quoted(names[at]));
        let columns: Vec<_> = [geometry].into_iter().chain(keep).map(column).collect();
        all_names.extend(names.iter().map(ToString::to_string));
        let columns = columns.join(", ");
        let query = format!("SELECT rowid, {columns} FROM {table} WHERE rowid >= ? ORDER BY rowid");
        let by_code = CoordinateSystem::parse(&format!("{authority}:{code}")).ok();
        let by_code = by_code.filter(|system| system.unit() != gridmill_geo::Unit::Unknown);
        // The code -1 stands for a plane without a system, and 0 for degrees without one.
        let stated = by_code.or_else(|| CoordinateSystem::parse(wkt).ok());
        let system = match stated.filter(|system| system.unit() != gridmill_geo::Unit::Unknown) {
            Some(system) if !wkt.contains("Undefined") => system,
            _ => CoordinateSystem::assumed(code != "-1" && is_in_degrees(database, &query)?),
        };
        layers.push_back(Layer { name: name.clone(), query, system, next_id: Some(i64::MIN) });
    }
    match keep.iter().find(|name| position(&all_names, name).is_none()) {
        Some(name) => Err(no_property(name, &all_names)),
        None => Ok(layers),
    }
}

fn is_in_degrees(database: &Connection, query: &str) -> Result<bool> {
    let mut statement = database.prepare(query).map_err(sqlite_error)?;
    let polygons = statement.query_map([i64::MIN], |row| Ok(parse(blob_of(row)).ok()));
    Ok(polygons.map_err(sqlite_error)?.flatten().flatten().all(|it| could_be_degrees(&it)))
}

fn blob_of<'r>(row: &'r rusqlite::Row<'_>) -> &'r [u8] {
    row.get_ref(1).ok().and_then(|value| value.as_blob().ok()).unwrap_or_default()
}

/// WKB after a header of 8 bytes, and an envelope whose size the header's flags give.
fn parse(blob: &[u8]) -> Result<Polygon> {
    let binary = match *blob {
        [] => return Err(no_geometry()),
        [b'G', b'P', _, flags, ..] => {
            let envelope = [0, 32, 48, 48, 64].get(usize::from(flags >> 1 & 7));
            envelope.and_then(|envelope| blob.get(8 + envelope..))
        }
        _ => None,
    };
    let damaged = || Error::malformed("the geometry lacks the header of a GeoPackage");
    Ok(well_known::of_binary(binary.ok_or_else(damaged)?)?.0)
}

impl Layer {
    fn fetch(
        &mut self,
        database: &Connection,
        out: &mut VecDeque<PendingFeature>,
    ) -> rusqlite::Result<()> {
        let mut statement = database.prepare(&self.query)?;
        let columns = statement.column_count();
        let mut rows = statement.query([self.next_id.take()])?;
        let mut bytes = 0;
        while let Some(row) = rows.next()? {
            if bytes >= PAGE_BYTES {
                self.next_id = Some(row.get(0)?);
                break;
            }
            let (blob, system) = (blob_of(row).to_vec(), self.system.clone());
            let properties =
                (2..columns).map(|at| row.get_ref(at).ok().and_then(text_of)).collect();
            bytes += blob.len() + size_of::<Feature>();
            out.push_back(PendingFeature::new(blob.len(), move || {
                Ok(Feature { polygon: parse(&blob)?, system, properties })
            }));
        }
        Ok(())
    }
}

impl Iterator for Package {
    type Item = PendingFeature;

    fn next(&mut self) -> Option<PendingFeature> {
        while self.fetched.is_empty() {
            let mut layer = self.layers.pop_front()?;
            let fetch = |()| layer.fetch(&self.database, &mut self.fetched).map_err(sqlite_error);
            if let Err(error) = self.input.check().and_then(fetch) {
                let error = error.at(format_args!("layer {:?}", layer.name));
                self.fetched.push_back(PendingFeature::failed(error));
            } else if layer.next_id.is_some() {
                self.layers.push_front(layer);
            }
        }
        self.fetched.pop_front()
    }
}
