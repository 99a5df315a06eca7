//! Where the name of an output leads, and the working files that are kept beside it.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

/// NAME_MAX on the file systems in use.
const LONGEST_NAME: usize = 255;
/// As many as Linux follows.
const MOST_LINKS: usize = 40;
/// Read and write, for the owner alone.
pub const PRIVATE: u32 = 0o600;

pub(super) enum Destination {
    /// One of this process's open files, as `/dev/fd/N` and the links to it are.
    Descriptor(u32),
    /// A path whose last component is no link. It need not exist.
    Path(PathBuf),
}

/// Follows links one at a time: `canonicalize` gives up on a dangling one, and would turn a
/// descriptor into the name of the file behind it.
pub(super) fn destination(path: &Path) -> io::Result<Destination> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        if let Some(number) = descriptor(&path) {
            return Ok(Destination::Descriptor(number));
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder_of(&path).join(target),
            Err(_) => return Ok(Destination::Path(path)),
        }
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}

fn descriptor(path: &Path) -> Option<u32> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    let folder = folder_of(path).canonicalize().ok()?;
    let is_ours = |own: &str| fs::canonicalize(own).is_ok_and(|own| own == folder);
    ["/dev/fd", "/proc/thread-self/fd"].into_iter().any(is_ours).then_some(number)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `.NAME.suffix` beside `NAME`, or a digest in place of a name that would make that too long. It
/// is fixed so that a killed run's file gets reused.
pub fn hidden_sibling(path: &Path, suffix: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().as_bytes();
    let mut hidden = [b".", name, b".", suffix.as_bytes()].concat();
    if hidden.len() > LONGEST_NAME {
        hidden = format!(".{:016x}.{suffix}", xxh3_64(name)).into_bytes();
    }
    path.with_file_name(OsStr::from_bytes(&hidden))
}

/// Opens a working file, or creates it with `mode`; never through a link left under its name.
pub fn open_own(path: &Path, mode: u32) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false).mode(mode);
    options.custom_flags(libc::O_NOFOLLOW);
    options.open(path).or_else(|error| {
        // A run that was killed may have left it as read-only as the output that it was to become.
        let is_file = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        let is_mended = error.kind() == io::ErrorKind::PermissionDenied
            && is_file
            && fs::set_permissions(path, Permissions::from_mode(PRIVATE)).is_ok();
        if is_mended { options.open(path) } else { Err(error) }
    })
}

/// ext4 sends a file that was truncated to the disk when it is closed, even a deleted one
/// (`auto_da_alloc`), so a new file is left alone.
pub fn make_empty(file: &File) -> io::Result<()> {
    if file.metadata()?.len() == 0 { Ok(()) } else { file.set_len(0) }
}
