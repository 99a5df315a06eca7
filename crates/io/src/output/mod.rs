//! Outputs that are either complete or absent, and that never replace a file of the user's.
//!
//! Bytes go through `compress` and `sink` into a hidden `partial` file. The commit gives that a
//! `signature` and renames it. `earlier` decides whether an existing file may be replaced.

mod compress;
mod earlier;
mod early_sync;
mod folder;
mod partial;
mod place;
mod signature;
mod sink;

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

pub use folder::{OutputFolder, make_folder};
pub use place::{hidden_sibling, make_empty};
pub use signature::read_provenance;

use crate::os::{self, Stamp};
use crate::support::escape::path_label;
use crate::{Error, ErrorKind, Result};
use compress::Stream;
use earlier::Unsigned;
use partial::Partial;
use place::Destination;
use sink::Sink;

/// A destination. A regular file is written under a hidden name, and gets its own in `commit`;
/// descriptors, pipes and devices are written directly. `.gz` and `.zst` names are compressed.
pub struct Output {
    /// The hidden file. It is dropped before `stream`, so that it is removed while it is still
    /// locked.
    partial: Option<Partial>,
    stream: Stream,
    label: String,
    force: bool,
    /// Whether it gets a signature: it is a regular file, and gridmill writes all of it.
    is_signed: bool,
    /// What the signature says that the file was made from.
    provenance: String,
}

impl Output {
    /// `-` is standard output. Without `force`, an existing file of the user's is an error, either
    /// here or at the first byte written that differs from it.
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        let label =
            if path == Path::new("-") { "standard output".into() } else { path_label(path) };
        let (mut sink, partial) = open(path).map_err(|error| {
            error.with_kind(ErrorKind::Output).at(format_args!("cannot write {label}"))
        })?;
        if let Some(Partial { target, earlier: Some((stamp, _)), .. }) = &partial
            && !force
        {
            sink.must_equal = Unsigned::open(target, *stamp)?;
        }
        let is_signed = partial.is_some()
            || Stamp::of_file(&sink.file).is_ok_and(|file| file.is_regular() && file.size == 0);
        let stream = Stream::new(sink, path).map_err(|error| unwritable(error, &label))?;
        Ok(Self {
            partial,
            stream,
            label: label.into(),
            force,
            is_signed,
            provenance: String::new(),
        })
    }

    pub fn is_terminal(&self) -> bool {
        self.stream.sink().file.is_terminal()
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

    /// Whether the existing file has no signature, so that writing fails unless the bytes are the
    /// same.
    pub fn may_be_refused(&self) -> bool {
        self.stream.sink().must_equal.is_some()
    }

    /// Fails now if `may_be_refused`. It is for commands whose output differs from run to run.
    pub fn refuse_unsigned(&self) -> Result<()> {
        self.target()
            .filter(|_| self.may_be_refused())
            .map_or(Ok(()), |it| Err(earlier::refusal(it)))
    }

    /// The regular files that it writes to or will replace. Standard output may be sent to one.
    pub(crate) fn stamps(&self) -> impl Iterator<Item = Stamp> + use<> {
        let own = Stamp::of_file(&self.stream.sink().file).ok().filter(Stamp::is_regular);
        own.into_iter().chain(self.partial.as_ref().and_then(|it| Some(it.earlier.as_ref()?.0)))
    }

    /// Whether the commit signs it, and so has a use for its provenance.
    pub fn is_signed(&self) -> bool {
        self.is_signed
    }

    /// Sets the text that the signature records about what the file was made from.
    pub fn set_provenance(&mut self, provenance: String) {
        self.provenance = provenance;
    }

    /// Ends the writing, and fails if the commit would be refused. A command with several outputs
    /// calls this on all of them before it commits the first.
    pub fn finish(&mut self) -> Result<()> {
        self.stream.finish().map_err(|error| unwritable(error, &self.label))?;
        self.partial.as_ref().filter(|_| !self.force).map_or(Ok(()), Partial::check_target)
    }

    pub fn commit(mut self) -> Result<()> {
        self.finish()?;
        self.sign_and_rename(true).map_err(|error| unwritable(error, &self.label))
    }

    /// Commits without syncing, for one of thousands of small files. That is safe against a killed
    /// process, but not a power cut. The file is signed only if it can hold an attribute.
    pub fn commit_unsynced(mut self) -> Result<()> {
        self.finish()?;
        self.sign_and_rename(false).map_err(|error| unwritable(error, &self.label))
    }

    fn sign_and_rename(&mut self, sync: bool) -> io::Result<()> {
        let file = &self.stream.sink().file;
        // The signature holds the file's time, which a network file system may set only on a sync.
        if sync && self.partial.is_some() {
            file.sync_all()?;
        }
        if self.is_signed {
            os::settle_time(file);
            let signature = signature::opening(Stamp::of_file(file)?) + &self.provenance;
            let path = self.partial.as_ref().map(|partial| &*partial.path);
            signature::sign(file, path, self.target().filter(|_| sync), &signature)?;
        }
        if let Some(partial) = &mut self.partial {
            partial.rename(file)?;
            if sync {
                place::sync_folder(os::folder_of(&partial.target));
            }
        }
        Ok(())
    }
}

fn open(path: &Path) -> Result<(Sink, Option<Partial>)> {
    let file = match place::destination(path)? {
        Destination::Descriptor(1) => {
            let sink = Sink::new(os::duplicate(io::stdout())?);
            return Ok((Sink { is_console: sink.file.is_terminal(), ..sink }, None));
        }
        Destination::Descriptor(2) => os::duplicate(io::stderr())?,
        // Appending keeps what the parent process has already written there.
        Destination::Descriptor(_) => File::options().append(true).open(path)?,
        Destination::Path(target) => match Stamp::of_path(path).ok() {
            Some(found) if !found.is_regular() => File::options().write(true).open(path)?,
            earlier => {
                let (file, partial) = Partial::open(target, earlier, File::try_lock)?;
                let sink = Sink { early_sync: Some(Default::default()), ..Sink::new(file) };
                return Ok((sink, Some(partial)));
            }
        },
    };
    Ok((Sink::new(file), None))
}

/// Adds the output's name to an I/O error. An `Error` that was wrapped in one already has it.
fn unwritable(error: io::Error, label: &str) -> Error {
    error.downcast().unwrap_or_else(|error| {
        let kind =
            if os::is_closed_pipe(&error) { ErrorKind::BrokenPipe } else { ErrorKind::Output };
        Error::caused_by(kind, error).at(format_args!("cannot write {label}"))
    })
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write_all(bytes).map_err(|error| unwritable(error, &self.label))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(self.stream.flush().map_err(|error| unwritable(error, &self.label))?)
    }
}
