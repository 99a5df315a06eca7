//! One file to read, as it was found, or a set of files that are read as one.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::member::{Member, has_archive_name};
use super::{Accepted, is_own_table};
use crate::bytes::{Input, Io, SideFileSet, has_compressed_name};
use crate::os::{self, FileKind, Stamp};
use crate::support::control::{Control, FileProgress};
use crate::support::escape::path_label;
use crate::{Error, FileFormat, OpenFile, Result};

#[derive(Clone)]
pub enum Origin {
    File,
    /// A folder that is one item. Its files are its side files, and the first, which showed the
    /// format, is the one that is opened.
    Folder(FileFormat),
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
    sides: Option<Arc<SideEntries>>,
    /// The label, in the rare case that it is not the path itself.
    escaped: Option<Box<str>>,
}

/// The other files of an entry, each under the path that its reader will ask for.
struct SideEntries {
    entries: Vec<Entry>,
    /// How many of them, at the end, are inputs that were joined to the entry.
    joined: usize,
    /// The bytes that they add to the entry's own in progress and in sharding.
    size: u64,
    by_path: OnceLock<HashMap<PathBuf, usize>>,
}

impl SideFileSet for SideEntries {
    fn open(&self, path: &Path, io: Io, control: &Control) -> Option<Result<Input>> {
        let paths = || self.entries.iter().map(|entry| entry.path.clone()).zip(0..).collect();
        let entry = &self.entries[*self.by_path.get_or_init(paths).get(path)?];
        let stored = entry.open_stored(io, FileProgress::new(control, 0), &|_| Ok(()));
        Some(stored.map(|stored| entry.with_listing(stored)))
    }

    fn paths(&self, only_joined: bool) -> Vec<&Path> {
        let first = if only_joined { self.entries.len() - self.joined } else { 0 };
        self.entries[first..].iter().map(|entry| &*entry.path).collect()
    }
}

impl Entry {
    pub(super) fn new(path: PathBuf, named: bool, stamp: Stamp, origin: Origin) -> Self {
        let path = os::with_slashes(path);
        let escaped = match path_label(&path) {
            Cow::Owned(label) => Some(label.into()),
            Cow::Borrowed(_) => None,
        };
        Self { path, named, stamp, origin, sides: None, escaped }
    }

    pub(super) fn failed(path: PathBuf, error: impl Into<Error>) -> Self {
        Self::new(path, true, Stamp::default(), Origin::Failed(error.into()))
    }

    /// The entry for whatever is at `path`. `None` for a directory, and for a pipe or a device
    /// that the user did not name.
    pub fn stat(path: PathBuf, named: bool) -> Option<Self> {
        let stamp = match Stamp::of_path(&path) {
            Ok(stamp) => stamp,
            Err(error) => return Some(Self::failed(path, error)),
        };
        let origin = match stamp.kind {
            // Files under /proc give a size of 0 and still have contents.
            FileKind::Regular if !named || stamp.size > 0 => Origin::File,
            FileKind::Regular | FileKind::Special if named => Origin::Pipe,
            _ => return None,
        };
        Some(Self::new(path, named, stamp, origin))
    }

    /// A folder of this format, with all its `files`, of which `marker` is one.
    pub(super) fn of_folder(
        folder: PathBuf,
        named: bool,
        format: FileFormat,
        marker: &Path,
        mut files: Vec<PathBuf>,
    ) -> Self {
        files.sort_by(|a, b| (a != marker, a).cmp(&(b != marker, b)));
        let files: Vec<_> = files.into_iter().filter_map(|path| Self::stat(path, false)).collect();
        // The components leave out a final slash, as shells complete a folder's name with.
        let path = folder.components().collect();
        let mut entry = Self::new(path, named, Stamp::default(), Origin::Folder(format));
        let size = files.iter().map(Self::size).sum();
        entry.set_sides(files, 0, size);
        entry
    }

    /// Makes `others` part of this entry. Its reader finds them with `Input::joined_files`.
    pub(super) fn join(&mut self, others: Vec<Self>) {
        let own_size = self.sides.as_ref().map_or(0, |sides| sides.size);
        let (joined, size) = (others.len(), others.iter().map(Self::size).sum::<u64>());
        self.set_sides([self.sides().to_vec(), others].concat(), joined, own_size + size);
    }

    pub(super) fn set_sides(&mut self, entries: Vec<Self>, joined: usize, size: u64) {
        self.sides = (!entries.is_empty())
            .then(|| Arc::new(SideEntries { entries, joined, size, by_path: OnceLock::new() }));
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
        let own = match &self.origin {
            Origin::Member(member) => member.stored_size(),
            _ => self.stamp.size,
        };
        own + self.sides.as_ref().map_or(0, |sides| sides.size)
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
        self.sides.as_ref().map_or(&[], |sides| &sides.entries)
    }

    /// Itself, its side files, and those of any input that was joined to it.
    pub fn with_sides(&self) -> impl Iterator<Item = &Self> {
        let sides = self.sides().iter().flat_map(|side| [side].into_iter().chain(side.sides()));
        [self].into_iter().chain(sides)
    }

    /// Whether it lies on a disk, and so can be read twice.
    pub fn is_stored(&self) -> bool {
        matches!(self.origin, Origin::File | Origin::Folder(_) | Origin::Member(_))
    }

    /// Whether its size says little of its work, much of which one thread may have to do.
    pub fn is_compressed(&self) -> bool {
        !matches!(self.origin, Origin::File) || Self::is_compressed_name(&self.path)
    }

    pub fn is_compressed_name(path: &Path) -> bool {
        has_compressed_name(path)
            || has_archive_name(path)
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
        if let (Origin::Folder(_), [marker, ..]) = (&self.origin, self.sides()) {
            return marker.open_stored(io, progress, vet);
        }
        let progress = Arc::new(progress);
        let input = match &self.origin {
            Origin::File | Origin::Folder(_) => {
                return Input::open(&self.path, self.stamp, io, progress);
            }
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

    /// The same, for a look that is no part of a run's progress.
    pub fn open_as_stored(&self, io: Io) -> Result<Input> {
        self.open_stored(io, FileProgress::default(), &|_| Ok(()))
    }

    fn with_listing(&self, input: Input) -> Input {
        input.with_listing(self.named, self.sides.clone().map(|it| it as Arc<dyn SideFileSet>))
    }

    /// The file, ready to give its items. `None` if a walk found it and skips it.
    pub fn open(
        &self,
        accepted: Accepted,
        io: Io,
        progress: FileProgress,
    ) -> Result<Option<OpenFile>> {
        let vet = |start: &Input| accepted.vet(start);
        let stored = self.open_stored(io, progress, &vet)?;
        let input = self.with_listing(if !accepted.is_raw() {
            stored.unwrapped(&vet)?
        } else if has_compressed_name(&self.path) {
            // Only the name can say that headerless cells are compressed.
            stored.undo_layer(&vet)?.unwrap_or(stored)
        } else {
            stored
        });
        if let Origin::Folder(format) = self.origin {
            return Ok(Some(OpenFile::of_format(format, input)));
        }
        let file = accepted.sniff(input.clone(), self.named);
        if file.is_none() {
            // A file that is being rewritten may only seem to hold no items.
            input.verify()?;
        }
        Ok(file)
    }
}

/// Whether a regular file opens as one of grids or games does, and not as a table of gridmill's.
pub fn is_item_file(path: &Path) -> bool {
    let entry = Entry::stat(path.to_owned(), false);
    let opening = entry.and_then(|entry| entry.open_as_stored(Io::Read).ok()?.peek().ok());
    opening.is_some_and(|it| !is_own_table(&it) && Accepted::ANYTHING.detect(&it).is_some())
}
