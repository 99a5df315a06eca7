//! Keeping an output from overwriting an input, or from becoming one.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::Takes;
use super::discover::Listing;
use super::entry::Entry;
use crate::read::bytes::{Io, Stamp, extension};
use crate::support::escape::path_label;
use crate::write::output::{Output, read_mark};
use crate::write::table;
use crate::{Error, Result};

/// What an output's mark starts with: a digest of the arguments that it was made from.
pub(crate) fn origin_mark(paths: &[PathBuf]) -> String {
    let mut digest = Xxh3::new();
    for path in paths {
        digest.update(path.as_os_str().as_encoded_bytes());
        digest.update(&[0]);
    }
    format!("{:016x}", digest.digest())
}

impl Listing {
    /// Leaves the output's own files out of a walk, and refuses an output that is a real input.
    pub(crate) fn protect(
        &mut self,
        output: &Output,
        arguments: &[PathBuf],
        takes: Takes<'_>,
    ) -> Result<()> {
        let refusal = |path: &Path| {
            Error::usage(format!("{} is an input and cannot be the output", path_label(path)))
        };
        if let Some(open) = output.stamp() {
            if let Some(entry) =
                self.entries.iter().find(|entry| entry.named && entry.stamp.same_file(&open))
            {
                return Err(refusal(&entry.path));
            }
            self.entries.retain(|entry| !entry.stamp.same_file(&open));
        }
        let Some((target, metadata)) =
            output.target().and_then(|path| Some((path, path.metadata().ok()?)))
        else {
            return Ok(());
        };
        let earlier = Stamp::from(&metadata);
        let is_ours =
            read_mark(target).is_some_and(|mark| mark.starts_with(&origin_mark(arguments)));
        let holds_items = |entry: &Entry| {
            let input = entry.open(Io::Auto, &Default::default(), takes);
            entry.stamp.size > 0 && !input.is_ok_and(|input| takes.passes_over(&input))
        };
        for entry in &self.entries {
            let is_image = entry.companion.as_ref().is_some_and(|image| image.same_file(&earlier));
            if is_image
                || (entry.stamp.same_file(&earlier)
                    && (entry.named || (!is_ours && holds_items(entry))))
            {
                return Err(refusal(target));
            }
        }
        self.entries.retain(|entry| !entry.stamp.same_file(&earlier));
        Ok(())
    }

    /// Drops gridmill's own tables now rather than when they are opened. Shards that write into
    /// the folder they walk would otherwise each see other files, and split them differently.
    pub(crate) fn drop_tables(&mut self) {
        let is_table = |entry: &Entry| {
            let opening = || entry.open_stored(Io::Auto, &Default::default(), &|_| Ok(()));
            !entry.named
                && ["csv", "tsv", "json", "txt"].contains(&extension(&entry.path).as_str())
                && (entry.size() == 0
                    || opening().is_ok_and(|input| table::is_table(&input.head())))
        };
        let before = self.entries.len();
        self.entries.retain(|entry| !is_table(entry));
        self.skipped += (before - self.entries.len()) as u64;
    }
}
