//! Every call that differs between operating systems. `unix` and `windows` offer the same
//! functions, and no other module names either system.

mod mapping;
#[cfg(target_os = "linux")]
mod prefetch;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub(crate) use mapping::Mapping;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// What a path or an open file leads to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileKind {
    Regular,
    Folder,
    /// A pipe, a socket or a device.
    #[default]
    Special,
}

/// Which file this is, and which version of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub kind: FileKind,
    pub size: u64,
    pub modified_nanos: i64,
    /// A second time, which moves even when a copy keeps the size and the first. It is that of the
    /// last change to the inode on Unix, and that of creation on Windows.
    pub changed_nanos: i64,
    /// The device, and the file's number on it. Every name of one file gives the same.
    pub identity: (u64, u64),
}

impl Stamp {
    pub fn same_file(&self, other: &Self) -> bool {
        self.identity == other.identity
    }

    pub fn is_regular(&self) -> bool {
        self.kind == FileKind::Regular
    }
}

/// Reads a file from an offset of its own, so that threads can share the file. Windows moves the
/// file's position all the same, so a file that is read this way is written with `write_all_at`.
pub struct ReadAt<'a>(pub &'a File, pub u64);

impl Read for ReadAt<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        read_at(self.0, out, self.1).inspect(|&count| self.1 += count as u64)
    }
}

pub fn read_exact_at(file: &File, out: &mut [u8], offset: u64) -> io::Result<()> {
    ReadAt(file, offset).read_exact(out)
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// What Linux says of the processors, of their load and of this process's own. Other systems
/// have no such files.
pub fn processor_reports() -> [Option<String>; 3] {
    ["/proc/cpuinfo", "/proc/stat", "/proc/self/stat"]
        .map(|path| std::fs::read_to_string(path).ok())
}
