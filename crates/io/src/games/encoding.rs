//! Which character encoding a record is in.

use encoding_rs::{BIG5, Encoding, GB18030, GBK, SHIFT_JIS, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Result;
use crate::bytes::{HEAD_BYTES, Input};

pub(super) const NOT_UTF8: &str =
    "the text is not UTF-8, so it may be misread; name its encoding with --encoding, such as gbk";

pub(super) fn is_utf8(text: &[u8]) -> bool {
    Encoding::utf8_valid_up_to(text) == text.len()
}

/// The encoding that a record's own label names. A label that could be read is not in UTF-16.
pub(super) fn declared(label: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label).map(Encoding::output_encoding)
}

/// The encoding of a record that holds `sample`, if its label or the user gives one.
///
/// Labels outlive their truth: editors save a record as UTF-8 and leave its label, and some
/// programs label everything UTF-8.
pub(super) fn in_force(
    declared: Option<&'static Encoding>,
    given: Option<&'static Encoding>,
    sample: &[u8],
) -> Option<&'static Encoding> {
    // A file's head may end inside a character.
    let slack = if sample.len() == HEAD_BYTES { 3 } else { 0 };
    let is_well_formed = Encoding::utf8_valid_up_to(sample) + slack >= sample.len();
    // Other encodings pass for UTF-8 by chance with its two-byte characters, but not longer ones.
    let has_long_characters = || sample.iter().any(|&byte| byte >= 0xe0);
    match declared {
        _ if is_well_formed && has_long_characters() => Some(UTF_8),
        Some(label) if label == UTF_8 && !is_well_formed => given,
        _ => declared.or(given),
    }
}

/// The file in UTF-8, given the encoding that it is said to be in.
pub(super) fn in_utf8(input: &Input, encoding: Option<&'static Encoding>) -> Result<Input> {
    match encoding.and_then(|_| in_force(None, encoding, &input.head())) {
        Some(encoding) if encoding != UTF_8 => {
            let mut decoder = DecodeReaderBytesBuilder::new();
            input.with_stream(decoder.encoding(Some(encoding)).build(input.reader()))
        }
        _ => Ok(input.clone()),
    }
}

/// Whether the byte after this one belongs to its character, even if it looks like `\` or `]`.
pub(super) fn opens_pair(encoding: &'static Encoding, byte: u8) -> bool {
    if encoding == SHIFT_JIS {
        matches!(byte, 0x81..=0x9f | 0xe0..=0xfc)
    } else {
        [GBK, GB18030, BIG5].contains(&encoding) && matches!(byte, 0x81..=0xfe)
    }
}
