//! Rows as tagged values, for the stages and formats that need them typed.
//!
//! Resume journals store this encoding, so its bytes are fixed: a tag, then eight little-endian
//! bytes for a number, or a four-byte length and UTF-8 for text.

use super::Value;
use super::schema::damaged_rows;
use crate::Result;

const NULL: u8 = 0;
const INT: u8 = 1;
const FLOAT: u8 = 2;
const TEXT: u8 = 3;

#[inline]
pub(super) fn push(out: &mut Vec<u8>, value: Value<'_>) {
    let mut tagged = |tag: u8, bytes: &[u8]| {
        out.push(tag);
        out.extend_from_slice(bytes);
    };
    match value {
        Value::Null => tagged(NULL, &[]),
        Value::Int(number) => tagged(INT, &number.to_le_bytes()),
        Value::Float(number) => tagged(FLOAT, &number.to_le_bytes()),
        Value::Text(text) => {
            tagged(TEXT, &(text.len() as u32).to_le_bytes());
            out.extend_from_slice(text.as_bytes());
        }
    }
}

fn pop(bytes: &[u8]) -> Option<(Value<'_>, &[u8])> {
    let (&tag, rest) = bytes.split_first()?;
    match tag {
        NULL => Some((Value::Null, rest)),
        INT => rest.split_first_chunk().map(|(n, rest)| (Value::Int(i64::from_le_bytes(*n)), rest)),
        FLOAT => {
            rest.split_first_chunk().map(|(n, rest)| (Value::Float(f64::from_le_bytes(*n)), rest))
        }
        TEXT => {
            let (length, rest) = rest.split_first_chunk()?;
            let (text, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            Some((Value::Text(str::from_utf8(text).ok()?), rest))
        }
        _ => None,
    }
}

#[cfg(feature = "parquet")]
pub(super) struct RowSize {
    pub(super) bytes: usize,
    pub(super) text_bytes: usize,
}

/// The size of the first row, which is found sooner than its values.
#[cfg(feature = "parquet")]
#[inline]
pub(super) fn measure_row(rows: &[u8], width: usize) -> Result<RowSize> {
    let mut size = RowSize { bytes: 0, text_bytes: 0 };
    for _ in 0..width {
        size.bytes += match rows.get(size.bytes..).unwrap_or_default() {
            [NULL, ..] => 1,
            [INT | FLOAT, ..] => 9,
            &[TEXT, a, b, c, d, ..] => {
                let length = u32::from_le_bytes([a, b, c, d]) as usize;
                size.text_bytes += length;
                5 + length
            }
            _ => return Err(damaged_rows()),
        };
    }
    if size.bytes <= rows.len() { Ok(size) } else { Err(damaged_rows()) }
}

pub fn for_each_row<'a>(
    mut bytes: &'a [u8],
    width: usize,
    mut visit: impl FnMut(&[Value<'a>]) -> Result<()>,
) -> Result<()> {
    let mut values = vec![Value::Null; width];
    while !bytes.is_empty() {
        for value in &mut values {
            (*value, bytes) = pop(bytes).ok_or_else(damaged_rows)?;
        }
        visit(&values)?;
    }
    Ok(())
}
