//! Finding the side files that formats declare, so that each is read with its file and not again.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;

use gridmill_core::support::parallel::map_each;

use super::archive::Contents;

use super::{Accepted, Entry, Origin, Skipped, maps};
use crate::FileFormat;
use crate::bytes::{HEAD_BYTES, Io, file_name_bytes, uncompressed_name};
use crate::format::SideFiles;
use crate::os;

/// From so many files in a folder, listing it once costs less than asking for each side file.
const FILES_WORTH_A_LISTING: usize = 16;
/// A file that refers to others fits `HEAD_BYTES`, which UTF-16 doubles.
const MOST_REFERRING_BYTES: u64 = 2 * HEAD_BYTES as u64;

pub(super) fn attach_on_disk(
    files: &mut Vec<Entry>,
    accepted: Accepted,
    io: Io,
    skipped: &mut Skipped,
) {
    attach_declared(files, accepted, io, skipped);
    maps::attach_to_named_images(files, accepted, io);
}

fn attach_declared(files: &mut Vec<Entry>, accepted: Accepted, io: Io, skipped: &mut Skipped) {
    if !files.iter().any(|entry| declared(entry, accepted).next().is_some()) {
        return;
    }
    let mut counts = HashMap::<_, usize>::new();
    for neighbours in files.chunk_by(|one, next| folder_of(&one.path) == folder_of(&next.path)) {
        *counts.entry(folder_of(&neighbours[0].path)).or_default() += neighbours.len();
    }
    counts.retain(|_, &mut count| count >= FILES_WORTH_A_LISTING);
    let list =
        |folder: &[u8]| Some((folder.into(), possible_side_files(&os::path_of_bytes(folder))?));
    let listed: HashMap<Vec<u8>, _> =
        map_each(counts.into_keys(), list).into_iter().flatten().collect();
    let attach_one = |entry: &mut Entry| {
        let names = listed.get(folder_of(&entry.path));
        let beside = |path: &Path| {
            let is_absent =
                names.zip(path.file_name()).is_some_and(|(all, own)| !all.contains(own));
            if is_absent { None } else { regular_file(path) }
        };
        let is_alone = names.is_some_and(HashSet::is_empty);
        attach(entry, accepted, io, (!is_alone).then_some(&beside), &regular_file);
    };
    map_each(files.chunks_mut(16), |files| files.iter_mut().for_each(attach_one));
    set_aside(files, accepted, skipped);
}

pub(super) fn attach_to_one(file: &mut Entry, io: Io) {
    attach(file, Accepted::ANYTHING, io, Some(&regular_file), &regular_file);
}

pub(super) fn attach_in_archive(
    members: &mut Vec<Entry>,
    contents: &Contents,
    accepted: Accepted,
    io: Io,
    skipped: &mut Skipped,
) {
    let find = |path: &Path| {
        let member = contents.member(path)?;
        Some(Entry::new(path.to_owned(), false, member.stamp, member.origin.clone()))
    };
    map_each(members.iter_mut(), |member| attach(member, accepted, io, Some(&find), &find));
    set_aside(members, accepted, skipped);
}

/// The bytes of a path up to its last slash.
fn folder_of(path: &Path) -> &[u8] {
    let bytes = path.as_os_str().as_encoded_bytes();
    memchr::memrchr(b'/', bytes).map_or(b".", |slash| &bytes[..=slash])
}

/// The names in a folder, less those that can only be grids or games themselves.
fn possible_side_files(folder: &Path) -> Option<HashSet<OsString>> {
    let may_be_side = |name: &OsString| {
        FileFormat::for_name(Path::new(name)).is_empty()
            || FileFormat::is_shared_name(Path::new(name))
    };
    let names = folder.read_dir().ok()?.map(|file| file.map(|file| file.file_name()).ok());
    names.filter(|name| name.as_ref().is_none_or(may_be_side)).collect()
}

fn regular_file(path: &Path) -> Option<Entry> {
    Entry::stat(path.to_owned(), false).filter(Entry::is_stored)
}

/// How the formats that a file may have name their side files. A named file may have any.
fn declared(entry: &Entry, accepted: Accepted) -> impl Iterator<Item = SideFiles> + use<> {
    let is_stored = matches!(entry.origin, Origin::File | Origin::Member(_));
    let is_open_question = entry.named && accepted.formats_for(&entry.path).next().is_none();
    let any = is_open_question.then(|| accepted.formats()).into_iter().flatten();
    let formats = accepted.formats_for(&entry.path).chain(any).filter(move |_| is_stored);
    formats
        .map(|format| format.about().side_files)
        .filter(|sides| !matches!(sides, SideFiles::None))
}

type Find<'a> = &'a dyn Fn(&Path) -> Option<Entry>;

fn attach(entry: &mut Entry, accepted: Accepted, io: Io, beside: Option<Find>, anywhere: Find) {
    let mut sides: Vec<Entry> = Vec::new();
    for declared in declared(entry, accepted) {
        let (paths, find) = match (declared, beside) {
            (SideFiles::Beside(names), Some(find)) => {
                (names(&uncompressed_name(&entry.path)), find)
            }
            (SideFiles::ReferredTo(list), _) if unpacked_size(entry) <= MOST_REFERRING_BYTES => {
                let stored = entry.open_as_stored(io);
                // A file that cannot be opened gets its error row when it is solved.
                let Ok(opening) = stored.and_then(|stored| stored.peek()) else { continue };
                (list(&opening), anywhere)
            }
            (SideFiles::MadeOf(list), _) => {
                let Ok(file) = entry.open_as_stored(io).and_then(|file| file.peek()) else {
                    continue;
                };
                let mut paths = list(&file);
                paths.sort_unstable();
                paths.dedup();
                sides.extend(paths.iter().filter_map(|path| anywhere(path)).map(|mut part| {
                    // A file that names itself would never end.
                    if !is_made_of_others(&part, Accepted::ANYTHING) {
                        attach(&mut part, Accepted::ANYTHING, io, Some(anywhere), anywhere);
                    }
                    part
                }));
                continue;
            }
            _ => continue,
        };
        for path in paths {
            if sides.iter().all(|side| side.path != path) {
                sides.extend(find(&path));
            }
        }
    }
    if !sides.is_empty() {
        entry.set_sides(sides, 0, 0);
    }
}

fn is_made_of_others(entry: &Entry, accepted: Accepted) -> bool {
    accepted
        .formats_for(&entry.path)
        .any(|format| matches!(format.about().side_files, SideFiles::MadeOf(_)))
}

fn unpacked_size(entry: &Entry) -> u64 {
    match &entry.origin {
        Origin::Member(member) => member.size(),
        _ => entry.stamp.size,
    }
}

/// Keeps a walk from solving a side file by itself, or counting it as skipped.
fn set_aside(entries: &mut Vec<Entry>, accepted: Accepted, skipped: &mut Skipped) {
    // With the name, because links to one file may be a side file and a grid in its own right.
    let identity = |entry: &Entry| {
        let start = if let Origin::Member(member) = &entry.origin { member.start() } else { 0 };
        (entry.stamp.identity, start, file_name_bytes(&entry.path).to_ascii_lowercase())
    };
    let mut sides = HashSet::new();
    for entry in
        entries.iter().filter(|it| !it.sides().is_empty() && !is_made_of_others(it, accepted))
    {
        for side in entry.sides() {
            if sides.insert(identity(side)) && !entry.named && !accepted.walks(&side.path) {
                skipped.remove(&side.path);
            }
        }
    }
    if !sides.is_empty() {
        let is_side = |entry: &Entry| sides.contains(&identity(entry));
        // A file that refers to itself stays, to get its error row.
        let is_own_side =
            |entry: &Entry| entry.sides().iter().any(|side| identity(side) == identity(entry));
        entries.retain(|entry| entry.named || !is_side(entry) || is_own_side(entry));
    }
}
