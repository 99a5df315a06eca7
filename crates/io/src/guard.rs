//! Keeping an output from overwriting an input, or from becoming one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use crate::find::{Accepted, Entry, Inputs, Listing};
use crate::output::{Output, OutputFolder, read_provenance};
use crate::support::control::FileProgress;
use crate::support::escape::path_label;
use crate::{Error, Result};

/// A digest of a command's input paths. An output's provenance starts with it, so that the same
/// command knows its own output when a walk comes across that.
pub fn paths_digest(paths: &[PathBuf]) -> String {
    let mut digest = Xxh3::new();
    for path in paths {
        digest.update(path.as_os_str().as_encoded_bytes());
        digest.update(&[0]);
    }
    format!("{:016x}", digest.digest())
}

fn refusal(path: &Path) -> Error {
    Error::usage(format!("{} is an input and cannot be the output", path_label(path)))
}

impl Output {
    /// Fails if the output is one of these files, which the command reads, or a side file of one.
    pub fn spare(&self, files: &[PathBuf]) -> Result<()> {
        let ours: Vec<_> = self.stamps().collect();
        let is_ours = |file: &&Entry| ours.iter().any(|own| own.same_file(&file.stamp));
        let files = Inputs::new(files).list_named();
        let mut read = files.iter().flat_map(|file| [file].into_iter().chain(file.sides()));
        read.find(is_ours).map_or(Ok(()), |file| Err(refusal(&file.path)))
    }
}

impl OutputFolder {
    /// Takes out of the listing what the same command wrote here before, and fails if the folder
    /// holds any other input.
    pub fn keep_out_of(&mut self, listing: &mut Listing, inputs: &Inputs) -> Result<()> {
        let provenance = paths_digest(&inputs.paths);
        let is_rerun = self.earlier_provenance().is_some_and(|earlier| earlier == provenance);
        self.set_provenance(provenance);
        let held: HashSet<_> = self.earlier_files().iter().map(|file| file.identity).collect();
        let mut inside = listing.entries.extract_if(.., |it| held.contains(&it.stamp.identity));
        inside.find(|entry| entry.named || !is_rerun).map_or(Ok(()), |it| Err(refusal(&it.path)))
    }
}

impl Inputs {
    /// The files to read. An output that a walk comes across is left out, and one that is a real
    /// input is refused.
    pub fn list_apart_from<'o>(
        &self,
        accepted: Accepted,
        outputs: impl IntoIterator<Item = &'o Output>,
    ) -> Result<Listing> {
        let mut listing = self.list(accepted)?;
        for output in outputs {
            for stamp in output.stamps() {
                let is_input = |entry: &Entry| {
                    entry.sides().iter().any(|side| side.stamp.same_file(&stamp))
                        || (entry.stamp.same_file(&stamp) && self.needs(entry, accepted, output))
                };
                let is_archive = listing.archives.iter().any(|archive| archive.same_file(&stamp));
                let input = listing.entries.iter().find(|entry| is_input(entry));
                if is_archive || input.is_some() {
                    let name = output.target().or(input.map(|entry| &*entry.path));
                    return Err(refusal(name.unwrap_or(Path::new("the archive"))));
                }
                listing.entries.retain(|entry| !entry.stamp.same_file(&stamp));
            }
        }
        Ok(listing)
    }

    /// Whether writing the output would destroy an input. An earlier result of the same paths, or
    /// a file that a walk skips, is none.
    fn needs(&self, entry: &Entry, accepted: Accepted, output: &Output) -> bool {
        let provenance = read_provenance(output.target().unwrap_or(&entry.path));
        let is_earlier_result =
            provenance.is_some_and(|text| text.starts_with(&paths_digest(&self.paths)));
        let is_skipped = || {
            entry.stamp.size == 0
                || matches!(entry.open(accepted, self.io, FileProgress::default()), Ok(None))
        };
        entry.named || !(is_earlier_result || is_skipped())
    }
}
