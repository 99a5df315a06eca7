//! Walking a folder. Links to files are read and links to folders are not, so no walk can loop.

use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};

use super::{Accepted, Entry, Listing, member};
use crate::support::control::Control;
use crate::{FileFormat, Result};

/// Adds to `found` the files whose names the command takes. Folders that are one item, and those
/// that cannot be listed, go straight into the listing.
pub(super) fn walk(
    root: PathBuf,
    accepted: Accepted,
    control: &Control,
    listing: &mut Listing,
    found: &mut Vec<PathBuf>,
) -> Result<()> {
    let mut folders = vec![(root, true)];
    while let Some((folder, named)) = folders.pop() {
        control.check()?;
        if let Some((format, marker)) = marker_in(&folder, accepted) {
            listing.entries.push(match files_under(&folder, control) {
                Ok(files) => Entry::of_folder(folder, named, format, &marker, files),
                Err(error) => Entry::failed(folder, error),
            });
            continue;
        }
        let listed = folder.read_dir().and_then(|mut files| {
            files.try_for_each(|file| {
                let (path, is_folder) = path_and_kind(file)?;
                if is_folder {
                    folders.push((path, false));
                } else if accepted.walks(&path) || member::has_archive_name(&path) {
                    found.push(path);
                } else {
                    listing.skipped.add(&path);
                }
                Ok(())
            })
        });
        listing.entries.extend(listed.err().map(|error| Entry::failed(folder, error)));
    }
    Ok(())
}

fn path_and_kind(file: io::Result<DirEntry>) -> io::Result<(PathBuf, bool)> {
    file.and_then(|file| Ok((file.path(), file.file_type()?.is_dir())))
}

/// The format of a folder that is one item, and the file that shows it.
fn marker_in(folder: &Path, accepted: Accepted) -> Option<(FileFormat, PathBuf)> {
    accepted.formats().find_map(|format| {
        let mut markers = format.about().folder_markers.iter().map(|name| folder.join(name));
        Some((format, markers.find(|marker| marker.is_file())?))
    })
}

fn files_under(root: &Path, control: &Control) -> Result<Vec<PathBuf>> {
    let (mut folders, mut files) = (vec![root.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        control.check()?;
        for file in folder.read_dir()? {
            let (path, is_folder) = path_and_kind(file)?;
            if is_folder { &mut folders } else { &mut files }.push(path);
        }
    }
    Ok(files)
}
