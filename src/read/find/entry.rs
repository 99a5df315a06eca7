//! One file of a batch, as it was found.

use std::borrow::Cow;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::Takes;
use super::archive::Member;
use crate::read::bytes::{Input, Io, Stamp, uncompressed_name};
use crate::support::control::{Control, FileProgress};
use crate::support::escape::path_label;
use crate::{Error, Result};

pub(crate) enum Origin {
    File,
    /// A named pipe or device, which is opened when its turn comes.
    Pipe,
    /// Standard input, already spooled.
    Held(Box<Input>),
    Member(Box<Member>),
    /// Something that could not be listed, and gets an error row.
    Failed(Box<Error>),
}

pub(crate) struct Entry {
    pub(crate) path: PathBuf,
    /// Whether the user named it, rather than a walk finding it.
    pub(crate) named: bool,
    pub(crate) stamp: Stamp,
    pub(crate) origin: Origin,
    /// The image of a ROS map.
    pub(crate) companion: Option<Box<Stamp>>,
    /// The label, in the rare case that it is not the path itself.
    escaped: Option<Box<str>>,
}

impl Entry {
    pub(crate) fn new(path: PathBuf, named: bool, stamp: Stamp, origin: Origin) -> Self {
        let escaped = match path_label(&path) {
            Cow::Owned(label) => Some(label.into()),
            Cow::Borrowed(_) => None,
        };
        Self { path, named, stamp, origin, companion: None, escaped }
    }

    pub(crate) fn failed(path: PathBuf, error: impl Into<Error>) -> Self {
        Self::new(path, true, Stamp::default(), Origin::Failed(Box::new(error.into())))
    }

    /// The `path` column.
    pub(crate) fn label(&self) -> &str {
        self.escaped.as_deref().or_else(|| self.path.to_str()).expect("other names are escaped")
    }

    /// What entries are sorted by: the label's bytes.
    pub(crate) fn key(&self) -> &[u8] {
        self.escaped.as_deref().map_or(self.path.as_os_str().as_encoded_bytes(), str::as_bytes)
    }

    /// The bytes that it counts for in progress and in sharding.
    pub(crate) fn size(&self) -> u64 {
        match &self.origin {
            Origin::Member(member) => member.stored_size(),
            _ => self.stamp.size,
        }
    }

    /// The file on disk that holds it.
    pub(crate) fn file(&self) -> &Path {
        match &self.origin {
            Origin::Member(member) => member.archive_path(),
            _ => &self.path,
        }
    }

    /// The bytes as stored, with only an archive's compression undone.
    pub(crate) fn open_stored(
        &self,
        io: Io,
        control: &Control,
        vet: &dyn Fn(&Input) -> Result<()>,
    ) -> Result<Input> {
        let progress = FileProgress::new(control, self.size());
        match &self.origin {
            Origin::File => Input::open(&self.path, self.stamp, io, progress),
            Origin::Pipe => Input::from_stream(&self.path, File::open(&self.path)?, control, vet),
            Origin::Held(input) => Ok(Input::clone(input)),
            Origin::Member(member) => member.extract(&self.path, control, vet),
            Origin::Failed(error) => Err(Error::clone(error)),
        }
    }

    /// The bytes that a format reads.
    pub(crate) fn open(&self, io: Io, control: &Control, takes: Takes<'_>) -> Result<Input> {
        let vet = |start: &Input| takes.vet(start);
        let stored = self.open_stored(io, control, &vet)?;
        if !takes.is_raw() {
            return stored.unwrapped(&vet);
        }
        // Headerless cells may start with any bytes, so only the name can say they are packed.
        let packed = uncompressed_name(&self.path) != self.path;
        Ok(if packed { stored.undo_layer(&vet)?.unwrap_or(stored) } else { stored })
    }
}
