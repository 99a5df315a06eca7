//! Output files that are complete or absent.

mod compress;
mod early_sync;
mod mark;
mod place;

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub use mark::{Keep, read_mark};
pub use place::{PRIVATE, folder_of, hidden_sibling, make_empty, open_own};

use crate::bytes::Stamp;
use crate::support::escape::path_label;
use crate::{Error, ErrorKind, Result};
use compress::Stream;
use early_sync::EarlySync;
use place::Destination;

/// A destination. A regular file is written under a hidden name, and gets its own in `commit`;
/// descriptors, pipes and devices are written directly. `.gz` and `.zst` names are compressed.
pub struct Output {
    stream: Stream,
    label: String,
    /// Until the commit.
    partial: Option<Partial>,
    early_sync: EarlySync,
    note: Option<(String, Keep)>,
}

/// A regular file that is being written under a hidden name.
struct Partial {
    path: PathBuf,
    target: PathBuf,
    /// Those of the file that it replaces.
    permissions: Option<Permissions>,
    is_locked: bool,
}

impl Output {
    /// `-` is standard output.
    pub fn create(path: &Path) -> Result<Self> {
        let is_stdout = path == Path::new("-");
        let label = if is_stdout { "standard output".into() } else { path_label(path) };
        let open = || -> Result<_> {
            let (file, partial) = match place::destination(path)? {
                _ if is_stdout => (duplicate(io::stdout().as_fd())?, None),
                Destination::Descriptor(1) => (duplicate(io::stdout().as_fd())?, None),
                Destination::Descriptor(2) => (duplicate(io::stderr().as_fd())?, None),
                // Whatever the caller has already written to it stays.
                Destination::Descriptor(_) => (File::options().append(true).open(path)?, None),
                Destination::Path(_) if path.metadata().is_ok_and(|found| !found.is_file()) => {
                    (File::options().write(true).open(path)?, None)
                }
                Destination::Path(target) => {
                    Partial::open(target, File::try_lock).map(|(file, open)| (file, Some(open)))?
                }
            };
            Ok((Stream::new(file, path)?, partial))
        };
        let (stream, partial) = open().map_err(|error| {
            error.with_kind(ErrorKind::Output).at(format_args!("cannot write {label}"))
        })?;
        let (label, early_sync) = (label.into_owned(), EarlySync::default());
        Ok(Self { stream, label, partial, early_sync, note: None })
    }

    pub fn is_terminal(&self) -> bool {
        self.stream.file().is_terminal()
    }

    pub fn refuse_terminal(&self, is_binary: bool) -> Result<()> {
        if is_binary && self.is_terminal() {
            return Err(Error::usage("binary data cannot go to a terminal: give -o FILE"));
        }
        Ok(())
    }

    /// The regular file that the commit will create or replace.
    pub fn target(&self) -> Option<&Path> {
        self.partial.as_ref().map(|partial| partial.target.as_path())
    }

    /// Whether another run could be writing the same target, because the file system has no locks.
    pub fn may_be_shared(&self) -> bool {
        self.partial.as_ref().is_some_and(|partial| !partial.is_locked)
    }

    /// The file being written, which may be the one that standard output was sent to.
    pub fn stamp(&self) -> Option<Stamp> {
        let metadata = self.stream.file().metadata().ok()?;
        metadata.is_file().then(|| Stamp::from(&metadata))
    }

    /// Has the commit note what the file was made from.
    pub fn mark(&mut self, note: String, keep: Keep) {
        self.note = Some((note, keep));
    }

    /// Whether the commit would replace a file that has other contents. Nothing may be written after.
    pub fn would_change_target(&mut self) -> Result<bool> {
        let Some(Partial { path, target, permissions: Some(_), .. }) = &self.partial else {
            return Ok(false);
        };
        self.stream.finish().map_err(|error| self.explain(error))?;
        // A file that cannot be read cannot be vouched for.
        Ok(!have_same_bytes(path, target).unwrap_or(false))
    }

    pub fn commit(mut self) -> Result<()> {
        Ok(self.finish(true).map_err(|error| self.explain(error))?)
    }

    /// Safe against a killed process but not against a power cut: for thousands of small files.
    pub fn commit_unsynced(mut self) -> Result<()> {
        Ok(self.finish(false).map_err(|error| self.explain(error))?)
    }

    fn finish(&mut self, sync: bool) -> io::Result<()> {
        self.stream.finish()?;
        self.early_sync.wait()?;
        let file = self.stream.file();
        let is_sync_due = sync && self.partial.is_some();
        // A network file system may set the time that the note holds only now.
        if is_sync_due {
            file.sync_all()?;
        }
        if let Some((note, keep)) = self.note.as_ref().filter(|_| self.stamp().is_some()) {
            mark::write(file, self.target(), note, *keep)?;
        }
        let Some(partial) = &self.partial else { return Ok(()) };
        if let Some(permissions) = &partial.permissions {
            // Some file systems have no permissions to keep.
            file.set_permissions(permissions.clone()).ok();
        }
        fs::rename(&partial.path, &partial.target)?;
        if is_sync_due {
            sync_folder(folder_of(&partial.target));
        }
        self.partial = None;
        Ok(())
    }

    fn explain(&self, error: io::Error) -> io::Error {
        let is_closed = error.kind() == io::ErrorKind::BrokenPipe;
        let kind = if is_closed { ErrorKind::BrokenPipe } else { ErrorKind::Output };
        Error::caused_by(kind, error).at(format_args!("cannot write {}", self.label)).into()
    }
}

fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    const BLOCK_BYTES: u64 = 1 << 20;
    let (mut one, mut other) = (File::open(one)?, File::open(other)?);
    let mut left = one.metadata()?.len();
    if left != other.metadata()?.len() {
        return Ok(false);
    }
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    while left > 0 && ours == theirs {
        let length = left.min(BLOCK_BYTES);
        for (file, block) in [(&mut one, &mut ours), (&mut other, &mut theirs)] {
            block.resize(length as usize, 0);
            file.read_exact(block)?;
        }
        left -= length;
    }
    Ok(ours == theirs)
}

/// Makes a rename last. The file is in place by now, so a folder that may not be read, or a file
/// system that cannot sync one, is no reason to fail.
pub fn sync_folder(folder: &Path) {
    File::open(folder).and_then(|folder| folder.sync_all()).ok();
}

/// Our own handle shares the caller's position, and avoids the line buffering of `io::Stdout`.
fn duplicate(descriptor: BorrowedFd<'_>) -> io::Result<File> {
    descriptor.try_clone_to_owned().map(File::from)
}

impl Partial {
    fn open(target: PathBuf, lock: fn(&File) -> Result<(), TryLockError>) -> Result<(File, Self)> {
        let permissions = target.metadata().ok().map(|earlier| earlier.permissions());
        // Never more readable than the output, and writable until it is done.
        let mode = permissions.as_ref().map_or(0o666, |earlier| earlier.mode() & 0o777 | PRIVATE);
        let mut path = hidden_sibling(&target, "partial");
        let mut file = open_own(&path, mode)?;
        let is_locked = match lock(&file) {
            Ok(()) if is_still_at(&file, &path) => true,
            Ok(()) | Err(TryLockError::WouldBlock) => {
                return Err(Error::usage("another run is writing it"));
            }
            Err(TryLockError::Error(_)) => false,
        };
        if !is_locked {
            // With a name of its own for each, whichever run ends last leaves a whole file.
            fs::remove_file(&path).ok();
            let mut builder = tempfile::Builder::new();
            builder.suffix(".partial").permissions(Permissions::from_mode(mode));
            (file, path) =
                builder.tempfile_in(folder_of(&target))?.keep().map_err(io::Error::from)?;
        }
        make_empty(&file)?;
        if permissions.is_some() {
            file.set_permissions(Permissions::from_mode(mode)).ok();
        }
        Ok((file, Self { path, target, permissions, is_locked }))
    }
}

/// The run that held the lock may have renamed this very file since it was opened.
fn is_still_at(file: &File, path: &Path) -> bool {
    let both = file.metadata().ok().zip(path.metadata().ok());
    both.is_some_and(|(open, named)| Stamp::from(&open).same_file(&Stamp::from(&named)))
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut written = self.stream.write_all(bytes);
        if self.partial.is_some() && written.is_ok() {
            written = self.early_sync.note_written(bytes.len(), self.stream.file());
        }
        written.map(|()| bytes.len()).map_err(|error| self.explain(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush().map_err(|error| self.explain(error))
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Some(partial) = &self.partial {
            fs::remove_file(&partial.path).ok();
        }
    }
}

pub fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| {
        Error::caused_by(ErrorKind::Output, error).at(format!("cannot make {}", path_label(path)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_locks_two_runs_write_files_of_their_own() {
        let folder = tempfile::tempdir().unwrap();
        let unsupported = |_: &File| Err(TryLockError::Error(io::ErrorKind::Unsupported.into()));
        let open = || Partial::open(folder.path().join("table.csv"), unsupported).unwrap().1;
        let (first, second) = (open(), open());
        assert!(first.path != second.path && first.path.exists() && !first.is_locked);
    }
}
