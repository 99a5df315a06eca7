//! GeoPackage 1.3, with one layer. SQLite needs a file of its own, which is copied out at the end.

use gridmill_core::outline::Point;
use gridmill_geo::CoordinateSystem;
use rusqlite::types::Value as Stored;
use rusqlite::{Connection, params, params_from_iter};
use tempfile::NamedTempFile;

use super::geometry::{Geometries, Geometry};
use crate::support::sqlite::quoted;
use crate::table::{Column, ColumnType, Out, RowSink, Value};
use crate::{Error, ErrorKind, Result};

/// Rows are stored so many at a time, since preparing the statement costs more than a row does.
const BATCH_ROWS: usize = 256;

/// The `srs_id` of a system without an EPSG code. Other systems use their code, since GDAL trusts a
/// code only if it equals the `srs_id`.
const OWN_SYSTEM: i32 = 100_000;
const WGS84: i32 = 4326;
const NO_SYSTEM: i32 = -1;

/// The tables and rows that the standard requires. The date is fixed, so that runs agree.
const TABLES: &str = r#"
    PRAGMA application_id = 0x47504B47; PRAGMA user_version = 10300;
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    BEGIN;
    CREATE TABLE gpkg_spatial_ref_sys (srs_name TEXT NOT NULL, srs_id INTEGER PRIMARY KEY,
        organization TEXT NOT NULL, organization_coordsys_id INTEGER NOT NULL,
        definition TEXT NOT NULL, description TEXT);
    INSERT INTO gpkg_spatial_ref_sys VALUES
        ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),
        ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL),
        ('WGS 84', 4326, 'EPSG', 4326, 'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]', NULL);
    CREATE TABLE gpkg_contents (table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL,
        identifier TEXT UNIQUE, description TEXT DEFAULT '',
        last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
        min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE,
        srs_id INTEGER REFERENCES gpkg_spatial_ref_sys(srs_id));
    CREATE TABLE gpkg_geometry_columns (
        table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents(table_name),
        column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL,
        srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys(srs_id),
        z TINYINT NOT NULL, m TINYINT NOT NULL, PRIMARY KEY (table_name, column_name));"#;

pub(in crate::table) struct GeoPackage<'a> {
    out: Out<'a>,
    geometries: Geometries,
    database: Connection,
    file: NamedTempFile,
    insert: String,
    geometry_column: String,
    has_several_parts: bool,
    waiting: Vec<Vec<Stored>>,
}

fn failed(error: rusqlite::Error) -> Error {
    Error::new(ErrorKind::Output, error).at("GeoPackage")
}

fn number_of(system: Option<&CoordinateSystem>) -> i32 {
    match system.filter(|system| system.gdal_text().is_some()).map(CoordinateSystem::code) {
        None => NO_SYSTEM,
        Some(Some(code @ 1..32767)) => code as i32,
        Some(_) => OWN_SYSTEM,
    }
}

impl<'a> GeoPackage<'a> {
    pub(in crate::table) fn new(columns: &[Column], out: Out<'a>) -> Result<Self> {
        let geometries = Geometries::new(columns)?;
        // A column of `--keep` may already have one of these names.
        let [id, geometry_column] = ["fid", "geom"].map(|name| {
            let mut name = name.to_owned();
            while columns.iter().any(|column| column.name.eq_ignore_ascii_case(&name)) {
                name.push('_');
            }
            name
        });
        let declared = |column: &Column| match column.holds {
            ColumnType::Int => format!(", {} INTEGER", quoted(column.name)),
            ColumnType::Float => format!(", {} REAL", quoted(column.name)),
            _ => format!(", {} TEXT", quoted(column.name)),
        };
        let properties: Vec<_> = geometries.properties(columns).map(declared).collect();
        let kind = if geometries.are_points() { "POINT" } else { "POLYGON" };
        let layer = format!(
            "CREATE TABLE answers ({id} INTEGER PRIMARY KEY NOT NULL, {geometry_column} {kind}{})",
            properties.concat()
        );
        let file = NamedTempFile::new()?;
        let database = Connection::open(file.path()).map_err(failed)?;
        database.execute_batch(&[TABLES, &layer].concat()).map_err(failed)?;
        let insert =
            format!("INSERT INTO answers VALUES (NULL, ?{})", ", ?".repeat(properties.len()));
        Ok(Self {
            out,
            geometries,
            database,
            file,
            insert,
            geometry_column,
            has_several_parts: false,
            waiting: Vec::new(),
        })
    }

    fn store_waiting(&mut self) -> rusqlite::Result<()> {
        let mut statement = self.database.prepare(&self.insert)?;
        self.waiting
            .drain(..)
            .try_for_each(|row| statement.execute(params_from_iter(row)).map(drop))
    }

    /// Declares the layer, now that its system is known.
    fn declare(&self) -> rusqlite::Result<()> {
        let system = self.geometries.system();
        let number = number_of(system);
        if let Some(system) = system.filter(|_| ![NO_SYSTEM, WGS84].contains(&number)) {
            let authority = if number == OWN_SYSTEM { "NONE" } else { "EPSG" };
            let insert = "INSERT INTO gpkg_spatial_ref_sys VALUES (?, ?, ?, ?, ?, NULL)";
            let values = params![
                system.label(),
                number,
                authority,
                number,
                system.wkt().unwrap_or("undefined".into())
            ];
            self.database.execute(insert, values)?;
        }
        let kind = match (self.geometries.are_points(), self.has_several_parts) {
            (true, _) => "POINT",
            (false, false) => "POLYGON",
            (false, true) => "GEOMETRY",
        };
        self.database.execute_batch(&format!(
            "INSERT INTO gpkg_contents (table_name, data_type, identifier, last_change, srs_id)
                VALUES ('answers', 'features', 'answers', '2000-01-01T00:00:00.000Z', {number});
            INSERT INTO gpkg_geometry_columns VALUES ('answers', '{}', '{kind}', {number}, 0, 0);
            COMMIT",
            self.geometry_column
        ))
    }
}

/// A header without an envelope, and little-endian WKB.
fn encode(geometry: &Geometry, system: i32) -> Vec<u8> {
    let opening = |kind: u32, counts: &[usize]| {
        let counts = counts.iter().flat_map(|&count| (count as u32).to_le_bytes());
        [1].into_iter().chain(kind.to_le_bytes()).chain(counts).collect::<Vec<u8>>()
    };
    let numbers =
        |points: &[Point]| points.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
    let mut pieces = vec![b"GP\0\x01".to_vec(), system.to_le_bytes().to_vec()];
    match geometry {
        Geometry::Point(point) => pieces.extend([opening(1, &[]), numbers(&[*point])]),
        Geometry::Polygons(rings) => {
            pieces.extend((rings.len() != 1).then(|| opening(6, &[rings.len()])));
            pieces.extend(
                rings.iter().flat_map(|ring| [opening(3, &[1, ring.len()]), numbers(ring)]),
            );
        }
    }
    pieces.concat()
}

impl RowSink for GeoPackage<'_> {
    fn row(&mut self, values: &[Value<'_>]) -> Result<()> {
        let geometry = self.geometries.of(values)?;
        self.has_several_parts |=
            matches!(&geometry, Some(Geometry::Polygons(it)) if it.len() != 1);
        let blob = geometry.map(|geometry| encode(&geometry, number_of(self.geometries.system())));
        let properties = self.geometries.properties(values).map(|value| match *value {
            Value::Int(number) => Stored::Integer(number),
            Value::Float(number) => Stored::Real(number),
            Value::Text(text) => Stored::Text(text.into()),
            _ => Stored::Null,
        });
        self.waiting.push(
            [blob.map_or(Stored::Null, Stored::Blob)].into_iter().chain(properties).collect(),
        );
        if self.waiting.len() < BATCH_ROWS { Ok(()) } else { self.store_waiting().map_err(failed) }
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.store_waiting().and_then(|()| self.declare()).map_err(failed)?;
        std::io::copy(&mut self.file, self.out)?;
        Ok(self.out.flush()?)
    }
}
