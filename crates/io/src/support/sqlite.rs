//! What the reader and the writer of GeoPackages share.

use crate::Error;

/// A name of a table or column, which stays a name whatever characters it has.
pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(crate) fn sqlite_error(error: rusqlite::Error) -> Error {
    Error::malformed(error)
}
