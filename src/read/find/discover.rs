//! From arguments to a sorted list of files.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::Takes;
use super::archive;
use super::entry::{Entry, Origin};
use crate::read::bytes::{Input, Io, Stamp, extension, uncompressed_name};
use crate::read::grids;
use crate::support::control::Control;
use crate::{Error, Result};

/// Files to a parallel task of `stat` calls.
const STAT_BATCH: usize = 256;

#[derive(Default)]
pub(crate) struct Listing {
    /// Sorted by label, each once.
    pub(crate) entries: Vec<Entry>,
    pub(crate) skipped: u64,
}

pub(crate) struct Discovery<'a> {
    pub(crate) takes: Takes<'a>,
    pub(crate) io: Io,
    pub(crate) control: &'a Control,
}

impl Discovery<'_> {
    /// Lists the `named` arguments, and the files in `walked` as if a walk had found them.
    pub(crate) fn list(&self, named: &[PathBuf], walked: &[PathBuf]) -> Result<Listing> {
        let mut listing = Listing::default();
        let mut found = walked.to_vec();
        let (stdin, named): (Vec<_>, Vec<_>) =
            named.iter().partition(|path| path.as_os_str() == "-");
        let mut entries: Vec<Entry> = named
            .par_iter()
            .with_min_len(STAT_BATCH)
            .filter_map(|path| stat(path.to_path_buf(), true))
            .collect();
        if entries.len() < named.len() {
            for folder in named.iter().filter(|path| path.is_dir()) {
                self.walk(folder, &mut found, &mut listing)?;
            }
        }
        entries.par_extend(
            found.into_par_iter().with_min_len(STAT_BATCH).filter_map(|path| stat(path, false)),
        );
        entries.extend(stdin.first().map(|_| self.stdin()));
        for entry in entries {
            self.control.check()?;
            self.add(entry, &mut listing);
        }
        // Of two entries for one path, the named one comes first and stays.
        listing
            .entries
            .par_sort_unstable_by(|a, b| a.key().cmp(b.key()).then(b.named.cmp(&a.named)));
        listing.entries.dedup_by(|a, b| a.key() == b.key());
        if self.takes.grids().is_some() {
            listing.set_companions_aside();
        }
        Ok(listing)
    }

    fn wants(&self, path: &Path) -> bool {
        // macOS keeps a file's metadata in `._NAME`, in archives and on foreign disks.
        let is_metadata =
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
        !is_metadata && self.takes.walks(&extension(&uncompressed_name(path)))
    }

    /// Links are not followed, so no walk can loop, and special files are left unopened.
    fn walk(&self, folder: &Path, found: &mut Vec<PathBuf>, listing: &mut Listing) -> Result<()> {
        for step in WalkDir::new(folder).min_depth(1) {
            self.control.check()?;
            match step {
                Ok(file) if file.file_type().is_dir() => {}
                Ok(file)
                    if file.file_type().is_file()
                        && (self.wants(file.path()) || extension(file.path()) == "zip") =>
                {
                    found.push(file.into_path());
                }
                Ok(_) => listing.skipped += 1,
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    let cause = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                    listing.entries.push(Entry::failed(path, cause));
                }
            }
        }
        Ok(())
    }

    fn stdin(&self) -> Entry {
        let vet = |start: &Input| {
            if start.head().starts_with(archive::SIGNATURE) {
                Ok(())
            } else {
                self.takes.vet(start)
            }
        };
        match Input::from_stream("-", io::stdin().lock(), self.control, &vet) {
            Ok(input) => {
                let stamp = Stamp { size: input.len() as u64, ..Stamp::default() };
                Entry::new("-".into(), true, stamp, Origin::Held(Box::new(input)))
            }
            Err(error) => Entry::failed("-".into(), error),
        }
    }

    /// Adds a file, or the members of an archive.
    fn add(&self, entry: Entry, listing: &mut Listing) {
        if !self.is_archive(&entry) {
            return listing.entries.push(entry);
        }
        match archive::list(&entry, self.io, self.control, &|path| self.wants(path)) {
            Ok(None) => listing.entries.push(entry),
            Ok(Some((members, _))) if members.is_empty() && entry.named => {
                let error = Error::malformed("the archive holds no file of this job's formats");
                listing.entries.push(Entry::failed(entry.path, error));
            }
            Ok(Some((members, skipped))) => {
                listing.entries.extend(members);
                listing.skipped += skipped;
            }
            Err(error) => listing.entries.push(Entry::failed(entry.path, error)),
        }
    }

    fn is_archive(&self, entry: &Entry) -> bool {
        let signed = |file: File| {
            let mut opening = Vec::new();
            file.take(4).read_to_end(&mut opening).is_ok() && opening == archive::SIGNATURE
        };
        match &entry.origin {
            Origin::File if entry.named && !self.wants(&entry.path) && !self.takes.is_raw() => {
                File::open(&entry.path).is_ok_and(signed)
            }
            Origin::File => {
                entry.path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip"))
            }
            Origin::Held(input) => {
                !self.takes.is_raw() && input.head().starts_with(archive::SIGNATURE)
            }
            _ => false,
        }
    }
}

/// The entry for anything but a directory.
fn stat(path: PathBuf, named: bool) -> Option<Entry> {
    match fs::metadata(&path) {
        Ok(metadata) if metadata.is_dir() => None,
        // Files under /proc give a size of 0 and still have contents.
        Ok(metadata) if named && (!metadata.is_file() || metadata.len() == 0) => {
            Some(Entry::new(path, named, Stamp::from(&metadata), Origin::Pipe))
        }
        Ok(metadata) => Some(Entry::new(path, named, Stamp::from(&metadata), Origin::File)),
        Err(error) => Some(Entry::failed(path, error)),
    }
}

impl Listing {
    /// Keeps a walk from solving a ROS map twice: by its `.yaml` and by its image.
    fn set_companions_aside(&mut self) {
        let image = |entry: &Entry| {
            let is_yaml = |end: &std::ffi::OsStr| {
                end.eq_ignore_ascii_case("yaml") || end.eq_ignore_ascii_case("yml")
            };
            let name = uncompressed_name(&entry.path);
            (matches!(entry.origin, Origin::File) && name.extension().is_some_and(is_yaml))
                .then_some(())?;
            let input = entry.open_stored(Io::Auto, &Control::default(), &|_| Ok(())).ok()?;
            let crate::read::format::SideFiles::ReferredTo(list) =
                grids::detect(&input)?.about.side_files
            else {
                return None;
            };
            Some(Stamp::from(&list(&input).pop()?.metadata().ok()?))
        };
        let identity = |stamp: &Stamp| (stamp.device, stamp.inode);
        let mut images = HashSet::new();
        for entry in &mut self.entries {
            entry.companion = image(entry).map(Box::new);
            images.extend(entry.companion.as_deref().map(identity));
        }
        if !images.is_empty() {
            self.entries.retain(|entry| entry.named || !images.contains(&identity(&entry.stamp)));
        }
    }
}
