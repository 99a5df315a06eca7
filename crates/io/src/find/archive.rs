//! Zip archives, whose members are read as files of their own.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use zip::ZipArchive;

use super::member::{Archive, Member, has_archive_name};
use super::{Entry, Origin};
use crate::bytes::{Input, Io};
use crate::support::control::Control;
use crate::support::escape::path_of_label;
use crate::{Error, Result};

/// Every file in an archive, under the path `archive.zip/name`.
pub(super) struct Contents {
    members: Vec<Entry>,
    /// Indices by `plain` path, made when a member is first looked up.
    by_path: OnceLock<HashMap<PathBuf, usize>>,
    /// Keeps the archive open while the side files of its members are sought.
    _input: Arc<Input>,
}

impl Contents {
    /// `None` if the archive is a NumPy `.npz` under another name.
    pub(super) fn of(entry: &Entry, io: Io, control: &Control) -> Result<Option<Self>> {
        let held = match &entry.origin {
            Origin::Held(input) => Some(Arc::new(Input::clone(input))),
            _ => None,
        };
        let open = Mutex::new(held.as_ref().map_or_else(Weak::new, Arc::downgrade));
        let archive =
            Archive { path: entry.path.clone(), stamp: entry.stamp, io, open, _held: held };
        let archive = Arc::new(archive);
        let input = archive.open(control)?;
        let damaged = |error| Error::malformed(error).at("zip");
        let mut zip = ZipArchive::new(input.reader()).map_err(damaged)?;
        let holds_arrays = zip.file_names_raw().all(|name| name.ends_with(b".npy"));
        if holds_arrays && !has_archive_name(&entry.path) {
            return Ok(None);
        }
        if zip.has_duplicate_names() {
            return Err(Error::unsupported("zip: two members have the same name"));
        }
        let mut members = Vec::new();
        let mut stored_total = 0u64;
        for index in 0..zip.len() {
            let file = zip.by_index_raw(index).map_err(damaged)?;
            if !file.is_file() {
                continue;
            }
            let mut path = entry.path.clone().into_os_string();
            path.extend(["/", &file.name().map_err(damaged)?].map(OsStr::new));
            stored_total = stored_total.saturating_add(file.compressed_size());
            let member = Member {
                archive: Arc::clone(&archive),
                start: file.data_start().unwrap_or_default(),
                stored_size: file.compressed_size(),
                size: file.size(),
                method: file.compression(),
                checksum: file.crc32(),
                encrypted: file.encrypted(),
            };
            members.push(Entry::new(
                path.into(),
                false,
                entry.stamp,
                Origin::Member(member.into()),
            ));
        }
        // Members that share their bytes are how a small archive claims to hold petabytes.
        if stored_total > input.len() as u64 {
            return Err(Error::malformed("zip: the members claim more bytes than the archive has"));
        }
        input.verify()?;
        Ok(Some(Self { members, by_path: OnceLock::new(), _input: input }))
    }

    pub(super) fn members(&self) -> impl Iterator<Item = Entry> {
        self.members.iter().cloned()
    }

    pub(super) fn member(&self, path: &Path) -> Option<&Entry> {
        let by_path = self.by_path.get_or_init(|| {
            self.members
                .iter()
                .enumerate()
                .map(|(index, file)| (plain(&file.path), index))
                .collect()
        });
        by_path.get(&plain(path)).map(|&index| &self.members[index])
    }

    /// The member that the user named, or else all those in the folder of that name.
    pub(super) fn under(&self, path: &Path) -> Vec<Entry> {
        if let Some(member) = self.member(path).or_else(|| self.member(&path_of_label(path)?)) {
            let mut member = member.clone();
            member.named = true;
            return vec![member];
        }
        self.members.iter().filter(|member| member.path.starts_with(path)).cloned().collect()
    }
}

/// The path with each `.` and `..` resolved by name, as there are no links in an archive.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}
