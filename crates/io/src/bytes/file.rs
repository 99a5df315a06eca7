//! Opening a regular file: read whole, mapped, or read on demand.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gridmill_core::support::storage::Storage;

use super::Input;
use super::mapping::Mapping;
use crate::support::control::FileProgress;
use crate::{Error, ErrorKind, Result};

/// Up to this size, one read is faster than a mapping.
const READ_WHOLE_BYTES: u64 = 1 << 20;

/// How large files are read.
///
/// Mapping installs a signal handler for the whole process; see [`read`](crate::read#signals).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Io {
    /// Map local files, and read those on network file systems.
    #[default]
    Auto,
    /// Map files into memory.
    Mmap,
    /// Read files piece by piece, for network and spinning disks. Installs no signal handler.
    Read,
}

/// What tells one version of a file from another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub size: u64,
    pub modified_nanos: i64,
    /// The inode's own time, which also moves when a copy keeps the size and the other time.
    pub changed_nanos: i64,
    pub(crate) device: u64,
    pub(crate) inode: u64,
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            modified_nanos: metadata.mtime().wrapping_mul(1_000_000_000) + metadata.mtime_nsec(),
            changed_nanos: metadata.ctime().wrapping_mul(1_000_000_000) + metadata.ctime_nsec(),
            device: metadata.dev(),
            inode: metadata.ino(),
        }
    }
}

impl Stamp {
    pub(crate) fn same_file(&self, other: &Self) -> bool {
        (self.device, self.inode) == (other.device, other.inode)
    }

    fn expect(self, now: io::Result<Metadata>) -> Result<()> {
        let what = match now.map(|metadata| Stamp::from(&metadata)) {
            // A new link or owner leaves the bytes alone.
            Ok(now) if now == Self { changed_nanos: now.changed_nanos, ..self } => return Ok(()),
            Ok(now) if now.inode != self.inode => "replaced",
            Ok(now) if now.size < self.size => "truncated",
            Ok(_) => "changed",
            Err(error) if error.kind() == io::ErrorKind::NotFound => "removed",
            Err(error) => return Err(error.into()),
        };
        Err(Error::new(ErrorKind::Io, format!("the file was {what} during the run")))
    }
}

impl Input {
    /// Opens the regular file that had `stamp` when it was listed.
    pub fn open(path: &Path, stamp: Stamp, io: Io, progress: Arc<FileProgress>) -> Result<Self> {
        // Without O_NONBLOCK, a FIFO put in the file's place would hang the open.
        let opened = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path);
        let file = opened.or_else(|error| stamp.expect(path.metadata()).and(Err(error.into())))?;
        let storage: Arc<dyn Storage> = if stamp.size <= READ_WHOLE_BYTES {
            let mut bytes = Vec::with_capacity(stamp.size as usize);
            let read = (&file).take(stamp.size).read_to_end(&mut bytes);
            stamp.expect(file.metadata())?;
            read?;
            progress.read_all();
            Arc::new(bytes)
        } else {
            stamp.expect(file.metadata())?;
            Arc::new(LargeFile::new(file, Some(path.to_owned()), stamp, io, Arc::clone(&progress)))
        };
        Ok(Self::new(path.into(), storage, io, progress))
    }

    /// Opens a file that this one refers to, such as the image of a ROS map.
    pub(crate) fn open_related(&self, path: &Path) -> Result<Self> {
        if let Some(listed) = self.open_side(path) {
            return listed;
        }
        // What a stream refers to cannot be known when the files are listed.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(Error::malformed("not a regular file"));
        }
        Self::open(path, Stamp::from(&metadata), self.io, self.uncounted())
    }

    /// The contents of a finished temporary file, under this input's name.
    pub(crate) fn with_temporary(&self, file: File) -> Result<Self> {
        let stamp = Stamp::from(&file.metadata()?);
        let io = if self.io == Io::Read { Io::Read } else { Io::Mmap };
        let storage = LargeFile::new(file, None, stamp, io, self.uncounted());
        Ok(Self { storage: Arc::new(storage), ..self.clone() })
    }

    /// For bytes that are no part of the run's total, and are cancelled with it.
    fn uncounted(&self) -> Arc<FileProgress> {
        Arc::new(FileProgress::new(self.control(), 0))
    }
}

enum Access {
    Mapped(Mapping),
    Read(File),
}

struct LargeFile {
    access: Access,
    path: Option<PathBuf>,
    stamp: Stamp,
    progress: Arc<FileProgress>,
    failure: OnceLock<Error>,
}

impl LargeFile {
    fn new(
        file: File,
        path: Option<PathBuf>,
        stamp: Stamp,
        io: Io,
        progress: Arc<FileProgress>,
    ) -> Self {
        let wants_map = io == Io::Mmap || (io == Io::Auto && !is_remote(&file));
        // Mapping fails under an address-space cap and on some file systems; reading still works.
        let mapping = wants_map.then(|| Mapping::new(&file, stamp.size as usize)).flatten();
        let access = mapping.map_or(Access::Read(file), Access::Mapped);
        Self { access, path, stamp, progress, failure: OnceLock::new() }
    }

    fn faulted(&self) -> bool {
        matches!(&self.access, Access::Mapped(mapping) if mapping.faulted())
    }
}

impl Storage for LargeFile {
    fn len(&self) -> usize {
        self.stamp.size as usize
    }

    fn lend(&self, range: Range<usize>) -> Option<&[u8]> {
        match &self.access {
            Access::Mapped(mapping) => Some(mapping.lend(range, &self.progress)),
            Access::Read(_) => None,
        }
    }

    fn read(&self, offset: usize, out: &mut [u8]) {
        match &self.access {
            Access::Mapped(mapping) => {
                out.copy_from_slice(mapping.lend(offset..offset + out.len(), &self.progress));
            }
            Access::Read(file) => {
                if let Err(error) = file.read_exact_at(out, offset as u64) {
                    out.fill(0);
                    self.failure.get_or_init(|| {
                        Error::new(ErrorKind::Io, error).at(format!("byte {offset}"))
                    });
                }
                self.progress.read(out.len() as u64);
            }
        }
    }

    fn stopped(&self) -> bool {
        self.faulted() || self.failure.get().is_some() || self.progress.control.cancelled()
    }

    fn verify(&self) -> Result<()> {
        if let Some(path) = &self.path {
            self.stamp.expect(path.metadata())?;
        }
        if self.faulted() {
            return Err(Error::new(ErrorKind::Io, "the disk failed to deliver part of the file"));
        }
        self.failure.get().cloned().map_or(Ok(()), Err)
    }
}

/// Page faults over a network are slow, and fail when the server does.
#[cfg(target_os = "linux")]
fn is_remote(file: &File) -> bool {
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
fn is_remote(_: &File) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: usize = 3 << 20;

    /// Opens a file of ones, lets `disturb` at it, reads it through and returns the verdict.
    fn read_after(io: Io, disturb: impl Fn(&Path)) -> Result<()> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("grid");
        std::fs::write(&path, vec![1; SIZE]).unwrap();
        let input = Input::open(&path, Stamp::from(&path.metadata().unwrap()), io, Arc::default())?;
        disturb(&path);
        let sum: usize = input.bytes(0..SIZE).iter().map(|&byte| usize::from(byte)).sum();
        input.verify().inspect(|()| assert_eq!(sum, SIZE))
    }

    #[test]
    fn a_file_disturbed_while_open_fails_and_the_process_survives() {
        for io in [Io::Mmap, Io::Read] {
            let message = |disturb: fn(&Path)| read_after(io, disturb).unwrap_err().to_string();
            assert_eq!(read_after(io, |_| ()), Ok(()));
            assert!(message(|path| drop(File::create(path))).contains("truncated"));
            assert!(message(|path| std::fs::remove_file(path).unwrap()).contains("removed"));
            let replace = |path: &Path| {
                std::fs::write(path.with_extension("new"), vec![1; SIZE]).unwrap();
                std::fs::rename(path.with_extension("new"), path).unwrap();
            };
            assert!(message(replace).contains("replaced"));
        }
    }
}
