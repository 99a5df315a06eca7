//! What a table's rows depend on, as digests that tell whether saved rows still hold.

use std::hash::{BuildHasher, RandomState};
use std::io::BufRead;

use gridmill_io::find::Entry;
use gridmill_io::{Inputs, Io};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Batch, Format};
use crate::job::JobPlan;
use crate::{Error, Result};

/// The version, and a digest of the sources. Rows from another build are never reused.
pub(super) const BUILD: &str = env!("GRIDMILL_BUILD");

/// All that a table's rows depend on besides the build and their own files.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct RunKey {
    /// The command and the flags that shape its rows.
    pub(super) options: String,
    /// Those, the format and the shard. Resuming with other settings is refused.
    pub(super) settings: String,
    /// A digest of the files that the options name, such as the grid of `--within`.
    pub(super) option_files: u64,
}

impl RunKey {
    pub(super) fn new(job: &JobPlan, batch: &Batch, format: Format) -> Self {
        let from = batch.from.map(|format| format!("--from {format}"));
        let words = [job.name.to_owned()].into_iter().chain(job.flags.clone()).chain(from);
        let options = words.collect::<Vec<_>>().join(" ");
        let shard = batch.shard.map(|shard| format!(" --shard {shard}")).unwrap_or_default();
        let mut option_files = Xxh3::new();
        for entry in Inputs::new(&job.also_reads).list_named() {
            // Other shards may have copies of the file, with other times.
            let digest = if batch.shard.is_some() { contents(&entry) } else { version(&entry) };
            // A pipe cannot be read twice, so no other run can be known to have read the same.
            let digest = digest.unwrap_or_else(|| RandomState::new().hash_one(0));
            option_files.update(&digest.to_le_bytes());
        }
        for source in job.files.iter().flat_map(|files| files.also_reads()) {
            // To read every source in every shard would cost more than the cuts.
            let digest = version(source).filter(|_| batch.shard.is_none());
            option_files.update(source.key());
            option_files.update(&digest.unwrap_or(source.size()).to_le_bytes());
        }
        let format = format!("{format:?}").to_lowercase();
        let settings = format!("{options} --format {format}{shard}");
        Self { options, settings, option_files: option_files.digest() }
    }

    pub(super) fn digest(&self) -> u64 {
        xxh3_64(format!("{} {}", self.option_files, self.settings).as_bytes())
    }
}

/// A digest of the sizes and times of a file and its side files, or none if it cannot be read twice.
pub(super) fn version(entry: &Entry) -> Option<u64> {
    if !entry.with_sides().all(Entry::is_stored) {
        return None;
    }
    let mut digest = u64::from(entry.named);
    for Entry { stamp, .. } in entry.with_sides() {
        let numbers = [digest, stamp.size, stamp.modified_nanos as u64, stamp.changed_nanos as u64];
        digest = xxh3_64(numbers.map(u64::to_le_bytes).as_flattened());
    }
    Some(digest)
}

/// A digest of the bytes of a file and its side files, or none if it cannot be read twice.
fn contents(entry: &Entry) -> Option<u64> {
    version(entry)?;
    let mut digest = Xxh3::new();
    for file in entry.with_sides() {
        let mut reader = file.open_as_stored(Io::Read).ok()?.reader();
        while let bytes @ [_, ..] = reader.fill_buf().ok()? {
            let length = bytes.len();
            digest.update(bytes);
            reader.consume(length);
        }
    }
    Some(digest.digest())
}

/// Fails if a saved run had other settings.
pub(super) fn check_settings(saved: &str, now: &str) -> Result<()> {
    if saved == now {
        return Ok(());
    }
    Err(Error::usage(format!(
        "cannot resume with other options: the saved run was `{saved}`, and this is `{now}`; \
         leave out --resume to start afresh"
    )))
}
