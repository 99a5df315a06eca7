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

/// The path `.NAME.suffix` beside `NAME`, with a digest in place of a name that is too long. The
/// path is always the same, so that the next run reuses what a killed run left.
pub fn hidden_sibling(path: &Path, suffix: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default();
    let mut hidden = OsString::from_iter([".".as_ref(), name, ".".as_ref(), suffix.as_ref()]);
    if hidden.len() > LONGEST_NAME {
        hidden = format!(".{:016x}.{suffix}", xxh3_64(name.as_encoded_bytes())).into();
    }
    path.with_file_name(hidden)
}

/// Truncates a file unless it is empty already. ext4 flushes a truncated file when it is closed,
/// even a deleted one (`auto_da_alloc`), which would slow down every small output.
pub fn make_empty(file: &File) -> io::Result<()> {
    if file.metadata()?.len() == 0 { Ok(()) } else { file.set_len(0) }
}

/// Makes a rename durable. Errors are ignored: the file is already in place, and some folders
/// cannot be opened or synced.
pub(super) fn sync_folder(folder: &Path) {
    os::open_folder(folder).and_then(|folder| folder.sync_all()).ok();
}
