//! Result tables. One column schema drives every output format.

mod aligned;
mod cells;
mod geojson;
mod merge;
#[cfg(feature = "parquet")]
mod parquet;
mod read;
mod rows;

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

pub(crate) use cells::for_each_row;
pub(crate) use geojson::{CORNERS, CRS};
pub(crate) use merge::merge;
pub(crate) use read::is_table;
pub(crate) use rows::{Layout, Rows, Tally};

use crate::Result;
use crate::support::escape as text;
use rows::Encoding;

/// How a table is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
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
    /// One polygon an answer, in map units.
    Geojson,
    /// One number an item: area, swaps or ply.
    Answer,
}

impl Format {
    /// The format that a file name asks for, if any.
    pub fn of_path(path: &Path) -> Option<Self> {
        Some(match crate::read::bytes::extension(path).as_str() {
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "jsonl" | "ndjson" | "json" => Self::Jsonl,
            "parquet" | "pq" => Self::Parquet,
            "geojson" => Self::Geojson,
            _ => return None,
        })
    }

    /// For the commands whose answers have no place on a map.
    #[cfg(feature = "cli")]
    pub(crate) fn refuse_geojson(self) -> Result<()> {
        match self {
            Self::Geojson => Err(crate::Error::usage("only square and rect write GeoJSON")),
            _ => Ok(()),
        }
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
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Int,
    Float,
    Text,
    /// Text made by `text::path_label`, which needs no further guard against spreadsheets.
    Path,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Column {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
}

impl Column {
    pub(crate) const fn int(name: &'static str) -> Self {
        Self { name, kind: Kind::Int }
    }

    pub(crate) const fn float(name: &'static str) -> Self {
        Self { name, kind: Kind::Float }
    }

    pub(crate) const fn text(name: &'static str) -> Self {
        Self { name, kind: Kind::Text }
    }

    pub(crate) const fn path(name: &'static str) -> Self {
        Self { name, kind: Kind::Path }
    }
}

/// One cell. Empty text is null.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    Null,
    Int(i64),
    Float(f64),
    Text(&'a str),
}

/// A format that has to see the values of several rows before it can write.
trait Sink {
    fn row(&mut self, values: &[Value<'_>]) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

pub(crate) type Out<'a> = &'a mut (dyn Write + Send);

enum Target<'a> {
    /// Rows arrive as the bytes to write.
    Direct(Out<'a>),
    Sink(Box<dyn Sink + 'a>),
}

/// A table being written. Any thread may encode [`Rows`] for it; they are written in order.
pub(crate) struct Table<'a> {
    layout: Arc<Layout>,
    target: Target<'a>,
}

impl<'a> Table<'a> {
    /// Writes the header. `terminal` keeps control characters out of the text formats.
    pub(crate) fn new(
        format: Format,
        columns: Vec<Column>,
        out: Out<'a>,
        terminal: bool,
    ) -> Result<Self> {
        let encoding = match format {
            Format::Csv => Encoding::Delimited(b','),
            Format::Tsv => Encoding::Delimited(b'\t'),
            Format::Jsonl => Encoding::Json,
            Format::Answer => Encoding::answer(&columns)?,
            Format::Table | Format::Parquet | Format::Geojson => Encoding::Cells,
        };
        let target = match format {
            Format::Table => Target::Sink(Box::new(aligned::Aligned::new(&columns, out))),
            Format::Geojson => Target::Sink(Box::new(geojson::GeoJson::new(&columns, out)?)),
            Format::Parquet if terminal => {
                return Err(crate::Error::usage("Parquet is binary: give -o FILE"));
            }
            #[cfg(feature = "parquet")]
            Format::Parquet => Target::Sink(Box::new(parquet::Writer::new(&columns, out)?)),
            #[cfg(not(feature = "parquet"))]
            Format::Parquet => {
                return Err(crate::Error::usage("built without the `parquet` feature"));
            }
            _ => {
                if let Encoding::Delimited(delimiter) = encoding {
                    let names: Vec<_> = columns.iter().map(|column| column.name).collect();
                    writeln!(out, "{}", names.join(&char::from(delimiter).to_string()))?;
                }
                Target::Direct(out)
            }
        };
        Ok(Self { layout: Layout::new(encoding, columns, terminal), target })
    }

    /// An empty block of rows in the encoding that `write` takes.
    pub(crate) fn rows(&self) -> Rows {
        Rows::new(Arc::clone(&self.layout))
    }

    /// Writes the rows and empties them.
    pub(crate) fn write(&mut self, rows: &mut Rows) -> Result<()> {
        match &mut self.target {
            Target::Direct(out) => out.write_all(&rows.bytes)?,
            Target::Sink(sink) => {
                for_each_row(&rows.bytes, self.layout.columns.len(), |values| sink.row(values))?;
            }
        }
        rows.bytes.clear();
        Ok(())
    }

    /// Pushes finished rows on, so that a reader sees them while the run goes on.
    pub(crate) fn flush(&mut self) -> Result<()> {
        match &mut self.target {
            Target::Direct(out) => Ok(out.flush()?),
            Target::Sink(_) => Ok(()),
        }
    }

    pub(crate) fn finish(self) -> Result<()> {
        match self.target {
            Target::Direct(out) => Ok(out.flush()?),
            Target::Sink(sink) => sink.finish(),
        }
    }
}
