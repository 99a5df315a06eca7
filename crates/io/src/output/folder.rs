//! A folder that is one output: it appears only when it is complete, and replaces an earlier
//! one as a whole.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use super::earlier::refusal;
use super::place::sync_folder;
use super::signature::{self, provenance_after, sign};
use super::unwritable;
use crate::os::{self, Stamp, folder_of};
use crate::support::escape::path_label;
use crate::{Error, Result};

pub struct OutputFolder {
    /// Holds the folder that is being written and, for a moment, the one that it replaces.
    hidden: TempDir,
    target: PathBuf,
    force: bool,
    provenance: String,
}

impl OutputFolder {
    /// With `force`, a folder that holds the user's files is accepted too. They are kept, unless a
    /// new file has the same name.
    pub fn create(target: &Path, force: bool) -> Result<Self> {
        let create = || {
            // `.` and a link cannot be renamed as the folder itself.
            let target = target.canonicalize().unwrap_or_else(|_| target.to_owned());
            let hidden = tempfile::tempdir_in(folder_of(&target))?;
            fs::create_dir(hidden.path().join("new"))?;
            Ok(Self { hidden, target, force, provenance: String::new() })
        };
        let folder = create().map_err(|error| unwritable(error, &path_label(target)))?;
        if force || folder.is_replaceable() { Ok(folder) } else { Err(refusal(target)) }
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.hidden.path().join("new").join(name);
        fs::write(path, bytes).map_err(|error| self.explain(error))
    }

    /// Sets the text that the signature records about what the folder was made from.
    pub fn set_provenance(&mut self, provenance: String) {
        self.provenance = provenance;
    }

    /// What the earlier folder was made from, if gridmill wrote it and nothing in it has changed.
    pub(crate) fn earlier_provenance(&self) -> Option<String> {
        provenance_after(&signature_opening(&self.target).ok()?, &self.target)
    }

    /// The files in the earlier folder.
    pub(crate) fn earlier_files(&self) -> Vec<Stamp> {
        let files = self.target.read_dir().into_iter().flatten().flatten();
        files.filter_map(|file| Stamp::of_path(&file.path()).ok()).collect()
    }

    pub fn commit(self) -> Result<()> {
        let is_replaceable = self.is_replaceable();
        if !is_replaceable && !self.force {
            return Err(refusal(&self.target));
        }
        self.move_in(is_replaceable).map_err(|error| self.explain(error))
    }

    fn is_replaceable(&self) -> bool {
        let is_empty = || self.target.read_dir().is_ok_and(|mut files| files.next().is_none());
        !self.target.exists() || is_empty() || self.earlier_provenance().is_some()
    }

    /// Replaces the target folder as a whole, or else moves the new files into it one by one.
    fn move_in(&self, as_a_whole: bool) -> io::Result<()> {
        let (new, old) = (self.hidden.path().join("new"), self.hidden.path().join("old"));
        if !as_a_whole {
            return new.read_dir()?.try_for_each(|file| {
                let name = file?.file_name();
                fs::rename(new.join(&name), self.target.join(&name))
            });
        }
        let signature = signature_opening(&new)? + &self.provenance;
        sign(&os::open_folder(&new)?, Some(&new), Some(&self.target), &signature)?;
        if self.target.exists() {
            fs::rename(&self.target, &old)?;
        }
        fs::rename(&new, &self.target).inspect_err(|_| _ = fs::rename(&old, &self.target))?;
        sync_folder(folder_of(&self.target));
        Ok(())
    }

    fn explain(&self, error: io::Error) -> Error {
        unwritable(error, &path_label(&self.target))
    }
}

/// A digest of the name, size and time of all that a folder holds, in any order.
fn signature_opening(folder: &Path) -> io::Result<String> {
    let mut digest = 0;
    for file in folder.read_dir()? {
        let file = file?;
        let version = signature::opening(Stamp::of_path(&file.path())?);
        digest ^= xxh3_64(&[version.as_bytes(), file.file_name().as_encoded_bytes()].concat());
    }
    Ok(format!("{digest:016x} "))
}

pub fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| unwritable(error, &path_label(path)))
}
