//! Output files that are complete or absent.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crate::read::bytes::Stamp;
use crate::support::escape::path_label;
use crate::{Error, ErrorKind, Result};

/// The extended attribute in which a finished output says what it was made from.
const MARK: &str = "user.gridmill";

/// A destination. A regular file is written under a hidden name, and gets its own in `commit`;
/// standard output, pipes and devices are written directly.
pub(crate) struct Output {
    writer: BufWriter<File>,
    label: String,
    /// The hidden name and the final one, until the commit.
    rename: Option<(PathBuf, PathBuf)>,
}

impl Output {
    pub(crate) fn stdout() -> Result<Self> {
        // Our own handle avoids the line buffering of `io::Stdout`.
        let file = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        Ok(Self::new(file, "standard output".into(), None))
    }

    /// `-` is standard output.
    pub(crate) fn create(path: &Path) -> Result<Self> {
        if path == Path::new("-") || path == Path::new("/dev/stdout") {
            return Self::stdout();
        }
        let label = path_label(path).into_owned();
        let open = || -> Result<_> {
            let earlier = fs::metadata(path).ok();
            if earlier.as_ref().is_some_and(|metadata| !metadata.is_file()) {
                return Ok((File::options().write(true).open(path)?, None));
            }
            // Replace what a link points to, not the link.
            let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
            let partial = hidden_sibling(&target, "partial");
            let file = open_own(&partial)?;
            let taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
            // The run that held the lock may have renamed this very file since it was opened.
            let stamp = Stamp::from(&file.metadata()?);
            if taken || !fs::metadata(&partial).is_ok_and(|now| stamp.same_file(&Stamp::from(&now)))
            {
                return Err(Error::usage("another run is writing it"));
            }
            file.set_len(0)?;
            if let Some(metadata) = earlier {
                // Some file systems have no permissions to keep.
                let _ = file.set_permissions(metadata.permissions());
            }
            Ok((file, Some((partial, target))))
        };
        let (file, rename) = open().map_err(|error| {
            Error::new(ErrorKind::Output, error).at(format!("cannot write {label}"))
        })?;
        Ok(Self::new(file, label, rename))
    }

    fn new(file: File, label: String, rename: Option<(PathBuf, PathBuf)>) -> Self {
        Self { writer: BufWriter::with_capacity(64 << 10, file), label, rename }
    }

    pub(crate) fn is_terminal(&self) -> bool {
        self.writer.get_ref().is_terminal()
    }

    pub(crate) fn refuse_terminal(&self, is_binary: bool) -> Result<()> {
        if is_binary && self.is_terminal() {
            return Err(Error::usage("binary data cannot go to a terminal: give -o FILE"));
        }
        Ok(())
    }

    /// The regular file that the commit will create or replace.
    pub(crate) fn target(&self) -> Option<&Path> {
        self.rename.as_ref().map(|(_, target)| target.as_path())
    }

    /// The file being written, which may be the one that standard output was sent to.
    pub(crate) fn stamp(&self) -> Option<Stamp> {
        self.writer
            .get_ref()
            .metadata()
            .ok()
            .filter(|file| file.is_file())
            .map(|file| Stamp::from(&file))
    }

    /// Notes what the file was made from, where the file system can hold that. Call it last.
    pub(crate) fn mark(&mut self, note: &str) -> Result<()> {
        self.flush()?;
        if let (Some(stamp), Some(_)) = (self.stamp(), &self.rename) {
            let mark = format!("{}{note}", mark_prefix(stamp));
            let _ = rustix::fs::fsetxattr(
                self.writer.get_ref(),
                MARK,
                mark.as_bytes(),
                rustix::fs::XattrFlags::empty(),
            );
        }
        Ok(())
    }

    pub(crate) fn commit(mut self) -> Result<()> {
        self.flush()?;
        if self.rename.is_some() {
            self.writer.get_ref().sync_all().map_err(|error| self.explain(error))?;
        }
        self.commit_unsynced()
    }

    /// Safe against a killed process but not against a power cut: for thousands of small files.
    pub(crate) fn commit_unsynced(mut self) -> Result<()> {
        self.flush()?;
        if let Some((partial, target)) = &self.rename {
            fs::rename(partial, target).map_err(|error| self.explain(error))?;
        }
        self.rename = None;
        Ok(())
    }

    fn explain(&self, error: io::Error) -> io::Error {
        let kind = if error.kind() == io::ErrorKind::BrokenPipe {
            ErrorKind::BrokenPipe
        } else {
            ErrorKind::Output
        };
        Error::new(kind, error).at(format!("cannot write {}", self.label)).into()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write_all(bytes).map_err(|error| self.explain(error))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.explain(error))
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Some((partial, _)) = &self.rename {
            let _ = fs::remove_file(partial);
        }
    }
}

pub(crate) fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| {
        Error::new(ErrorKind::Output, error).at(format!("cannot make {}", path_label(path)))
    })
}

/// `.NAME.suffix` beside `NAME`. The name is fixed so that a killed run's file gets reused.
pub(crate) fn hidden_sibling(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(".");
    name.push(path.file_name().unwrap_or_default());
    name.push(format!(".{suffix}"));
    path.with_file_name(name)
}

/// Opens or creates a working file, never through a link left under its name.
pub(crate) fn open_own(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    options.custom_flags(libc::O_NOFOLLOW).open(path)
}

fn mark_prefix(stamp: Stamp) -> String {
    format!("{} {} ", stamp.size, stamp.modified_nanos)
}

/// The note that `Output::mark` left on a file, unless the file has changed since.
pub(crate) fn read_mark(path: &Path) -> Option<String> {
    let mut mark = [0; 2048];
    let length = rustix::fs::getxattr(path, MARK, &mut mark[..]).ok()?;
    let prefix = mark_prefix(Stamp::from(&path.metadata().ok()?));
    Some(str::from_utf8(&mark[..length]).ok()?.strip_prefix(&prefix)?.to_owned())
}
