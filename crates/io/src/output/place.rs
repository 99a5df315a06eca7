//! Where the name of an output leads, and the working files that are kept beside it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::os::{self, folder_of};

/// NAME_MAX on the file systems in use.
const LONGEST_NAME: usize = 255;
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub(super) enum Destination {
    /// One of this process's open files, as `-`, `/dev/fd/N` and the links to it are.
    Descriptor(u32),
    /// A path whose last component is no link. It need not exist.
    Path(PathBuf),
}

/// Follows links one at a time: `canonicalize` gives up on a dangling one, and would turn a
/// descriptor into the name of the file behind it.
pub(super) fn destination(path: &Path) -> io::Result<Destination> {
    if path == Path::new("-") {
        return Ok(Destination::Descriptor(1));
    }
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        if let Some(number) = os::descriptor_number(&path) {
            return Ok(Destination::Descriptor(number));
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder_of(&path).join(target),
            Err(_) => return Ok(Destination::Path(path)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// `.NAME.suffix` beside `NAME`, or a digest in place of a name that would make that too long. It
/// is fixed so that a killed run's file gets reused.
pub fn hidden_sibling(path: &Path, suffix: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default();
    let mut hidden = OsString::from_iter([".".as_ref(), name, ".".as_ref(), suffix.as_ref()]);
    if hidden.len() > LONGEST_NAME {
        hidden = format!(".{:016x}.{suffix}", xxh3_64(name.as_encoded_bytes())).into();
    }
    path.with_file_name(hidden)
}

/// ext4 sends a file that was truncated to the disk when it is closed, even a deleted one
/// (`auto_da_alloc`), so a new file is left alone.
pub fn make_empty(file: &File) -> io::Result<()> {
    if file.metadata()?.len() == 0 { Ok(()) } else { file.set_len(0) }
}

/// Makes a rename last. The file is in place by now, so a folder that may not be read, or a file
/// system that cannot sync one, is no reason to fail.
pub(super) fn sync_folder(folder: &Path) {
    os::open_folder(folder).and_then(|folder| folder.sync_all()).ok();
}
