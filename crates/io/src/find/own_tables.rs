//! Telling gridmill's results from its inputs, since they often share a directory.

use crate::bytes::Input;

/// The root of our Parquet schemas, with the length that Thrift puts before a string.
const PARQUET_SCHEMA: &[u8] = b"\x08gridmill";

/// Whether a file is a table of items that gridmill wrote, all of which open with the same two
/// columns. Its tables of totals have words in their rows, and so pass for no grid or game.
pub(crate) fn is_own_table(input: &Input) -> bool {
    let opening = input.bytes(0..64);
    if opening.starts_with(b"PAR1") {
        return is_own_parquet(input);
    }
    if opening.starts_with(br#"{"path":"#) {
        return memchr::memmem::find(&input.bytes(0..8192), br#","item":"#).is_some();
    }
    if opening.starts_with(br#"{"type":"FeatureCollection","#) {
        let start = input.bytes(0..8192);
        return [&br#""properties":{"path":"#[..], br#","item":"#]
            .iter()
            .all(|text| memchr::memmem::find(&start, text).is_some());
    }
    let names = opening.split(|byte| b",\t ".contains(byte)).filter(|name| !name.is_empty());
    opening.starts_with(b"path") && names.take(2).eq([b"path", b"item"])
}

/// A Parquet file ends with its footer, the footer's length and `PAR1`. The footer opens with a
/// version number and the root of the schema.
fn is_own_parquet(input: &Input) -> bool {
    let end = input.len().saturating_sub(8);
    let Some(&length) = input.bytes(end..end + 4).first_chunk() else { return false };
    let footer = end.saturating_sub(u32::from_le_bytes(length) as usize);
    memchr::memmem::find(&input.bytes(footer..footer + 32), PARQUET_SCHEMA).is_some()
}
