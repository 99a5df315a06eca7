//! Keeping an output from overwriting an input, or from becoming one.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::output::{Output, read_mark};
use crate::Inputs;
use crate::bytes::Stamp;
use crate::find::{Entry, Listing, Wanted};
use crate::support::control::FileProgress;
use crate::support::escape::path_label;
use crate::{Error, Result};

/// What an output's mark starts with: a digest of the arguments that it was made from.
pub fn origin_mark(paths: &[PathBuf]) -> String {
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
    /// The files that it writes to or will replace.
    fn stamps(&self) -> impl Iterator<Item = Stamp> + use<> {
        let earlier = self.target().and_then(|path| path.metadata().ok());
        self.stamp().into_iter().chain(earlier.map(|metadata| Stamp::from(&metadata)))
    }

    /// Fails if the output is one of these files, which the command reads, or a side file of one.
    pub fn spare(&self, files: &[PathBuf]) -> Result<()> {
        let ours: Vec<_> = self.stamps().collect();
        let is_ours = |file: &&Entry| ours.iter().any(|own| own.same_file(&file.stamp));
        let files = Inputs::new(files).list_named();
        let mut read = files.iter().flat_map(|file| [file].into_iter().chain(file.sides()));
        read.find(is_ours).map_or(Ok(()), |file| Err(refusal(&file.path)))
    }
}

impl Inputs {
    /// The files to read. An output that a walk comes across is left out, and one that is a real
    /// input is refused.
    #[doc(hidden)]
    pub fn list_apart_from<'o>(
        &self,
        wanted: Wanted,
        outputs: impl IntoIterator<Item = &'o Output>,
    ) -> Result<Listing> {
        let mut listing = self.list(wanted)?;
        for output in outputs {
            for stamp in output.stamps() {
                let is_input = |entry: &Entry| {
                    entry.sides().iter().any(|side| side.stamp.same_file(&stamp))
                        || (entry.stamp.same_file(&stamp) && self.needs(entry, wanted, output))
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

    /// Whether a file that is also the output holds something that only the user could replace.
    fn needs(&self, entry: &Entry, wanted: Wanted, output: &Output) -> bool {
        let mark = output.target().or(Some(&entry.path)).and_then(read_mark);
        let is_earlier_result =
            mark.is_some_and(|mark| mark.starts_with(&origin_mark(&self.paths)));
        let is_passed_over = || {
            entry.stamp.size == 0
                || matches!(entry.open(wanted, self.io, FileProgress::default()), Ok(None))
        };
        entry.named || !(is_earlier_result || is_passed_over())
    }
}
