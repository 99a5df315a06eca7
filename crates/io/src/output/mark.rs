//! The note in which a finished output says what it was made from.
//!
//! It opens with the file's size and time, so that it lapses when anyone changes the file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use rustix::fs::{XattrFlags, fsetxattr, getxattr};

use super::place::{hidden_sibling, open_own};
use crate::bytes::Stamp;

const ATTRIBUTE: &str = "user.gridmill";
/// The suffix of the file that stands in for the attribute where there can be none.
const STAND_IN: &str = "note";

/// How much a note matters.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    /// Only if the file system has extended attributes.
    IfPossible,
    /// Else in a hidden file beside the output.
    Always,
}

fn prefix(stamp: Stamp) -> String {
    format!("{} {} ", stamp.size, stamp.modified_nanos)
}

/// Marks a file that is complete. `target` is the name that it will have, if it has one.
pub(super) fn write(file: &File, target: Option<&Path>, note: &str, keep: Keep) -> io::Result<()> {
    let mark = prefix(Stamp::from(&file.metadata()?)) + note;
    let is_kept = fsetxattr(file, ATTRIBUTE, mark.as_bytes(), XattrFlags::empty()).is_ok();
    if let Some(target) = target.filter(|_| !is_kept && keep == Keep::Always) {
        let mut stand_in = open_own(&hidden_sibling(target, STAND_IN), 0o666)?;
        stand_in.set_permissions(file.metadata()?.permissions()).ok();
        stand_in.set_len(0)?;
        stand_in.write_all(mark.as_bytes())?;
    }
    Ok(())
}

/// The note on a file, unless the file has changed since.
pub fn read_mark(path: &Path) -> Option<String> {
    let prefix = prefix(Stamp::from(&path.metadata().ok()?));
    let note = |mark: &[u8]| Some(str::from_utf8(mark).ok()?.strip_prefix(&prefix)?.to_owned());
    let mut mark = [0; 4096];
    let attribute = getxattr(path, ATTRIBUTE, &mut mark[..]).ok();
    attribute.and_then(|length| note(&mark[..length])).or_else(|| {
        let stand_in = hidden_sibling(path, STAND_IN);
        note(&stand_in.is_file().then(|| fs::read(stand_in))?.ok()?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_that_no_attribute_holds_is_kept_beside_the_file_until_that_changes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.csv");
        let mut file = File::create(&path).unwrap();
        let too_long = "x".repeat(100_000);
        write(&file, Some(&path), &too_long, Keep::IfPossible).unwrap();
        assert_eq!(read_mark(&path), None);
        write(&file, Some(&path), &too_long, Keep::Always).unwrap();
        assert_eq!(read_mark(&path), Some(too_long));
        file.write_all(b"more").unwrap();
        assert_eq!(read_mark(&path), None);
    }
}
