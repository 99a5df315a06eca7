//! Files on Linux, macOS and the BSDs.

mod bus_errors;
mod process;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::XattrFlags;

pub(super) use bus_errors::{FaultGuard, release_pages};
pub use process::{expand_wildcards, set_up_command};

use super::{FileKind, Stamp, folder_of};

const ATTRIBUTE: &str = "user.gridmill";
/// Read and write, for the owner alone.
const PRIVATE: u32 = 0o600;

impl Stamp {
    /// Follows links.
    pub fn of_path(path: &Path) -> io::Result<Self> {
        path.metadata().map(stamp)
    }

    pub fn of_file(file: &File) -> io::Result<Self> {
        file.metadata().map(stamp)
    }
}

fn stamp(metadata: Metadata) -> Stamp {
    let nanos = |seconds: i64, nanos| seconds.wrapping_mul(1_000_000_000).wrapping_add(nanos);
    Stamp {
        kind: match metadata.file_type() {
            kind if kind.is_file() => FileKind::Regular,
            kind if kind.is_dir() => FileKind::Folder,
            _ => FileKind::Special,
        },
        size: metadata.len(),
        modified_nanos: nanos(metadata.mtime(), metadata.mtime_nsec()),
        changed_nanos: nanos(metadata.ctime(), metadata.ctime_nsec()),
        identity: (metadata.dev(), metadata.ino()),
    }
}

/// The path whose `as_encoded_bytes` these are.
pub fn path_of_bytes(bytes: &[u8]) -> Cow<'_, Path> {
    Path::new(OsStr::from_bytes(bytes)).into()
}

/// The same path, with `/` between its parts.
pub fn with_slashes(path: PathBuf) -> PathBuf {
    path
}

/// Opens a file for reading. A FIFO that was put in its place does not hang the call.
pub fn open_input(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)
}

pub fn read_at(file: &File, out: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(out, offset)
}

pub fn write_all_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// Whether a file is on a network, where page faults are slow and fail when the server does.
#[cfg(target_os = "linux")]
pub fn is_remote(file: &File, _: &Path) -> bool {
    // From statfs(2): NFS, SMB, SMB2, CIFS, FUSE, 9P and Ceph; then Lustre and GPFS.
    const REMOTE: [u32; 9] = [
        0x6969,
        0x517b,
        0xfe53_4d42,
        0xff53_4d42,
        0x6573_5546,
        0x0102_1997,
        0x00c3_6400,
        0x0bd0_0bd0,
        0x4750_4653,
    ];
    rustix::fs::fstatfs(file).is_ok_and(|system| REMOTE.contains(&(system.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
pub fn is_remote(_: &File, _: &Path) -> bool {
    false
}

/// A standard stream or a pipe as a file, which shares its position and has no buffer.
pub fn duplicate(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

/// Whether a write failed because the reader has gone.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// N, if the path is `/dev/fd/N` by any of that folder's names.
pub fn descriptor_number(path: &Path) -> Option<u32> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    let folder = folder_of(path).canonicalize().ok()?;
    let is_ours = |own: &str| fs::canonicalize(own).is_ok_and(|own| own == folder);
    ["/dev/fd", "/proc/thread-self/fd"].into_iter().any(is_ours).then_some(number)
}

/// Opens or creates a file of gridmill's own beside an output, never through a link. The owner may
/// write it, and others may do no more than `like` lets them. `None` leaves that to the umask.
pub fn open_working_file(path: &Path, like: Option<&Permissions>) -> io::Result<File> {
    let mode = like.map(|like| like.mode() & 0o777 | PRIVATE);
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false).mode(mode.unwrap_or(0o666));
    options.custom_flags(libc::O_NOFOLLOW);
    let file = options.open(path).or_else(|error| {
        // A run that was killed may have left it as read-only as the output that it was to become.
        let is_mended = error.kind() == io::ErrorKind::PermissionDenied
            && path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
            && fs::set_permissions(path, Permissions::from_mode(PRIVATE)).is_ok();
        if is_mended { options.open(path) } else { Err(error) }
    })?;
    // The file may be an earlier run's. Some file systems have no permissions to set.
    mode.map(|mode| file.set_permissions(Permissions::from_mode(mode)));
    Ok(file)
}

/// Opens or creates a working file that only its owner may read.
pub fn open_private_file(path: &Path) -> io::Result<File> {
    open_working_file(path, Some(&Permissions::from_mode(PRIVATE)))
}

/// Attaches text to a file or folder and leaves its time of modification alone. Fails where the
/// file system has no place for that. `path` is where it lies, if that is known.
pub fn write_attribute(file: &File, _path: Option<&Path>, text: &str) -> io::Result<()> {
    Ok(rustix::fs::fsetxattr(file, ATTRIBUTE, text.as_bytes(), XattrFlags::empty())?)
}

pub fn read_attribute(path: &Path) -> Option<String> {
    let mut text = [0; 4096];
    let length = rustix::fs::getxattr(path, ATTRIBUTE, &mut text[..]).ok()?;
    str::from_utf8(&text[..length]).ok().map(Into::into)
}

/// Makes a file's time of modification final while the file is still open.
pub fn settle_time(_: &File) {}

/// Opens a folder, to sync it or give it an attribute.
pub fn open_folder(path: &Path) -> io::Result<File> {
    File::open(path)
}
