//! Result tables. One column schema drives every output format.

mod aligned;
mod cells;
mod fields;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
pub mod read;
mod rows;
mod schema;
mod shapes;
mod short;
mod tally;

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

pub use cells::for_each_row;
pub use fields::{Field, Fields, Label, Word, columns};
pub use rows::{RowFormat, Rows};
pub use schema::{Column, ColumnType, Row, Schema, Value};
pub use shapes::{Centre, Corners};
pub use short::ShortFields;
pub use tally::{Notice, Tally};

use crate::bytes::{extension, uncompressed_name};
use crate::{Error, Result};
use rows::RowEncoding;

gridmill_core::choices! {
    /// How a table is written.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Format {
        /// Aligned columns, for reading.
        Table,
        /// Comma-separated values.
        #[default]
        Csv,
        /// Tab-separated values, quoted as CSV is.
        Tsv,
        /// One JSON object a line.
        Jsonl,
        /// Typed columns in row groups.
        Parquet,
        /// A shape for each answer, in longitude and latitude.
        Geojson,
        /// Only the answer: one number a row.
        Answer,
        /// A GeoPackage with a shape for each answer, in the map's own system.
        Gpkg,
    }
}

impl Format {
    /// The format that a file name asks for, if any, also before `.gz` or `.zst`.
    pub fn of_path(path: &Path) -> Option<Self> {
        Some(match extension(&uncompressed_name(path)).as_str() {
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "jsonl" | "ndjson" | "json" => Self::Jsonl,
            "parquet" | "pq" => Self::Parquet,
            "geojson" => Self::Geojson,
            "gpkg" => Self::Gpkg,
            _ => return None,
        })
    }

    /// The usual extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Table | Self::Answer => "txt",
            Self::Csv => "csv",
            Self::Tsv => "tsv",
            Self::Jsonl => "jsonl",
            Self::Parquet => "parquet",
            Self::Geojson => "geojson",
            Self::Gpkg => "gpkg",
        }
    }

    /// Whether each row is a shape on a map.
    #[doc(hidden)]
    pub fn has_shapes(self) -> bool {
        matches!(self, Self::Geojson | Self::Gpkg)
    }
}

/// A writer that takes rows as values, for formats that cannot be encoded a row at a time by
/// workers.
pub trait RowSink {
    fn row(&mut self, values: &[Value<'_>]) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

pub type Out<'a> = &'a mut (dyn Write + Send);

enum Receiver<'a> {
    /// Rows arrive as the bytes to write.
    Direct(Out<'a>),
    Sink(Box<dyn RowSink + 'a>),
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet::ParquetWriter<'a>>),
}

/// A table being written. Any thread may encode [`Rows`] for it; they are written in order.
pub struct Table<'a> {
    format: Arc<RowFormat>,
    receiver: Receiver<'a>,
}

impl Format {
    /// Fails if a table with these columns cannot be written in this format.
    #[doc(hidden)]
    pub fn check(self, schema: &Schema) -> Result<()> {
        match self {
            Self::Answer if schema.answer.and_then(|name| schema.index_of(name)).is_none() => {
                Err(Error::usage("this table has no `answer` format"))
            }
            Self::Geojson | Self::Gpkg => shapes::Geometries::new(&schema.columns).map(drop),
            Self::Parquet if !cfg!(feature = "parquet") => {
                Err(Error::usage("built without the `parquet` feature"))
            }
            _ => Ok(()),
        }
    }
}

impl<'a> Table<'a> {
    /// Writes the header. `terminal` keeps control characters out of the text formats.
    pub fn new(format: Format, schema: Schema, out: Out<'a>, terminal: bool) -> Result<Self> {
        format.check(&schema)?;
        let encoding = match format {
            Format::Csv => RowEncoding::Delimited(b','),
            Format::Tsv => RowEncoding::Delimited(b'\t'),
            Format::Jsonl => RowEncoding::Json,
            Format::Answer => {
                let index = schema.answer.and_then(|name| schema.index_of(name));
                RowEncoding::Answer(index.expect("it has been checked"))
            }
            Format::Table => {
                let sink = aligned::Aligned::new(&schema.columns, out);
                return Ok(Self::of_values(schema.columns, sink));
            }
            Format::Geojson => {
                let sink = shapes::GeoJson::new(&schema.columns, out)?;
                return Ok(Self::of_values(schema.columns, sink));
            }
            Format::Gpkg if !terminal => {
                let sink = shapes::GeoPackage::new(&schema.columns, out)?;
                return Ok(Self::of_values(schema.columns, sink));
            }
            Format::Gpkg => return Err(Error::usage("a GeoPackage is binary: give -o FILE")),
            #[cfg(feature = "parquet")]
            Format::Parquet if !terminal => {
                let writer = parquet::ParquetWriter::new(&schema.columns, out)?;
                let receiver = Receiver::Parquet(Box::new(writer));
                return Ok(Self { format: RowFormat::cells(schema.columns), receiver });
            }
            Format::Parquet => return Err(Error::usage("Parquet is binary: give -o FILE")),
        };
        let format = RowFormat::new(encoding, schema.columns, terminal);
        if let RowEncoding::Delimited(delimiter) = encoding {
            out.write_all(&Rows::new(Arc::clone(&format)).header(delimiter))?;
        }
        Ok(Self { format, receiver: Receiver::Direct(out) })
    }

    /// GeoJSON in longitude and latitude, for rows whose positions may be in any system.
    pub fn geojson_in_degrees(schema: Schema, out: Out<'a>) -> Result<Self> {
        let geojson = shapes::GeoJson::new(&schema.columns, out)?;
        let sink = shapes::InDegrees::new(&schema.columns, geojson)?;
        Ok(Self::of_values(schema.columns, sink))
    }

    /// A table whose rows go to `sink`.
    pub fn of_values(columns: Vec<Column>, sink: impl RowSink + 'a) -> Self {
        Self::of_sink(columns, Box::new(sink))
    }

    pub fn of_sink(columns: Vec<Column>, sink: Box<dyn RowSink + 'a>) -> Self {
        Self { format: RowFormat::cells(columns), receiver: Receiver::Sink(sink) }
    }

    /// Sets how many threads may encode Parquet row groups. Other formats need none.
    #[cfg_attr(not(feature = "parquet"), allow(unused_variables))]
    pub fn use_threads(&mut self, threads: usize) {
        #[cfg(feature = "parquet")]
        if let Receiver::Parquet(writer) = &mut self.receiver {
            writer.use_threads(threads);
        }
    }

    /// An empty block of rows in the encoding that `write` takes.
    pub fn rows(&self) -> Rows {
        Rows::new(Arc::clone(&self.format))
    }

    /// Writes the rows and empties them.
    pub fn write(&mut self, rows: &mut Rows) -> Result<()> {
        match &mut self.receiver {
            Receiver::Direct(out) => out.write_all(&rows.bytes)?,
            Receiver::Sink(sink) => {
                for_each_row(&rows.bytes, self.format.columns.len(), |values| sink.row(values))?;
            }
            #[cfg(feature = "parquet")]
            Receiver::Parquet(writer) => writer.write(std::mem::take(&mut rows.bytes))?,
        }
        rows.bytes.clear();
        Ok(())
    }

    /// Flushes the rows so far, so that a reader sees them while the run goes on.
    pub fn flush(&mut self) -> Result<()> {
        match &mut self.receiver {
            Receiver::Direct(out) => Ok(out.flush()?),
            _ => Ok(()),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self.receiver {
            Receiver::Direct(out) => Ok(out.flush()?),
            Receiver::Sink(sink) => sink.finish(),
            #[cfg(feature = "parquet")]
            Receiver::Parquet(writer) => writer.finish(),
        }
    }
}
