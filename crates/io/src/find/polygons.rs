//! Whether the files of a listing are to be solved as outlines, when no flag says so.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Accepted, Entry, Listing, Origin};
use crate::{Inputs, Io, ItemKind};

impl Listing {
    /// Whether the user named polygons, or the paths lead to polygons and to no grid. `accepted` made
    /// the listing, and takes both. Files are looked into only where their names leave a doubt.
    pub fn implies_outlines(&self, accepted: Accepted, inputs: &Inputs) -> bool {
        let may_be_polygons = |entry: &&Entry| {
            let mut formats = accepted.formats_for(&entry.path).peekable();
            formats.peek().is_none() && entry.named
                || formats.any(|it| it.kind() == ItemKind::Outlines)
        };
        let candidates: Vec<&Entry> = self.entries.iter().filter(may_be_polygons).collect();
        if candidates.is_empty() {
            return false;
        }
        let holds = |entry: &Entry, kind| kind_of(entry, accepted, inputs.io) == Some(kind);
        let grids = self
            .entries
            .iter()
            .filter(|entry| kind_by_name(entry, accepted) == Some(ItemKind::Grids));
        let is_member = |entry: &&Entry| matches!(entry.origin, Origin::Member(_));
        // Naming an archive names its polygons, unless they only come with grids, as footprints do.
        let with_grids: HashSet<&Path> = grids.clone().filter(is_member).map(Entry::file).collect();
        let is_named = |entry: &&&Entry| {
            let is_archive_named =
                || inputs.paths.iter().map(PathBuf::as_path).any(|it| it == entry.file());
            entry.named
                || is_member(entry) && !with_grids.contains(entry.file()) && is_archive_named()
        };
        if candidates.iter().filter(is_named).any(|entry| holds(entry, ItemKind::Outlines)) {
            return true;
        }
        grids.clone().all(|entry| !entry.named && accepted.doubts(&entry.path))
            && !self.entries.iter().any(|entry| holds(entry, ItemKind::Grids))
            && candidates.iter().any(|entry| holds(entry, ItemKind::Outlines))
    }

    /// Skips the files that a walk for `accepted` would not have opened.
    pub fn keep_only(&mut self, accepted: Accepted) {
        let is_skipped = |entry: &mut Entry| {
            !entry.named
                && !matches!(entry.origin, Origin::Folder(_))
                && !accepted.walks(&entry.path)
        };
        for entry in self.entries.extract_if(.., is_skipped) {
            entry.with_sides().for_each(|file| self.skipped.add(&file.path));
        }
    }
}

/// The kind that all formats with its extension hold.
fn kind_by_name(entry: &Entry, accepted: Accepted) -> Option<ItemKind> {
    if let Origin::Folder(format) = entry.origin {
        return Some(format.kind());
    }
    let mut kinds = accepted.formats_for(&entry.path).map(|format| format.kind());
    kinds.next().filter(|first| kinds.all(|kind| kind == *first))
}

/// `None` for a file that a walk skips, and for one that only reading it would tell of.
fn kind_of(entry: &Entry, accepted: Accepted, io: Io) -> Option<ItemKind> {
    let by_name = kind_by_name(entry, accepted);
    if by_name.is_some() && (entry.named || !accepted.doubts(&entry.path))
        || matches!(entry.origin, Origin::Pipe)
    {
        return by_name;
    }
    let opening = entry.open_as_stored(io).ok()?.peek().ok()?;
    Some(accepted.sniff(opening, entry.named)?.kind())
}
