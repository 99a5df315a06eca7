//! Telling gridmill's results from its inputs, since they often share a directory.

use crate::bytes::Input;

/// The first two columns of each kind of table: of items, of `bench`, and of totals by rule.
const OPENINGS: [[&str; 2]; 4] =
    [["path", "item"], ["job", "threads"], ["rule", "games"], ["rule", "player"]];
/// The root of our Parquet schemas, with the length that Thrift puts before a string.
const PARQUET_SCHEMA: &[u8] = b"\x08gridmill";

/// Whether a file is a table that gridmill wrote. Of text, the opening is enough.
pub(crate) fn is_own_table(input: &Input) -> bool {
    let opening = input.bytes(0..256);
    if opening.starts_with(b"PAR1") {
        return is_own_parquet(input);
    }
    let mut names = opening.split(|byte| b",\t ".contains(byte)).filter(|name| !name.is_empty());
    let first_two = [names.next(), names.next()];
    let is_keyed_by = |name: &str| {
        let rest = opening.strip_prefix(b"{\"").and_then(|key| key.strip_prefix(name.as_bytes()));
        rest.is_some_and(|rest| rest.starts_with(b"\":"))
    };
    let has_second_key = |name: &str| {
        memchr::memmem::find(&input.bytes(0..8192), format!(",\"{name}\":").as_bytes()).is_some()
    };
    OPENINGS.iter().any(|&[first, second]| {
        first_two == [Some(first.as_bytes()), Some(second.as_bytes())]
            || (is_keyed_by(first) && has_second_key(second))
    })
}

/// A Parquet file ends with its footer, the footer's length and `PAR1`. The footer opens with a
/// version number and the root of the schema.
fn is_own_parquet(input: &Input) -> bool {
    let end = input.len().saturating_sub(8);
    let Some(&length) = input.bytes(end..end + 4).first_chunk() else { return false };
    let footer = end.saturating_sub(u32::from_le_bytes(length) as usize);
    memchr::memmem::find(&input.bytes(footer..footer + 32), PARQUET_SCHEMA).is_some()
}
