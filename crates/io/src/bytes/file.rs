//! Opening a regular file: read whole, mapped, or read on demand.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gridmill_core::support::storage::Storage;

use super::Input;
use crate::os::{self, FileKind, Mapping, Stamp};
use crate::support::control::FileProgress;
use crate::{Error, ErrorKind, Result};

/// Up to this size, one read is faster than a mapping.
const READ_WHOLE_BYTES: u64 = 1 << 20;

gridmill_core::choices! {
    /// How large files are read.
    ///
    /// Mapping installs a signal handler for the whole process; see [`read`](crate::read#signals).
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
}

impl Stamp {
    /// Fails unless the file is `now` as it was.
    fn expect(self, now: io::Result<Self>) -> Result<()> {
        let what = match now {
            // A new link or owner leaves the bytes alone.
            Ok(now) if now == Self { changed_nanos: now.changed_nanos, ..self } => return Ok(()),
            Ok(now) if !now.same_file(&self) => "replaced",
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
        let file = os::open_input(path)
            .or_else(|error| stamp.expect(Stamp::of_path(path)).and(Err(error.into())))?;
        let storage: Arc<dyn Storage> = if stamp.size <= READ_WHOLE_BYTES {
            let mut bytes = Vec::with_capacity(stamp.size as usize);
            let read = (&file).take(stamp.size).read_to_end(&mut bytes);
            stamp.expect(Stamp::of_file(&file))?;
            read?;
            progress.read_all();
            Arc::new(bytes)
        } else {
            stamp.expect(Stamp::of_file(&file))?;
            Arc::new(LargeFile::new(file, Some(path.to_owned()), stamp, io, Arc::clone(&progress)))
        };
        Ok(Self::new(path.into(), storage, io, progress))
    }

    /// Opens a file or a pipe outside any listing, with its compression undone.
    pub fn of_path(path: &Path) -> Result<Self> {
        let (stamp, progress) = (Stamp::of_path(path)?, Arc::default());
        let stored = match stamp.kind {
            FileKind::Regular => Self::open(path, stamp, Io::Read, progress),
            FileKind::Folder => Err(Error::usage("it is a directory")),
            FileKind::Special => {
                Self::from_stream(path, File::open(path)?, Io::Read, &progress, &|_| Ok(()))
            }
        };
        stored?.unwrapped(&|_| Ok(()))
    }

    /// Opens a file that this one refers to, such as the image of a ROS map.
    pub(crate) fn open_related(&self, path: &Path) -> Result<Self> {
        if let Some(listed) = self.open_side(path) {
            return listed;
        }
        // What a stream refers to cannot be known when the files are listed.
        let stamp = Stamp::of_path(path)?;
        if !stamp.is_regular() {
            return Err(Error::malformed("not a regular file"));
        }
        Self::open(path, stamp, self.io, self.uncounted())
    }

    /// The contents of a finished temporary file, under this input's name.
    pub(crate) fn with_temporary(&self, file: File) -> Result<Self> {
        let stamp = Stamp::of_file(&file)?;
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
        let is_remote = || path.as_ref().is_some_and(|path| os::is_remote(&file, path));
        let wants_map = io == Io::Mmap || (io == Io::Auto && !is_remote());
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
            Access::Mapped(mapping) => Some(mapping.lend(range, |new| self.progress.read(new))),
            Access::Read(_) => None,
        }
    }

    fn read(&self, offset: usize, out: &mut [u8]) {
        match &self.access {
            Access::Mapped(mapping) => {
                let range = offset..offset + out.len();
                out.copy_from_slice(mapping.lend(range, |new| self.progress.read(new)));
            }
            Access::Read(file) => {
                if let Err(error) = os::read_exact_at(file, out, offset as u64) {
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
            self.stamp.expect(Stamp::of_path(path))?;
        }
        if self.faulted() {
            return Err(Error::new(ErrorKind::Io, "the disk failed to deliver part of the file"));
        }
        self.failure.get().cloned().map_or(Ok(()), Err)
    }
}

// Windows does not let a mapped file be disturbed.
#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const SIZE: usize = 3 << 20;

    /// Opens a file of ones, lets `disturb` at it, reads it through and returns the verdict.
    fn read_after(io: Io, disturb: impl Fn(&Path)) -> Result<()> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("grid");
        std::fs::write(&path, vec![1; SIZE]).unwrap();
        let input = Input::open(&path, Stamp::of_path(&path).unwrap(), io, Arc::default())?;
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
