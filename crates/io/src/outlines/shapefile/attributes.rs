//! The `.dbf` of a Shapefile, which has a record of properties for each shape.

use std::panic::{AssertUnwindSafe, catch_unwind};

use dbase::encoding::EncodingRs;
use dbase::{FieldIndex, FieldValue};
use encoding_rs::Encoding;

use crate::bytes::{Input, Reader};
use crate::outlines::feature::{no_property, side_file};
use crate::table::read::position;
use crate::text::{excerpt, string};
use crate::{Error, Result};

/// The offset of the byte in the header that names a code page, and is 0 for none.
const CODE_PAGE_MARK: usize = 29;

pub(super) struct Attributes {
    table: Option<dbase::File<Reader>>,
    kept: Vec<FieldIndex>,
}

/// The decoder panics on some damaged files, where the fault is the file's.
fn guarded<T>(decode: impl FnOnce() -> Result<T, dbase::Error>) -> Result<T> {
    let decoded = catch_unwind(AssertUnwindSafe(decode)).map_err(|_| Error::malformed("damaged"));
    decoded.and_then(|it| it.map_err(Error::malformed)).map_err(|error| error.at("its .dbf"))
}

/// A `.cpg` holds a name such as `UTF-8`, or a number such as `1252`, `ANSI 1252` or `88591`.
fn encoding_named(label: &str) -> Result<&'static Encoding> {
    let word = label.split_whitespace().last().unwrap_or("utf-8");
    let of_iso = || Encoding::for_label(format!("iso{word}").as_bytes());
    let of_windows = || codepage::to_encoding(word.trim_start_matches("CP").parse().ok()?);
    Encoding::for_label(word.as_bytes()).or_else(of_windows).or_else(of_iso).ok_or_else(|| {
        Error::unsupported(format!(
            "its .cpg names no known encoding: {}",
            excerpt(word.as_bytes())
        ))
    })
}

impl Attributes {
    pub(super) fn open(shapes: &Input, keep: &[String]) -> Result<Self> {
        let Some(file) = side_file(shapes, "dbf")? else {
            if !keep.is_empty() {
                return Err(Error::usage("--keep needs the .dbf beside the file"));
            }
            return Ok(Self { table: None, kept: Vec::new() });
        };
        let encoding = match side_file(shapes, "cpg")? {
            _ if keep.is_empty() => Some(encoding_rs::WINDOWS_1252),
            Some(label) => Some(encoding_named(&string(&label.head()))?),
            None => (file.head().get(CODE_PAGE_MARK) == Some(&0)).then_some(encoding_rs::UTF_8),
        };
        let table = guarded(|| match encoding {
            Some(encoding) => {
                dbase::File::open_with_encoding(file.reader(), EncodingRs::from(encoding))
            }
            None => dbase::File::open(file.reader()),
        })?;
        let names: Vec<_> = table.fields().iter().map(|field| field.name()).collect();
        let index = |name: &String| position(&names, name).ok_or_else(|| no_property(name, &names));
        let kept = keep.iter().map(|name| index(name).map(FieldIndex)).collect::<Result<_>>()?;
        Ok(Self { table: Some(table), kept })
    }

    /// The kept properties of a shape. `None` if its record is marked as deleted.
    pub(super) fn of(&mut self, shape: usize) -> Result<Option<Vec<Option<String>>>> {
        let Some(mut record) = self.table.as_mut().and_then(|table| table.record(shape)) else {
            return Ok(Some(vec![None; self.kept.len()]));
        };
        guarded(|| {
            if record.is_deleted()? {
                return Ok(None);
            }
            let values = self.kept.iter().map(|&field| record.read_field(field).map(text_of));
            values.collect::<Result<_, _>>().map(Some)
        })
    }
}

fn text_of(value: FieldValue) -> Option<String> {
    Some(match value {
        FieldValue::Character(text) => text?,
        FieldValue::Memo(text) => text,
        FieldValue::Numeric(number) => number?.to_string(),
        FieldValue::Float(number) => number?.to_string(),
        FieldValue::Currency(number) | FieldValue::Double(number) => number.to_string(),
        FieldValue::Integer(number) => number.to_string(),
        FieldValue::Logical(truth) => truth?.to_string(),
        FieldValue::Date(date) => day(date?),
        FieldValue::DateTime(moment) => day(moment.date()),
    })
}

fn day(date: dbase::Date) -> String {
    format!("{:04}-{:02}-{:02}", date.year(), date.month(), date.day())
}
