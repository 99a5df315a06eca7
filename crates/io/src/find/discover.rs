//! From arguments to a sorted list of files.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gridmill_core::support::parallel::map_each;

use super::archive::Contents;
use super::walk::walk;
use super::{Accepted, Entry, Listing, Origin, member, side_files};
use crate::bytes::{Input, Io};
use crate::os::{self, Stamp};
use crate::support::control::{Control, FileProgress};
use crate::support::escape::path_of_label;
use crate::{Error, FileFormat, Result};

/// Files to a parallel task of `stat` calls.
const STAT_BATCH: usize = 256;

/// Files and directories to read.
///
/// Items come sorted by path, and then as their file has them. Decoding runs on the current rayon
/// pool. A file or item that cannot be read is one error, after which the others follow.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inputs {
    /// Files, directories to walk, `archive.zip/member`, and `-` for standard input.
    pub paths: Vec<PathBuf>,
    /// Read every file as this format, in place of the guess.
    pub from: Option<FileFormat>,
    /// How large files are read.
    pub io: Io,
    /// Clone this to follow or cancel the reading from another thread.
    pub control: Control,
    /// Further files, treated as a walk would treat them.
    #[doc(hidden)]
    pub found: Vec<PathBuf>,
}

struct Discovery<'a> {
    inputs: &'a Inputs,
    accepted: Accepted,
    listing: Listing,
}

impl Inputs {
    /// These paths, with default settings.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self {
            paths: paths.into_iter().map(Into::into).collect(),
            from: None,
            io: Io::Auto,
            control: Control::default(),
            found: Vec::new(),
        }
    }

    #[doc(hidden)]
    pub fn controlled_by(self, control: &Control) -> Self {
        Self { control: control.clone(), ..self }
    }

    /// The files that the paths lead to, on the current pool.
    #[doc(hidden)]
    pub fn list(&self, accepted: Accepted) -> Result<Listing> {
        let mut discovery = Discovery { inputs: self, accepted, listing: Listing::default() };
        let (stdin, named): (Vec<_>, Vec<_>) =
            self.paths.iter().partition(|path| path.as_os_str() == "-");
        let arguments = map_each(named.chunks(STAT_BATCH), |paths| {
            paths.iter().map(|path| Argument::of(path)).collect::<Vec<_>>()
        });

        let mut entries = Vec::with_capacity(named.len());
        let mut found = self.found.clone();
        let mut asked_of_archives = BTreeMap::<_, Vec<_>>::new();
        for argument in arguments.into_iter().flatten() {
            match argument {
                Argument::File(entry) => entries.push(entry),
                Argument::Folder(folder) => {
                    walk(folder, accepted, &self.control, &mut discovery.listing, &mut found)?
                }
                Argument::InArchive { archive, path } => {
                    asked_of_archives.entry(archive).or_default().push(path);
                }
            }
        }
        // Sorting them now moves less, and leaves the last sort only long runs to merge.
        found.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        // The copies lie in memory in the order in which every later pass reads them.
        let stat_batch = |paths: &[PathBuf]| -> Vec<_> {
            let copies = paths.to_vec();
            let mut entries = Vec::with_capacity(copies.len());
            entries.extend(copies.into_iter().filter_map(|path| Entry::stat(path, false)));
            entries
        };
        let batches = map_each(found.chunks(STAT_BATCH), stat_batch);
        let regular: usize = batches.iter().map(Vec::len).sum();
        discovery.listing.skipped.add_special(found.len() - regular);
        entries.extend(stdin.first().map(|_| discovery.stdin()));

        let mut files = Vec::with_capacity(entries.len() + regular);
        for entry in entries.into_iter().chain(batches.into_iter().flatten()) {
            self.control.check()?;
            files.extend(discovery.unless_archive(entry));
        }
        for (archive, paths) in asked_of_archives {
            discovery.add_named_members(archive, paths);
        }
        let mut listing = discovery.listing;
        side_files::attach_on_disk(&mut files, accepted, self.io, &mut listing.skipped);
        files.append(&mut listing.entries);
        // Of two entries for one path, the named one comes first and stays.
        if !files.is_sorted_by(|a, b| a.key() < b.key()) {
            files.sort_by(|a, b| a.key().cmp(b.key()).then(b.named.cmp(&a.named)));
            files.dedup_by(|a, b| a.key() == b.key());
        }
        listing.entries = files;
        if accepted.joins_files {
            // Their order may matter, so it is that of the arguments.
            let places: HashMap<_, _> = self.paths.iter().map(PathBuf::as_path).zip(0..).collect();
            listing.entries.sort_by_cached_key(|it| {
                it.path.ancestors().find_map(|path| places.get(path)).copied()
            });
            listing.join(accepted, self.io);
        }
        Ok(listing)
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
            let path = &entry.path;
            let bytes = path.as_os_str().as_encoded_bytes();
            let mut outer =
                memchr::memchr_iter(b'/', bytes).map(|slash| os::path_of_bytes(&bytes[..slash]));
            if let Some(archive) = outer.find(|outer| outer.is_file() && is_archive(outer)) {
                return Self::InArchive { archive: archive.into_owned(), path: path.to_owned() };
            }
        }
        Self::File(entry)
    }
}

fn is_archive(path: &Path) -> bool {
    let mut opening = [0; member::SIGNATURE.len()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut opening));
    read.is_ok() && opening == member::SIGNATURE
}

impl Discovery<'_> {
    fn stdin(&self) -> Entry {
        let vet = |start: &Input| {
            let is_archive = start.head().starts_with(member::SIGNATURE);
            if is_archive { Ok(()) } else { self.accepted.vet(start) }
        };
        // The file that it is redirected from is an input like any other.
        let file = os::duplicate(io::stdin()).and_then(|file| Stamp::of_file(&file));
        let mut stamp = file.ok().filter(Stamp::is_regular).unwrap_or_default();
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
        let by_content = !self.accepted.is_raw();
        match &entry.origin {
            Origin::File if member::has_archive_name(&entry.path) => true,
            Origin::File => {
                let has_no_format = self.accepted.formats_for(&entry.path).next().is_none();
                entry.named && by_content && has_no_format && is_archive(&entry.path)
            }
            Origin::Held(input) => by_content && input.head().starts_with(member::SIGNATURE),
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
            if member.named || self.accepted.walks(&member.path) {
                taken.push(member);
            } else {
                self.listing.skipped.add(&member.path);
            }
        }
        let skipped = &mut self.listing.skipped;
        side_files::attach_in_archive(&mut taken, contents, self.accepted, self.inputs.io, skipped);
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
