//! The inputs of the commands that take files one after another rather than as a table's rows.

use std::path::PathBuf;

use super::Takes;
use super::discover::Discovery;
use super::entry::Entry;
use crate::read::bytes::{Input, Io};
use crate::support::control::Control;
use crate::write::output::Output;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub(crate) paths: &'a [PathBuf],
    pub(crate) io: Io,
    pub(crate) control: &'a Control,
}

impl Sources<'_> {
    /// The files in table order, of which `output` may not be one.
    pub(crate) fn list(&self, takes: Takes<'_>, output: Option<&Output>) -> Result<Vec<Entry>> {
        let mut listing =
            Discovery { takes, io: self.io, control: self.control }.list(self.paths, &[])?;
        output.map_or(Ok(()), |output| listing.protect(output, self.paths, takes))?;
        self.control.begin(listing.entries.iter().map(Entry::size).sum());
        Ok(listing.entries)
    }

    /// The file's bytes, unless a walk found it and passes it over.
    pub(crate) fn open(&self, entry: &Entry, takes: Takes<'_>) -> Result<Option<Input>> {
        let input = entry.open(self.io, self.control, takes)?;
        Ok((entry.named || !takes.passes_over(&input)).then_some(input))
    }

    /// The one file that the only path names, which may be a member of an archive.
    pub(crate) fn open_one(&self, takes: Takes<'_>, output: &Output) -> Result<Input> {
        let path = &self.paths[0];
        let archive = path.ancestors().skip(1).find(|outer| outer.is_file()).map(PathBuf::from);
        let mut entries = Sources { paths: &[archive.clone().unwrap_or(path.clone())], ..*self }
            .list(takes, Some(output))?;
        entries.retain(|entry| archive.is_none() || entry.path == *path);
        match &entries[..] {
            [entry] => entry.open(self.io, self.control, takes),
            _ => Err(Error::usage(format!(
                "one file is needed, and this path leads to {}",
                entries.len()
            ))),
        }
    }
}
