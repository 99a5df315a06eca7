//! The signature by which gridmill recognises a file that it wrote.
//!
//! A signature starts with the file's size and time, so any change to the file invalidates it. The
//! provenance follows: the command's own text about what the file was made from. It is stored in an
//! attribute of the file or, on file systems without those, in `.NAME.note` beside it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::place::hidden_sibling;
use crate::os::{self, Stamp};

const STAND_IN_SUFFIX: &str = "note";

/// Signs an open file, which lies at `path` if that is known. If the attribute cannot be written,
/// the signature goes into a file beside `final_name`, if one is given.
pub(super) fn sign(
    file: &File,
    path: Option<&Path>,
    final_name: Option<&Path>,
    signature: &str,
) -> io::Result<()> {
    let is_attached = os::write_attribute(file, path, signature).is_ok();
    let Some(final_name) = final_name.filter(|_| !is_attached) else { return Ok(()) };
    let permissions = file.metadata()?.permissions();
    let stand_in = hidden_sibling(final_name, STAND_IN_SUFFIX);
    let mut stand_in = os::open_working_file(&stand_in, Some(&permissions))?;
    stand_in.set_len(0)?;
    stand_in.write_all(signature.as_bytes())
}

/// The start of a valid signature for a file with this size and time.
pub(super) fn opening(stamp: Stamp) -> String {
    format!("{} {} ", stamp.size, stamp.modified_nanos)
}

/// A path's signatures, valid or not: that in its attribute, and that in the file beside it.
pub(super) fn signatures(path: &Path) -> impl Iterator<Item = String> {
    let stand_in = hidden_sibling(path, STAND_IN_SUFFIX);
    let beside = move || stand_in.is_file().then(|| fs::read_to_string(stand_in))?.ok();
    os::read_attribute(path).into_iter().chain(std::iter::once_with(beside).flatten())
}

/// The provenance in a signature that starts with `opening`.
pub(super) fn provenance_after(opening: &str, path: &Path) -> Option<String> {
    signatures(path).find_map(|signature| signature.strip_prefix(opening).map(Into::into))
}

/// What a file was made from, if gridmill wrote it and nobody has changed it since.
pub fn read_provenance(path: &Path) -> Option<String> {
    provenance_after(&opening(Stamp::of_path(path).ok()?), path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_that_no_attribute_holds_is_kept_beside_the_file_until_that_changes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.csv");
        let mut file = File::create(&path).unwrap();
        let too_long = "x".repeat(100_000);
        let signature = opening(Stamp::of_file(&file).unwrap()) + &too_long;
        sign(&file, None, None, &signature).unwrap();
        assert_eq!(read_provenance(&path), None);
        sign(&file, None, Some(&path), &signature).unwrap();
        assert_eq!(read_provenance(&path), Some(too_long));
        file.write_all(b"more").unwrap();
        assert_eq!(read_provenance(&path), None);
    }
}
