//! Some columns of a table that any program may have written.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::{Map, Value};

use crate::table::read::TableFile;
use crate::{Error, Result};

/// The lines in which a header is looked for.
const TITLE_LINES: usize = 32;
const LONGEST_HEADER: u64 = 1 << 20;

/// Columns by name, in any letter case. A table must have the first few, and may lack the rest.
#[derive(Clone, Copy)]
pub struct WantedColumns<const N: usize> {
    pub names: [&'static str; N],
    pub required: usize,
}

/// Takes a row's cells as text. What is missing is empty.
type Visit<'a, const N: usize> = &'a mut dyn FnMut([&str; N]) -> Result<()>;

/// Where each wanted column stands among the table's.
type Places<const N: usize> = [Option<usize>; N];

fn is_named(name: &str, wanted: &str) -> bool {
    name.trim().eq_ignore_ascii_case(wanted)
}

impl<const N: usize> WantedColumns<N> {
    /// Visits every row that is not blank.
    pub fn read(self, path: &Path, visit: Visit<'_, N>) -> Result<()> {
        let visit = &mut |cells: [&str; N]| {
            // Tables that were joined end to end repeat their header.
            let mut required = cells.iter().zip(self.names).take(self.required);
            let is_header = required.all(|(cell, name)| is_named(cell, name));
            let is_blank = cells.iter().all(|cell| cell.trim().is_empty());
            if is_header || is_blank { Ok(()) } else { visit(cells) }
        };
        let file = TableFile::open(path)?;
        if file.input.bytes(0..4).starts_with(b"PAR1") {
            self.read_parquet(&file, visit)?;
        } else {
            let mut decoder = DecodeReaderBytesBuilder::new();
            let mut text = BufReader::new(decoder.strip_bom(true).build(file.input.reader()));
            let head = file.input.head();
            match head.iter().find(|byte| byte.is_ascii_graphic()) {
                // JSON Lines without a row.
                None if head.trim_ascii().is_empty() => {}
                Some(b'{' | b'[') => self.read_json(text, visit)?,
                _ => self.read_text(&mut text, visit)?,
            }
        }
        file.input.verify()
    }

    fn places(self, header: &[impl AsRef<str>]) -> Option<Places<N>> {
        let place = |wanted| header.iter().position(|name| is_named(name.as_ref(), wanted));
        let places = self.names.map(place);
        places[..self.required].iter().all(Option::is_some).then_some(places)
    }

    fn lacking(self) -> Error {
        let (last, others) = self.names[..self.required].split_last().expect("some are required");
        Error::usage(format!(
            "expected a CSV, TSV, JSON or Parquet table with the columns `{}` and `{last}`",
            others.join("`, `")
        ))
    }

    #[cfg(feature = "parquet")]
    fn read_parquet(self, file: &TableFile, visit: Visit<'_, N>) -> Result<()> {
        use crate::table::read::OwnedValue;

        let is_wanted = |name: &str| self.names.iter().any(|wanted| is_named(name, wanted));
        let (header, rows) = file.parquet(&is_wanted)?;
        let places = self.places(&header).ok_or_else(|| self.lacking())?;
        for (number, row) in (1..).zip(rows) {
            let mut row = row?;
            let cells = places.map(|place| match place.map(|place| &mut row[place]) {
                None | Some(OwnedValue::Null) => String::new(),
                Some(OwnedValue::Int(number)) => number.to_string(),
                Some(OwnedValue::Float(number)) => number.to_string(),
                Some(OwnedValue::Text(text)) => std::mem::take(text),
            });
            let visited = visit(cells.each_ref().map(String::as_str));
            visited.map_err(|error| error.at(format_args!("row {number}")))?;
        }
        Ok(())
    }

    #[cfg(not(feature = "parquet"))]
    fn read_parquet(self, _: &TableFile, _: Visit<'_, N>) -> Result<()> {
        Err(Error::usage("built without the `parquet` feature"))
    }

    /// Objects one after another or in an array, or one object of whole columns.
    fn read_json(self, text: impl Read, visit: Visit<'_, N>) -> Result<()> {
        let mut number = 0;
        for value in serde_json::Deserializer::from_reader(text).into_iter() {
            let objects = match value.map_err(Error::malformed)? {
                Value::Array(objects) => objects,
                object => vec![object],
            };
            for object in &objects {
                number += 1;
                let read =
                    self.read_object(object.as_object().ok_or_else(|| self.lacking())?, visit);
                read.map_err(|error| error.at(format_args!("row {number}")))?;
            }
        }
        Ok(())
    }

    fn read_object(self, object: &Map<String, Value>, visit: Visit<'_, N>) -> Result<()> {
        let (header, values): (Vec<_>, Vec<_>) = object.iter().unzip();
        let places = self.places(&header).ok_or_else(|| self.lacking())?;
        let values = places.map(|place| place.map_or(&Value::Null, |place| values[place]));
        let mut visit_values = |values: [&Value; N]| {
            let cells = values.map(|value| match value {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                other => other.to_string(),
            });
            visit(cells.each_ref().map(String::as_str))
        };
        match values[0] {
            // What pandas writes unless told otherwise: each column by the rows' labels.
            Value::Object(first) => {
                first.keys().try_for_each(|label| visit_values(values.map(|column| &column[label])))
            }
            _ => visit_values(values),
        }
    }

    fn read_text(self, text: &mut impl BufRead, visit: Visit<'_, N>) -> Result<()> {
        for header_line in 1..=TITLE_LINES {
            let header = first_line(text)?;
            for delimiter in *b",\t;|" {
                let names = reader_of(header.as_bytes(), delimiter).into_records().next();
                let names = names.and_then(Result::ok).unwrap_or_default();
                if let Some(places) = self.places(&names.iter().collect::<Vec<_>>()) {
                    return read_delimited(reader_of(text, delimiter), places, header_line, visit);
                }
            }
            // Empty cells leave no trace in aligned text, so only our own order can be trusted.
            let words: Vec<_> = header.split_whitespace().collect();
            if let Some(places) =
                self.places(&words).filter(|_| words.starts_with(&self.names[..2]))
            {
                return read_aligned(text, places, header_line, visit);
            }
        }
        Err(self.lacking())
    }
}

fn read_delimited<const N: usize>(
    mut table: csv::Reader<impl Read>,
    places: Places<N>,
    header_line: usize,
    visit: Visit<'_, N>,
) -> Result<()> {
    let mut record = csv::ByteRecord::new();
    while table.read_byte_record(&mut record).map_err(Error::malformed)? {
        let cell = |place: Option<usize>| record.get(place?);
        let cells = places.map(|place| String::from_utf8_lossy(cell(place).unwrap_or(b"")));
        let line = header_line + record.position().map_or(1, |at| at.line() as usize);
        visit(cells.each_ref().map(|cell| &**cell)).map_err(|error| error.at_line(line))?;
    }
    Ok(())
}

/// `--format table`, in which two spaces or more part the columns.
fn read_aligned<const N: usize>(
    text: impl BufRead,
    places: Places<N>,
    header_line: usize,
    visit: Visit<'_, N>,
) -> Result<()> {
    for (number, line) in (header_line + 1..).zip(text.lines()) {
        let line = line?;
        let cells: Vec<_> = line.split("  ").filter(|cell| !cell.is_empty()).collect();
        let cell = |place: Option<usize>| cells.get(place?).copied();
        visit(places.map(|place| cell(place).unwrap_or("")))
            .map_err(|error| error.at_line(number))?;
    }
    Ok(())
}

/// Takes a line that ends in LF, CR LF or CR.
fn first_line(text: &mut impl BufRead) -> Result<String> {
    let mut line = Vec::new();
    for byte in text.take(LONGEST_HEADER).bytes() {
        line.push(byte?);
        if matches!(line.last(), Some(b'\r' | b'\n')) {
            break;
        }
    }
    if line.ends_with(b"\r") && text.fill_buf()?.starts_with(b"\n") {
        text.consume(1);
    }
    Ok(String::from_utf8_lossy(&line).into_owned())
}

fn reader_of<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}
