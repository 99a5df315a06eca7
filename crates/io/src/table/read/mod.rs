//! The one reader of tables, whichever program wrote them: CSV and its kin, JSON and Parquet.
//!
//! A caller says which header it is looking for, finds its columns by name, and takes the rows as
//! a stream. A row that cannot be read is an error, after which the others follow if they can.

mod delimited;
mod json;
#[cfg(feature = "parquet")]
mod parquet;
mod typed;

use std::borrow::Cow;

pub use delimited::Delimited;
pub use typed::{TypedRows, read_typed};

use crate::bytes::Input;
use crate::{Error, Result};

/// One value, as the file has it. Every cell of delimited text is `Text`, unless it is no UTF-8.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell {
    #[default]
    Null,
    Int(i64),
    Float(f64),
    Text(String),
    /// Such as WKB.
    Bytes(Vec<u8>),
    /// A list, an object or a truth value.
    Nested(serde_json::Value),
}

impl Cell {
    /// The cell as a text table would have it.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Null => "".into(),
            Self::Int(number) => number.to_string().into(),
            Self::Float(number) => number.to_string().into(),
            Self::Text(text) => text.into(),
            Self::Bytes(bytes) => String::from_utf8_lossy(bytes),
            Self::Nested(value) => value.to_string().into(),
        }
    }
}

/// The index of the column `name`. An exact match wins. Otherwise letter case is ignored, and a
/// space or a hyphen counts as an underscore.
pub fn position(names: &[impl AsRef<str>], name: &str) -> Option<usize> {
    let plain = |byte: u8| if b" -".contains(&byte) { b'_' } else { byte.to_ascii_lowercase() };
    let is_it = |own: &str| own.trim().bytes().map(plain).eq(name.bytes().map(plain));
    let exact = names.iter().position(|own| own.as_ref() == name);
    exact.or_else(|| names.iter().position(|own| is_it(own.as_ref())))
}

/// Whether some names are the header that the caller wants, and not a title or a line that was
/// split at the wrong delimiter.
pub type IsHeader<'a> = &'a dyn Fn(&[String]) -> bool;

/// The rows of one format.
trait RowSource: Send {
    /// The next row's cells in these columns, which are the same in every call.
    fn next(&mut self, columns: &[Option<usize>]) -> Option<Result<Vec<Cell>>>;

    /// Adds the line or number of the latest row to an error.
    fn locate(&mut self, error: Error) -> Error;

    /// The value of a key in the file's metadata. It is available until the first row is read.
    fn metadata(&self, _key: &str) -> Option<&str> {
        None
    }

    /// Whether the latest row had more cells than the header names, or may have lost some.
    fn was_irregular(&self) -> bool {
        false
    }
}

/// An open table, and an iterator over its rows.
pub struct TableReader {
    input: Input,
    names: Vec<String>,
    columns: Vec<Option<usize>>,
    /// None after the last row.
    source: Option<Box<dyn RowSource>>,
}

impl TableReader {
    /// `None` if the file has no such header. A blank file, which is JSON Lines without a row, has
    /// no names and no rows.
    pub fn open(input: &Input, is_header: IsHeader<'_>) -> Result<Option<Self>> {
        let head = input.head();
        let (names, source) = match head.trim_ascii_start() {
            [] if head.len() == input.len() => (Vec::new(), None),
            opening => {
                let opened = match opening {
                    #[cfg(feature = "parquet")]
                    [b'P', b'A', b'R', b'1', ..] => Some(parquet::open(input)?),
                    #[cfg(not(feature = "parquet"))]
                    [b'P', b'A', b'R', b'1', ..] => {
                        return Err(Error::unsupported("built without the `parquet` feature"));
                    }
                    [b'{', ..] | [b'[', b'{' | b']' | b'\n' | b'\r' | b' ', ..] => {
                        Some(json::open(input)?)
                    }
                    _ => delimited::open(input, &head, is_header),
                };
                match opened.filter(|(names, _)| names.is_empty() || is_header(names)) {
                    Some((names, source)) => (names, Some(source)),
                    None => return Ok(None),
                }
            }
        };
        let columns = (0..names.len()).map(Some).collect();
        Ok(Some(Self { input: input.clone(), names, columns, source }))
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The value of a key in a Parquet file's metadata. Ask before the first row.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.source.as_ref()?.metadata(key)
    }

    /// Has each row hold only these columns, in this order, with `Null` for a `None`. Parquet then
    /// decodes no others. Call it before the first row.
    pub fn select(&mut self, columns: impl IntoIterator<Item = Option<usize>>) {
        self.columns = columns.into_iter().collect();
    }

    /// Adds the line or number of the latest row to an error that the caller found in it.
    pub fn locate(&mut self, error: Error) -> Error {
        match &mut self.source {
            Some(source) => source.locate(error),
            None => error,
        }
    }
}

impl Iterator for TableReader {
    type Item = Result<Vec<Cell>>;

    /// After the last row comes an error if the file changed meanwhile, or the run was cancelled.
    fn next(&mut self) -> Option<Self::Item> {
        let source = self.source.as_mut()?;
        let row = self.input.check().ok().and_then(|()| source.next(&self.columns));
        if let Some(row) = row {
            return Some(row.map_err(|error| source.locate(error)));
        }
        self.source = None;
        self.input.verify().err().map(Err)
    }
}

#[cfg(test)]
mod tests;
