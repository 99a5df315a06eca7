//! One file to read, as it was found.

use std::borrow::Cow;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Wanted;
use super::archive::Member;
use crate::bytes::{Input, Io, SideFileSet, Stamp, has_compressed_name};
use crate::support::control::{Control, FileProgress};
use crate::support::escape::path_label;
use crate::{Error, Result};
use crate::{FileFormat, OpenFile};

#[derive(Clone)]
pub enum Origin {
    File,
    /// A named pipe or device, which is opened when its turn comes.
    Pipe,
    /// Standard input, already spooled.
    Held(Box<Input>),
    Member(Box<Member>),
    /// Something that could not be listed, and gets an error row.
    Failed(Error),
}

#[derive(Clone)]
pub struct Entry {
    pub path: PathBuf,
    /// Whether the user named it, rather than a walk finding it.
    pub named: bool,
    /// Of the file on disk: for a member, of its archive.
    pub stamp: Stamp,
    pub origin: Origin,
    pub(super) sides: Option<Arc<SideEntries>>,
    /// The label, in the rare case that it is not the path itself.
    escaped: Option<Box<str>>,
}

/// A file's side files, each under the path that its reader will ask for.
pub(super) struct SideEntries(pub(super) Vec<Entry>);

impl SideFileSet for SideEntries {
    fn open(&self, path: &Path, io: Io, control: &Control) -> Option<Result<Input>> {
        let entry = self.0.iter().find(|entry| entry.path == path)?;
        let stored = entry.open_stored(io, FileProgress::new(control, 0), &|_| Ok(()));
        Some(stored.and_then(|stored| stored.unwrapped(&|_| Ok(()))))
    }
}

impl Entry {
    pub(super) fn new(path: PathBuf, named: bool, stamp: Stamp, origin: Origin) -> Self {
        let escaped = match path_label(&path) {
            Cow::Owned(label) => Some(label.into()),
            Cow::Borrowed(_) => None,
        };
        Self { path, named, stamp, origin, sides: None, escaped }
    }

    pub(super) fn failed(path: PathBuf, error: impl Into<Error>) -> Self {
        Self::new(path, true, Stamp::default(), Origin::Failed(error.into()))
    }

    /// The entry for whatever is at `path`, unless that is a directory.
    pub fn stat(path: PathBuf, named: bool) -> Option<Self> {
        let metadata = match fs::metadata(&path) {
            Ok(metadata) if metadata.is_dir() => return None,
            Ok(metadata) => metadata,
            Err(error) => return Some(Self::failed(path, error)),
        };
        // Files under /proc give a size of 0 and still have contents.
        let is_stream = named && (!metadata.is_file() || metadata.len() == 0);
        let origin = if is_stream { Origin::Pipe } else { Origin::File };
        Some(Self::new(path, named, Stamp::from(&metadata), origin))
    }

    /// The `path` column.
    pub fn label(&self) -> &str {
        self.escaped.as_deref().or_else(|| self.path.to_str()).expect("other names are escaped")
    }

    /// What entries are sorted by: the label's bytes.
    pub fn key(&self) -> &[u8] {
        self.escaped.as_deref().map_or(self.path.as_os_str().as_encoded_bytes(), str::as_bytes)
    }

    /// The bytes that it counts for in progress and in sharding.
    pub fn size(&self) -> u64 {
        match &self.origin {
            Origin::Member(member) => member.stored_size(),
            _ => self.stamp.size,
        }
    }

    /// The file on disk that holds it.
    pub fn file(&self) -> &Path {
        match &self.origin {
            Origin::Member(member) => member.archive_path(),
            _ => &self.path,
        }
    }

    /// The other files that its meaning depends on.
    pub fn sides(&self) -> &[Self] {
        self.sides.as_ref().map_or(&[], |sides| &sides.0)
    }

    /// Whether its size says little of its work, much of which one thread may have to do.
    pub fn is_compressed(&self) -> bool {
        matches!(self.origin, Origin::Member(_)) || Self::is_compressed_name(&self.path)
    }

    pub fn is_compressed_name(path: &Path) -> bool {
        has_compressed_name(path)
            || super::archive::has_archive_name(path)
            || FileFormat::for_name(path).iter().any(|format| format.about().compressed)
    }

    /// Keeps a member's archive open for as long as the result lives, to spare the next member.
    pub fn hold_archive(&self, control: &Control) -> Option<Arc<Input>> {
        match &self.origin {
            Origin::Member(member) => member.hold(control),
            _ => None,
        }
    }

    /// The bytes as stored, with only an archive's compression undone.
    pub fn open_stored(
        &self,
        io: Io,
        progress: FileProgress,
        vet: &dyn Fn(&Input) -> Result<()>,
    ) -> Result<Input> {
        let progress = Arc::new(progress);
        let input = match &self.origin {
            Origin::File => return Input::open(&self.path, self.stamp, io, progress),
            Origin::Pipe => {
                Input::from_stream(&self.path, File::open(&self.path)?, io, &progress, vet)?
            }
            Origin::Held(input) => Input::clone(input).with_progress(Arc::clone(&progress)),
            Origin::Member(member) => member.extract(&self.path, &progress, vet)?,
            Origin::Failed(error) => return Err(error.clone()),
        };
        progress.read_all();
        Ok(input)
    }

    /// The file, ready to give its items. `None` if a walk found it and passes it over.
    pub fn open(&self, wanted: Wanted, io: Io, progress: FileProgress) -> Result<Option<OpenFile>> {
        let vet = |start: &Input| wanted.vet(start);
        let stored = self.open_stored(io, progress, &vet)?;
        let input = if !wanted.is_raw() {
            stored.unwrapped(&vet)?
        } else if has_compressed_name(&self.path) {
            // Only the name can say that headerless cells are compressed.
            stored.undo_layer(&vet)?.unwrap_or(stored)
        } else {
            stored
        };
        let sides = self.sides.clone().map(|sides| sides as Arc<dyn SideFileSet>);
        let input = input.with_listing(self.named, sides);
        let file = wanted.sniff(input.clone(), self.named);
        if file.is_none() {
            // A file that is being rewritten may only seem to be none of ours.
            input.verify()?;
        }
        Ok(file)
    }
}
