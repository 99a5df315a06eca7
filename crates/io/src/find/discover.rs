//! From arguments to a sorted list of files.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::archive::{self, Contents};
use super::{Entry, Listing, Origin, Wanted, side_files};
use crate::Inputs;
use crate::bytes::{Input, Stamp};
use crate::support::control::FileProgress;
use crate::support::escape::path_of_label;
use crate::{Error, Result};

/// Files to a parallel task of `stat` calls.
const STAT_BATCH: usize = 256;

struct Discovery<'a> {
    inputs: &'a Inputs,
    wanted: Wanted,
    listing: Listing,
}

impl Inputs {
    /// The files that the paths lead to, on the current pool.
    #[doc(hidden)]
    pub fn list(&self, wanted: Wanted) -> Result<Listing> {
        let mut discovery = Discovery { inputs: self, wanted, listing: Listing::default() };
        let (stdin, named): (Vec<_>, Vec<_>) =
            self.paths.iter().partition(|path| path.as_os_str() == "-");
        let arguments: Vec<_> =
            named.par_iter().with_min_len(STAT_BATCH).map(|path| Argument::of(path)).collect();

        let mut entries = Vec::with_capacity(arguments.len());
        let mut found = self.found.clone();
        let mut asked_of_archives = BTreeMap::<_, Vec<_>>::new();
        for argument in arguments {
            match argument {
                Argument::File(entry) => entries.push(entry),
                Argument::Folder(folder) => discovery.walk(&folder, &mut found)?,
                Argument::InArchive { archive, path } => {
                    asked_of_archives.entry(archive).or_default().push(path);
                }
            }
        }
        let found = found.into_par_iter().with_min_len(STAT_BATCH);
        entries.par_extend(found.filter_map(|path| Entry::stat(path, false)));
        entries.extend(stdin.first().map(|_| discovery.stdin()));

        let mut files = Vec::with_capacity(entries.len());
        for entry in entries {
            self.control.check()?;
            files.extend(discovery.unless_archive(entry));
        }
        for (archive, paths) in asked_of_archives {
            discovery.add_named_members(archive, paths);
        }
        let mut listing = discovery.listing;
        side_files::attach_on_disk(&mut files, wanted, self.io, &mut listing.skipped);
        files.append(&mut listing.entries);
        // Of two entries for one path, the named one comes first and stays.
        files.par_sort_unstable_by(|a, b| a.key().cmp(b.key()).then(b.named.cmp(&a.named)));
        files.dedup_by(|a, b| a.key() == b.key());
        Ok(Listing { entries: files, ..listing })
    }

    /// The files that an option names, with their side files. None is read from a stream.
    #[doc(hidden)]
    pub fn list_named(&self) -> Vec<Entry> {
        let mut files = Vec::new();
        for path in &self.paths {
            files.extend(match Argument::of(path) {
                Argument::File(entry) => Some(entry),
                Argument::InArchive { archive, .. } => Entry::stat(archive, true),
                Argument::Folder(_) => None,
            });
        }
        // Not in parallel: callers outside a pool would start a thread for every core.
        files.iter_mut().for_each(|file| side_files::attach_to_one(file, self.io));
        files
    }
}

/// What a path on the command line leads to.
enum Argument {
    File(Entry),
    Folder(PathBuf),
    /// A member or a folder of an archive, written `archive.zip/name`.
    InArchive {
        archive: PathBuf,
        path: PathBuf,
    },
}

impl Argument {
    /// A path that leads nowhere may be one that gridmill printed, with its bytes escaped.
    fn of(path: &Path) -> Self {
        let argument = Self::literal(path);
        if let Self::File(Entry { origin: Origin::Failed(_), .. }) = argument
            && let Some(unescaped) = path_of_label(path)
        {
            match Self::literal(&unescaped) {
                Self::File(Entry { origin: Origin::Failed(_), .. }) => {}
                found => return found,
            }
        }
        argument
    }

    fn literal(path: &Path) -> Self {
        let Some(entry) = Entry::stat(path.to_owned(), true) else {
            return Self::Folder(path.to_owned());
        };
        if let Origin::Failed(_) = entry.origin {
            // By bytes, since `Path` would fold the `..` and `//` that a member's name may hold.
            let bytes = path.as_os_str().as_bytes();
            let mut outer = memchr::memchr_iter(b'/', bytes)
                .map(|slash| Path::new(OsStr::from_bytes(&bytes[..slash])));
            if let Some(archive) = outer.find(|outer| outer.is_file() && is_signed(outer)) {
                return Self::InArchive { archive: archive.to_owned(), path: path.to_owned() };
            }
        }
        Self::File(entry)
    }
}

fn is_signed(path: &Path) -> bool {
    let mut opening = [0; archive::SIGNATURE.len()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut opening));
    read.is_ok() && opening == archive::SIGNATURE
}

impl Discovery<'_> {
    /// Links are not followed, so no walk can loop, and special files are left unopened.
    fn walk(&mut self, folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
        let is_taken = |path: &Path| self.wanted.walks(path) || archive::has_archive_name(path);
        for step in WalkDir::new(folder).min_depth(1) {
            self.inputs.control.check()?;
            match step {
                Ok(file) if file.file_type().is_dir() => {}
                Ok(file) if file.file_type().is_file() && is_taken(file.path()) => {
                    found.push(file.into_path());
                }
                Ok(file) => self.listing.skipped.add(file.path()),
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    let cause = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                    self.listing.entries.push(Entry::failed(path, cause));
                }
            }
        }
        Ok(())
    }

    fn stdin(&self) -> Entry {
        let vet = |start: &Input| {
            let is_archive = start.head().starts_with(archive::SIGNATURE);
            if is_archive { Ok(()) } else { self.wanted.vet(start) }
        };
        // The file that it is redirected from is an input like any other.
        let descriptor = io::stdin().as_fd().try_clone_to_owned();
        let metadata = descriptor.and_then(|descriptor| File::from(descriptor).metadata());
        let file = metadata.ok().filter(|metadata| metadata.is_file());
        let mut stamp = file.map(|metadata| Stamp::from(&metadata)).unwrap_or_default();
        let progress = Arc::new(FileProgress::new(&self.inputs.control, 0));
        let origin = match Input::from_stream("-", io::stdin(), self.inputs.io, &progress, &vet) {
            Ok(input) => {
                stamp.size = input.len() as u64;
                Origin::Held(Box::new(input))
            }
            Err(error) => Origin::Failed(error),
        };
        Entry::new("-".into(), true, stamp, origin)
    }

    /// Gives a file back, and adds the members of an archive to the listing.
    fn unless_archive(&mut self, entry: Entry) -> Option<Entry> {
        if !self.may_be_archive(&entry) {
            return Some(entry);
        }
        match self.contents(&entry) {
            Ok(None) => return Some(entry),
            Ok(Some(contents)) => {
                if !self.add_members(&contents, contents.members()) && entry.named {
                    let error = Error::malformed("the archive holds no file of this job's formats");
                    self.listing.entries.push(Entry::failed(entry.path, error));
                }
            }
            Err(error) => self.listing.entries.push(Entry::failed(entry.path, error)),
        }
        None
    }

    fn may_be_archive(&self, entry: &Entry) -> bool {
        let by_content = !self.wanted.is_raw();
        match &entry.origin {
            Origin::File if archive::has_archive_name(&entry.path) => true,
            Origin::File => {
                let has_no_format = self.wanted.formats_for(&entry.path).next().is_none();
                entry.named && by_content && has_no_format && is_signed(&entry.path)
            }
            Origin::Held(input) => by_content && input.head().starts_with(archive::SIGNATURE),
            _ => false,
        }
    }

    fn contents(&mut self, archive: &Entry) -> Result<Option<Contents>> {
        let contents = Contents::of(archive, self.inputs.io, &self.inputs.control);
        if !matches!(contents, Ok(None)) {
            self.listing.archives.push(archive.stamp);
        }
        contents
    }

    /// Adds those of some members that are named or that a walk takes, and tells if there were any.
    fn add_members(&mut self, contents: &Contents, members: impl Iterator<Item = Entry>) -> bool {
        let mut taken = Vec::new();
        for member in members {
            if member.named || self.wanted.walks(&member.path) {
                taken.push(member);
            } else {
                self.listing.skipped.add(&member.path);
            }
        }
        let skipped = &mut self.listing.skipped;
        side_files::attach_in_archive(&mut taken, contents, self.wanted, self.inputs.io, skipped);
        let any = !taken.is_empty();
        self.listing.entries.append(&mut taken);
        any
    }

    fn add_named_members(&mut self, archive: PathBuf, paths: Vec<PathBuf>) {
        let Some(archive) = Entry::stat(archive, true) else { return };
        let missing = || Error::malformed("the archive holds nothing to read under this name");
        let contents = self.contents(&archive).and_then(|contents| contents.ok_or_else(missing));
        for path in paths {
            let added = contents.as_ref().map_err(Error::clone).and_then(|contents| {
                let members = contents.under(&path).into_iter();
                self.add_members(contents, members).then_some(()).ok_or_else(missing)
            });
            self.listing.entries.extend(added.err().map(|error| Entry::failed(path, error)));
        }
    }
}
