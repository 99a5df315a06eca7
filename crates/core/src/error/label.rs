//! How tables and messages spell a path.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::{MAIN_SEPARATOR, Path};

/// Whether a spreadsheet would evaluate a cell that starts like this.
pub fn is_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// A path as tables show it. Bytes that are not UTF-8 become `\xNN`, as does a backslash before
/// an `x`, so the name can be recovered. A path that looks like a formula gains `./`.
/// Its parts are separated by `/` on every system.
pub fn path_label(path: &Path) -> Cow<'_, str> {
    let is_escaped = |text: &str| text.contains(if MAIN_SEPARATOR == '/' { "\\x" } else { "\\" });
    let label = match path.to_str() {
        Some(text) if !is_escaped(text) => Cow::Borrowed(text),
        _ => {
            let mut label = String::new();
            for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
                label
                    .push_str(&chunk.valid().replace(MAIN_SEPARATOR, "/").replace("\\x", "\\x5cx"));
                chunk.invalid().iter().for_each(|byte| _ = write!(label, "\\x{byte:02x}"));
            }
            Cow::Owned(label)
        }
    };
    if label != "-" && is_formula(&label) { Cow::Owned(format!("./{label}")) } else { label }
}
