//! The lines of keys and values that open an ESRI ASCII grid.

use gridmill_core::grid::Number;

use crate::bytes::Input;
use crate::grids::canvas::check_decoded;
use crate::grids::lines::{at_line, lines, quoted};
use crate::grids::spelling::header_number;
use crate::text::with_str;
use crate::{Error, Result};

const KEYS: [&str; 11] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
    "nodata",
];
/// Lines of title and header.
const MAX_LINES: usize = 32;
/// Bytes at the start of a file in which the shape is looked for.
const SNIFFED_BYTES: usize = 2048;

pub(super) struct EsriHeader {
    pub(super) rows: usize,
    pub(super) cols: usize,
    pub(super) nodata: Option<Number>,
    pub(super) transform: Option<[f64; 6]>,
    /// Where the values start.
    pub(super) body: usize,
}

fn is_padding(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t' | b',' | b';' | b'=' | b':' | b'"')
}

fn unpadded(text: &[u8]) -> &[u8] {
    let start = text.iter().take_while(|byte| is_padding(byte)).count();
    let end = text.len() - text[start..].iter().rev().take_while(|byte| is_padding(byte)).count();
    &text[start..end]
}

/// The key that a line starts with, and the text of its value.
fn entry(line: &[u8]) -> Option<(&'static str, &[u8])> {
    let line = unpadded(line);
    let (word, value) = line.split_at(line.iter().position(is_padding)?);
    let key = KEYS.iter().find(|key| key.as_bytes().eq_ignore_ascii_case(word))?;
    Some((key, unpadded(value)))
}

/// The first line is no row of numbers, and two of the next give the shape.
pub(super) fn recognises(head: &[u8]) -> bool {
    let start = head[..head.len().min(SNIFFED_BYTES)].trim_ascii_start();
    if start.first().is_none_or(|byte| matches!(byte, b'0'..=b'9' | b'[' | b'{')) {
        return false;
    }
    let entries = lines(start).take(MAX_LINES).filter_map(|(_, line)| entry(line));
    let has = |wanted| entries.clone().any(|(key, value)| key == wanted && number(value).is_some());
    has("ncols") && has("nrows")
}

/// A number of the header or of the body, where GDAL also knows the word `null`.
pub(super) fn number(text: &[u8]) -> Option<Number> {
    if text.eq_ignore_ascii_case(b"null") {
        return Some(f64::NAN.into());
    }
    with_str(text, |text| text.parse().ok().or_else(|| header_number(text)))
}

impl EsriHeader {
    pub(super) fn read(input: &Input) -> Result<Self> {
        let head = input.head();
        let mut entries: Vec<(&str, Number)> = Vec::new();
        let mut body = 0;
        let filled = lines(&head).filter(|(_, line)| !unpadded(line).is_empty());
        for (offset, line) in filled.take(MAX_LINES) {
            let Some((key, text)) = entry(line) else {
                if entries.is_empty() {
                    continue;
                }
                break;
            };
            let wrong = || Error::malformed(format!("{key} {} is not a number", quoted(text)));
            entries.push((key, number(text).ok_or_else(|| at_line(wrong(), input, offset))?));
            body = offset + line.len();
        }
        let value = |key| entries.iter().find(|entry| entry.0 == key).map(|entry| entry.1);
        let side = |key| {
            let whole = value(key).and_then(Number::whole).filter(|&side| side > 0);
            let wrong = format!("an ESRI ASCII grid (format asc) needs a positive whole {key}");
            let side = whole.ok_or_else(|| at_line(Error::malformed(wrong), input, body))?;
            Ok::<_, Error>(u64::try_from(side).unwrap_or(u64::MAX))
        };
        let (rows, cols) = check_decoded(side("nrows")?, side("ncols")?)?;
        let transform = transform(rows, &|key| value(key).map(Number::to_f64));
        let nodata = value("nodata_value").or(value("nodata"));
        Ok(Self { rows, cols, nodata, transform, body })
    }
}

/// The header places the bottom-left cell, by its corner or by its centre.
fn transform(rows: usize, value: &dyn Fn(&'static str) -> Option<f64>) -> Option<[f64; 6]> {
    let width = value("cellsize").or(value("dx"))?;
    let height = value("cellsize").or(value("dy"))?;
    let left = value("xllcorner").or(value("xllcenter").map(|x| x - 0.5 * width))?;
    let bottom = value("yllcorner").or(value("yllcenter").map(|y| y - 0.5 * height))?;
    Some([left, width, 0.0, bottom + rows as f64 * height, 0.0, -height])
}
