//! Users' text on its way into tables and terminals, where it must stay text.

use std::borrow::Cow;

use std::fmt::Write;

use std::path::{Path, PathBuf};

use gridmill_core::support::label::is_formula;
pub use gridmill_core::support::label::path_label;

/// Whether CSV and TSV put `'` before this text. Text that only looks guarded gets one too, so
/// that reading a table back is exact.
pub(crate) fn needs_guard(text: &str) -> bool {
    is_formula(text.trim_start_matches('\''))
}

pub(crate) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

/// The path that was printed as `label`, if that has any `\xNN` in it.
pub(crate) fn path_of_label(label: &Path) -> Option<PathBuf> {
    let escaped = label.as_os_str().as_encoded_bytes();
    let hex = |digit: &u8| char::from(*digit).to_digit(16).map(|value| value as u8);
    let (mut bytes, mut rest) = (Vec::new(), escaped);
    while let [first, after_first @ ..] = rest {
        if let [b'\\', b'x', high, low, after_escape @ ..] = rest
            && let Some((high, low)) = hex(high).zip(hex(low))
        {
            bytes.push(high << 4 | low);
            rest = after_escape;
        } else {
            bytes.push(*first);
            rest = after_first;
        }
    }
    (bytes.len() < escaped.len()).then(|| crate::os::path_of_bytes(&bytes).into_owned())
}

/// Control characters, and the marks that reorder the text after them.
pub(crate) fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with whatever would steer a terminal written as `\xNN`, byte by byte.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers_terminal) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::new();
    for c in text.chars() {
        if steers_terminal(c) {
            c.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| _ = write!(safe, "\\x{byte:02x}"));
        } else {
            safe.push(c);
        }
    }
    Cow::Owned(safe)
}

/// Appends a JSON string that is also safe to print.
pub(crate) fn push_json(out: &mut Vec<u8>, text: &str) {
    if !text.contains(steers_terminal) {
        return serde_json::to_writer(out, text).expect("a Vec takes any string");
    }
    // JSON itself lets DEL and the C1 controls through.
    for c in serde_json::Value::from(text).to_string().chars() {
        let piece = if steers_terminal(c) { format!("\\u{:04x}", c as u32) } else { c.into() };
        out.extend_from_slice(piece.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn distinct_names_get_distinct_labels() {
        let label = |bytes: &[u8]| path_label(&crate::os::path_of_bytes(bytes)).into_owned();
        assert_eq!(label(b"a\xff.pbm"), "a\\xff.pbm");
        assert_eq!(label(b"a\\xff.pbm"), "a\\x5cxff.pbm");
        assert_eq!([label(b"=1+1"), label(b"-"), label(b"a\\b")], ["./=1+1", "-", "a\\b"]);
    }

    #[test]
    #[cfg(unix)]
    fn a_printed_label_leads_back_to_its_path() {
        for name in [&b"a\xff.pbm"[..], b"a\\xff\xfe", b"\x1b[2J\\x", b"\\\xff"] {
            let path = &*crate::os::path_of_bytes(name);
            assert_eq!(path_of_label(Path::new(&*printable(&path_label(path)))).unwrap(), path);
        }
        assert_eq!(path_of_label(Path::new("a\\b\\xg")), None);
    }

    #[test]
    fn the_guard_can_be_undone() {
        for text in ["=A1", "'=A1", "''-1", "'tis", "plain", " @x", "\t"] {
            let written = if needs_guard(text) { format!("'{text}") } else { text.to_owned() };
            assert_eq!(unguarded(&written), text);
        }
    }
}
